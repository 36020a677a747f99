from pathlib import Path

from treeprobe.core._language.sentences import read_sentences
from treeprobe.core._stored.left_out import recorded_left_out
from treeprobe.core._stored.probes import Probe
from treeprobe.core._stored.stamps import write_record
from treeprobe.core._stored.vectors import VectorFile
from treeprobe.scoring.evaluation import evaluate_probes


def main(
    probes: list[Path], sentences: list[Path], vectors: list[Path], scores: Path, splits: list[str]
) -> None:
    loaded = [Probe.load(path) for path in probes]
    by_split = {
        split: evaluate_probes(loaded, read_sentences(corpus), VectorFile(file))
        for split, corpus, file in zip(splits, sentences, vectors, strict=True)
    }
    curves = {probe.task: probe.provenance["loss_curve"] for probe in loaded}
    left_out = loaded[0].provenance.get("left_out", []) + recorded_left_out(sentences, vectors)
    record = {
        "splits": by_split,
        "loss_curves": curves,
        "precision": VectorFile(vectors[0]).precision,
        "left_out": list(dict.fromkeys(left_out)),
    }
    write_record(scores, "scores", record)
