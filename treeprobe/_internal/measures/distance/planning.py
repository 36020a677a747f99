"""What a study asks of distance: its word pairs and probes, and the jobs that score them."""

from functools import cached_property
from pathlib import Path
from typing import cast

from treeprobe._internal.design.columns import HAS_LABEL
from treeprobe._internal.design.measure import Measure
from treeprobe._internal.design.pairs import Pair
from treeprobe._internal.design.plans import (
    MeasurePlan,
    ModelUse,
    OwnColumns,
    Published,
    StudyDesign,
    StudyOutline,
)
from treeprobe._internal.errors import TreeprobeError, suggest
from treeprobe._internal.inputs.yaml_files import read_yaml
from treeprobe._internal.language.constituency_trees import parse_brackets
from treeprobe._internal.measures.distance import MEASURE
from treeprobe._internal.measures.distance.keys import DistanceKeys
from treeprobe._internal.measures.distance.probes import StudyProbes
from treeprobe._internal.measures.distance.settings import (
    CollectDistancesSettings,
    Labels,
    PairSettings,
    ScoreModelSettings,
    ScorePairsSettings,
)
from treeprobe._internal.project import paths
from treeprobe._internal.project.job_kind import (
    Cost,
    JobKind,
    Wildcards,
    Words,
    stimulus_words,
    table_cost,
)
from treeprobe._internal.project.layers import Layer, at_most, searched_treebank
from treeprobe._internal.project.measure_planning import Inputs, MeasurePlanning
from treeprobe._internal.project.models import Model
from treeprobe._internal.project.probes import ProbeSpec, StudyProbe
from treeprobe._internal.project.project import Project
from treeprobe._internal.project.stage_settings import columns_of, stated_analysis
from treeprobe._internal.project.study import Study
from treeprobe._internal.records import replace
from treeprobe._internal.settings import validate
from treeprobe._internal.storage.encoding import split_checkpoint


def _scoring_cost(project: Project, wildcards: Wildcards, words: Words) -> Cost:
    size = stimulus_words(project, wildcards, words)
    if "probe" in wildcards:
        return table_cost(size, size * 1e-4)
    own = distance_of(project.study(wildcards["study"]))
    size *= sum(probe.model == wildcards["model"] for probe in own.probes.by_name.values())
    return table_cost(size, size * 1e-5)


def _joining_cost(project: Project, wildcards: Wildcards, words: Words) -> Cost:
    own = distance_of(project.study(wildcards["study"]))
    return table_cost(stimulus_words(project, wildcards, words) * own.rows_per_word)


