from pydantic import Json

from treeprobe.core._design.study import OwnColumns
from treeprobe.core._running.scripts import Input, Output
from treeprobe.core._stored.distances import Distances
from treeprobe.stats._joining import join_conditions


def main(
    tables: list[Input],
    columns: Json[OwnColumns],
    distances: Output,
    others: list[Input] = [],  # noqa: B006
    probes: list[str] = [],  # noqa: B006
    candidates: Json[list[list[str]]] = [],  # noqa: B006
) -> None:
    parts = map(Distances.load, tables + others)
    join_conditions(parts, columns, probes, candidates).save(distances)
