"""A file's table on its way to a model: read, filtered, typed and checked."""

import shlex
from collections.abc import Collection, Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from treeprobe._internal.design.columns import column_name
from treeprobe._internal.design.expressions import (
    Call,
    Column,
    Constant,
    Node,
    columns_of,
    numbers_of,
    parse_filter,
    walk,
)
from treeprobe._internal.design.formula import Formula, Variable
from treeprobe._internal.design.materials import Decimal
from treeprobe._internal.errors import TreeprobeError, raise_if_any, suggest
from treeprobe._internal.inputs.numbers import (
    LONG_ID,
    MISSING,
    MISSING_TEXT,
    are_labels,
    holds_numbers,
    stray_words,
)
from treeprobe._internal.inputs.sheets import blank_out, read_sheet, spelled_rows
from treeprobe._internal.language.words import clean_text
from treeprobe._internal.mixed import table_faults
from treeprobe._internal.mixed.column_values import (
    ROW,
    Evaluator,
    NoValueError,
    as_labels,
    is_text,
    level_named,
)
from treeprobe._internal.running.warnings import counted
from treeprobe._internal.storage.parquet import read_any_table


def typed_column(values: "pd.Series[str]", is_value: bool) -> pd.Series:
    """Numbers, if the text holds nothing else. Empty cells are missing.

    Unless a model computes with the column, labels that numbers would merge stay text.
    """
    text = values.fillna("")
    distinct = text.unique().tolist()
    if not holds_numbers(distinct):
        return text.mask(text == "")
    text = text.mask(text.isin(MISSING))
    if not is_value and are_labels(distinct):
        return text
    is_long = any(LONG_ID.search(value.partition(".")[0]) for value in distinct)
    return text.astype(float) if is_long else pd.to_numeric(text.astype(object))


class OptionNames(NamedTuple):
    """How a message names the ways to keep some rows, and to give a code for a missing value."""

    where: str = "--where"
    missing: str = "--missing {}"


FLAGS = OptionNames()


