from pydantic import Json

from treeprobe._internal.language.sentences import read_sentences
from treeprobe._internal.probes.imported import import_vectors
from treeprobe._internal.storage.encoding import Encoding, Storage
from treeprobe._internal.workflow.script_flags import Input, Output


def main(
    source: Input, sentences: Input, encoding: Json[Encoding], storage: Storage, vectors: Output
) -> None:
    import_vectors(source, read_sentences(sentences), encoding, storage, vectors)
