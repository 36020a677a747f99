from treeprobe._internal.design.materials import TreebankSettings
from treeprobe._internal.inputs.treebank_selection import read_split
from treeprobe._internal.language.sentences import write_counts, write_sentences
from treeprobe._internal.storage.identity import note_content
from treeprobe._internal.workflow.script_flags import Input, Output


def main(
    settings: TreebankSettings, source: list[Input], sentences: Output, counts: Output
) -> None:
    corpus, left_out = read_split(source, settings)
    note_content("source", sha256 := " ".join(settings.sha256))
    write_sentences(sentences, corpus, {"sha256": sha256, "left_out": left_out})
    write_counts(counts, corpus)
