from pathlib import Path
from typing import Any

from treeprobe.core._language.sentences import write_counts, write_sentences
from treeprobe.corpora.stimuli import read_condition


def main(source: Path, sentences: Path, counts: Path, condition: str, **reading: Any) -> None:
    corpus = read_condition(source, condition, **reading)
    write_sentences(sentences, corpus, {"condition": condition})
    write_counts(counts, corpus)
