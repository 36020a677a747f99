from pathlib import Path

from treeprobe.core.errors import DamagedFileError
from treeprobe.core.files import sha256_of
from treeprobe.core.sentences import write_counts, write_sentences
from treeprobe.corpora.treebank import read_treebank


def main(source: Path, sentences: Path, counts: Path, sha256: str, punctuation: list[str]) -> None:
    if sha256_of(source) != sha256:
        raise DamagedFileError(source, "its SHA-256 has changed")
    corpus = read_treebank(source, punctuation)
    write_sentences(sentences, corpus, {"sha256": sha256})
    write_counts(counts, corpus)
