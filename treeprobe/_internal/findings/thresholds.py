"""The thresholds of the verdict rule, which the statistics apply and the report states."""

LEVEL = 0.05
POWER = 0.8
ROTATIONS = 1000
INITIALISATIONS = 5  # of an untrained model
SELDOM = 0.2  # of a condition's sentences, for the expected path
FEW_GROUPS = 5  # under a formula of the user's
FEW_ROWS = 30  # of distinct sentences, where a formula of the user's takes repeats as new
SPLITS = 200  # of the participants into halves, for their reliability
TIE = 1e-9  # what a sum of equal values may be off by, in an item's effect
MOST_PLOTTED_ITEMS = 100  # beside a condition's mean
