"""A study's folder, resolved to its conditions, probes and the settings of each stage."""

import os
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import Any

from treeprobe._compat.study import ReleasedProperties
from treeprobe._internal.design import defaults
from treeprobe._internal.design.columns import SENTENCE
from treeprobe._internal.design.contrasts import Contrast, read_hypotheses
from treeprobe._internal.design.factors import Factors, constant_columns
from treeprobe._internal.design.objectives import Objective
from treeprobe._internal.design.pairs import Pair
from treeprobe._internal.design.plans import Published
from treeprobe._internal.errors import TreeprobeError, raise_if_any, suggest
from treeprobe._internal.findings.thresholds import INITIALISATIONS
from treeprobe._internal.inputs.conditions import (
    TEMPLATE_SUFFIXES,
    Source,
    load_sources,
    pick_source,
    require_few_conditions,
)
from treeprobe._internal.inputs.sheets import SHEET_SUFFIXES
from treeprobe._internal.inputs.suites import SUITE_SUFFIXES
from treeprobe._internal.inputs.yaml_files import read_yaml
from treeprobe._internal.language.constituency_trees import parse_brackets
from treeprobe._internal.language.relations import require_relations
from treeprobe._internal.language.words import look_of
from treeprobe._internal.project import paths
from treeprobe._internal.project.checkpoints import models_over
from treeprobe._internal.project.config import Config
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
from treeprobe._internal.project.study_keys import (
    Condition,
    Hypothesis,
    ProbeChoice,
    StudyFile,
    SurprisalKeys,
)
from treeprobe._internal.project.suites import find_suite, listed_suites
from treeprobe._internal.project.treebanks import Treebank
from treeprobe._internal.settings import validate
from treeprobe._internal.storage.encoding import UNTRAINED, split_checkpoint

NULL_RANK = defaults.RANK


