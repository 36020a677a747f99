from treeprobe._internal.errors import DamagedFileError, TreeprobeError
from treeprobe._internal.inputs.treebank import read_treebank
from treeprobe._internal.inputs.treebank_selection import choose
from treeprobe._internal.language.sentences import write_counts, write_sentences
from treeprobe._internal.running.warnings import warn
from treeprobe._internal.storage.hashes import file_digest
from treeprobe._internal.storage.identity import note_content
from treeprobe._internal.storage.left_out import describe_left_out
from treeprobe._internal.workflow.job_settings import TreebankSettings
from treeprobe._internal.workflow.script_flags import Input, Output


def main(
    settings: TreebankSettings, source: list[Input], sentences: Output, counts: Output
) -> None:
    sha256 = settings.sha256
    left_out: list[str] = []
    corpus = []
    for file, pinned in zip(source, sha256, strict=True):
        if file_digest(file) != pinned:
            if file.stem == pinned:  # a download
                raise DamagedFileError(file, "its SHA-256 has changed")
            raise TreeprobeError(f"{file} changed during the run. Run again.")
        corpus += read_treebank(file, settings.punctuation, left_out)
    note_content("source", " ".join(sha256))
    if left_out:
        warn(describe_left_out(left_out))
    corpus = choose(corpus, settings.choosing)
    write_sentences(sentences, corpus, {"sha256": " ".join(sha256), "left_out": left_out})
    write_counts(counts, corpus)
