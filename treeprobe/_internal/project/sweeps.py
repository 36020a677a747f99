"""Expands a sweep into the probes that it trains and the scores that it reports."""

from dataclasses import dataclass
from itertools import product

from treeprobe._internal.design.objectives import OTHER_TASKS, Objective
from treeprobe._internal.errors import TreeprobeError
from treeprobe._internal.project.checkpoints import models_over
from treeprobe._internal.project.config import Config, Sweep
from treeprobe._internal.project.models import Model
from treeprobe._internal.project.probes import ProbeSpec
from treeprobe._internal.project.treebanks import Treebank


@dataclass(frozen=True)
class Entry:
    point: ProbeSpec  # its task may name several, as `distance+depth`
    model: str  # the swept model, also where the point is one of its baselines
    baseline: str
    tested: str


def sweep_entries(name: str, sweep: Sweep, config: Config) -> list[Entry]:
    place = f"config.yaml, key sweeps.{name}"
    treebanks = list(dict.fromkeys([sweep.treebank, *sweep.transfer]))
    for treebank in treebanks:
        Treebank.named(treebank, config, place)
    weights = [w for loss in sweep.losses for w in ([0] if loss == "l1" else sweep.head_weights)]
    entries = []
    for key in (own for each in sweep.models for own in models_over(each, sweep, config, place)):
        model = Model.named(key, config, place)
        model.require_rank(max(sweep.ranks), place)
        layers = model.layers(sweep.layers, place)
        series = {
            "": (key, layers),
            "layer0": (key, [0]),
            "decay0": (model.variant("decay0"), [0]),
            "proj0": (model.variant("proj0"), [0]),
            "untrained": (model.variant("untrained"), layers),
            "control": (key, layers),
        }
        for baseline, (variant, its_layers) in series.items():
            if baseline and baseline not in sweep.baselines:
                continue
            if variant != key and model.config.hdf5:
                raise TreeprobeError(f"{place}: '{baseline}' needs a model, and {key} is a file.")
            entries += [
                Entry(ProbeSpec(variant, sweep.treebank, *where, task), key, baseline, tested)
                for task in (_tasks(sweep, weight, baseline == "control") for weight in weights)
                for where in product(its_layers, sweep.ranks, sweep.seeds)
                for tested in treebanks
            ]
    return list(dict.fromkeys(entries))


def _tasks(sweep: Sweep, head_weight: float, is_control: bool) -> str:
    names = {"distance": str(Objective("distance", head_weight, is_control))}
    names |= {} if is_control else {task: task for task in OTHER_TASKS}
    return "+".join(name for task, name in names.items() if task in sweep.tasks)
