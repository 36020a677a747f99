from treeprobe._internal.inputs.suites import read_suite
from treeprobe._internal.language.sentences import read_sentences
from treeprobe._internal.measures.surprisal.regions import region_table
from treeprobe._internal.measures.surprisal.settings import CollectSurprisalSettings
from treeprobe._internal.measures.surprisal.tables import WordSurprisals
from treeprobe._internal.workflow.script_flags import Input, Output


def main(
    settings: CollectSurprisalSettings,
    sentences: list[Input],
    words: list[Input],
    table: Output,
    suite: Input | None = None,
) -> None:
    region_table(
        dict(zip(settings.conditions, map(read_sentences, sentences), strict=True)),
        dict(zip(settings.models, map(WordSurprisals.load, words), strict=True)),
        settings.columns,
        read_suite(suite).outline if suite else None,
    ).save(table)