class DistancePlanning(MeasurePlanning):
    keys = DistanceKeys
    jobs = {
        "score_pairs": JobKind(
            "Measuring distances in {study}/{condition}", _scoring_cost, twin="score_model"
        ),
        "score_model": JobKind(
            "Measuring distances in {study}/{condition}, in {model}", _scoring_cost
        ),
        "collect_distances": JobKind("Joining the distances of {study}", _joining_cost),
    }

    def __init__(self, measure: Measure, study: Study) -> None:
        super().__init__(measure, study)
        self._keys = cast(DistanceKeys, study.file)
        self.probes = StudyProbes(study, self._keys)

    @classmethod
    def analysis_inputs(cls, measure: Measure) -> Inputs:
        return {
            "distances": lambda own: [own.study.output("distances.parquet")],
            "tables": cls.first_probes_tables,
            "others": cls._rotated_probes_tables,
        }

    @classmethod
    def report_inputs(cls, measure: Measure) -> Inputs:
        others: Inputs = {"others": cls.other_probes_tables, "scores": cls._first_probes_scores}
        return {**cls.analysis_inputs(measure), **others}

    def validate(self) -> None:
        study, pairs = self.study, self._keys.pairs
        study.require_conditions(
            {
                f"pairs.{name}": [
                    *own.absent,
                    *(() if isinstance(own.expected, int) else own.expected),
                ]
                for name, own in pairs.items()
            }
        )
        if not study.measures:
            raise TreeprobeError(
                f"{study.path}, key pairs: this key is required, unless there is 'surprisal', "
                "'patching' or 'people'."
            )
        if not pairs and "probes" in self._keys.model_fields_set:
            raise TreeprobeError(f"{study.path}, key probes: they need 'pairs' to measure.")
        for place, _ in () if pairs else study.hypotheses_by_measure.get(self.measure.name, ()):
            raise TreeprobeError(f"{place}: distance needs pairs.")
        for name, pair in pairs.items():
            place, having = f"{study.path}, key pairs.{name}", study.conditions.keys() - pair.absent
            if not having:
                raise TreeprobeError(f"{place}: it is absent from every condition.")
            if isinstance(pair.expected, dict) and (lacking := having - pair.expected.keys()):
                raise TreeprobeError(f"{place}: 'expected' has no value for {min(lacking)}.")

    @property
    def is_used(self) -> bool:
        return bool(self._keys.pairs)

    @property
    def usual_sites(self) -> list[str]:
        return list(self._keys.pairs)

    def plan(self) -> MeasurePlan:
        for _, pair, place, *_ in self.hypotheses:
            if pair not in self.pairs:
                raise TreeprobeError(
                    f"{place}: there is no pair '{pair}'. {suggest(pair, self.pairs)}"
                )
        for each in self.claims:
            if lacking := each.weights.keys() & self._keys.pairs[each.site].absent:
                raise TreeprobeError(
                    f"{self.study.path}, key hypotheses: {each.condition} against {each.baseline} "
                    f"needs {min(lacking)}, from which the pair {each.site} is absent."
                )
        published = self.published_results.coefficients if self.published_results else {}
        plan = replace(
            stated_analysis(self.study),
            hypotheses=self.claims,
            published={term: effect.estimate for term, effect in published.items()},
            sites=self.usual_sites,
            absent=self.absent,
            computed=tuple(self.measure.columns),
        )
        return MeasurePlan(measure=self.measure, analysis=plan, usual_sites=self.usual_sites)

    def design(self, design: StudyDesign) -> StudyDesign:
        if HAS_LABEL in self.study.formula_columns and len(self.probes.relations) < len(self.pairs):
            raise TreeprobeError(
                f"{self.study.path}, key analysis: a formula of {HAS_LABEL} needs a 'relation' in "
                "each of the 'pairs'."
            )
        layers: dict[str, set[int]] = {}
        for probe in self.probes.by_name.values():
            depth = Model.named(probe.model, self.config).shape[0]
            layers.setdefault(probe.model, set()).add(at_most(probe.layer, depth))
        models = {name: Model.named(name, self.config) for name in layers}
        decoders = (split_checkpoint(name)[0] for name in layers if models[name].is_decoder)
        return replace(
            design,
            pairs=self.pairs,
            trees=[name for name, counts in self.node_counts.items() if counts],
            models={
                name: ModelUse(
                    layers=sorted(own), width=models[name].shape[1], storage=self.config.storage
                )
                for name, own in layers.items()
            },
            decoders=list(dict.fromkeys(decoders)),
            learnt=design.learnt + self.probes.learnt,
            probes_to_train=len(self.probes_to_train),
            absent=self.absent,
        )

    def columns(self, columns: OwnColumns) -> OwnColumns:
        return replace(columns, node_counts=self.node_counts)

    def outline(self, outline: StudyOutline) -> StudyOutline:
        return replace(
            outline,
            pairs=self.pairs,
            published=self.published_results,
            relations=self.probes.relations,
            checkpoints=self.probes.checkpoints,
            probe_languages=self.probes.learnt[0].languages,
        )

    @property
    def vectors(self) -> list[tuple[str, str, Layer]]:
        corpora = list(map(self.study.corpus, self.probed_folders))
        return [
            (p.model, corpus, p.layer) for p in self.probes.by_name.values() for corpus in corpora
        ]

    @property
    def first_probe(self) -> StudyProbe | None:
        first = next(iter(self.probes.by_name.values()))
        return None if self.probes.candidates or searched_treebank(first.layer) else first

    @property
    def probes_to_train(self) -> list[ProbeSpec]:
        return self.probes.to_train

    @property
    def rows_per_word(self) -> float:
        return len(self.probes.by_name) * len(self.pairs)

    def further_jobs(self, folder: Path) -> list[tuple[str, dict[str, str]]]:
        """Any probe's own table may be asked for by name."""
        return [
            ("score_pairs", {"study": self.study.name, "condition": t.parent.name, "probe": t.stem})
            for t in folder.glob("conditions/*/*.parquet")
            if t.parent.name in self.probed_folders and t.stem in self.probes.by_name
        ]

    @cached_property
    def published_results(self) -> Published | None:
        if not self.study.file.published:
            return None
        path = self.study.find(self.study.file.published)
        if not path.is_file():
            raise TreeprobeError(f"{self.study.path}, key published: there is no file {path}.")
        return validate(Published, read_yaml(path), path)

    @cached_property
    def node_counts(self) -> dict[str, dict[str, int]]:
        """For each condition with a tree, the nodes between each pair's words."""
        counts: dict[str, dict[str, int]] = {name: {} for name in self.study.conditions}
        for name, condition in self.study.conditions.items():
            for label, pair in self.pairs_in(name).items() if condition.tree else ():
                try:
                    counts[name][label] = len(parse_brackets(condition.tree).between(*pair.words))
                except ValueError as error:
                    raise TreeprobeError(
                        f"{self.study.path}, key conditions.{name}: {error}"
                    ) from error
        return counts

    @property
    def pairs(self) -> dict[str, Pair]:
        """`expected` is 0 where it differs by condition."""
        return {
            name: Pair(*pair.words, pair.expected if isinstance(pair.expected, int) else 0)
            for name, pair in self._keys.pairs.items()
        }

    def pairs_in(self, condition: str) -> dict[str, Pair]:
        pairs = self._keys.pairs.items()
        return {
            name: pair.in_condition(condition)
            for name, pair in pairs
            if condition not in pair.absent
        }

    @property
    def probed_folders(self) -> list[str]:
        return [folder for folder, name in self.study.folders.items() if self.pairs_in(name)]

    @property
    def absent(self) -> dict[str, list[str]]:
        return {name: pair.absent for name, pair in self._keys.pairs.items() if pair.absent}

    def vector_file(self, probe: StudyProbe, folder: str) -> str:
        corpus = self.study.corpus(folder)
        return paths.VECTORS.format(model=probe.model, corpus=corpus, layer=probe.layer)

    def first_probes_tables(self) -> list[str]:
        first = next(iter(self.probes.by_name))
        return [
            paths.CONDITION_TABLE.format(study=self.study.name, condition=folder, probe=first)
            for folder in self.probed_folders
        ]

    def other_probes_tables(self) -> list[str]:
        others = list(self.probes.by_name.values())[1:]
        return [
            paths.MODEL_TABLE.format(study=self.study.name, condition=folder, model=model)
            for model in dict.fromkeys(probe.model for probe in others)
            for folder in self.probed_folders
        ]

    def _rotated_probes_tables(self) -> list[str]:
        return self.other_probes_tables() if self.probes.rotated or self.probes.candidates else []

    def _first_probes_scores(self) -> list[str | Path]:
        probe = next(iter(self.probes.by_name.values()))
        if self.probes.candidates:
            return []
        if probe.point and not probe.file:
            return [probe.point.path(paths.SCORES, tested=probe.point.treebank)]
        return [path for path in [Path(probe.path).with_suffix(".json")] if path.is_file()]

    def score_pairs_settings(self, folder: str, name: str) -> ScorePairsSettings:
        probe = self.probes.by_name[name]
        return ScorePairsSettings(
            **self._pair_settings(folder).given(),
            labels=Labels(self.study.folders[folder], name, probe.model),
            dev_score=probe.dev_score,
            rotate=name == next(iter(self.probes.by_name)),
        )

    def score_model_settings(self, folder: str, model: str) -> ScoreModelSettings:
        probes, others = self.probes, self.probes.others_in(model)
        return ScoreModelSettings(
            **self._pair_settings(folder).given(),
            labels=[Labels(self.study.folders[folder], each.name, model) for each in others],
            dev_scores=[each.dev_score for each in others],
            rotate=[each.name for each in others if each.name in probes.rotated],
            # The first layer's are left out, as score_pairs rotates that one.
            candidates=[s for s in probes.candidates[1:] if probes.by_name[s[0]].model == model],
        )

    def _pair_settings(self, folder: str) -> PairSettings:
        return PairSettings(
            pairs=self.pairs_in(self.study.folders[folder]),
            placebo=list(self.study.file.analysis.placebo or ()),
            relations=self.probes.relations,
        )

    def collect_settings(self) -> CollectDistancesSettings:
        return CollectDistancesSettings(
            columns=columns_of(self.study),
            probes=list(self.probes.by_name),
            candidates=self.probes.candidates,
        )


def distance_of(study: Study) -> DistancePlanning:
    return cast(DistancePlanning, study.plannings[MEASURE.name])
