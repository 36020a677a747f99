from pathlib import Path
from typing import Any

from treeprobe.core._language.sentences import read_sentences
from treeprobe.core._stored.left_out import recorded_left_out
from treeprobe.core._stored.vectors import VectorFile
from treeprobe.neural.training import Recipe, train_probe


def main(
    sentences: list[Path],
    vectors: list[Path],
    probe: Path,
    recipe: dict[str, Any],
    treebank: dict[str, Any],
    **options: Any,
) -> None:
    train, dev = zip(map(read_sentences, sentences), map(VectorFile, vectors), strict=True)
    trained = train_probe(train, dev, recipe=Recipe(**recipe), label=probe.stem, **options)
    trained.provenance["treebank"] = treebank
    trained.provenance["left_out"] = recorded_left_out(sentences, vectors)
    trained.save(probe)
