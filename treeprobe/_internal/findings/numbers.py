"""Numbers as they are written in reports and messages."""

from collections.abc import Sequence
from typing import Any, Protocol


def _is_number(value: object) -> bool:
    return isinstance(value, int | float) and value == value


def number(value: Any, digits: int = 3) -> str:
    return f"{value:z,.{digits}f}".replace("-", "−") if _is_number(value) else "–"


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


class Bounded(Protocol):
    lower: float | None
    upper: float | None


def interval(row: Bounded, digits: int = 3) -> str:
    if row.lower is None:
        return "–"
    return f"{number(row.lower, digits)} to {number(row.upper, digits)}"
