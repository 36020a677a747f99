from pathlib import Path
from typing import Any

from treeprobe.core._language.sentences import read_sentences
from treeprobe.core._stored.encoding import Encoding
from treeprobe.core._stored.vectors import Storage
from treeprobe.neural.imported import import_vectors


def main(
    source: Path, sentences: Path, vectors: Path, encoding: dict[str, Any], storage: Storage
) -> None:
    import_vectors(source, read_sentences(sentences), Encoding(**encoding), storage, vectors)
