from treeprobe.core._findings.scores import Scores
from treeprobe.core._language.sentences import read_sentences
from treeprobe.core._running.scripts import Input, Output
from treeprobe.scoring._evaluation import score_chain


def main(splits: list[str], sentences: list[Input], scores: Output) -> None:
    scored = (score_chain(read_sentences(corpus)) for corpus in sentences)
    Scores(splits=dict(zip(splits, scored, strict=True)), loss_curves={}).save(scores)
