"""Reads the results file of Ibex and PCIbex, whose headings stand in comments."""

import re
from collections.abc import Iterator, Sequence
from itertools import cycle
from pathlib import Path

from treeprobe._internal.errors import TreeprobeError
from treeprobe._internal.inputs.workbooks import Row

# Where a trial writes several lines, each has headings of its own, as in "Col. 3: Item number."
_HEADING = re.compile(r"#\s*(?:(\d{1,3})\.|Col\. (\d{1,3}):) (.+?)\.?,*\s*$")
_LINE_OF_GROUP = re.compile(r"# Line (\d+):")
_ANNOUNCEMENT = re.compile(r"^# (Columns|The lines) below this comment are", re.MULTILINE)
_ESCAPES = {"%2C": ",", "%0A": " ", "%0D": "", "%25": "%"}
_ESCAPE = re.compile("|".join(_ESCAPES))
MISSING = "NULL"


def is_ibex(text: str) -> bool:
    return text.lstrip().startswith("#") and _ANNOUNCEMENT.search(text, 0, 100_000) is not None


def ibex_rows(path: Path, lines: Sequence[str]) -> list[Row]:
    """Row 0 has every heading of the file. Each other row has its line's number."""
    places: dict[str, int] = {}
    rows = []
    for number, headings, line in _data_lines(lines):
        cells = line.split(",")
        if any(cells[len(headings) :]):
            raise TreeprobeError(
                f"{path}, line {number}: it has {len(cells)} values, and the comments above it "
                f"name {len(headings)} columns. Download the results from Ibex again."
            )
        row = [""] * len(places)
        for heading, cell in zip(headings, cells, strict=False):
            if (at := places.setdefault(heading, len(places))) == len(row):
                row.append("")
            if "%" in cell:
                cell = _ESCAPE.sub(lambda match: _ESCAPES[match[0]], cell)
            row[at] = "" if cell == MISSING else cell
        rows.append((number, row))
    return [(0, list(places)), *rows]


def _data_lines(lines: Sequence[str]) -> Iterator[tuple[int, list[str], str]]:
    """PCIbex may name only the columns that change, so the others keep their headings."""
    formats: list[dict[int, str]] = [{}]
    turns = None
    for number, line in enumerate(map(str.strip, lines), start=1):
        if not line.startswith("#"):
            turns = turns or cycle([_distinct(each) for each in formats])
            yield from [(number, next(turns), line)] if line.strip(",") else []
        elif _ANNOUNCEMENT.match(line):
            formats, turns = formats[:1], None
        elif (group := _LINE_OF_GROUP.match(line)) and int(group[1]) > len(formats):
            formats.append({})
        elif heading := _HEADING.match(line):
            if (column := int(heading[1] or heading[2])) == 1:
                formats[-1] = {}
            formats[-1][column], turns = heading[3], None


def _distinct(by_column: dict[int, str]) -> list[str]:
    names = [by_column.get(n, f"column {n}") for n in range(1, max(by_column, default=0) + 1)]
    return [
        f"{name} {count + 1}" if (count := names[:at].count(name)) else name
        for at, name in enumerate(names)
    ]
