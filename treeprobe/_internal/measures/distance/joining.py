"""Joins the tables of a study's conditions into its distance table."""

from collections.abc import Iterable, Sequence

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from treeprobe._internal.design.columns import BUILT_IN, CONDITION, NODE_COUNT, PAIR, PROBE
from treeprobe._internal.design.plans import OwnColumns
from treeprobe._internal.findings.probes import best_layer
from treeprobe._internal.inputs.numbers import MISSING_TEXT
from treeprobe._internal.measures.distance.table import Distances, without_trees
from treeprobe._internal.mixed.table_files import typed_column


def join_conditions(
    parts: Iterable[Distances],
    own: OwnColumns,
    order: Sequence[str] = (),
    candidates: Sequence[list[str]] = (),
) -> Distances:
    """`order` is that of the probes, if the parts do not have it.

    `candidates` has the probes of each layer. The best layer goes first, and so gives the verdicts.
    """
    bare = without_trees(parts)
    if candidates:
        best = best_layer(candidates, {n: origin.dev_score for n, origin in bare.probes.items()})
        order = list(dict.fromkeys([*best, *(order or bare.probes)]))
        bare.probes |= {n: bare.probes[n].but(best_of_layers=len(candidates)) for n in best}
    probes = {name: bare.probes[name] for name in order or bare.probes}
    joined = bare.table
    if order:
        joined = joined.take(pc.sort_indices(pc.index_in(joined[PROBE], pa.array(order))))
    frame = joined.to_pandas(types_mapper={pa.int64(): pd.Int64Dtype()}.get)
    frame = with_own_columns(frame, own)
    if any(own.node_counts.values()):
        keys = zip(frame[CONDITION], frame[PAIR], strict=True)
        frame[NODE_COUNT] = pd.array([own.node_counts[c].get(pair) for c, pair in keys], "Int64")
    return Distances(pa.Table.from_pandas(frame, preserve_index=False), probes)


def with_own_columns(frame: pd.DataFrame, own: OwnColumns) -> pd.DataFrame:
    """Adds the conditions' predictors, and turns the covariates that are numbers into numbers."""
    for name in dict.fromkeys(name for values in own.predictors.values() for name in values):
        by_condition = {condition: values.get(name) for condition, values in own.predictors.items()}
        frame[name] = frame[CONDITION].map(by_condition).astype(str)
    for name in frame.columns.difference(BUILT_IN):
        tabled = [condition for condition, names in own.may_be_missing.items() if name in names]
        is_missing = frame[CONDITION].isin(tabled) & frame[name].isin(MISSING_TEXT)
        frame[name] = typed_column(frame[name].mask(is_missing), name in own.numbers)
    return frame
