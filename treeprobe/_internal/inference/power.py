"""The smallest effect that a claim's test would detect."""

from scipy import special

from treeprobe._internal.findings.differences import Evidence
from treeprobe._internal.findings.thresholds import LEVEL, POWER


def with_power(row: Evidence, family: int, sd: float) -> Evidence:
    """By the noncentral t distribution, at the strictest level of Holm's test."""
    if not row.se or not row.df:
        return row
    critical = special.stdtrit(row.df, 1 - LEVEL / 2 / max(1, family))
    size = float(special.nctdtrinc(row.df, 1 - POWER, critical)) * row.se
    return row.but(detectable=size, detectable_sd=size / sd if sd else None)
