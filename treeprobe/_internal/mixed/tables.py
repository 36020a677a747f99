"""Reads a table for fitting, and settles which columns are numbers."""

from collections.abc import Collection
from pathlib import Path

import numpy as np
import pandas as pd

from treeprobe._internal.design.columns import column_name
from treeprobe._internal.design.formula import Formula
from treeprobe._internal.design.materials import Decimal
from treeprobe._internal.errors import raise_if_any, suggest
from treeprobe._internal.mixed.table_files import Table, typed_column
from treeprobe._internal.running.warnings import warn


def typed(values: "pd.Series[str]") -> pd.Series:
    """A column of text as numbers if it holds nothing else. Empty cells are missing."""
    return typed_column(values, is_value=True)


def read_data(
    path: Path, formula: Formula, decimal: Decimal = "auto", sheet: str = ""
) -> pd.DataFrame:
    """A CSV, TSV, xlsx or Parquet table, with its columns named as in the formula."""
    table = Table(path, [formula], decimal, sheet=sheet)
    for warning in table.warnings:
        warn(f"{path}: {warning}")
    return table.frame.reset_index(drop=True)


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
