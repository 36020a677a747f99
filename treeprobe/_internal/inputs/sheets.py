"""Reads CSV, TSV and xlsx tables as people save them."""

import contextlib
import csv
import io
import json
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path

from treeprobe._internal.design.columns import column_name
from treeprobe._internal.design.materials import Decimal
from treeprobe._internal.errors import TreeprobeError, raise_if_any, suggest
from treeprobe._internal.inputs.decoding import decode
from treeprobe._internal.inputs.ibex import ibex_rows, is_ibex
from treeprobe._internal.inputs.json_files import JSON_SUFFIXES, read_values
from treeprobe._internal.inputs.numbers import plain_numbers
from treeprobe._internal.inputs.workbooks import ROWS_ABOVE_HEADER, Number, Row, read_workbook
from treeprobe._internal.language.words import clean_text
from treeprobe._internal.running.warnings import joined, listed, warn

SHEET_SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx")
MOST_ROWS = 5_000_000


class NoHeadingError(TreeprobeError):
    """The table lacks a column that was asked for."""


@dataclass
class Sheet:
    row_numbers: list[int]
    columns: dict[str, list[str]]
    problems: list[str]  # of rows that were left out, for the caller to report with its own
    notes: list[str] = field(default_factory=list)  # on what else in the file was not read
    name: str = ""  # in a workbook that has other sheets

    def without(self, numbers: Collection[int]) -> "Sheet":
        kept = [at for at, number in enumerate(self.row_numbers) if number not in numbers]
        columns = {name: [own[at] for at in kept] for name, own in self.columns.items()}
        return replace(self, row_numbers=[self.row_numbers[at] for at in kept], columns=columns)


def read_sheet(
    path: Path,
    wanted: Collection[str],
    decimal: Decimal = "auto",
    name: str = "",
    missing: Collection[str] = (),
) -> Sheet:
    """The table below the first row that has all the `wanted` headings.

    In a workbook, it is on the sheet of that `name`, or else on the only one that has them.
    A cell that holds one of the `missing` codes is read as empty.
    """
    headings = {column_name(each) for each in wanted}
    data, delimiter, others = path.read_bytes(), ",", list[str]()
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        raise TreeprobeError(f"{path}: an old or locked Excel file. Save it as xlsx or CSV.")
    if data.startswith(b"\x1f\x8b"):
        raise TreeprobeError(f"{path}: the file is compressed. Unpack it first.")
    if data.startswith(b"PK\x03\x04"):
        rows, name, others = read_workbook(
            path,
            name,
            lambda top: bool(headings) and _find_header(top, headings) is not None,
            lambda top: sum(sum(map(bool, cells)) > 1 for _, cells in top) > 1,  # any table
        )
    elif name:
        raise TreeprobeError(f"{path}: there is no sheet {name!r}, as only xlsx files have sheets.")
    elif path.suffix.lower() in JSON_SUFFIXES:
        rows = _json_rows(path)
    else:
        rows, delimiter = _text_rows(path, decode(data, path), headings)
    cleaned = cache(clean_text)  # people's trials repeat most of their cells
    for _, cells in rows:
        cells[:] = [cell if isinstance(cell, Number) else cleaned(cell) for cell in cells]
    start = _find_header(rows, headings)
    if start is None:
        raise _no_header(f"{path}, sheet {name!r}" if others else path, rows, headings)
    header_number, header = rows[start]
    names = _names(header)
    raise_if_any(
        [
            f"{path}, row {header_number}: two columns are headed '{each}'. Rename one."
            for each in dict.fromkeys(names)
            if names.count(each) > 1
        ]
    )

    sheet = Sheet([], {each: [] for each in names}, [], name=name if others else "")
    for number, cells in rows[start + 1 :]:
        if any(cells[len(names) :]):
            sheet.problems.append(
                f"{path}, row {number}: more cells than the {len(names)} headings. Add a "
                f"heading, or put quotes round text that has {delimiter!r} in it."
            )
        elif cells[: len(names)] == header[: len(names)]:
            sheet.notes.append(f"Row {number} repeats the headings, and is not read.")
        elif any(cells):
            sheet.row_numbers.append(number)
            for values, cell in zip(
                sheet.columns.values(), cells + [""] * len(names), strict=False
            ):
                values.append(cell)
    if others:
        sheet.notes.append(
            f"Only the sheet {name!r} is read, and not {joined([repr(each) for each in others])}."
        )
    if above := [number for number, cells in rows[:start] if any(cells)]:
        sheet.notes.append(
            f"The headings are in row {header_number}. What is above them, in "
            f"{spelled_rows(above)}, is not read."
        )
    sheet.notes += blank_out(sheet.columns, missing)
    _settle_decimals(sheet, path, decimal, "auto" if delimiter == ";" else "point")
    return sheet


