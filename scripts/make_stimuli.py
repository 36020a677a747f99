from pathlib import Path

from pydantic import Json

from treeprobe.core._design.study import Reading
from treeprobe.core._language.sentences import write_counts, write_sentences
from treeprobe.core._running.scripts import Input, Output
from treeprobe.core._stored.identity import note_content
from treeprobe.core._user_files.conditions import load_sources, pick_source
from treeprobe.corpora.stimuli import _sentences_of


def main(
    source: Input,
    homes: Json[list[Path]],
    condition: str,
    reading: Json[Reading],
    sentences: Output,
    counts: Output,
) -> None:
    sources = load_sources(source, reading.decimal, homes, reading.factors, reading.layout)
    written = pick_source(sources, condition)
    note_content("source", written.digest)
    corpus = _sentences_of(written, reading, condition)
    write_sentences(sentences, corpus, {"condition": condition})
    write_counts(counts, corpus)
