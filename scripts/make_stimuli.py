from pathlib import Path

from pydantic import Json

from treeprobe._internal.inputs.conditions import load_sources, pick_source
from treeprobe._internal.inputs.stimuli import sentences_of
from treeprobe._internal.language.sentences import write_counts, write_sentences
from treeprobe._internal.storage.identity import note_content
from treeprobe._internal.workflow.job_settings import StimuliSettings
from treeprobe._internal.workflow.script_flags import Input, Output


def main(
    settings: StimuliSettings,
    source: Input,
    sentences: Output,
    counts: Output,
    homes: Json[list[Path]],
) -> None:
    condition, reading = settings.condition, settings.reading
    sources = load_sources(source, reading.decimal, homes, reading.factors, reading.layout)
    written = pick_source(sources, condition)
    note_content("source", written.digest)
    corpus = sentences_of(written, reading, condition)
    write_sentences(sentences, corpus, {"condition": condition})
    write_counts(counts, corpus)
