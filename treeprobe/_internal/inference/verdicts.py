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


def decide(rows: Sequence[Difference], others: Sequence[Difference] = ()) -> list[Decision]:
    """Corrects each p for the rest of its family, of which some may be among the `others`."""
    every, decided = [*rows, *others], [with_verdict(row, None) for row in rows]
    for family in dict.fromkeys(row.family for row in rows):
        p = {n: row.p for n, row in enumerate(every) if row.family == family and row.p is not None}
        corrected = dict(zip(p, holm(list(p.values())), strict=True))
        # Holm's test stops at this level, so it rejects just those whose interval excludes 0.
        level = 1 - LEVEL / max(1, sum(each >= LEVEL for each in corrected.values()))
        for number in (number for number in corrected if number < len(rows)):
            decided[number] = with_interval(with_verdict(rows[number], corrected[number]), level)
    return decided


def with_interval(row: Decision, level: float) -> Decision:
    """A negligible difference keeps the 95% interval, by which it is negligible."""
    if row.estimate is None or row.se is None:
        return row
    level = 1 - LEVEL if row.reason == NEGLIGIBLE else level
    margin = row.se * float(special.stdtrit(row.df or np.inf, (1 + level) / 2))
    return replace(
        row,
        level=level,
        corrected_lower=row.estimate - margin,
        corrected_upper=row.estimate + margin,
    )


def family_size(row: Difference, every: Iterable[Difference]) -> int:
    return sum(other.family == row.family and other.p is not None for other in every)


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


def with_joint_intervals(rows: Sequence[LabelledResult]) -> list[LabelledResult]:
    """Bonferroni's, as Holm's test has none of its own."""
    joint = []
    for row in rows:
        if row.estimate is not None and row.se is not None:
            tests = max(1, family_size(row, rows))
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
