"""Like with like: spreads a contrast over the cells in which its conditions match."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import optimize

from treeprobe._internal.design.contrasts import Weights

Stratum = tuple[Any, ...]  # a linear distance, and whether each optional slot is filled
Counts = Mapping[str, Mapping[Stratum, int]]  # the rows of each condition and stratum
CellWeights = dict[tuple[str, Stratum], float]
Keys = tuple[int, ...]  # the places in a stratum that must match


def counts_by_cell(cells: Sequence[tuple[str, Stratum]], codes: NDArray[np.intp]) -> Counts:
    """`codes` has each row's cell."""
    counts: dict[str, dict[Stratum, int]] = {}
    for (condition, stratum), size in zip(cells, np.bincount(codes), strict=False):
        if size:
            counts.setdefault(condition, {})[stratum] = int(size)
    return counts


def matched_keys(order: Sequence[int], suffice: Callable[[Keys], bool]) -> Keys:
    """Each key in turn is kept, if enough still matches with it."""
    if suffice(tuple(order)):
        return tuple(order)
    kept: Keys = ()
    for key in order:
        if suffice((*kept, key)):
            kept = (*kept, key)
    return kept


def cell_weights(weights: Weights, counts: Counts, keys: Keys) -> CellWeights:
    """Empty if nothing matches. Each shared stratum counts by the precision of its contrast."""
    totals: dict[str, dict[Hashable, int]] = {name: {} for name in weights}
    for name, own in totals.items():
        for stratum, count in counts.get(name, {}).items():
            key = tuple(stratum[at] for at in keys)
            own[key] = own.get(key, 0) + count
    spread: CellWeights = {}
    for group in _groups(weights, totals):
        precisions = {
            key: 1 / sum(weights[name] ** 2 / totals[name][key] for name in group)
            for key in totals[group[0]]
            if all(key in totals[name] for name in group)
        }
        total = sum(precisions.values())
        for name in group:
            for stratum, count in counts[name].items():
                if (key := tuple(stratum[at] for at in keys)) in precisions:
                    share = precisions[key] / total * count / totals[name][key]
                    spread[name, stratum] = weights[name] * share
    return spread


def _groups(weights: Weights, strata: Mapping[str, Mapping[Hashable, int]]) -> list[list[str]]:
    """All the conditions together, if they share a stratum. Else pairs that each share one, as
    when one factor of a 2 x 2 sets the distance."""
    if set.intersection(*(set(own) for own in strata.values())):
        return [list(weights)]
    above, below = ([name for name, w in weights.items() if w * side > 0] for side in (1, -1))
    if len(weights) < 4 or len(above) != len(below) or np.ptp(np.abs([*weights.values()])) > 1e-9:
        return []
    apart = np.array([[not strata[a].keys() & strata[b].keys() for b in below] for a in above])
    firsts, seconds = optimize.linear_sum_assignment(apart)
    if apart[firsts, seconds].any():
        return []
    return [[above[first], below[second]] for first, second in zip(firsts, seconds, strict=True)]
