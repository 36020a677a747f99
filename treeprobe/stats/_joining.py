"""Joins the tables of a study's conditions into its distance table."""

from collections.abc import Iterable
from dataclasses import replace

import pandas as pd
import pyarrow as pa

from treeprobe.core._design.columns import BUILT_IN, CONDITION, NODE_COUNT, PAIR, TREE_COLUMNS
from treeprobe.core._design.study import OwnColumns
from treeprobe.core._stored.distances import Distances, joined_origins
from treeprobe.core._user_files.numbers import MISSING_TEXT
from treeprobe.stats._table import typed_column


def join_conditions(parts: Iterable[Distances], own: OwnColumns) -> Distances:
    bare = [replace(part, table=part.table.drop_columns(list(TREE_COLUMNS))) for part in parts]
    tables, probes = [part.table for part in bare], joined_origins(bare)
    joined = pa.concat_tables(tables, promote_options="default")
    frame = joined.to_pandas(types_mapper={pa.int64(): pd.Int64Dtype()}.get)
    for name in dict.fromkeys(name for values in own.predictors.values() for name in values):
        by_condition = {condition: values.get(name) for condition, values in own.predictors.items()}
        frame[name] = frame[CONDITION].map(by_condition).astype(str)
    for name in frame.columns.difference(BUILT_IN):
        tabled = [condition for condition, names in own.may_be_missing.items() if name in names]
        is_missing = frame[CONDITION].isin(tabled) & frame[name].isin(MISSING_TEXT)
        frame[name] = typed_column(frame[name].mask(is_missing), name in own.numbers)
    if any(own.node_counts.values()):
        keys = zip(frame[CONDITION], frame[PAIR], strict=True)
        frame[NODE_COUNT] = pd.array([own.node_counts[c].get(pair) for c, pair in keys], "Int64")
    return Distances(pa.Table.from_pandas(frame, preserve_index=False), probes)
