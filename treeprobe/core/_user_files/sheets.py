"""Reads CSV, TSV and xlsx tables as people save them."""

import contextlib
import csv
import io
import re
import warnings
import zipfile
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

from treeprobe.core._design.columns import column_name
from treeprobe.core._language.words import clean_text
from treeprobe.core._running.warnings import warn
from treeprobe.core._user_files.decoding import decode
from treeprobe.core._user_files.numbers import Decimal, plain_numbers
from treeprobe.core.errors import TreeprobeError, raise_if_any, suggest

SHEET_SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx")
ROWS_ABOVE_HEADER = 30
MOST_ROWS = 5_000_000

Row = tuple[int, list[str]]  # the row's number as an editor shows it, and its cells


class _Number(str):
    """A workbook's true number, which has no decimal mark to settle."""


@dataclass
class Sheet:
    row_numbers: list[int]
    columns: dict[str, list[str]]
    problems: list[str]  # of rows that were left out, for the caller to report with its own


def read_sheet(path: Path, wanted: Collection[str], decimal: Decimal = "auto") -> Sheet:
    """The table below the first row that has all the `wanted` headings."""
    headings = {column_name(name) for name in wanted}
    data = path.read_bytes()
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        raise TreeprobeError(f"{path}: an old or locked Excel file. Save it as xlsx or CSV.")
    if data.startswith(b"\x1f\x8b"):
        raise TreeprobeError(f"{path}: the file is compressed. Unpack it first.")
    if data.startswith(b"PK\x03\x04"):
        rows, delimiter = _workbook_rows(path, headings), ","
    else:
        rows, delimiter = _text_rows(path, decode(data, path), headings)
    rows = [
        (number, [cell if isinstance(cell, _Number) else clean_text(cell) for cell in cells])
        for number, cells in rows
    ]
    start = _find_header(rows, headings)
    if start is None:
        raise _no_header(path, rows, headings)
    header_number, header = rows[start]
    while not header[-1]:
        header.pop()
    names = [column_name(cell) or f"column_{index + 1}" for index, cell in enumerate(header)]
    raise_if_any(
        [
            f"{path}, row {header_number}: two columns are headed '{name}'. Rename one."
            for name in dict.fromkeys(names)
            if names.count(name) > 1
        ]
    )

    sheet = Sheet([], {name: [] for name in names}, [])
    for number, cells in rows[start + 1 :]:
        if any(cells[len(names) :]):
            sheet.problems.append(
                f"{path}, row {number}: more cells than the {len(names)} headings. Add a "
                f"heading, or put quotes round text that has {delimiter!r} in it."
            )
        elif any(cells) and cells[: len(names)] != header:
            sheet.row_numbers.append(number)
            for values, cell in zip(
                sheet.columns.values(), cells + [""] * len(names), strict=False
            ):
                values.append(cell)
    _settle_decimals(sheet, path, decimal, "auto" if delimiter == ";" else "point")
    return sheet


def _settle_decimals(sheet: Sheet, path: Path, decimal: Decimal, usual: Decimal) -> None:
    for name, values in sheet.columns.items():
        typed = ["" if isinstance(value, _Number) else value for value in values]
        try:
            plain = plain_numbers(typed, decimal, usual)
            values[:] = [new or str(old) for new, old in zip(plain, values, strict=True)]
        except ValueError as error:
            position, cause = error.args
            sheet.problems.append(
                f"{path}, row {sheet.row_numbers[position]}, column {name}: {cause}. Write the "
                "column's numbers one way, or set 'decimal' (--decimal) to point or comma."
            )


def _matches(cells: list[str], headings: set[str]) -> int:
    return len(headings & set(map(column_name, cells)))


def _find_header(rows: list[Row], headings: set[str]) -> int | None:
    top = rows[:ROWS_ABOVE_HEADER]
    found = [i for i, (_, cells) in enumerate(top) if _matches(cells, headings) == len(headings)]
    found = [i for i in found if any(top[i][1])]
    # A title may itself be the word "sentence"; the header is the wider row.
    widths = {i: sum(map(bool, top[i][1])) for i in found}
    # With no heading to go by, it is the first wide row, as an index column may have none.
    least = max(widths.values(), default=0) - (not headings and max(widths.values(), default=0) > 2)
    return next((i for i in found if widths[i] >= least), None)


def _no_header(path: Path, rows: list[Row], headings: set[str]) -> TreeprobeError:
    top = [row for row in rows[:ROWS_ABOVE_HEADER] if any(row[1])]
    if not top:
        return TreeprobeError(f"{path}: the table is empty.")

    def likeness(row: Row) -> tuple[int, int]:
        # By its last cell, as the heading of an index column is often empty.
        return _matches(row[1], headings), max(i for i, cell in enumerate(row[1]) if cell)

    number, cells = max(top, key=likeness)
    if len(cells) == 1 and len(headings) > 1 and _matches(cells[0].split(), headings):
        return TreeprobeError(f"{path}: only spaces part the columns. Save it with tabs or commas.")
    cells = [cell[:40] for cell in cells if cell]
    return TreeprobeError(
        *(
            f"{path}, row {number}: no column is headed '{name}'. {suggest(name, cells)}"
            for name in sorted(headings - set(map(column_name, cells)))
        )
    )


