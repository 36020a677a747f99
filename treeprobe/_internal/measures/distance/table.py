"""A table of measures, one row per sentence, word pair and probe, with where they came from."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from treeprobe._internal.design.columns import (
    CONDITION,
    PAIR,
    PROBE,
    ROTATED,
    SENTENCE_ID,
    TREE_COLUMNS,
)
from treeprobe._internal.findings.probes import ProbeOrigin
from treeprobe._internal.records import replace
from treeprobe._internal.running.warnings import listed
from treeprobe._internal.storage.parquet import read_table, write_table


def describe_seen(origin: ProbeOrigin) -> str:
    seen, name = origin.seen_stimuli, origin.treebank.name if origin.treebank else "its treebank"
    quoted = listed([f"'{text}'" for text in seen])
    return (
        f"A probe from {name} was trained on {len(seen):,} of the stimuli: {quoted}. It may have "
        "learnt their trees by heart. Leave them out of the stimuli, or of the training data."
    )


def joined_origins(parts: Iterable["Distances"]) -> dict[str, ProbeOrigin]:
    origins: dict[str, ProbeOrigin] = {}
    for part in parts:
        for name, origin in part.probes.items():
            seen = origins[name].seen_stimuli if name in origins else []
            origins[name] = (
                replace(origin, seen_stimuli=seen + origin.seen_stimuli) if seen else origin
            )
    return origins


@dataclass
class Distances:
    table: pa.Table
    probes: dict[str, ProbeOrigin]
    # A single condition's table also has these.
    corpus_hash: str = ""
    unknown_targets: dict[str, int] = field(default_factory=dict)  # how often each is a target

    def save(self, path: Path) -> None:
        own = {"corpus_hash": self.corpus_hash, "unknown_targets": self.unknown_targets}
        probes = {"probes": {name: origin.plain() for name, origin in self.probes.items()}}
        write_table(path, self.table, "distances", probes | own if self.corpus_hash else probes)

    @classmethod
    def load(cls, path: Path) -> "Distances":
        """Without the distances under rotations, which are large: see `read_rotated_by_probe`."""
        table, stamp = read_table(path, "distances")
        table = table.select([name for name in table.column_names if name != ROTATED])
        probes = {name: ProbeOrigin(**origin) for name, origin in stamp["probes"].items()}
        return cls(table, probes, stamp.get("corpus_hash", ""), stamp.get("unknown_targets", {}))


def without_trees(parts: Iterable[Distances], bulky: Sequence[str] = TREE_COLUMNS) -> Distances:
    """Several tables as one, without their `bulky` columns."""
    bare = [
        Distances(part.table.drop_columns([*{*bulky} & {*part.table.schema.names}]), part.probes)
        for part in parts
    ]
    joined = pa.concat_tables((part.table for part in bare), promote_options="default")
    return Distances(joined, joined_origins(bare))


def with_rotated_as_lists(part: Distances) -> Distances:
    """Lists of any length, so that the rows of a probe that is not rotated can have none."""
    at = part.table.schema.get_field_index(ROTATED)
    lists = part.table[ROTATED].cast(pa.list_(pa.float32()))
    return Distances(part.table.set_column(at, ROTATED, lists), part.probes)


def read_rotated_by_probe(paths: Sequence[Path]) -> dict[str, NDArray[np.float32]]:
    """For each probe that was rotated: shaped (its rows, rotations)."""
    parts: dict[str, list[NDArray[np.float32]]] = {}
    for path in paths:
        table, _ = read_table(path, "distances")
        if ROTATED in table.column_names:
            table = table.select([PROBE, ROTATED]).drop_null()
            for name in table[PROBE].unique().to_pylist():
                own = table[ROTATED].filter(pc.equal(table[PROBE], name)).combine_chunks()
                parts.setdefault(name, []).append(own.flatten().to_numpy().reshape(len(own), -1))
    return {name: np.concatenate(own) for name, own in parts.items()}


def read_trees(paths: Sequence[Path]) -> list[pa.Table]:
    """Each row's predicted tree, and what it is of, from the tables that have them."""
    names = [PROBE, CONDITION, SENTENCE_ID, PAIR, "tree"]
    tables = (read_table(path, "distances")[0] for path in paths)
    return [table.select(names) for table in tables if "tree" in table.column_names]


def read_under_probe(
    probe: str, paths: Sequence[Path], conditions: Sequence[Distances]
) -> list[Distances]:
    """Each condition's table under another probe, from tables of several that have no words."""
    parts = []
    for part in map(Distances.load, paths):
        if probe in part.probes:
            rows = part.table.filter(pc.equal(part.table[PROBE], probe))
            parts.append(Distances(rows, {probe: part.probes[probe]}))
    # Every layer of a model has the same rows, in the same order.
    return [
        replace(
            own, table=part.table.append_column("words", own.table["words"]), probes=part.probes
        )
        for part, own in zip(parts, conditions, strict=True)
    ]


def unknown_targets_in(parts: Iterable[Distances]) -> Counter[str]:
    return sum((Counter(part.unknown_targets) for part in parts), Counter[str]())
