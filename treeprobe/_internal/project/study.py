"""A study's folder, resolved to its conditions, its measures and its claims."""

import os
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from itertools import chain
from pathlib import Path
from typing import Any, TypeVar, cast

from pydantic import create_model

from treeprobe._internal.design.columns import CONDITION, PAIR, REGION, SENTENCE, column_name
from treeprobe._internal.design.expressions import quoted
from treeprobe._internal.design.factors import Factors, constant_columns
from treeprobe._internal.design.formula import parse_formula
from treeprobe._internal.design.materials import EVERY
from treeprobe._internal.design.measure import Measure, known_measures
from treeprobe._internal.errors import TreeprobeError, raise_if_any, suggest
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
from treeprobe._internal.language.words import look_of
from treeprobe._internal.project import paths
from treeprobe._internal.project.config import Config
from treeprobe._internal.project.layers import Layer
from treeprobe._internal.project.measure_planning import MeasurePlanning
from treeprobe._internal.project.models import Model
from treeprobe._internal.project.probes import ProbeSpec
from treeprobe._internal.project.study_keys import Condition, Hypotheses, Hypothesis, StudyKeys
from treeprobe._internal.project.suites import find_suite, listed_suites
from treeprobe._internal.running.warnings import joined
from treeprobe._internal.settings import Settings, validate
from treeprobe._internal.storage.encoding import split_checkpoint

Keys = TypeVar("Keys", bound=Settings)


