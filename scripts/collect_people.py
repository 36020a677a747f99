import pyarrow as pa

from treeprobe._internal.language.sentences import read_sentences
from treeprobe._internal.measures.people.joining import join_people
from treeprobe._internal.measures.people.keys import CollectPeopleSettings
from treeprobe._internal.running.warnings import warn
from treeprobe._internal.storage.parquet import write_table
from treeprobe._internal.workflow.script_flags import Input, Output


def main(
    settings: CollectPeopleSettings, sentences: list[Input], responses: Input, table: Output
) -> None:
    conditions = dict(zip(settings.conditions, map(read_sentences, sentences), strict=True))
    rows, origin = join_people(responses, conditions, settings)
    for message in origin.warnings:
        warn(message)
    rows = pa.Table.from_pandas(rows, preserve_index=False)
    write_table(table, rows, "people", {"origin": origin.plain()})
