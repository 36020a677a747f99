from pydantic import Json

from treeprobe._internal.design.plans import OwnColumns
from treeprobe._internal.measures.distance.joining import join_conditions
from treeprobe._internal.measures.distance.table import Distances
from treeprobe._internal.workflow.script_flags import Input, Output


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
