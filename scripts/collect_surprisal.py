from pydantic import Json

from treeprobe.core._design.study import OwnColumns
from treeprobe.core._language.sentences import read_sentences
from treeprobe.core._running.scripts import Input, Output
from treeprobe.core._stored.surprisals import WordSurprisals
from treeprobe.core._user_files.suites import read_suite
from treeprobe.stats._regions import region_table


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
