from pydantic import Json

from treeprobe.core._language.sentences import read_sentences
from treeprobe.core._running.scripts import Input, Output
from treeprobe.core._stored.distances import TrainedOn
from treeprobe.core._stored.encoding import Device
from treeprobe.core._stored.probes import Task
from treeprobe.core._stored.vectors import VectorFile, recorded_left_out
from treeprobe.neural.training import Recipe, train_probe


def main(
    sentences: list[Input],
    vectors: list[Input],
    task: Task,
    rank: int,
    seed: int,
    recipe: Json[Recipe],
    treebank: Json[TrainedOn],
    device: Device,
    probe: Output,
) -> None:
    train, dev = zip(map(read_sentences, sentences), map(VectorFile, vectors), strict=True)
    trained = train_probe(train, dev, task, rank, seed, recipe, device, label=probe.stem)
    trained.provenance["treebank"] = treebank.plain()
    trained.provenance["left_out"] = recorded_left_out(sentences, vectors)
    trained.save(probe)
