from treeprobe._internal.measures.distance.joining import join_conditions
from treeprobe._internal.measures.distance.settings import CollectDistancesSettings
from treeprobe._internal.measures.distance.table import Distances
from treeprobe._internal.workflow.script_flags import Input, Output


def main(
    settings: CollectDistancesSettings,
    tables: list[Input],
    distances: Output,
    others: list[Input] = [],
) -> None:
    parts = map(Distances.load, tables + others)
    join_conditions(parts, settings.columns, settings.probes, settings.candidates).save(distances)
