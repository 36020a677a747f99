"""An effect as a share of the total. Items' own shares run wild, so this is a ratio of means."""

import numpy as np
from scipy import special

from treeprobe._internal.findings.differences import Difference
from treeprobe._internal.findings.thresholds import LEVEL
from treeprobe._internal.measures.patching.results import Share


def share_of(patch: str, *tests: Difference) -> Share:
    """With Fieller's interval. `tests` are those of the mean effect, of the mean total, and of
    their difference, which between them give the covariance."""
    effect, total = (each.estimate or 0 for each in tests[:2])
    found, of_total = Share(patch=patch, effect=effect, total=total), tests[1]
    if of_total.p is None or not of_total.is_testable or of_total.p >= LEVEL:
        return found
    found.share = effect / total
    own, other, apart = ((each.se or 0) ** 2 for each in tests)
    covariance = np.clip((own + other - apart) / 2, *np.array([-1, 1]) * np.sqrt(own * other))
    squared_t = special.stdtrit(min(each.df or np.inf for each in tests), 1 - LEVEL / 2) ** 2
    if (a := total**2 - squared_t * other) > 0:
        b, c = effect * total - squared_t * covariance, effect**2 - squared_t * own
        margin = np.sqrt(max(0, b**2 - a * c))
        found.lower, found.upper = (b - margin) / a, (b + margin) / a
    return found