class Cells:
    """A file's rows that pass the filters, indexed by their numbers in the file."""

    def __init__(
        self,
        path: Path,
        names: Sequence[str],
        decimal: Decimal = "auto",
        where: Sequence[str] = (),
        sheet: str = "",
        missing: Collection[str] = (),
        options: OptionNames = FLAGS,
    ) -> None:
        """`names` are the columns that it must have."""
        self._path, self._options, self.notes = path, options, list[str]()
        filters = {text: parse_filter(text) for text in where}
        filtered = [c for node in filters.values() for c in columns_of(node) if c not in names]
        try:
            self._read([*names, *filtered], decimal, sheet, missing)
        except TreeprobeError as error:
            if any(f"'{column_name(name)}'" in str(error).lower() for name in filtered):
                quotes = f"In {options.where}, a value in words needs quotes: 'group != \"a\"'."
                raise TreeprobeError(*error.problems, quotes) from error
            raise
        for text, node in filters.items():
            self._filter(text, node)

    def has(self, name: str) -> bool:
        return column_name(name) in self._headings

    def labels(self, name: str) -> "pd.Series[str]":
        """A column as the file spells it. An empty cell is missing."""
        cells = self._cells[self._headings[column_name(name)]]
        text = pd.Series(as_labels(cells), cells.index, dtype=str) if self._has_types else cells
        return text.mask(cells.isna() | text.isin(MISSING_TEXT))

    def checked(
        self, names: Sequence[str], values: Collection[str], responses: Collection[str]
    ) -> pd.DataFrame:
        """The columns with their types. A stray word among the `values` is an error."""
        frame = self._typed(names, values)
        raise_if_any(self._faults(frame, values, responses))
        return frame

    def _read(
        self, names: Sequence[str], decimal: Decimal, sheet_name: str, missing: Collection[str]
    ) -> None:
        with self._path.open("rb") as file:
            self._has_types = file.read(4) == b"PAR1"
        if self._has_types and not sheet_name:
            self._cells = _parquet_cells(self._path)
            self.notes += _blank_out_stored(self._cells, missing) if missing else []
            raise_if_any(
                [
                    f"{self._path}: '{name}' is no column. {suggest(name, self._headings)}"
                    for name in dict.fromkeys(names)
                    if column_name(name) not in self._headings
                ]
            )
        else:
            sheet = read_sheet(self._path, names, decimal, sheet_name, missing)
            raise_if_any(sheet.problems)
            self.notes += sheet.notes
            self._cells = pd.DataFrame(sheet.columns, sheet.row_numbers, dtype=str)
        if self._cells.empty:
            raise TreeprobeError(f"{self._path}: the table has no rows.")
        self._cells.index.name = ROW

    @cached_property
    def _headings(self) -> dict[str, str]:
        """The file's own headings, by the names that they go by."""
        return {column_name(heading): heading for heading in self._cells}

    def _typed(self, names: Sequence[str], values: Collection[str]) -> pd.DataFrame:
        cells = {
            n: self._cells[n if n in self._cells else self._headings[column_name(n)]] for n in names
        }
        read = _stored if self._has_types else _written
        return pd.DataFrame(
            {n: read(own, n in values) for n, own in cells.items()}, self._cells.index
        )

    def _filter(self, text: str, node: Node) -> None:
        frame = self._typed(columns_of(node), numbers_of(node))
        kept = kept_rows(node, frame, f"{self._path}: {self._options.where} '{text}'")
        self.notes.append(
            f"The filter '{text}' keeps {kept.sum():,} of {counted(len(kept), 'row')}."
        )
        self._cells = self._cells[kept]

    def _faults(
        self, frame: pd.DataFrame, values: Collection[str], responses: Collection[str]
    ) -> list[str]:
        faults = []
        for name, own in frame.items():
            if own.isna().all():
                faults.append(f"{self._path}: the column '{name}' has no values.")
            elif not is_text(own):
                faults += [
                    f"{self._path}, row {row}, column {name}: the value is infinite."
                    for row in own.index[own.isin([np.inf, -np.inf])]
                ]
            elif name in values:
                faults += self._strays(own.dropna().astype(str), name, name in responses)
        return faults

    def _strays(self, text: "pd.Series[str]", name: str, is_response: bool) -> Iterator[str]:
        """One message for each word, however many rows have it."""
        strays = text[text.isin(stray_words(text.tolist()))]
        mend = " or empty the cell" if is_response else f", empty the cell, or use factor({name})"
        for word, rows in strays.groupby(strays, sort=False).groups.items():
            yield (
                f"{self._path}, {spelled_rows(rows.tolist())}, column {name}: '{word}' is not a "
                f"number, as the others are. Mend it{mend}. If it stands for a missing value, add "
                f"{self._options.missing.format(shlex.quote(word))}."
            )


class Table(Cells):
    """`frame` has the formulas' columns."""

    def __init__(
        self,
        path: Path,
        formulas: Sequence[Formula],
        decimal: Decimal = "auto",
        where: Sequence[str] = (),
        factors: Collection[str] = (),
        sheet: str = "",
        missing: Collection[str] = (),
    ) -> None:
        names = list(dict.fromkeys(name for formula in formulas for name in formula.columns))
        super().__init__(path, names, decimal, where, sheet, missing)
        values = [c for formula in formulas for c in formula.value_columns if c not in factors]
        self.frame = self.checked(names, values, formulas[0].response.columns)

        complete = self.frame.dropna()
        groups = [v.column for formula in formulas for part in formula.random for v in part.group]
        plain = [c for c in values if any(Variable(c) in f.predictors for f in formulas)]
        self.notes += table_faults.missing_values(self.frame)
        self.notes += table_faults.numbered_levels(complete, dict.fromkeys(plain))
        self.warnings = [
            *table_faults.merged_labels(self._cells, map(column_name, plain)),
            *table_faults.summary_rows(path, self._cells, complete),
            *table_faults.odd_levels(complete, groups),
            *table_faults.pooling(self._cells.loc[complete.index], list(map(column_name, names))),
        ]