def blank_out(columns: Mapping[str, list[str]], codes: Collection[str]) -> list[str]:
    """Empties the cells that hold a code, and gives a note for each code. -99 is -99.0 too."""
    notes = []
    for code in dict.fromkeys(filter(None, map(clean_text, codes))):
        pattern = re.compile(re.escape(code) + r"([.,]0+)?" * bool(re.fullmatch(r"-?\d+", code)))
        counts = []
        for name, cells in columns.items():
            if found := set(filter(pattern.fullmatch, set(cells))):
                counts.append(f"{sum(cell in found for cell in cells):,} in {name}")
                cells[:] = ["" if cell in found else cell for cell in cells]
        notes.append(
            f"Cells with '{code}' are taken as missing: {joined(counts)}."
            if counts
            else f"No cell has the code '{code}' for a missing value."
        )
    return notes


def spelled_rows(numbers: Sequence[int]) -> str:
    """As in 'rows 2 to 5; 9'."""
    known = set(numbers)
    starts, ends = ([n for n in numbers if n + step not in known] for step in (-1, 1))
    runs = [f"{a} to {b}" if b > a else str(a) for a, b in zip(starts, ends, strict=True)]
    return f"row{'s' * (len(numbers) > 1)} {listed(runs)}"


def _settle_decimals(sheet: Sheet, path: Path, decimal: Decimal, usual: Decimal) -> None:
    for name, values in sheet.columns.items():
        typed = ["" if isinstance(value, Number) else value for value in values]
        try:
            plain = plain_numbers(typed, decimal, usual)
            values[:] = [new or str(old) for new, old in zip(plain, values, strict=True)]
        except ValueError as error:
            position, cause = error.args
            sheet.problems.append(
                f"{path}, row {sheet.row_numbers[position]}, column {name}: {cause}. Write the "
                "column's numbers one way, or set 'decimal' (--decimal) to point or comma."
            )


def _names(cells: list[str]) -> list[str]:
    """What the columns are called, if this row has their headings."""
    width = max((number for number, cell in enumerate(cells, start=1) if cell), default=0)
    return [column_name(cell) or f"column_{n}" for n, cell in enumerate(cells[:width], start=1)]


def _matches(cells: list[str], headings: set[str]) -> int:
    return len(headings.intersection(_names(cells)))


def _find_header(rows: list[Row], headings: set[str]) -> int | None:
    # A title may itself be the word "sentence"; the header is the wider row. Its first cell counts
    # even if empty, as an index column has no heading.
    widths = {
        at: 1 + sum(map(bool, cells[1:]))
        for at, (_, cells) in enumerate(rows[:ROWS_ABOVE_HEADER])
        if any(cells) and _matches(cells, headings) == len(headings)
    }
    # With no heading to go by, it is the first wide row, as a column may have none.
    least = max(widths.values(), default=0) - (not headings and max(widths.values(), default=0) > 3)
    return next((at for at, width in widths.items() if width >= least), None)


def _no_header(path: object, rows: list[Row], headings: set[str]) -> TreeprobeError:
    top = [row for row in rows[:ROWS_ABOVE_HEADER] if any(row[1])]
    if not top:
        return TreeprobeError(f"{path}: the table is empty.")

    def likeness(row: Row) -> tuple[int, int]:
        # By its last cell, as the heading of an index column is often empty.
        return _matches(row[1], headings), max(i for i, cell in enumerate(row[1]) if cell)

    number, cells = max(top, key=likeness)
    if len(cells) == 1 and len(headings) > 1 and _matches(cells[0].split(), headings):
        return TreeprobeError(f"{path}: only spaces part the columns. Save it with tabs or commas.")
    known = [cell[:40] for cell in cells if cell]
    return NoHeadingError(
        *(
            f"{path}, row {number}: no column is headed '{name}'. {suggest(name, known)}"
            for name in sorted(headings - set(_names(cells)))
        )
    )


def _json_rows(path: Path) -> list[Row]:
    """Each object is a row, and the keys are the headings, in a row 0."""
    values = read_values(path)
    if place := next((at for at, each in values.items() if not isinstance(each, dict)), None):
        raise TreeprobeError(f'{path}, {place}: expected an object, as in {{"good": "A dog."}}.')

    def text(value: object) -> str:
        if value is None or isinstance(value, str):
            return value or ""
        return Number(json.dumps(value, ensure_ascii=False))

    keys = list({key: None for each in values.values() for key in each})
    rows = ([text(each.get(key)) for key in keys] for each in values.values())
    return list(enumerate([keys, *rows]))


def _text_rows(path: Path, text: str, headings: set[str]) -> tuple[list[Row], str]:
    if text.count("\n") > MOST_ROWS + ROWS_ABOVE_HEADER:
        raise TreeprobeError(f"{path}: the table has over {MOST_ROWS:,} rows. Use a sample.")
    lines = io.StringIO(text.rstrip("\x1a"), newline=None).readlines()
    if is_ibex(text):
        return ibex_rows(path, lines), ","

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
