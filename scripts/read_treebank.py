from pydantic import Json

from treeprobe.core._design.selection import Choosing
from treeprobe.core._language.sentences import write_counts, write_sentences
from treeprobe.core._running.scripts import Input, Output
from treeprobe.core._running.warnings import warn
from treeprobe.core._stored.hashes import file_digest
from treeprobe.core._stored.identity import note_content
from treeprobe.core._stored.left_out import describe_left_out
from treeprobe.core.errors import DamagedFileError, TreeprobeError
from treeprobe.corpora._selection import choose
from treeprobe.corpora.treebank import read_treebank


def main(
    source: list[Input],
    sha256: list[str],
    punctuation: Json[list[str]],
    sentences: Output,
    counts: Output,
    choosing: Json[Choosing] | None = None,
) -> None:
    left_out: list[str] = []
    corpus = []
    for file, pinned in zip(source, sha256, strict=True):
        if file_digest(file) != pinned:
            if file.stem == pinned:  # a download
                raise DamagedFileError(file, "its SHA-256 has changed")
            raise TreeprobeError(f"{file} changed during the run. Run again.")
        corpus += read_treebank(file, punctuation, left_out)
    note_content("source", " ".join(sha256))
    if left_out:
        warn(describe_left_out(left_out))
    corpus = choose(corpus, choosing or Choosing())
    write_sentences(sentences, corpus, {"sha256": " ".join(sha256), "left_out": left_out})
    write_counts(counts, corpus)
