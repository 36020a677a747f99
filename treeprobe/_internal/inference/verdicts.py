"""The one rule by which a claim is supported, contradicted or undecided."""

from collections.abc import Iterable, Sequence
from typing import TypeVar

import numpy as np
from scipy import special

from treeprobe._internal.findings.differences import (
    ClaimResult,
    Decision,
    Difference,
    LabelledResult,
    Verdict,
)
from treeprobe._internal.findings.thresholds import LEVEL, POWER
from treeprobe._internal.mixed.fit import holm
from treeprobe._internal.records import replace

NEGLIGIBLE = "negligible"

Decided = TypeVar("Decided", bound=Decision)


def with_verdict(row: Difference, p_holm: float | None) -> Decision:
    decision = Decision(**row.given(Difference))
    if p_holm is not None:
        decision.p_holm = p_holm
    if row.weakness or p_holm is None:
        return _undecided(decision, "untestable")
    if max(abs(row.lower or 0), abs(row.upper or 0)) < (row.smallest_effect or 0):
        return _undecided(decision, NEGLIGIBLE)
    if not row.estimate or p_holm >= LEVEL:
        return _undecided(decision, "too uncertain")
    direction = int(np.sign(row.estimate))
    verdict: Verdict = "supported" if direction == row.sign else "contradicted"
    return replace(
        decision, direction=direction, verdict=verdict if row.sign else "differs", reason=""
    )


def _undecided(row: Decided, reason: str) -> Decided:
    copy = row.model_copy()
    copy.direction, copy.verdict, copy.reason = 0, "undecided", reason
    return copy


def decide(family: Sequence[Difference], other_p_values: Sequence[float] = ()) -> list[Decision]:
    """Correct each p for the rest of its family, and give each claim its verdict."""
    corrected = iter(holm([*p_values(family), *other_p_values]))
    return [with_verdict(row, None if row.p is None else next(corrected)) for row in family]


def p_values(rows: Iterable[Difference]) -> list[float]:
    return [row.p for row in rows if row.p is not None]


def agreed(filtered: ClaimResult, unfiltered: ClaimResult) -> ClaimResult:
    """The filter selects on the outcome, so a finding needs both analyses."""

    def outcome(row: ClaimResult) -> tuple[int, bool]:
        return row.direction, row.reason == NEGLIGIBLE

    if outcome(filtered) == outcome(unfiltered):
        return filtered
    kept, every = (row.reason or row.verdict for row in (filtered, unfiltered))
    if kept == every:
        every = "differs the other way"
    told = replace(filtered, disagreement=f"recovered sentences: {kept}; all sentences: {every}")
    return _undecided(told, "depends on the filter") if filtered.is_testable else told


def unless_opposed(row: ClaimResult, others: Iterable[tuple[str, str, ClaimResult]]) -> ClaimResult:
    """`others` has, for each other source: what sets it apart, its name, and its verdict."""
    opposed = [(c, name) for c, name, other in others if other.direction * row.direction < 0]
    if not opposed:
        return row
    choices, names = (list(dict.fromkeys(each)) for each in zip(*opposed, strict=True))
    told = f"{row.verdict} here, with the opposite sign decided under {'; '.join(names)}"
    return _undecided(
        replace(row, disagreement=told), f"depends on the {' and the '.join(choices)}"
    )


def with_joint_intervals(family: Sequence[LabelledResult]) -> list[LabelledResult]:
    """Bonferroni's, as Holm's test has none of its own."""
    tests, joint = len(p_values(family)), []
    for row in family:
        if row.estimate is not None and row.se is not None:
            margin = row.se * float(special.stdtrit(row.df or np.inf, 1 - LEVEL / 2 / tests))
            row = replace(row, joint_lower=row.estimate - margin, joint_upper=row.estimate + margin)
        joint.append(row)
    return joint


def detectable_effect(row: Difference, family_size: int) -> float | None:
    """The smallest effect that a claim's test would detect.

    It is by the noncentral t distribution, at the strictest level of Holm's test.
    """
    if not row.is_testable or not row.se or not row.df:
        return None
    critical = special.stdtrit(row.df, 1 - LEVEL / 2 / max(1, family_size))
    return float(special.nctdtrinc(row.df, 1 - POWER, critical)) * row.se
