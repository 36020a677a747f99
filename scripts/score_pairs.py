from pathlib import Path

from treeprobe.core._language.sentences import read_sentences
from treeprobe.core._stored.vectors import VectorFile
from treeprobe.scoring.pairs import Pair, score_condition


def main(
    sentences: Path,
    vectors: Path,
    probe: Path,
    table: Path,
    pairs: dict[str, tuple[str, str, int]],
    labels: dict[str, str],
    placebo: list[str],
) -> None:
    named = {name: Pair(*pair) for name, pair in pairs.items()}
    score_condition(
        read_sentences(sentences), VectorFile(vectors), probe, named, labels, table, placebo
    )
