"""Resolves a study's `probes` to files, and to probes that the workflow trains."""

from collections.abc import Sequence
from functools import cached_property
from itertools import chain
from pathlib import Path

from treeprobe._internal.design import defaults
from treeprobe._internal.design.language_fit import Learnt
from treeprobe._internal.design.objectives import Objective
from treeprobe._internal.errors import TreeprobeError
from treeprobe._internal.findings.thresholds import INITIALISATIONS
from treeprobe._internal.language.languages import ENGLISH
from treeprobe._internal.language.relations import require_relations
from treeprobe._internal.measures.distance.keys import DistanceKeys, ProbeChoice
from treeprobe._internal.project.checkpoints import models_over
from treeprobe._internal.project.layers import BEST, Layer, best_for, searched_treebank
from treeprobe._internal.project.models import Model, key_for, model_for
from treeprobe._internal.project.probes import (
    ProbeSpec,
    StudyProbe,
    find_shipped,
    label_probe_for,
    learnt_by,
    needs_spaces_put_back,
    objective_of,
    read_header,
    usual_probe,
    usual_treebank,
)
from treeprobe._internal.project.study import Study
from treeprobe._internal.project.treebanks import Treebank
from treeprobe._internal.records import replace
from treeprobe._internal.storage.encoding import UNTRAINED


class StudyProbes:
    def __init__(self, study: Study, keys: DistanceKeys) -> None:
        self.study, self.config, self._keys = study, study.config, keys
        self.relations = {name: own.relation for name, own in keys.pairs.items() if own.relation}
        self._assumed: set[Path] = set()  # shipped probes that no language and no treebank chose

    @cached_property
    def choices(self) -> list[ProbeChoice]:
        """With what the study's language leaves to be said."""
        language = self.study.file.language
        if "probes" not in self._keys.model_fields_set and language not in (None, ENGLISH):
            return [self._completed(ProbeChoice(model=defaults.MULTILINGUAL_MODEL), 1)]
        return [self._completed(each, n) for n, each in enumerate(self._keys.probes, start=1)]

    def _completed(self, choice: ProbeChoice, number: int) -> ProbeChoice:
        language, given = self.study.file.language, choice.model_dump(exclude_unset=True)
        if choice.file:
            return choice
        place = f"{self.study.path}, key probes[{number}]"
        model = Model.named(key_for(choice.model, self.config, place), self.config, place)
        if not choice.is_usual:
            treebank = given.get("treebank") or usual_treebank(model, language, self.config)
            return choice.model_copy(update={"treebank": treebank})
        treebank = given.get("treebank", "")
        file = usual_probe("distance", model, None, language, given.get("loss"), treebank)
        header = read_header(file) if file else {}
        if not file or treebank not in ("", header["treebank"]["name"]):
            raise TreeprobeError(
                f"{place}: no such probe ships for {choice.model}. Add 'layers: best', and the "
                "study finds its best layer and trains a probe there. Or name the layers."
            )
        if not (language or treebank):
            self._assumed.add(file)
        where = header["encoding"].layer, header["treebank"]["name"], header["rank"]
        return _choice(model.name, *where, objective_of(header))

    @cached_property
    def learnt(self) -> list[Learnt]:
        """The languages of each probe, whether it has a file or is still to be trained."""
        found = []
        for probe in self.by_name.values():
            bank = Treebank.named(probe.point.treebank, self.config) if probe.point else None
            header = {"treebank": bank.provenance} if bank else {}
            header = read_header(probe.file) if probe.file else header
            model = Model.named(probe.model, self.config)
            found.append(learnt_by(header, probe.name, model, probe.file in self._assumed))
        return found

    @cached_property
    def by_name(self) -> dict[str, StudyProbe]:
        """By name, the report's main probe first, unless that is one of the `candidates`."""
        probes: dict[str, StudyProbe] = {}
        if not self._keys.pairs:
            return probes
        for number, choice in enumerate(self.choices, start=1):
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
        if not self._keys.pairs or (choice := self.choices[0]).file or choice.layers:
            return []
        probes = self._resolve(choice, f"{self.study.path}, key probes[1]")
        by_layer: dict[Layer, list[str]] = {}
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
        untrained = [(model.variant(name), main.layer) for name in UNTRAINED[:INITIALISATIONS]]
        return [
            _choice(name, layer, treebank, rank, task)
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
            name = key_for(choice.model, self.config, place)
            name = name or model_for(header["encoding"], self.config, place)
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
                for layer in _layers_of(choice, model, place)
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


def _choice(model: str, layer: Layer, treebank: str, rank: int, goal: Objective) -> ProbeChoice:
    loss = {"loss": "head", "head_weight": goal.head_weight} if goal.head_weight else {}
    layers = BEST if searched_treebank(layer) else [layer]
    keys = {"model": model, "layers": layers, "treebank": treebank, "rank": rank}
    return ProbeChoice.model_validate(keys | loss)


def _layers_of(choice: ProbeChoice, model: Model, place: str) -> Sequence[Layer]:
    if choice.layers != BEST:
        return model.layers(choice.layers, place)
    if model.config.hdf5 or model.encoding.variant in ("decay0", "proj0"):
        raise TreeprobeError(f"{place}: {model.name} cannot be searched. Use 'layers: all'.")
    return [best_for(choice.treebank)]
