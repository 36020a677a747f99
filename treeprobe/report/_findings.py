"""A verdict as a sentence."""

from treeprobe.core._design.columns import SQUARED_DISTANCE
from treeprobe.core._findings.evidence import Evidence
from treeprobe.report._wording import capitalised, interval, number, p_value, span

OBSTACLES = {
    "no rows": "they have no fitted rows at a common linear distance",
    "too few groups": "their rows come from too few levels of the grouping factors",
    "aliased": "the rows cannot separate their difference from the model's other terms",
    "not fitted": "the model could not be fitted",
}


def finding(row: Evidence, response: str, label: str) -> str:
    condition, baseline = row.condition, row.baseline
    if row.obstacle:
        return f"{condition} and {baseline} cannot be compared: {OBSTACLES[row.obstacle]}."
    side = "larger" if row.direction > 0 else "smaller"
    if row.weakness:
        claim = f"{condition} against {baseline} is undecided, as {row.weakness}"
        if row.effect_size is None:  # the rows do not vary, so the interval is noise
            return f"{claim}."
    elif not row.direction:
        claim = f"{condition} does not differ reliably from {baseline}"
    elif row.weights:
        claim = f"In {label}, {condition} is {side} than {baseline}"
    elif response != SQUARED_DISTANCE:
        claim = f"{capitalised(label)} is {side} in {condition} than in {baseline}"
    else:
        side = "farther apart" if row.direction > 0 else "closer together"
        claim = f"The two words are {side} in {condition} than in {baseline}"
    at = row.distances
    where = f" at linear distance{'s' * (len(at) > 1)} {span(at)}" * bool(at)
    p = p_value(row.p_holm)
    return (
        f"{claim}: the difference{where} is {number(row.estimate)} (95% interval {interval(row)}; "
        f"corrected p {p if p.startswith('<') else f'= {p}'})."
    )
