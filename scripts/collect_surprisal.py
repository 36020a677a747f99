from pydantic import Json

from treeprobe._internal.design.plans import OwnColumns
from treeprobe._internal.inputs.suites import read_suite
from treeprobe._internal.language.sentences import read_sentences
from treeprobe._internal.measures.surprisal.regions import region_table
from treeprobe._internal.measures.surprisal.tables import WordSurprisals
from treeprobe._internal.workflow.script_flags import Input, Output


def main(
    sentences: list[Input],
    conditions: Json[list[str]],
    words: list[Input],
    models: list[str],
    columns: Json[OwnColumns],
    table: Output,
    suite: Input | None = None,
) -> None:
    region_table(
        dict(zip(conditions, map(read_sentences, sentences), strict=True)),
        dict(zip(models, map(WordSurprisals.load, words), strict=True)),
        columns,
        read_suite(suite).outline if suite else None,
    ).save(table)