def _text_rows(path: Path, text: str, headings: set[str]) -> tuple[list[Row], str]:
    if text.count("\n") > MOST_ROWS + ROWS_ABOVE_HEADER:
        raise TreeprobeError(f"{path}: the table has over {MOST_ROWS:,} rows. Use a sample.")
    lines = io.StringIO(text.rstrip("\x1a"), newline=None).readlines()

    def evidence(delimiter: str) -> tuple[int, int]:
        top = (line.replace('"', "").split(delimiter) for line in lines[:ROWS_ABOVE_HEADER])
        return max(((_matches(cells, headings), len(cells)) for cells in top), default=(0, 0))

    # A tab wins ties, so the commas in a table of one column stay in their sentences.
    delimiter = max("\t,;|", key=evidence)
    if lines and re.fullmatch(r'"[^"]*"( "[^"]*")+\s*', lines[0]) and not evidence(delimiter)[0]:
        delimiter = " "  # as R's write.table has it
    with contextlib.suppress(TreeprobeError):
        return _with_row_names(path, lines, delimiter), delimiter
    if delimiter == "\t":  # typed by hand, with quotation marks that are just text
        return [(n, line.split("\t")) for n, line in enumerate(lines, 1)], delimiter
    unpadded = [re.sub(rf'" +(?=[{delimiter}]|$)', '"', line) for line in lines]
    return list(_split(path, unpadded, delimiter)), delimiter


def _with_row_names(path: Path, lines: list[str], delimiter: str) -> list[Row]:
    """R's write.table starts each row with its name, and gives that column no heading."""
    rows = list(_split(path, lines, delimiter))
    body = [cells for _, cells in rows[1:] if cells]
    is_quoted = all(line.startswith('"') for line in lines if line.strip())
    # Unquoted, only a tab is safe: a comma in every sentence also gives each row one cell more.
    is_numbered = delimiter == "\t" and all(cells[0].isdigit() for cells in body)
    if (
        body
        and all(len(cells) == len(rows[0][1]) + 1 for cells in body)
        and (is_quoted or is_numbered)
        and len({cells[0] for cells in body}) == len(body)
        and not any(" " in cells[0] for cells in body)
        and any(cells[-1] for cells in body)
    ):
        rows[0][1].insert(0, "")
        if not is_quoted:
            warn(
                f"{path}: each row has one cell more than the header, so the first is taken as "
                "R's row name."
            )
    return rows


def _split(path: Path, lines: list[str], delimiter: str) -> Iterator[Row]:
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    number = 0
    try:
        for number, cells in enumerate(reader, start=1):
            yield number, cells
    except csv.Error as error:
        raise TreeprobeError(
            f"{path}, row {number + 1}: a quotation mark is unmatched ({error}). Put the whole "
            'cell in quotes and double the quotes inside it: "He said ""no""".'
        ) from error


def _workbook_rows(path: Path, headings: set[str]) -> list[Row]:
    import openpyxl  # slow to import, and most studies have no workbook

    def load(**options: bool) -> Any:
        return openpyxl.load_workbook(io.BytesIO(path.read_bytes()), read_only=True, **options)

    def rows_of(sheet: Any, count: int | None = None) -> list[Row]:
        sheet.reset_dimensions()  # some programs write a wrong size
        cells = islice(sheet.iter_rows(), count)
        return [(n, [_cell_text(cell) for cell in row]) for n, row in enumerate(cells, 1)]

    with warnings.catch_warnings(action="ignore"):
        try:
            values, formulas = load(data_only=True), load()
        except (zipfile.BadZipFile, KeyError, OSError, ValueError, SyntaxError) as error:
            raise TreeprobeError(f"{path}: not a readable xlsx file ({error}).") from error
        tables = [
            sheet
            for sheet in values.worksheets
            if sheet.sheet_state == "visible"
            and _find_header(rows_of(sheet, ROWS_ABOVE_HEADER), headings) is not None
        ]
        if len(tables) > 1 and headings:
            raise TreeprobeError(
                f"{path}: the sheets {', '.join(sheet.title for sheet in tables)} each hold a "
                "table. Keep one, or save each as a file of its own."
            )
        tables.sort(
            key=lambda sheet: -sum(len(row) for _, row in rows_of(sheet, ROWS_ABOVE_HEADER))
        )
        chosen = (tables or values.worksheets)[0]
        rows = rows_of(chosen)
        raise_if_any(_uncomputed(path, chosen, formulas[chosen.title]))
    return rows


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
        return _Number(str(int(value)).zfill(len(padded[0]) if padded else 0))
    if isinstance(value, float):
        return _Number(value)
    return "" if value is None else str(value).removesuffix(" 00:00:00")
