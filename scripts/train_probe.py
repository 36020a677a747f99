from itertools import chain

from treeprobe._internal.design.objectives import TrainSettings
from treeprobe._internal.findings.scores import LayerSearch
from treeprobe._internal.language.sentences import read_sentences
from treeprobe._internal.models.vectors import VectorFile, recorded_left_out
from treeprobe._internal.probes.kept import unless_kept
from treeprobe._internal.probes.treebank_training import TreebankTraining
from treeprobe._internal.running.warnings import warn
from treeprobe._internal.storage.encoding import Device
from treeprobe._internal.workflow.script_flags import Input, Output


def main(
    settings: TrainSettings,
    sentences: list[Input],
    vectors: list[Input],
    probe: Output,
    device: Device,
    test: Input | None = None,
    held_out: list[Input] = [],
    stimuli: list[Input] = [],
    search: Input | None = None,
) -> None:
    files = list(map(VectorFile, vectors))
    training = TreebankTraining(
        settings,
        list(zip(map(read_sentences, sentences), files, strict=True)),
        read_sentences(test) if test else [],
        chain(*map(read_sentences, held_out + stimuli)),
    )
    for message in training.warnings:
        warn(message)
    trained = unless_kept(probe, files, training.added, lambda: training.train(device, probe.stem))
    left_out = recorded_left_out(sentences, vectors)
    training.described(trained, left_out, LayerSearch.load(search) if search else None).save(probe)
