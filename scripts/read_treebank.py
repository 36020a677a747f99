from pydantic import Json

from treeprobe.core._language.sentences import write_counts, write_sentences
from treeprobe.core._running.scripts import Input, Output
from treeprobe.core._running.warnings import warn
from treeprobe.core._stored.hashes import file_digest
from treeprobe.core._stored.left_out import describe_left_out
from treeprobe.core.errors import DamagedFileError, TreeprobeError
from treeprobe.corpora.treebank import read_treebank


def main(
    source: Input, sha256: str, punctuation: Json[list[str]], sentences: Output, counts: Output
) -> None:
    if file_digest(source) != sha256:
        if source.stem == sha256:  # a download
            raise DamagedFileError(source, "its SHA-256 has changed")
        raise TreeprobeError(f"{source} changed during the run. Run again.")
    left_out: list[str] = []
    corpus = read_treebank(source, punctuation, left_out)
    if left_out:
        warn(describe_left_out(left_out))
    write_sentences(sentences, corpus, {"sha256": sha256, "left_out": left_out})
    write_counts(counts, corpus)