@dataclass
class Study(ReleasedProperties):
    path: Path  # of study.yaml or a suite; or a suite's name in the catalog
    config: Config
    quick: bool = False
    loaded: dict[Path, dict[str | None, Source]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.suffix = paths.QUICK_SUFFIX * self.quick
        self._is_bare_suite = find_suite(str(self.path)) is not None
        if self._is_bare_suite:
            is_listed = str(self.path) in listed_suites()
            self.homes = [self.path.parent]
            content = {"stimuli": str(self.path) if is_listed else self.path.name}
        else:
            self.homes, content = _with_inherited(self.path)
        self.file = validate(StudyFile, content, self.path)
        self.listed_suite = (
            listed_suites().get(self.file.stimuli) if "/" in self.file.stimuli else None
        )
        self.has_suite = bool(self.listed_suite) or self.file.stimuli.lower().endswith(
            SUITE_SUFFIXES
        )
        self.conditions = self.file.conditions or self._conditions_in_table()
        in_table = not self.file.conditions
        require_few_conditions(
            self.conditions, self._find(self.file.stimuli) if in_table else self.path
        )
        self.folders = {paths.slug(name): name for name in self.conditions}
        looks: dict[str, str] = {}
        for name in self.conditions:
            if (first := looks.setdefault(look_of(name), name)) != name and (
                paths.is_plain_name(name) or first.lower() != name.lower()
            ):
                raise TreeprobeError(
                    f"{self.path}: the conditions {first!r} and {name!r} differ only in case or "
                    "in what cannot be seen. Rename one."
                )
        reference = self.file.analysis.reference or next(iter(self.conditions))
        named = {"analysis": [reference, *chain(*self.file.analysis.compare)]}
        named |= {f"targets.{name}": own.conditions for name, own in self.file.targets.items()}
        for name, pair in self.file.pairs.items():
            by_condition = pair.expected if isinstance(pair.expected, dict) else {}
            named[f"pairs.{name}"] = [*pair.absent, *by_condition]
        raise_if_any(
            [
                f"{self.path}, key {key}: there is no condition '{name}'. "
                + suggest(name, self.conditions)
                for key, names in named.items()
                for name in names
                if name not in self.conditions
            ]
        )
        self.order = sorted(self.conditions, key=lambda name: name != reference)
        self._require_measures()

    def _require_measures(self) -> None:
        file = self.file
        if not file.pairs and not self.surprisal:
            raise TreeprobeError(
                f"{self.path}, key pairs: this key is required, unless there is 'surprisal'."
            )
        if not file.pairs and "probes" in file.model_fields_set:
            raise TreeprobeError(f"{self.path}, key probes: they need 'pairs' to measure.")
        for name, pair in file.pairs.items():
            place, having = f"{self.path}, key pairs.{name}", self.conditions.keys() - pair.absent
            if not having:
                raise TreeprobeError(f"{place}: it is absent from every condition.")
            if isinstance(pair.expected, dict) and (lacking := having - pair.expected.keys()):
                raise TreeprobeError(f"{place}: 'expected' has no value for {min(lacking)}.")

    @cached_property
    def surprisal(self) -> SurprisalKeys | None:
        """The study's own settings over the config's, if it measures surprisal."""
        file = self.file
        is_implied = self.has_suite or any(each.is_of_surprisal for each in file.hypotheses)
        if not file.surprisal and ("surprisal" in file.model_fields_set or not is_implied):
            return None
        own = (file.surprisal or SurprisalKeys()).model_dump(exclude_unset=True)
        keys = SurprisalKeys().model_copy(update=dict(self.config.surprisal) | own)
        first = next((probe.model for probe in self.probes.values()), defaults.SURPRISAL_MODEL)
        return keys.model_copy(update={"models": list(dict.fromkeys(keys.models or [first]))})

    @property
    def name(self) -> str:
        own = self.path.stem if self._is_bare_suite else self.path.resolve().parent.name
        return paths.slug(own) + self.suffix

    def output(self, file: str) -> str:
        return paths.STUDY.format(study=self.name, file=file)

    def corpus(self, folder: str) -> str:
        return paths.STUDY_CORPUS.format(study=self.name, condition=folder)

    def _find(self, name: str) -> Path:
        """A file in the study's folder, or else in that of a study it extends."""
        places = [home / name for home in self.homes]
        return next((path for path in places if path.is_file()), places[0])

    def _sources_in(self, name: str, key: str) -> dict[str | None, Source]:
        if self.listed_suite and key == "stimuli":
            return self.loaded.setdefault(self.listed_suite.path, self.listed_suite.sources)
        path = self._find(name)
        if not path.is_file():
            is_like_suite = name.partition("/")[0] in {n.split("/")[0] for n in listed_suites()}
            mend = f" {suggest(name, listed_suites())}" * is_like_suite
            raise TreeprobeError(f"{self.path}, key {key}: there is no file {path}.{mend}")
        if path not in self.loaded:
            self.loaded[path] = load_sources(
                path, self.file.decimal, self.homes, self.file.factors, self.file.layout
            )
        return self.loaded[path]

    def _conditions_in_table(self) -> dict[str, Condition]:
        sources = self._sources_in(self.file.stimuli, "stimuli") if self.file.stimuli else {}
        if rows := [row for source in sources.values() for row in source.rows.values()]:
            self._require_factors(set(chain(*rows)) - {SENTENCE})
        if not sources or None in sources:
            raise TreeprobeError(
                f"{self.path}: list the 'conditions', or name as 'stimuli' a table that has a "
                "condition column, or columns that you list as 'factors'."
            )
        return {str(name): Condition() for name in sources}

    def _source(self, name: str) -> Source:
        key = f"conditions.{name}"
        if own := self.conditions[name].file:
            return pick_source(self._sources_in(own, f"{key}.file"), name)
        if self.file.stimuli:
            sources = self._sources_in(self.file.stimuli, "stimuli")
            if None in sources:
                raise TreeprobeError(f"{sources[None].path}: it needs a 'condition' column.")
            return pick_source(sources, name)
        suffixes = TEMPLATE_SUFFIXES + SHEET_SUFFIXES
        by_home = (
            [name + end for end in suffixes if (home / (name + end)).is_file()]
            for home in self.homes
        )
        found = next(filter(None, by_home), [])
        if len(found) != 1:
            raise TreeprobeError(
                f"{self.path}, key {key}: expected one file {name}.yaml, .csv, .tsv or .xlsx, "
                f"found {' and '.join(found) or 'none'}. Name it with 'file'."
            )
        return pick_source(self._sources_in(found[0], key), name)

    @cached_property
    def sources(self) -> dict[str, Source]:
        sources, problems = {}, []
        for name in self.conditions:
            try:
                sources[name] = self._source(name)
            except TreeprobeError as error:
                problems += error.problems
        raise_if_any(list(dict.fromkeys(problems)))
        return sources

    @cached_property
    def probes(self) -> dict[str, StudyProbe]:
        """By name, the report's main probe first, unless that is one of the `candidates`."""
        probes: dict[str, StudyProbe] = {}
        if not self.file.pairs:
            return probes
        for number, choice in enumerate(self.file.probes, start=1):
            for probe in self._resolve(choice, f"{self.path}, key probes[{number}]"):
                if probes.setdefault(probe.name, probe) != probe:
                    raise TreeprobeError(f"{self.path}: two probe files are named {probe.name}.")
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
        choice = self.file.probes[0]
        if not self.file.pairs or choice.file or choice.layers:
            return []
        probes = self._resolve(choice, f"{self.path}, key probes[1]")
        by_layer: dict[int, list[str]] = {}
        for probe in probes:
            if probe.model == probes[0].model:  # of several checkpoints, the last
                by_layer.setdefault(probe.layer, []).append(probe.name)
        return list(by_layer.values()) if len(by_layer) > 1 else []

    @cached_property
    def rotated(self) -> list[str]:
        """Besides the first probe: the first seed of each other kind, but for null references."""
        kinds: dict[object, StudyProbe] = {}
        for probe in self.probes.values() if self.file.analysis.rotations == "all" else ():
            kinds.setdefault(replace(probe.point, seed=0) if probe.point else probe.name, probe)
        return [
            each.name
            for each in list(kinds.values())[1:]
            if each.layer and Model.named(each.model, self.config).encoding.variant == "pretrained"
        ]

    @cached_property
    def label_probes(self) -> dict[str, StudyProbe]:
        """By distance probe, if a pair states its relation."""
        probes = self.probes.items() if self.relations else ()
        found = {name: label_probe_for(probe, self.config, self.path) for name, probe in probes}
        for file in {probe.file for probe in found.values() if probe.file}:
            require_relations(self.relations, read_header(file)["relations"], f"{self.path}: ")
        return found

    @property
    def checkpoints(self) -> list[str]:
        """The models that are stages of a training, in its order."""
        lists = (
            models_over(choice.model, choice, self.config, str(self.path), self.homes)
            for choice in self.file.probes
            if choice.revisions or choice.checkpoints
        )
        return list(dict.fromkeys(chain(*sorted(lists, key=len, reverse=True))))

    @property
    def relations(self) -> dict[str, str]:
        return {name: pair.relation for name, pair in self.file.pairs.items() if pair.relation}

    @property
    def to_train(self) -> list[ProbeSpec]:
        probes = chain(self.probes.values(), self.label_probes.values())
        return list(dict.fromkeys(p.point for p in probes if p.point and not p.file))

    def _null_choices(self, main: StudyProbe) -> list[ProbeChoice]:
        """Layer 0 and several untrained models, probed as the main probe was."""
        header = read_header(main.file) if main.file else {}
        treebank = main.point.treebank if main.point else header.get("treebank", {}).get("name")
        if not treebank:
            raise TreeprobeError(
                f"{self.path}: 'controls: full' trains probes on the first probe's treebank, and "
                f"{main.file} names none. List the layer 0 and untrained probes under 'probes'."
            )
        model = Model.named(main.model, self.config)
        rank = min(main.point.rank if main.point else header["rank"], NULL_RANK)
        task = Objective.named(main.point.task) if main.point else objective_of(header)
        loss: dict[str, Any] = {"loss": "head", "head_weight": task.head_weight}
        loss = loss if task.head_weight else {}
        untrained = [(model.variant(name), main.layer) for name in UNTRAINED[:INITIALISATIONS]]
        return [
            ProbeChoice(model=name, layers=[layer], treebank=treebank, rank=rank, **loss)
            for name, layer in [(main.model, 0), *untrained * (not model.config.hdf5)]
        ]

    @cached_property
    def contrasts(self) -> list[Contrast]:
        """Those about distance."""
        stated = []
        for place, hypothesis in self._hypotheses(of_surprisal=False):
            if (pair := hypothesis.pair or next(iter(self.pairs), "")) not in self.pairs:
                cause = f"there is no pair '{pair}'. {suggest(pair, self.pairs)}"
                raise TreeprobeError(f"{place}: {cause if pair else 'distance needs pairs.'}")
            stated.append((hypothesis.claim, pair, place))
        contrasts = read_hypotheses(stated, self.conditions, self.factors)
        for each in contrasts:
            if lacking := each.weights.keys() & self.file.pairs[each.pair].absent:
                raise TreeprobeError(
                    f"{self.path}, key hypotheses: {each.condition} against {each.baseline} needs "
                    f"{min(lacking)}, from which the pair {each.pair} is absent."
                )
        return contrasts

    @cached_property
    def surprisal_contrasts(self) -> list[Contrast]:
        stated = []
        for place, hypothesis in self._hypotheses(of_surprisal=True):
            if not self.surprisal:
                raise TreeprobeError(f"{place}: it is about surprisal, which is switched off.")
            stated.append((hypothesis.claim, hypothesis.region or self.surprisal.region, place))
        return read_hypotheses(stated, self.conditions, self.factors)

    def _hypotheses(self, of_surprisal: bool) -> Iterator[tuple[str, Hypothesis]]:
        """One that names no measure is about distance, if the study has any."""
        for number, each in enumerate(self.file.hypotheses, start=1):
            is_of_distance = bool(each.measure or each.pair or self.file.pairs)
            if of_surprisal == (each.is_of_surprisal or not is_of_distance):
                yield f"{self.path}, key hypotheses[{number}]", each

    @cached_property
    def factors(self) -> Factors:
        """The conditions' predictors, and a table's columns that have one level in each."""
        factors = constant_columns({name: own.rows.values() for name, own in self.sources.items()})
        factors.pop(SENTENCE, None)
        factors = {} if self.has_suite else factors
        for condition, predictors in self.predictors.items():
            for name, level in predictors.items():
                factors.setdefault(name, {})[condition] = level
        self._require_factors([n for n, own in factors.items() if len(own) == len(self.conditions)])
        return factors

    def _require_factors(self, known: Collection[str]) -> None:
        raise_if_any(
            [
                f"{self.path}, key factors: '{name}' is neither a column of the 'stimuli' table "
                f"nor one of every condition's 'predictors'. "
                + ("List several as [a, b]." if "," in name else suggest(name, known))
                for name in self.file.factors
                if name not in known
            ]
        )

    def _resolve(self, choice: ProbeChoice, place: str) -> list[StudyProbe]:
        if choice.file:
            file = self._find(choice.file)
            header = read_header(file)
            if header["task"] != "distance":
                kind = header["task"].removesuffix("s")
                raise TreeprobeError(f"{place}: {file} is a {kind} probe; a study needs distances.")
            if header.get("control_task"):
                raise TreeprobeError(f"{place}: {file} learnt a control task, and not trees.")
            name = choice.model or model_for(header["encoding"], self.config, place)
            respaced = not self.file.spaces and needs_spaces_put_back(header)
            model = Model.named(name, self.config, place).for_probe(header["encoding"], respaced)
            model.require_fit(header["encoding"], file)
            return [StudyProbe(model.name, header["encoding"].layer, file=file)]
        points = []
        # The last checkpoint comes first, as a verdict is about the trained model.
        for name in reversed(models_over(choice.model, choice, self.config, place, self.homes)):
            model = Model.named(name, self.config, place)
            model.require_rank(choice.rank, place)
            points += [
                ProbeSpec(name, choice.treebank, layer, choice.rank, seed, choice.task)
                for layer in model.layers(choice.layers, place)
                for seed in choice.seeds
            ]
        Treebank.named(choice.treebank, self.config, place)
        return [StudyProbe(p.model, p.layer, p, find_shipped(p, self.config)) for p in points]

    @cached_property
    def published_results(self) -> Published | None:
        if not self.file.published:
            return None
        path = self._find(self.file.published)
        if not path.is_file():
            raise TreeprobeError(f"{self.path}, key published: there is no file {path}.")
        return validate(Published, read_yaml(path), path)

    @cached_property
    def node_counts(self) -> dict[str, dict[str, int]]:
        """For each condition with a tree, the nodes between each pair's words."""
        counts: dict[str, dict[str, int]] = {name: {} for name in self.conditions}
        for name, condition in self.conditions.items():
            for label, pair in self.pairs_in(name).items() if condition.tree else ():
                try:
                    counts[name][label] = len(parse_brackets(condition.tree).between(*pair.words))
                except ValueError as error:
                    raise TreeprobeError(f"{self.path}, key conditions.{name}: {error}") from error
        return counts

    @property
    def pairs(self) -> dict[str, Pair]:
        """`expected` is 0 where it differs by condition."""
        return {
            name: Pair(*pair.words, pair.expected if isinstance(pair.expected, int) else 0)
            for name, pair in self.file.pairs.items()
        }

    def pairs_in(self, condition: str) -> dict[str, Pair]:
        pairs = self.file.pairs.items()
        return {
            name: pair.in_condition(condition)
            for name, pair in pairs
            if condition not in pair.absent
        }

    @property
    def probed_folders(self) -> list[str]:
        return [folder for folder, name in self.folders.items() if self.pairs_in(name)]

    @property
    def absent(self) -> dict[str, list[str]]:
        return {name: pair.absent for name, pair in self.file.pairs.items() if pair.absent}

    @property
    def predictors(self) -> dict[str, dict[str, str]]:
        return {name: condition.predictors for name, condition in self.conditions.items()}

    @property
    def origins(self) -> list[tuple[str, str]]:
        """The folder or hub name, and the revision, of each model that has a tokenizer."""
        # A model's checkpoints have one tokenizer.
        names = {split_checkpoint(p.model)[0]: p.model for p in reversed(self.probes.values())}
        models = [Model.named(name, self.config) for name in names.values()]
        origins = [(str(m.folder or m.config.source), m.config.revision) for m in models]
        return [origin for origin in dict.fromkeys(origins) if origin[0]]


def _with_inherited(path: Path, above: tuple[Path, ...] = ()) -> tuple[list[Path], Any]:
    """A study's keys over those of the study it extends, and the folders of both."""
    content = read_yaml(path)
    if not isinstance(name := content.get("extends"), str) or not name:
        return [path.parent], content
    beside = path.parent / ".." / name / "study.yaml"
    if not (base := Path(os.path.normpath(beside)) if beside.is_file() else find_study(name)):
        raise TreeprobeError(
            f"{path}, key extends: there is no study '{name}'. {suggest(name, known_studies())}"
        )
    if base.resolve() in (above := (*above, path.resolve())):
        raise TreeprobeError(f"{path}, key extends: '{name}' leads back to this study.")
    homes, inherited = _with_inherited(base, above)
    validate(StudyFile, inherited, base)  # so that a fault is named in the file that has it
    return [path.parent, *homes], inherited | content


def find_study(name: str) -> Path | None:
    """The study.yaml of a folder, or of a study by name here or among those that ship."""
    for folder in (Path("studies") / name, Path(name), paths.WORKFLOW / "studies" / name):
        if (folder / "study.yaml").is_file():
            return folder / "study.yaml"
    return None


def known_studies() -> list[str]:
    roots = Path("studies"), paths.WORKFLOW / "studies"
    return sorted({path.parent.name for root in roots for path in root.glob("*/study.yaml")})
