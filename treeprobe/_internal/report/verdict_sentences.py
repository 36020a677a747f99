"""A verdict, and what it rests on, as sentences."""

from collections.abc import Sequence

from treeprobe._internal.design.columns import SQUARED_DISTANCE
from treeprobe._internal.findings.differences import ClaimResult, Decision
from treeprobe._internal.findings.verdict_model import Unit, VerdictModel
from treeprobe._internal.report.wording import capitalised, interval, number, p_value, span

OBSTACLES = {
    "no rows": "they have no fitted rows that match",
    "too few groups": "their rows come from too few levels of the grouping factors",
    "aliased": "the rows cannot separate their difference from the model's other terms",
    "no variation": "every item has the same difference, which leaves nothing to test it against",
    "alike through the region": (
        "their sentences are the same up to the end of the region, and a decoder cannot see "
        "further. Choose a later region"
    ),
    "not fitted": "the model could not be fitted",
}


def finding(row: Decision, response: str, label: str) -> str:
    words = _in_words(row, response, label)
    if row.obstacle or (row.weakness and row.effect_size is None):  # the interval would be noise
        return f"{words}."
    at = row.distances
    where = f" at linear distance{'s' * (len(at) > 1)} {span(at)}" * bool(at)
    p = p_value(row.p_holm)
    return (
        f"{words}: the difference{where} is {number(row.estimate)} (95% interval {interval(row)}; "
        f"corrected p {p if p.startswith('<') else f'= {p}'})."
    )


def plainly(row: Decision, response: str, label: str) -> str:
    """Without the numbers."""
    if row.reason == "too uncertain":
        return f"The data cannot tell whether {row.condition} and {row.baseline} differ."
    return f"{_in_words(row, response, label)}."


def _in_words(row: Decision, response: str, label: str) -> str:
    condition, baseline = row.condition, row.baseline
    disagreement = row.disagreement if isinstance(row, ClaimResult) else ""
    if row.obstacle:
        also = f" ({disagreement})" * bool(disagreement)
        return f"{condition} and {baseline} cannot be compared: {OBSTACLES[row.obstacle]}{also}"
    side = "larger" if row.direction > 0 else "smaller"
    if row.weakness:
        claim = f"{condition} against {baseline} is undecided, as {row.weakness}"
    elif row.reason.startswith("depends"):
        claim = f"{condition} against {baseline} {row.reason} ({disagreement})"
    elif row.reason == "negligible":
        size = number(row.smallest_effect)
        claim = f"{condition} is within {size}, the smallest effect of interest, of {baseline}"
    elif not row.direction:
        claim = f"{condition} does not differ reliably from {baseline}"
    elif row.weights and condition.startswith("("):  # a difference of differences
        claim = f"In {label}, {condition} is {side} than {baseline}"
    elif response != SQUARED_DISTANCE:
        claim = f"{capitalised(label)} is {side} in {condition} than in {baseline}"
    else:
        side = "farther apart" if row.direction > 0 else "closer together"
        claim = f"The two words are {side} in {condition} than in {baseline}"
    return claim


def scope(model: VerdictModel) -> str:
    """What the verdicts generalise over."""
    if not model.units:
        return ""
    seeds = f" They are pooled over {len(model.probes)} seeds." * (len(model.probes) > 1)
    detected = " The units were detected; name the items to change that."
    return f"The verdicts generalise over {model.generalises_over}.{seeds}" + detected * (
        model.source == "detected"
    )


def unmatched(row: Decision) -> str:
    if not row.left_aside or row.obstacle:
        return ""
    return f"{row.condition} against {row.baseline} leaves out what has no match: {row.left_aside}."


def remedy(row: Decision, units: Sequence[Unit]) -> str:
    """What a study needs more of, to detect less."""
    if row.limited_by == "seed":
        return "seeds"
    return next((unit.plural for unit in units if unit.name == row.limited_by), "rows")
