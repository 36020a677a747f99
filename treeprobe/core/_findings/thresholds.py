"""The thresholds of the verdict rule, which the statistics apply and the report states."""

LEVEL = 0.05
FEW_ROWS = 30
FEW_GROUPS = 5
