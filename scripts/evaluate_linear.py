from pathlib import Path

from treeprobe.core._language.sentences import read_sentences
from treeprobe.core._stored.stamps import write_record
from treeprobe.scoring.evaluation import evaluate_linear


def main(sentences: list[Path], scores: Path, splits: list[str]) -> None:
    by_split = dict(zip(splits, map(evaluate_linear, map(read_sentences, sentences)), strict=True))
    write_record(scores, "scores", {"splits": by_split, "loss_curves": {}})
