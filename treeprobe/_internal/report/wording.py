"""Claims and their intervals in words."""

import re
from collections.abc import Callable, Iterable

from treeprobe._internal.design.contrasts import relation_of
from treeprobe._internal.findings.differences import ContrastLabel, Decision
from treeprobe._internal.findings.numbers import interval, number, p_value, percent, span


def level_of(row: Decision) -> str:
    """As in 98.3%."""
    level = row.shown_interval[0]
    return f"{round(100 * level, 1 if level < 0.999 else 3):g}%"


def shown_interval(row: Decision, digits: int = 3) -> str:
    """The one that stands beside a verdict, without its level."""
    _, lower, upper = row.shown_interval
    return "–" if lower is None else f"{number(lower, digits)} to {number(upper, digits)}"


def interval_heading(rows: Iterable[Decision]) -> str:
    levels = {level_of(row) for row in rows if row.lower is not None} or {"95%"}
    return f"{levels.pop()} interval" if len(levels) == 1 else "Interval"


def interval_cell(row: Decision, heading: str, digits: int = 3) -> str:
    """With its level, unless the column's heading has it."""
    needs_level = row.lower is not None and not heading.startswith(level_of(row))
    return shown_interval(row, digits) + f" ({level_of(row)})" * needs_level


def difference(row: ContrastLabel) -> str:
    return f"{row.condition} − {row.baseline}"


def claim_text(row: ContrastLabel) -> str:
    return f"{row.condition} {relation_of(row.sign)} {row.baseline}"


def capitalised(label: str) -> str:
    """For an axis. A column's own name, such as rt or pH, keeps its spelling."""
    return label[0].upper() + label[1:] if " " in label and label.islower() else label


def without_advice(warning: str) -> str:
    """For a paper. A warning's last sentence says what to do."""
    return re.sub(r"(?<=\.) [A-Z](?:(?!\. [A-Z]).)*$", "", warning)


def upper_first(text: str) -> str:
    """For the start of a sentence."""
    return text[:1].upper() + text[1:]


FILTERS: dict[str, Callable[..., str]] = {
    "number": number, "percent": percent, "p": p_value, "span": span, "interval": interval,
    "difference": difference, "claim": claim_text, "capitalised": capitalised,
    "without_advice": without_advice,
    "interval_heading": interval_heading, "interval_cell": interval_cell,
}  # fmt: skip
