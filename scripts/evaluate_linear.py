from treeprobe._internal.findings.scores import Scores
from treeprobe._internal.language.sentences import read_sentences
from treeprobe._internal.probes.evaluation import score_chain
from treeprobe._internal.workflow.job_settings import EvaluateSettings
from treeprobe._internal.workflow.script_flags import Input, Output


def main(settings: EvaluateSettings, sentences: list[Input], scores: Output) -> None:
    scored = (score_chain(read_sentences(corpus)) for corpus in sentences)
    Scores(splits=dict(zip(settings.splits, scored, strict=True)), loss_curves={}).save(scores)
