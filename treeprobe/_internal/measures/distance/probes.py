"""Resolves a study's `probes` to files, and to probes that the workflow trains."""

from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import Any

from treeprobe._internal.design import defaults
from treeprobe._internal.design.objectives import Objective
from treeprobe._internal.errors import TreeprobeError
from treeprobe._internal.findings.thresholds import INITIALISATIONS
from treeprobe._internal.language.relations import require_relations
from treeprobe._internal.measures.distance.keys import DistanceKeys, ProbeChoice
from treeprobe._internal.project.checkpoints import models_over
from treeprobe._internal.project.models import Model, model_for
from treeprobe._internal.project.probes import (
    ProbeSpec,
    StudyProbe,
    find_shipped,
    label_probe_for,
    needs_spaces_put_back,
    objective_of,
    read_header,
)
from treeprobe._internal.project.study import Study
from treeprobe._internal.project.treebanks import Treebank
from treeprobe._internal.records import replace
from treeprobe._internal.storage.encoding import UNTRAINED


class StudyProbes:
    def __init__(self, study: Study, keys: DistanceKeys) -> None:
        self.study, self.config, self._keys = study, study.config, keys
        self.relations = {name: own.relation for name, own in keys.pairs.items() if own.relation}

    @cached_property
    def by_name(self) -> dict[str, StudyProbe]:
        """By name, the report's main probe first, unless that is one of the `candidates`."""
        probes: dict[str, StudyProbe] = {}
        if not self._keys.pairs:
            return probes
        for number, choice in enumerate(self._keys.probes, start=1):
            for probe in self._resolve(choice, f"{self.study.path}, key probes[{number}]"):
                if probes.setdefault(probe.name, probe) != probe:
                    raise TreeprobeError(
                        f"{self.study.path}: two probe files are named {probe.name}."
                    )
        if self.config.controls == "full":
            mains = [probes[seeds[0]] for seeds in self.candidates] or list(probes.values())[:1]
            for choice in chain(*map(self._null_choices, mains)):
                for probe in self._resolve(choice, "config.yaml, key controls"):
                    probes.setdefault(probe.name, probe)
        return probes

    @cached_property
    def candidates(self) -> list[list[str]]:
        """Each layer's probes, if the first entry has `layers: all`.

        The verdicts rest on the layer with the best dev score, which only the jobs can know.
        """
        choice = self._keys.probes[0]
        if not self._keys.pairs or choice.file or choice.layers:
            return []
        probes = self._resolve(choice, f"{self.study.path}, key probes[1]")
        by_layer: dict[int, list[str]] = {}
        for probe in probes:
            if probe.model == probes[0].model:  # of several checkpoints, the last
                by_layer.setdefault(probe.layer, []).append(probe.name)
        return list(by_layer.values()) if len(by_layer) > 1 else []

    @cached_property
    def rotated(self) -> list[str]:
        """Besides the first probe: the first seed of each other group, but for null references."""
        groups: dict[object, StudyProbe] = {}
        for probe in self.by_name.values() if self.study.file.analysis.rotations == "all" else ():
            groups.setdefault(replace(probe.point, seed=0) if probe.point else probe.name, probe)
        return [
            each.name
            for each in list(groups.values())[1:]
            if each.layer and Model.named(each.model, self.config).encoding.variant == "pretrained"
        ]

    @cached_property
    def label_probes(self) -> dict[str, StudyProbe]:
        """By distance probe, if a pair states its relation."""
        probes = self.by_name.items() if self.relations else ()
        found = {
            name: label_probe_for(probe, self.config, self.study.path) for name, probe in probes
        }
        for file in {probe.file for probe in found.values() if probe.file}:
            require_relations(
                self.relations, read_header(file)["relations"], f"{self.study.path}: "
            )
        return found

    @property
    def checkpoints(self) -> list[str]:
        """The models that are stages of a training, in its order."""
        lists = (
            models_over(choice.model, choice, self.config, str(self.study.path), self.study.homes)
            for choice in self._keys.probes
            if choice.revisions or choice.checkpoints
        )
        return list(dict.fromkeys(chain(*sorted(lists, key=len, reverse=True))))

    def _null_choices(self, main: StudyProbe) -> list[ProbeChoice]:
        """Layer 0 and several untrained models, probed as the main probe was."""
        header = read_header(main.file) if main.file else {}
        treebank = main.point.treebank if main.point else header.get("treebank", {}).get("name")
        if not treebank:
            raise TreeprobeError(
                f"{self.study.path}: 'controls: full' trains probes on the first probe's "
                f"treebank, and {main.file} names none. List the layer 0 and untrained probes "
                "under 'probes'."
            )
        model = Model.named(main.model, self.config)
        rank = min(main.point.rank if main.point else header["rank"], defaults.RANK)
        task = Objective.named(main.point.task) if main.point else objective_of(header)
        loss: dict[str, Any] = {"loss": "head", "head_weight": task.head_weight}
        loss = loss if task.head_weight else {}
        untrained = [(model.variant(name), main.layer) for name in UNTRAINED[:INITIALISATIONS]]
        return [
            ProbeChoice(model=name, layers=[layer], treebank=treebank, rank=rank, **loss)
            for name, layer in [(main.model, 0), *untrained * (not model.config.hdf5)]
        ]

    def _resolve(self, choice: ProbeChoice, place: str) -> list[StudyProbe]:
        if choice.file:
            file = self.study.find(choice.file)
            header = read_header(file)
            if header["task"] != "distance":
                kind = header["task"].removesuffix("s")
                raise TreeprobeError(f"{place}: {file} is a {kind} probe; a study needs distances.")
            if header.get("control_task"):
                raise TreeprobeError(f"{place}: {file} learnt a control task, and not trees.")
            name = choice.model or model_for(header["encoding"], self.config, place)
            respaced = not self.study.file.spaces and needs_spaces_put_back(header)
            model = Model.named(name, self.config, place).for_probe(header["encoding"], respaced)
            model.require_fit(header["encoding"], file)
            return [StudyProbe(model.name, header["encoding"].layer, file=file)]
        points = []
        # The last checkpoint comes first, as a verdict is about the trained model.
        for name in reversed(
            models_over(choice.model, choice, self.config, place, self.study.homes)
        ):
            model = Model.named(name, self.config, place)
            model.require_rank(choice.rank, place)
            points += [
                ProbeSpec(name, choice.treebank, layer, choice.rank, seed, choice.task)
                for layer in model.layers(choice.layers, place)
                for seed in choice.seeds
            ]
        Treebank.named(choice.treebank, self.config, place)
        return [StudyProbe(p.model, p.layer, p, find_shipped(p, self.config)) for p in points]

    @property
    def to_train(self) -> list[ProbeSpec]:
        probes = chain(self.by_name.values(), self.label_probes.values())
        return list(dict.fromkeys(p.point for p in probes if p.point and not p.file))

    def others_in(self, model: str) -> list[StudyProbe]:
        """A model's probes, but for the study's first."""
        return [probe for probe in list(self.by_name.values())[1:] if probe.model == model]

    def label_files(self, *probes: StudyProbe) -> list[str | Path]:
        """None unless a pair states its relation."""
        return [self.label_probes[each.name].path for each in probes if self.relations]
