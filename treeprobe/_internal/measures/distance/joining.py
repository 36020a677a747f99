"""Joins the tables of a study's conditions into its distance table."""

from collections.abc import Iterable, Sequence

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from treeprobe._internal.design.columns import CONDITION, NODE_COUNT, PAIR, PROBE
from treeprobe._internal.design.plans import OwnColumns
from treeprobe._internal.findings.probes import best_layer
from treeprobe._internal.inference.own_columns import with_own_columns
from treeprobe._internal.measures.distance.table import Distances, without_trees
from treeprobe._internal.records import replace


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
        bare.probes |= {n: replace(bare.probes[n], best_of_layers=len(candidates)) for n in best}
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
