from treeprobe._internal.findings.scores import Scores
from treeprobe._internal.language.sentences import read_sentences
from treeprobe._internal.models.vectors import VectorFile, recorded_left_out
from treeprobe._internal.probes.evaluation import score_probes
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
    loaded, files = list(map(Probe.load, probes)), list(map(VectorFile, vectors))
    left_out = loaded[0].provenance.get("left_out", []) + recorded_left_out(sentences, vectors)
    Scores(
        splits={
            split: score_probes(loaded, read_sentences(corpus), file)
            for split, corpus, file in zip(settings.splits, sentences, files, strict=True)
        },
        loss_curves={probe.task: probe.provenance["loss_curve"] for probe in loaded},
        precision=files[0].precision,
        left_out=list(dict.fromkeys(left_out)),
        data_warnings=loaded[0].provenance.get("data_warnings", []),
        added=loaded[0].provenance.get("added", {}),
    ).save(scores)