def _blank_out_stored(cells: pd.DataFrame, codes: Collection[str]) -> list[str]:
    """In a table that has types. Text that is then all numbers becomes numbers."""
    texts = {name: list(map(str, own.tolist())) for name, own in cells.items()}
    notes = blank_out(texts, codes)
    for name, own in texts.items():
        if (
            is_code := (np.array(own) == "") & cells[name].ne("").to_numpy(bool, na_value=False)
        ).any():
            rest = cells[name].mask(is_code)
            cells[name] = typed_column(rest, is_value=False) if is_text(rest) else rest
    return notes


def _written(cells: "pd.Series[str]", is_value: bool) -> pd.Series:
    values = typed_column(cells.mask(cells.isin(MISSING_TEXT)), is_value)
    if is_text(values) and {value.upper() for value in values.dropna().unique()} == {
        "TRUE",
        "FALSE",
    }:
        truths = values.str.upper().map({"TRUE": True, "FALSE": False})
        return truths.astype("boolean" if truths.hasnans else bool)
    return values


def _stored(values: "pd.Series[Any]", is_value: bool) -> pd.Series:
    """A Parquet column has its type, and its own mark for a missing value."""
    distinct = values.dropna().unique().tolist()
    if is_text(values) and distinct and all(isinstance(value, bool) for value in distinct):
        return values.astype("boolean")
    if not all(isinstance(value, str) for value in distinct):
        return values
    if is_value and holds_numbers(distinct) and are_labels(distinct):  # a study left it as text
        return typed_column(values.astype(str), is_value)
    cleaned = {value: clean_text(value) or None for value in distinct}
    return values if list(cleaned.values()) == distinct else values.map(cleaned).astype(str)


def _parquet_cells(path: Path) -> pd.DataFrame:
    """With pandas' index as columns, and long ids as text, since a gap would make them floats."""
    table = read_any_table(path)
    cells = {}
    for name, column in zip(table.column_names, table.columns, strict=True):
        is_long = pa.types.is_integer(column.type) and LONG_ID.search(str(pc.max(column)))
        if not pa.types.is_nested(column.type):
            cells[name] = (column.cast(pa.string()) if is_long else column).to_pandas()
    return pd.DataFrame(cells).rename(index=lambda position: position + 1)


def kept_rows(node: Node, frame: pd.DataFrame, place: str) -> NDArray[np.bool_]:
    """As in R's subset(), a row for which the condition is unknown is left out."""
    for column, text in _matched_texts(node):
        if is_text(frame[column]):
            levels = frame[column].dropna().astype(str).unique().tolist()
            if level_named(text, levels) not in levels:
                missing = f"Missing values are found by is.na({column})."
                mend = missing if text.value in MISSING else suggest(str(text.value), levels)
                raise TreeprobeError(f"{place}: no row has '{text.value}' as its {column}. {mend}")
    # By way of its digits, so that a float32's 0.3 is the 0.3 that was typed.
    narrow = frame.select_dtypes("float32")
    frame = frame.assign(**{name: narrow[name].astype(str).astype(float) for name in narrow})
    try:
        kept = Evaluator(frame).truths(node, frame).fillna(False).to_numpy(dtype=bool)
    except NoValueError as error:
        raise TreeprobeError(f"{place} {error}.") from error
    if not kept.any():
        raise TreeprobeError(f"{place} leaves no row.")
    return np.asarray(kept)


def _matched_texts(node: Node) -> list[tuple[str, Constant]]:
    """Each column with each text that it is matched against."""
    return [
        (column.name, each)
        for call in walk(node)
        if isinstance(call, Call) and call.function in ("==", "!=", "%in%")
        for column in call.arguments
        if isinstance(column, Column)
        for each in walk(call)
        if isinstance(each, Constant) and isinstance(each.value, str)
    ]