@dataclass
class Study:
    path: Path  # of study.yaml or a suite; or a suite's name in the catalog
    config: Config
    quick: bool = False
    _loaded: dict[Path, dict[str | None, Source]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.loaded = self._loaded  # each file, by its path
        self.suffix = paths.QUICK_SUFFIX * self.quick
        self._is_bare_suite = find_suite(str(self.path)) is not None
        self._known = known_measures(self.config.measures)
        keys = study_file_keys(self._known)
        if self._is_bare_suite:
            is_listed = str(self.path) in listed_suites()
            self.homes = [self.path.parent]
            content = {"stimuli": str(self.path) if is_listed else self.path.name}
        else:
            self.homes, content = _with_inherited(self.path, keys)
        self.file = validate(keys, content, self.path)
        self.listed_suite = (
            listed_suites().get(self.file.stimuli) if "/" in self.file.stimuli else None
        )
        self.has_suite = bool(self.listed_suite) or self.file.stimuli.lower().endswith(
            SUITE_SUFFIXES
        )
        self.conditions = self.file.conditions or self._conditions_in_table()
        in_table = not self.file.conditions
        require_few_conditions(
            self.conditions, self.find(self.file.stimuli) if in_table else self.path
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
        named["context"] = [name for name in self.file.context if name != EVERY]
        self.require_conditions(named)
        self.order = sorted(self.conditions, key=lambda name: name != reference)
        self.plannings = {m.name: m.part("planning", MeasurePlanning)(m, self) for m in self._known}
        for planning in self.plannings.values():
            planning.validate()

    def require_conditions(self, named: Mapping[str, Iterable[str]]) -> None:
        """`named` has, for some keys, the conditions that they name."""
        raise_if_any(
            [
                f"{self.path}, key {key}: there is no condition '{name}'. "
                + suggest(name, self.conditions)
                for key, names in named.items()
                for name in names
                if name not in self.conditions
            ]
        )

    @cached_property
    def measures(self) -> list[MeasurePlanning]:
        """Those that it uses. The `analysis` is the first one's, and lends the others its units."""
        return [each for each in self.plannings.values() if each.is_used]

    @cached_property
    def hypotheses_by_measure(self) -> dict[str | None, list[tuple[str, Hypothesis]]]:
        """Each with its place in the file. Those that do not say their measure are under None."""
        found: dict[str | None, list[tuple[str, Hypothesis]]] = {}
        keys = {
            name: [own.measure.site, *own.claim_keys.model_fields]
            for name, own in self.plannings.items()
        }
        every = {key for own in keys.values() for key in own}
        for number, each in enumerate(self.file.hypotheses, start=1):
            place = f"{self.path}, key hypotheses[{number}]"
            given = {key for key, value in each if key in every and value not in ("", None)}
            given |= each.for_each.keys() & {PAIR, REGION}
            name = each.measure or next((n for n in keys if given.intersection(keys[n])), None)
            if name and name not in keys:
                raise TreeprobeError(
                    f"{place}: there is no measure '{name}'. {suggest(name, keys)}"
                )
            if name and (wrong := given.difference(keys[name])):
                taken = joined([f"'{key}'" for key in keys[name] if hasattr(each, key)])
                raise TreeprobeError(f"{place}: {name} takes a {taken}, and no '{min(wrong)}'.")
            found.setdefault(name, []).append((place, each))
        return found

    @cached_property
    def formulas(self) -> list[str]:
        """The study's own comes first."""
        keys = self.file.analysis
        usual = f"{quoted(self.measures[0].measure.column)} ~ {CONDITION}"
        first = keys.formula if "formula" in keys.model_fields_set else usual
        return [text for text in (first, keys.follow_up, keys.model) if text]

    @property
    def formula_columns(self) -> set[str]:
        return {column_name(c) for each in self.formulas for c in parse_formula(each).columns}

    @property
    def vectors(self) -> list[tuple[str, str, Layer]]:
        """The model, corpus and layer of each file of the stimuli's vectors that it needs."""
        return [each for measure in self.measures for each in measure.vectors]

    @property
    def probes_to_train(self) -> list[ProbeSpec]:
        return [each for measure in self.measures for each in measure.probes_to_train]

    @property
    def sentence_files(self) -> list[str]:
        return [paths.SENTENCES.format(corpus=self.corpus(folder)) for folder in self.folders]

    @property
    def name(self) -> str:
        own = self.path.stem if self._is_bare_suite else self.path.resolve().parent.name
        return paths.slug(own) + self.suffix

    def output(self, file: str) -> str:
        return paths.STUDY.format(study=self.name, file=file)

    def corpus(self, folder: str) -> str:
        return paths.STUDY_CORPUS.format(study=self.name, condition=folder)

    def find(self, name: str) -> Path:
        """A file in the study's folder, or else in that of a study it extends."""
        places = [home / name for home in self.homes]
        return next((path for path in places if path.is_file()), places[0])

    def _sources_in(self, name: str, key: str) -> dict[str | None, Source]:
        if self.listed_suite and key == "stimuli":
            return self.loaded.setdefault(self.listed_suite.path, self.listed_suite.sources)
        path = self.find(name)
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

    @property
    def predictors(self) -> dict[str, dict[str, str]]:
        return {name: condition.predictors for name, condition in self.conditions.items()}

    @property
    def origins(self) -> list[tuple[str, str]]:
        """The folder or hub name, and the revision, of each model that has a tokenizer."""
        # A model's checkpoints have one tokenizer.
        names = {split_checkpoint(model)[0]: model for model, _, _ in reversed(self.vectors)}
        models = [Model.named(name, self.config) for name in names.values()]
        origins = [(str(m.folder or m.config.source), m.config.revision) for m in models]
        return [origin for origin in dict.fromkeys(origins) if origin[0]]


def study_file_keys(measures: Iterable[Measure]) -> type[StudyKeys]:
    """All that study.yaml may have."""
    plannings = [each.part("planning", MeasurePlanning) for each in measures]
    return _joined(tuple(p.keys for p in plannings), tuple(p.claim_keys for p in plannings))


@cache
def _joined(
    keys: Sequence[type[Settings]], claim_keys: Sequence[type[Settings]]
) -> type[StudyKeys]:
    claim = _with_keys(Hypothesis, claim_keys)
    return _with_keys(StudyKeys, keys, hypotheses=(Hypotheses[claim], []))  # type: ignore[valid-type]


def _with_keys(base: type[Keys], keys: Sequence[type[Settings]], **fields: Any) -> type[Keys]:
    names = Counter(chain(base.model_fields, *(each.model_fields for each in keys)))
    if taken := [name for name, count in names.items() if count > 1]:
        raise TreeprobeError(
            f"config.yaml, key measures: a measure adds the key '{taken[0]}' to study.yaml, which "
            "already has it. Rename that key."
        )
    bases: tuple[type[Settings], ...] = (
        *(each for each in reversed(keys) if each is not Settings),
        base,
    )
    return cast(type[Keys], create_model(base.__name__, __base__=bases, **fields))


def _with_inherited(
    path: Path, keys: type[StudyKeys], above: tuple[Path, ...] = ()
) -> tuple[list[Path], Any]:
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
    homes, inherited = _with_inherited(base, keys, above)
    validate(keys, inherited, base)  # so that a fault is named in the file that has it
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
