from dataclasses import replace
from itertools import chain

from pydantic import Json

from treeprobe._internal.design.objectives import Objective
from treeprobe._internal.language.sentences import read_sentences
from treeprobe._internal.measures.distance.table import TrainedOn
from treeprobe._internal.models.vectors import VectorFile, recorded_left_out
from treeprobe._internal.probes.edge_scores import dev_score
from treeprobe._internal.probes.probe import Probe
from treeprobe._internal.probes.training import Recipe, train_probe
from treeprobe._internal.probes.training_data import Added, data_warnings, unless_kept
from treeprobe._internal.running.warnings import warn
from treeprobe._internal.storage.encoding import Device
from treeprobe._internal.workflow.script_flags import Input, Output


def main(
    sentences: list[Input],
    vectors: list[Input],
    task: str,
    rank: int,
    seed: int,
    recipe: Json[Recipe],
    treebank: Json[TrainedOn],
    device: Device,
    probe: Output,
    test: Input | None = None,
    held_out: list[Input] = [],  # noqa: B006
    stimuli: list[Input] = [],  # noqa: B006
) -> None:
    train, dev, *others = zip(map(read_sentences, sentences), map(VectorFile, vectors), strict=True)
    splits = {"dev": dev[0], "test": read_sentences(test) if test else []}
    added = Added.without(others, chain(*splits.values(), *map(read_sentences, held_out + stimuli)))
    for message in (warnings := list(data_warnings(treebank.name, train[0], splits, added))):
        warn(message)
    goal = Objective.named(task)

    def train_it() -> Probe:
        return train_probe(
            train, dev, goal.task, rank, seed, replace(recipe, head_weight=goal.head_weight),
            device, label=probe.stem, control_task=goal.is_control, added=added,
        )  # fmt: skip

    trained = unless_kept(probe, added, train_it)
    if goal.task == "distance" and not goal.is_control:
        trained.provenance["dev_score"] = dev_score(trained, *dev).plain()
    trained.provenance["treebank"] = treebank.plain()
    trained.provenance["left_out"] = recorded_left_out(sentences, vectors)
    trained.provenance["data_warnings"] = warnings
    trained.save(probe)
