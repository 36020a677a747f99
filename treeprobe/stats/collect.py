"""Joins the tables of a study's conditions into its distance table."""

import shutil
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa

from treeprobe.core._design.columns import BUILT_IN, TREE_COLUMNS
from treeprobe.core._stored.parquet import read_table, write_table
from treeprobe.core._user_files.numbers import MISSING_TEXT
from treeprobe.stats._table import typed_column


def collect_distances(
    tables: Sequence[Path],
    output: Path,
    predictors: Mapping[str, Mapping[str, str]],
    node_counts: Mapping[str, Mapping[str, int]],
    numbers: Collection[str] = (),
    may_be_missing: Mapping[str, Collection[str]] | None = None,
) -> None:
    """`predictors` and `node_counts` are per condition; the counts then go by word pair.

    The formulas compute with the columns in `numbers`. `may_be_missing` has, for each condition
    that comes from a table, the columns in which NA is a missing value and not a word.
    """
    parts: list[pa.Table] = []
    probes: dict[str, Any] = {}
    for path in tables:
        table, provenance = read_table(path, "distances")
        parts.append(table.drop_columns(list(TREE_COLUMNS)))
        probes |= provenance["probes"]
    joined = pa.concat_tables(parts, promote_options="default")
    frame = joined.to_pandas(types_mapper={pa.int64(): pd.Int64Dtype()}.get)
    for name in dict.fromkeys(name for values in predictors.values() for name in values):
        by_condition = {condition: values.get(name) for condition, values in predictors.items()}
        frame[name] = frame["condition"].map(by_condition).astype(str)
    for name in frame.columns.difference(BUILT_IN):
        tabled = [condition for condition, own in (may_be_missing or {}).items() if name in own]
        is_missing = frame["condition"].isin(tabled) & frame[name].isin(MISSING_TEXT)
        frame[name] = typed_column(frame[name].mask(is_missing), name in numbers)
    if any(node_counts.values()):
        keys = zip(frame["condition"], frame["pair"], strict=True)
        frame["node_count"] = pd.array([node_counts[c].get(pair) for c, pair in keys], "Int64")
    table = pa.Table.from_pandas(frame, preserve_index=False)
    write_table(output, table, "distances", {"probes": probes})


def _remove_other_conditions(tables: Sequence[Path]) -> None:
    """Remove the scored tables of conditions that the study no longer has."""
    folders = {table.parent for table in tables}
    for other in {each for folder in folders for each in folder.parent.iterdir()} - folders:
        if other.is_dir() and not other.is_symlink():
            shutil.rmtree(other)
