from pathlib import Path

from treeprobe._internal.findings.probes import best_layer
from treeprobe._internal.findings.scores import DevScore
from treeprobe._internal.language.sentences import read_sentences
from treeprobe._internal.measures.distance.scoring import Scorer, load_probe
from treeprobe._internal.measures.distance.settings import ScoreModelSettings
from treeprobe._internal.measures.distance.table import with_rotated_as_lists, without_trees
from treeprobe._internal.models.vectors import VectorFile
from treeprobe._internal.running.progress import progress
from treeprobe._internal.workflow.script_flags import Input, Output


def main(
    settings: ScoreModelSettings,
    sentences: Input,
    vectors: list[Input],
    probes: list[Input],
    table: Output,
    with_trees: Path,
    label_probes: list[Input] = [],
) -> None:
    """Each probe has its own `vectors` and label probe, and gets a table in `with_trees`."""
    scorer, labels, parts = Scorer(read_sentences(sentences), settings), settings.labels, []
    rotate = list(settings.rotate)
    if settings.candidates:
        scores = {
            own.probe: DevScore(**probe.provenance.get("dev_score", {}))
            for own, probe in zip(labels, map(load_probe, probes, settings.dev_scores), strict=True)
        }
        rotate.append(best_layer(settings.candidates, scores)[0])
    with progress(f"Scoring {labels[0].condition}", len(probes), "probes") as bar:
        for at, own in enumerate(labels):
            file, probe = VectorFile(vectors[at]), load_probe(probes[at], settings.dev_scores[at])
            labeller = label_probes[at] if label_probes else None
            measured = scorer.measure(probe, probes[at], file, own, labeller)
            measured.save(with_trees / f"{own.probe}.parquet")
            if own.probe in rotate:
                measured = with_rotated_as_lists(scorer.rotated(measured, probe, file))
            parts.append(measured)
            bar.update()
    without_trees(parts, bulky=["words"]).save(table)
