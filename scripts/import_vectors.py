from treeprobe._internal.language.sentences import read_sentences
from treeprobe._internal.probes.imported import import_vectors
from treeprobe._internal.workflow.job_settings import ImportSettings
from treeprobe._internal.workflow.script_flags import Input, Output


def main(settings: ImportSettings, source: Input, sentences: Input, vectors: Output) -> None:
    import_vectors(source, read_sentences(sentences), settings.encoding, settings.storage, vectors)
