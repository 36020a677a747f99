"""Everything that a config asks for: its studies and sweeps, and the vectors they need."""

import re
from collections import defaultdict
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import Any

from treeprobe._internal.design.measure import known_measures
from treeprobe._internal.design.objectives import Objective
from treeprobe._internal.errors import TreeprobeError, suggest
from treeprobe._internal.findings.scores import SweepLabel
from treeprobe._internal.inputs.suites import SUITE_SUFFIXES
from treeprobe._internal.project import paths
from treeprobe._internal.project.config import SPLITS, load_config
from treeprobe._internal.project.layers import Layer, layer_called, searched_treebank
from treeprobe._internal.project.models import Model
from treeprobe._internal.project.probes import ProbeSpec
from treeprobe._internal.project.stage_settings import design_of, plans_of
from treeprobe._internal.project.study import Study, find_study, known_studies
from treeprobe._internal.project.suites import (
    find_suite,
    listed_suites,
    require_known_mirrors,
    suites_under,
)
from treeprobe._internal.project.sweeps import sweep_entries
from treeprobe._internal.project.treebanks import Treebank


class Project:
    """Making one validates the config and its studies, before any job starts."""

    def __init__(self, config: Mapping[str, Any]) -> None:
        self.config = load_config(config)
        self.measures = known_measures(self.config.measures)
        self._models: dict[str, Model] = {}
        self._studies: dict[str, Study] = {}
        require_known_mirrors(self.config)
        for name in (each for given in self.config.studies for each in _studies_called(given)):
            study = self._load_study(name)
            if self._studies.setdefault(study.name, study).path != study.path:
                raise TreeprobeError(f"config.yaml, key studies: two are named {study.name}.")
            _ = study.sources, design_of(study), plans_of(study)
        self.study_names = list(self._studies)
        self.sweeps = {
            name: sweep_entries(name, sweep, self.config)
            for name, sweep in self.config.sweeps.items()
        }
        for (name, corpus), _ in self.needed_layers.items():
            kind, treebank, split = corpus.split("/")
            if kind == "treebanks":
                self.treebank(treebank).sha256(split)
            if self.model(name).config.hdf5:
                self.hdf5_file(name, corpus)

    def reports(self, quick: bool = False) -> list[str]:
        names = map(self.quick_name, self.study_names) if quick else self.study_names
        targets = [self.study(name).output("report.html") for name in names]
        targets += [paths.SUMMARY.format(file="report.html")] * (self.has_summary and not quick)
        sweeps = [] if quick else self.sweeps
        return targets + [paths.SWEEP.format(sweep=name, file="report.html") for name in sweeps]

    @cached_property
    def has_summary(self) -> bool:
        measures = (each for name in self.study_names for each in self.study(name).measures)
        return len(self.study_names) > 1 or any(each.needs_summary for each in measures)

    def model(self, name: str) -> Model:
        if name not in self._models:
            self._models[name] = Model.named(name, self.config)
        return self._models[name]

    def treebank(self, name: str) -> Treebank:
        return Treebank.named(name, self.config)

    def study(self, name: str) -> Study:
        """A study by the name of its results, whether or not the config lists it."""
        if name not in self._studies:
            full = name[: -len(paths.QUICK_SUFFIX)]
            if name == self.quick_name(full):
                sample = Study(self.study(full).path, self.config, quick=True)
                sample.suffix, self._studies[name] = name.removeprefix(full), sample
            else:
                self._studies[name] = self._load_study(name)
        return self._studies[name]

    def quick_name(self, name: str) -> str:
        usual = name + paths.QUICK_SUFFIX
        is_taken = usual in self.study_names or find_study(usual)
        return name + paths.SPARE_QUICK_SUFFIX if is_taken else usual

    def _load_study(self, name: str) -> Study:
        if not (path := find_study(name) or find_suite(name)):
            if name.lower().endswith(SUITE_SUFFIXES):
                raise TreeprobeError(f"config.yaml, key studies: there is no file {name}.")
            collections = dict.fromkeys(each.collection for each in listed_suites().values())
            known = listed_suites() if "/" in name else [*known_studies(), *collections]
            raise TreeprobeError(
                f"config.yaml, key studies: there is no studies/{name}/study.yaml. "
                + suggest(name, known)
            )
        return Study(path, self.config)

    def search_file(self, model: str, layer: str) -> list[str]:
        """The result that says which layer is meant, unless it is given by its number."""
        treebank, searched = searched_treebank(layer_called(layer)), self.model(model).pretrained
        return [paths.SEARCH.format(model=searched, treebank=treebank)] if treebank else []

    def hdf5_file(self, model: str, corpus: str) -> Path:
        key = corpus.partition("/")[2]
        path = self.model(model).config.hdf5.get(key)
        if not path or not path.is_file():
            raise TreeprobeError(f"config.yaml, key models.{model}.hdf5: '{key}' needs a file.")
        return path

    @property
    def imported_models(self) -> str:
        """A pattern for the models whose vectors come from HDF5 files."""
        names = [name for name, model in self.config.models.items() if model.hdf5]
        return "|".join(map(re.escape, names)) or "(?!)"

    def treebank_url(self, sha256: str) -> str:
        banks = self.config.treebanks.values()
        files = [file for bank in banks for split in SPLITS for file in bank.files(split)]
        return [file.url for file in files if file.url and file.sha256 == sha256][-1]

    def stimuli_barred_from(self, treebank: str) -> list[str]:
        """The corpora of the studies that train on it, if it has an added source."""
        if len(self.treebank(treebank).parts) == 1:
            return []
        return [
            study.corpus(folder)
            for study in map(self.study, self.study_names)
            if any(point.treebank == treebank for point in study.probes_to_train)
            for folder in study.folders
        ]

    def sweep_credits(self, name: str) -> dict[str, str]:
        return {each.tested: self.treebank(each.tested).full_credit for each in self.sweeps[name]}

    def sweep_scores(self, name: str) -> list[tuple[str, SweepLabel]]:
        """Each file of scores, and whose they are."""
        linear = self.sweep_credits(name) if "linear" in self.config.sweeps[name].baselines else ()
        return [
            (
                each.point.path(paths.SCORES, tested=each.tested),
                SweepLabel(
                    model=each.model,
                    baseline=each.baseline,
                    tested=each.tested,
                    layer=int(each.point.layer),
                    rank=each.point.rank,
                    seed=each.point.seed,
                    head_weight=Objective.named(each.point.task.partition("+")[0]).head_weight,
                ),
            )
            for each in self.sweeps[name]
        ] + [
            (
                paths.LINEAR_SCORES.format(tested=tested),
                SweepLabel(baseline="linear", tested=tested),
            )
            for tested in linear
        ]

    @cached_property
    def needed_layers(self) -> dict[tuple[str, str], set[Layer]]:
        """By model and corpus, the layers that the configured studies and sweeps use."""
        needed: dict[tuple[str, str], set[Layer]] = defaultdict(set)

        def need_scores(point: ProbeSpec, tested: str) -> None:
            scored = (each.corpus for each in self.treebank(tested).scored_sets)
            for corpus in (*self.treebank(point.treebank).training_corpora, *scored):
                needed[point.model, corpus].add(point.layer)

        for study in map(self.study, self.study_names):
            for model, corpus, layer in study.vectors:
                needed[model, corpus].add(layer)
            for point in study.probes_to_train:
                need_scores(point, point.treebank)
        for entries in self.sweeps.values():
            for entry in entries:
                need_scores(entry.point, entry.tested)
        return dict(needed)

    def layers_in_pass(self, model: str, corpus: str, layer: Layer, size: int | None) -> list[int]:
        """The layers that share a forward pass with this one, `size` at a time or all.

        A layer that a search will find shares its pass with none.
        """
        if isinstance(layer, str):
            return []
        kind, name, _ = corpus.split("/")
        needed = self.needed_layers.get((model, corpus), set())
        if kind == "studies":
            needed = {its_layer for own, _, its_layer in self.study(name).vectors if own == model}
        layers = sorted({layer, *(each for each in needed if isinstance(each, int))})
        size = size or len(layers)
        start = layers.index(layer) // size * size
        return layers[start : start + size]


def _studies_called(name: str) -> list[str]:
    """A folder or collection of suites is one for each."""
    return [name] if find_study(name) else suites_under(name) or [name]
