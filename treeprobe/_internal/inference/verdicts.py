"""The one rule by which a claim is supported, contradicted or undecided."""

from collections.abc import Iterable, Sequence

import numpy as np
from scipy import special

from treeprobe._internal.findings.differences import Evidence, Verdict
from treeprobe._internal.findings.thresholds import LEVEL
from treeprobe._internal.mixed.corrections import holm

NEGLIGIBLE = "negligible"


def with_verdict(row: Evidence) -> Evidence:
    """`row` has its corrected p, if it has an estimate."""
    if row.weakness or row.p_holm is None:
        return _undecided(row, "untestable")
    if max(abs(row.lower or 0), abs(row.upper or 0)) < (row.smallest_effect or 0):
        return _undecided(row, NEGLIGIBLE)
    if not row.estimate or row.p_holm >= LEVEL:
        return _undecided(row, "too uncertain")
    direction = int(np.sign(row.estimate))
    verdict: Verdict = "supported" if direction == row.sign else "contradicted"
    return row.but(direction=direction, verdict=verdict if row.sign else "differs", reason="")


def _undecided(row: Evidence, reason: str) -> Evidence:
    return row.but(direction=0, verdict="undecided", reason=reason)


def decide(family: Sequence[Evidence], beside: Sequence[float] = ()) -> list[Evidence]:
    """Correct each p for the rest of its family, and give each claim its verdict.

    `beside` has the p values of the family's other members.
    """
    corrected = iter(holm([*p_values(family), *beside]))
    return [
        with_verdict(row if row.p is None else row.but(p_holm=next(corrected))) for row in family
    ]


def p_values(rows: Iterable[Evidence]) -> list[float]:
    return [row.p for row in rows if row.p is not None]


def agreed(filtered: Evidence, unfiltered: Evidence) -> Evidence:
    """The filter selects on the outcome, so a finding needs both analyses."""

    def outcome(row: Evidence) -> tuple[int, bool]:
        return row.direction, row.reason == NEGLIGIBLE

    if outcome(filtered) == outcome(unfiltered):
        return filtered
    kept, every = (row.reason or row.verdict for row in (filtered, unfiltered))
    if kept == every:
        every = "differs the other way"
    told = filtered.but(disagreement=f"recovered sentences: {kept}; all sentences: {every}")
    return _undecided(told, "depends on the filter") if filtered.is_testable else told


def unless_opposed(row: Evidence, others: Iterable[tuple[str, str, Evidence]]) -> Evidence:
    """`others` has, for each other kind of probe: what sets it apart, its name, and its verdict."""
    opposed = [(c, name) for c, name, other in others if other.direction * row.direction < 0]
    if not opposed:
        return row
    choices, names = (list(dict.fromkeys(each)) for each in zip(*opposed, strict=True))
    told = f"{row.verdict} here, with the opposite sign decided under {'; '.join(names)}"
    return _undecided(row.but(disagreement=told), f"depends on the {' and the '.join(choices)}")


def with_joint_intervals(family: Sequence[Evidence]) -> list[Evidence]:
    """Bonferroni's, as Holm's test has none of its own."""
    tests, joint = len(p_values(family)), []
    for row in family:
        if row.estimate is not None and row.se is not None:
            margin = row.se * float(special.stdtrit(row.df or np.inf, 1 - LEVEL / 2 / tests))
            row = row.but(joint_lower=row.estimate - margin, joint_upper=row.estimate + margin)
        joint.append(row)
    return joint
