"""A verdict, and what it rests on, as sentences."""

from collections.abc import Sequence

from treeprobe._internal.design.columns import SQUARED_DISTANCE
from treeprobe._internal.design.contrasts import UNCLAIMED
from treeprobe._internal.findings.differences import ClaimResult, Decision
from treeprobe._internal.findings.numbers import number, p_value, span
from treeprobe._internal.findings.thresholds import LEVEL
from treeprobe._internal.findings.verdict_model import Unit, VerdictModel
from treeprobe._internal.report.wording import capitalised, claim_text, level_of, shown_interval
from treeprobe._internal.running.warnings import joined

OBSTACLES = {
    "no rows": "the conditions have no rows that can be compared",
    "too few groups": "a condition has too few different items, words or people",
    "aliased": "the rows cannot separate their difference from the model's other terms",
    "no variation": "every item has the same difference, which leaves nothing to test it against",
    "alike through the region": (
        "their sentences are the same up to the end of the region, and the model cannot see "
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
    text = (
        f"{words}: the difference{where} is {number(row.estimate)} ({level_of(row)} interval "
        f"{shown_interval(row)}; corrected p {p if p.startswith('<') else f'= {p}'})."
    )
    if row.smallest_effect_is:
        size = number(row.smallest_effect)
        text += f" The smallest effect of interest, {size}, is {row.smallest_effect_is}."
    return text


def plainly(row: Decision, response: str, label: str) -> str:
    """Without the numbers."""
    if row.reason == "too uncertain" and not _own_words(row):
        return f"The data cannot tell whether {row.condition} and {row.baseline} differ."
    return f"{_in_words(row, response, label)}."


def _own_words(row: Decision) -> str:
    return row.wording if isinstance(row, ClaimResult) else ""


def _in_words(row: Decision, response: str, label: str) -> str:
    if words := _own_words(row):
        return words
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


def scope(model: VerdictModel, claims: Sequence[Decision]) -> list[str]:
    """What the verdicts generalise over."""
    by_units: dict[str, list[str]] = {}
    for row in (row for row in claims if row.rests_on and not row.obstacle):
        by_units.setdefault(row.rests_on, []).append(claim_text(row))
    if len(by_units) > 1:
        return [
            f"The verdict{'s' * (len(own) > 1)} on {joined(own)} "
            f"generalise{'s' * (len(own) == 1)} over {units}."
            for units, own in by_units.items()
        ]
    units = next(iter(by_units), model.generalises_over)
    return [f"The verdicts generalise over {units}."] * bool(units)


def origin_of_units(model: VerdictModel) -> list[str]:
    seeds, is_detected = len(model.probes), model.source == "detected"
    return [f"The verdicts are pooled over {seeds} seeds."] * (seeds > 1) + [
        "The units were detected; name the items to change that."
    ] * is_detected


def families(claims: Sequence[Decision]) -> str:
    """How p is corrected, and what the intervals' level means."""
    text = "Each p is corrected for the other claims of this report."
    if any(row.family for row in claims):
        text = "Each p is corrected for the other claims of its family."
    if any(row.family == UNCLAIMED for row in claims):
        text += " The contrasts that nobody claimed are a family of their own."
    if any(row.level and row.level > 1 - LEVEL for row in claims):
        text += (
            " The intervals are wider than 95% to match, so that one excludes 0 only if its "
            "corrected p is under .05."
        )
    return text


def unmatched(row: Decision) -> str:
    if not row.left_aside or row.obstacle:
        return ""
    return f"{row.condition} against {row.baseline} leaves out what has no match: {row.left_aside}."


def remedy(row: Decision, units: Sequence[Unit]) -> str:
    """What a study needs more of, to detect less."""
    if row.limited_by == "seed":
        return "seeds"
    return next((unit.plural for unit in units if unit.name == row.limited_by), "rows")
