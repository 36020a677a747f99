"""Numbers and findings in words."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from treeprobe.core._findings.thresholds import FEW_ROWS as FEW_ROWS
from treeprobe.core._findings.thresholds import LEVEL as LEVEL

_DISTANCE = "squared_distance"


def _is_number(value: object) -> bool:
    return isinstance(value, int | float) and value == value


def number(value: Any, digits: int = 3) -> str:
    return f"{value:,.{digits}f}".replace("-", "−") if _is_number(value) else "–"


def percent(value: Any, digits: int = 1) -> str:
    return number(100 * value, digits) if _is_number(value) else "–"


def p_value(value: Any) -> str:
    if not _is_number(value):
        return "–"
    return "< .001" if value < 0.001 else f"{value:.3f}".removeprefix("0")


def span(values: Sequence[int]) -> str:
    if len(values) > 2 and values[-1] - values[0] == len(values) - 1:
        return f"{values[0]} to {values[-1]}"
    return ", ".join(map(str, values))


def interval(row: Mapping[str, Any], digits: int = 3) -> str:
    return (
        f"{number(row['lower'], digits)} to {number(row['upper'], digits)}"
        if "lower" in row
        else "–"
    )


def difference(row: Mapping[str, Any]) -> str:
    return f"{row['condition']} − {row['baseline']}"


def claim_text(row: Mapping[str, Any]) -> str:
    return f"{row['condition']} {'<≠>'[row['sign'] + 1]} {row['baseline']}"


FILTERS: dict[str, Callable[..., str]] = {
    "number": number, "percent": percent, "p": p_value, "span": span, "interval": interval,
    "difference": difference, "claim": claim_text,
}  # fmt: skip


def contrast_sentence(
    contrast: Mapping[str, Any], converged: bool, response: str = _DISTANCE
) -> str:
    """What one difference between two conditions shows."""
    condition, baseline = contrast["condition"], contrast["baseline"]
    if obstacle := contrast.get("obstacle"):
        causes = {
            "no rows": "they have no fitted rows at a common linear distance",
            "too few groups": "their rows come from too few levels of the grouping factors",
            "aliased": "the rows cannot separate their difference from the model's other terms",
        }
        return f"{condition} and {baseline} cannot be compared: {causes[obstacle]}."
    rows, fewer = min(
        (contrast["condition_rows"], condition), (contrast["baseline_rows"], baseline)
    )
    if not converged:
        claim = f"{condition} against {baseline} is undecided, as the fit did not converge"
    elif weakness := contrast.get("weakness"):
        return f"{condition} against {baseline} is undecided, as {weakness}."
    elif rows < FEW_ROWS:
        claim = f"{condition} against {baseline} is undecided, as {fewer} has only {rows} rows"
    elif contrast["p_holm"] < LEVEL and response != _DISTANCE:
        side = "larger" if contrast["estimate"] > 0 else "smaller"
        claim = f"{response} is {side} in {condition} than in {baseline}"
    elif contrast["p_holm"] < LEVEL:
        side = "farther apart" if contrast["estimate"] > 0 else "closer together"
        claim = f"The two words are {side} in {condition} than in {baseline}"
    else:
        claim = f"{condition} does not differ reliably from {baseline}"
    distances = contrast["distances"]
    where = f" at linear distance{'s' * (len(distances) > 1)} {span(distances)}" * bool(distances)
    p = p_value(contrast["p_holm"])
    return (
        f"{claim}: the difference{where} is {number(contrast['estimate'])} (95% interval "
        f"{number(contrast['lower'])} to {number(contrast['upper'])}; corrected p "
        f"{p if p.startswith('<') else f'= {p}'})."
    )
