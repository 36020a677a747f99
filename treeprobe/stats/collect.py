"""Joins the tables of a study's conditions into its distance table."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa

from treeprobe.core.columns import BUILT_IN, TREE_COLUMNS
from treeprobe.core.parquet import read_table, write_table
from treeprobe.stats.tables import typed


def collect_distances(
    tables: Sequence[Path],
    output: Path,
    predictors: Mapping[str, Mapping[str, str]],
    node_counts: Mapping[str, Mapping[str, int]],
) -> None:
    """`predictors` and `node_counts` are per condition; the counts then go by word pair."""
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
        frame[name] = typed(frame[name])
    if any(node_counts.values()):
        keys = zip(frame["condition"], frame["pair"], strict=True)
        frame["node_count"] = pd.array([node_counts[c].get(pair) for c, pair in keys], "Int64")
    table = pa.Table.from_pandas(frame, preserve_index=False)
    write_table(output, table, "distances", {"probes": probes})
