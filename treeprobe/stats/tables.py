"""Reads a table for fitting, and settles which columns are numbers."""

from collections.abc import Collection
from pathlib import Path

import numpy as np
import pandas as pd

from treeprobe.core.errors import raise_if_any, suggest
from treeprobe.core.formula import Formula
from treeprobe.core.numbers import MISSING, Decimal, confused_labels, holds_numbers, stray_words
from treeprobe.core.parquet import read_any_table
from treeprobe.core.sheets import column_name, read_sheet


def typed(values: "pd.Series[str]") -> pd.Series:
    """A column of text as numbers if it holds nothing else. Empty cells are missing."""
    text = values.fillna("")
    if not holds_numbers(text.unique().tolist()):
        return text.mask(text == "")
    return pd.to_numeric(text.mask(text.isin(MISSING)).astype(object))


def read_data(path: Path, formula: Formula, decimal: Decimal = "auto") -> pd.DataFrame:
    """A CSV, TSV, xlsx or Parquet table, with its columns named as in the formula."""
    with path.open("rb") as file:
        if file.read(4) == b"PAR1":
            return select_columns(read_any_table(path).to_pandas(), formula.columns, path)
    sheet = read_sheet(path, formula.columns, decimal)
    numbers = {column_name(v.column) for v in [formula.response, *formula.predictors]}
    numbers -= {column_name(v.column) for v in formula.predictors if v.function == "factor"}
    for name in sorted(numbers):
        values = sheet.columns[name]
        sheet.problems += [
            f"{path}, row {sheet.row_numbers[values.index(stray)]}, column {name}: '{stray}' is "
            f"not a number, as the others are. Mend it, empty the cell, or use factor({name})."
            for stray in stray_words(values)
        ]
    raise_if_any(sheet.problems)
    frame = pd.DataFrame(
        {name: typed(pd.Series(v, dtype=str)) for name, v in sheet.columns.items()}
    )
    for name in map(column_name, formula.labels):
        if name not in numbers and confused_labels(sheet.columns[name]):
            frame[name] = pd.Series(sheet.columns[name]).mask(frame[name].isna())
    for name in frame:
        if set(map(str.upper, sheet.columns[name])) - {""} == {"TRUE", "FALSE"}:
            frame[name] = frame[name].str.upper().map({"TRUE": True, "FALSE": False})
    return select_columns(frame, formula.columns, path)


def select_columns(frame: pd.DataFrame, names: Collection[str], source: object) -> pd.DataFrame:
    """The named columns, under those names, whatever their case in the table."""
    by_key = {column_name(str(column)): column for column in frame.columns}
    found = {name: name if name in frame else by_key.get(column_name(name)) for name in names}
    raise_if_any(
        [
            f"{source}: the formula names '{name}', which is no column. {suggest(name, by_key)}"
            for name, column in found.items()
            if column is None
        ]
    )
    selected = pd.DataFrame({name: frame[column] for name, column in found.items()})
    raise_if_any(
        [
            f"{source}: the column '{name}' has infinite values."
            for name, values in selected.select_dtypes("floating").items()
            if np.isinf(values).any()
        ]
    )
    return selected
