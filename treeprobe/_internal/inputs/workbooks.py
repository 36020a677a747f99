"""Reads one sheet of an xlsx workbook, as a spreadsheet program shows it."""

import io
import re
import warnings
import zipfile
from collections.abc import Callable
from itertools import islice
from pathlib import Path
from typing import Any

from treeprobe._internal.errors import TreeprobeError, raise_if_any
from treeprobe._internal.language.words import clean_text
from treeprobe._internal.running.warnings import joined

ROWS_ABOVE_HEADER = 30

Row = tuple[int, list[str]]  # the row's number as an editor shows it, and its cells

_MERGED = re.compile(rb"""<(?:\w+:)?mergeCell\s[^>]*?ref=["']([A-Z]+\d+:[A-Z]+\d+)""")


class Number(str):
    """A workbook's true number, which has no decimal mark to settle."""


class SeveralSheetsError(TreeprobeError):
    def __init__(self, path: Path, names: list[str]) -> None:
        self.names = names
        super().__init__(
            f"{path}: the sheets {joined([repr(name) for name in names])} each hold a table. "
            "Choose one with --sheet NAME, or in study.yaml with 'layout: {sheet: NAME}'."
        )


def read_workbook(
    path: Path, name: str, *tests: Callable[[list[Row]], bool]
) -> tuple[list[Row], str, list[str]]:
    """A sheet's rows, its name, and the names of the other sheets that are not empty.

    Without a `name`, it is the visible sheet whose first rows pass the earliest of the `tests`.
    """
    import openpyxl  # slow to import, and most studies have no workbook

    def load(**options: bool) -> Any:
        return openpyxl.load_workbook(io.BytesIO(path.read_bytes()), read_only=True, **options)

    with warnings.catch_warnings(action="ignore"):
        try:
            values, formulas = load(data_only=True), load()
        except (zipfile.BadZipFile, KeyError, OSError, ValueError, SyntaxError) as error:
            raise TreeprobeError(f"{path}: not a readable xlsx file ({error}).") from error
        tops = {sheet.title: _rows_of(sheet, ROWS_ABOVE_HEADER) for sheet in values.worksheets}
        filled = [title for title, top in tops.items() if any(any(cells) for _, cells in top)]
        if name:
            found = [t for t in tops if clean_text(t).lower() == clean_text(name).lower()]
            if not found:
                raise TreeprobeError(
                    f"{path}: there is no sheet {name!r}. Choose from: {', '.join(tops)}."
                )
        else:
            visible = [title for title in filled if values[title].sheet_state == "visible"]
            passing = ([title for title in visible if test(tops[title])] for test in tests)
            found = next(filter(None, passing), (visible or list(tops))[:1])
        if found[1:]:
            raise SeveralSheetsError(path, found)
        [title] = found
        rows = _rows_of(values[title])
        raise_if_any(_uncomputed(path, values[title], formulas[title]))
    return rows, title, [other for other in filled if other != title]


def _rows_of(sheet: Any, count: int | None = None) -> list[Row]:
    sheet.reset_dimensions()  # some programs write a wrong size
    rows = [[_cell_text(cell) for cell in row] for row in islice(sheet.iter_rows(), count)]
    _fill_merged(sheet, rows)
    return list(enumerate(rows, start=1))


def _fill_merged(sheet: Any, rows: list[list[str]]) -> None:
    """A merged cell's value holds for all its rows. Across columns it is said only once."""
    from openpyxl.utils import range_boundaries

    # openpyxl lists merged cells only outside its read-only mode, where one stray format in a far
    # corner makes it build every cell up to there.
    with sheet._get_source() as source:
        ranges = [range_boundaries(found.decode()) for found in _MERGED.findall(source.read())]
    below = []
    for left, top, right, bottom in ranges:
        own = rows[top - 1 : bottom]
        if not own or len(own[0]) < left:
            continue
        value = own[0][left - 1]
        for cells in own:  # LibreOffice keeps what a merged cell covers
            cells[left - 1 : right] = [""] * len(cells[left - 1 : right])
        own[0][left - 1] = value
        below += [(cells, left, value) for cells in own[1:]]
    # A row that has nothing of its own is a gap, or the lower half of a tall row.
    for cells, left, value in [each for each in below if any(each[0])]:
        cells += [""] * (left - len(cells))
        cells[left - 1] = value


def _uncomputed(path: Path, values: Any, formulas: Any) -> list[str]:
    formulas.reset_dimensions()
    return [
        f"{path}, cell {written.coordinate}: the formula gives no value. Mend it, or open the "
        "file in a spreadsheet program and save it again."
        for value_row, written_row in zip(values.iter_rows(), formulas.iter_rows(), strict=True)
        for value, written in zip(value_row, written_row, strict=True)
        if written.data_type == "f"
        and (value.value, value.data_type) != ("#N/A", "e")
        and (value.data_type == "e" or (value.value is None and value.data_type == "n"))
    ]


def _cell_text(cell: Any) -> str:
    value = cell.value
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int | float) and value == int(value):
        padded = re.fullmatch("0+", cell.number_format or "")  # shown as 007
        return Number(str(int(value)).zfill(len(padded[0]) if padded else 0))
    if isinstance(value, float):
        return Number(value)
    return "" if value is None else str(value).removesuffix(" 00:00:00")
