from itertools import chain

from treeprobe._internal.design.objectives import Objective, Recipe
from treeprobe._internal.findings.probes import TrainedOn
from treeprobe._internal.language.sentences import read_sentences
from treeprobe._internal.models.vectors import VectorFile, recorded_left_out
from treeprobe._internal.probes.evaluation import dev_score
from treeprobe._internal.probes.kept import unless_kept
from treeprobe._internal.probes.probe import Probe
from treeprobe._internal.probes.training_data import Added, data_warnings
from treeprobe._internal.running.warnings import warn
from treeprobe._internal.storage.encoding import Device
from treeprobe._internal.workflow.job_settings import TrainSettings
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
) -> None:
    files, treebank = list(map(VectorFile, vectors)), TrainedOn(**settings.treebank)
    train, dev, *others = zip(map(read_sentences, sentences), files, strict=True)
    splits = {"dev": dev[0], "test": read_sentences(test) if test else []}
    added = Added.without(others, chain(*splits.values(), *map(read_sentences, held_out + stimuli)))
    for message in (warnings := list(data_warnings(treebank.name, train[0], splits, added))):
        warn(message)
    goal = Objective.named(settings.task)

    def train_it() -> Probe:
        # Only now, so that a job whose probe is kept skips torch.
        from treeprobe._internal.probes.training import train_probe

        recipe = Recipe(**dict(settings.recipe), head_weight=goal.head_weight)
        return train_probe(
            train, dev, goal.task, settings.rank, settings.seed, recipe, device,
            label=probe.stem, control_task=goal.is_control, added=added,
        )  # fmt: skip

    trained = unless_kept(probe, files, added, train_it)
    if goal.task == "distance" and not goal.is_control:
        trained.provenance["dev_score"] = dev_score(trained, *dev).plain()
    trained.provenance["treebank"] = treebank.plain()
    trained.provenance["left_out"] = recorded_left_out(sentences, vectors)
    trained.provenance["data_warnings"] = warnings
    trained.save(probe)
