from treeprobe._internal.findings.scores import Scores
from treeprobe._internal.language.sentences import Sentence, read_sentences
from treeprobe._internal.probes.evaluation import score_chain
from treeprobe._internal.workflow.job_settings import EvaluateSettings
from treeprobe._internal.workflow.script_flags import Input, Output


def main(settings: EvaluateSettings, sentences: list[Input], scores: Output) -> None:
    splits: dict[str, list[Sentence]] = {}
    for split, corpus in zip(settings.splits, sentences, strict=True):
        splits.setdefault(split, []).extend(read_sentences(corpus))
    scored = {split: score_chain(own) for split, own in splits.items()}
    Scores(splits=scored, loss_curves={}).save(scores)
