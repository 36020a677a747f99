from treeprobe._internal.language.sentences import read_sentences
from treeprobe._internal.models.vectors import VectorFile, recorded_left_out
from treeprobe._internal.probes.evaluation import score_splits
from treeprobe._internal.probes.probe import Probe
from treeprobe._internal.workflow.job_settings import EvaluateSettings
from treeprobe._internal.workflow.script_flags import Input, Output


def main(
    settings: EvaluateSettings,
    probes: list[Input],
    sentences: list[Input],
    vectors: list[Input],
    scores: Output,
) -> None:
    corpora = list(zip(map(read_sentences, sentences), map(VectorFile, vectors), strict=True))
    found = score_splits(
        list(map(Probe.load, probes)), corpora, settings.splits, settings.languages
    )
    found.left_out = list(dict.fromkeys(found.left_out + recorded_left_out(sentences, [])))
    found.save(scores)
