from pydantic import Json

from treeprobe.core._language.sentences import read_sentences
from treeprobe.core._running.scripts import Input, Output
from treeprobe.core._stored.encoding import Encoding, Storage
from treeprobe.neural.imported import import_vectors


def main(
    source: Input, sentences: Input, encoding: Json[Encoding], storage: Storage, vectors: Output
) -> None:
    import_vectors(source, read_sentences(sentences), encoding, storage, vectors)
