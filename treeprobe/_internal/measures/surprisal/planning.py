"""What a study asks of surprisal: its models and regions, and the jobs that compute it."""

import sys
from functools import cached_property
from typing import Annotated, Any, cast

from pydantic import BeforeValidator

from treeprobe._internal.design import defaults
from treeprobe._internal.design.columns import SURPRISAL, WHOLE_SENTENCE
from treeprobe._internal.design.measure import Measure
from treeprobe._internal.design.plans import MeasurePlan, SmallestEffect, StudyDesign
from treeprobe._internal.errors import TreeprobeError
from treeprobe._internal.inputs.conditions import Source
from treeprobe._internal.measures.surprisal import MEASURE, SURPRISAL_VERSION
from treeprobe._internal.measures.surprisal.settings import (
    CollectSurprisalSettings,
    MeasureSurprisalSettings,
)
from treeprobe._internal.models.descriptions import cpu_core_seconds, head_bytes, weight_bytes
from treeprobe._internal.project import paths
from treeprobe._internal.project.config import SurprisalConfig
from treeprobe._internal.project.job_kind import (
    BATCH_BYTES_BY_WIDTH,
    SPARE_MEMORY,
    THREADS,
    Cost,
    JobKind,
    Wildcards,
    Words,
    stimulus_words,
    table_cost,
)
from treeprobe._internal.project.measure_planning import Inputs, MeasurePlanning
from treeprobe._internal.project.models import Model, key_for
from treeprobe._internal.project.project import Project
from treeprobe._internal.project.stage_settings import table_settings
from treeprobe._internal.project.study import Study
from treeprobe._internal.project.study_keys import Regions, SmallestEffectText
from treeprobe._internal.records import replace
from treeprobe._internal.settings import Settings

LOGIT_BYTES = 150_000_000  # of each thread
PIECES = 20  # of a sentence, each of which a masked model needs a pass for
REGIONS = 4  # of a sentence


class SurprisalOptions(SurprisalConfig):
    region: Regions = WHOLE_SENTENCE
    covariate: bool = False
    smallest_effect: SmallestEffectText = ""


def _switch_or_keys(value: Any) -> Any:
    """Accept `true`, `false`, or just the models."""
    if isinstance(value, str) and value.lower() in ("true", "yes", "", "false", "no"):
        return None if value.lower() in ("false", "no") else {}
    return {"models": value} if isinstance(value, str | list) else value


class SurprisalKeys(Settings):
    surprisal: Annotated[SurprisalOptions | None, BeforeValidator(_switch_or_keys)] = None


def _measuring_cost(project: Project, wildcards: Wildcards, words: Words) -> Cost:
    model, size = project.model(wildcards["model"]), stimulus_words(project, wildcards, words)
    (depth, width), precision = model.shape, project.config.precision
    weights = weight_bytes(model.description, depth, precision)
    weights += head_bytes(model.description, precision)
    batches = THREADS * (BATCH_BYTES_BY_WIDTH * width + LOGIT_BYTES)
    seconds = cpu_core_seconds(size, depth, width)
    return Cost(
        1200 + (SPARE_MEMORY * weights + batches) / 1e6 + size / 1000,
        10 + seconds * 2 * (1 if model.is_decoder else PIECES) / 60,
        seconds,
    )


def _joining_cost(project: Project, wildcards: Wildcards, words: Words) -> Cost:
    own = surprisal_of(project.study(wildcards["study"]))
    return table_cost(stimulus_words(project, wildcards, words) * own.rows_per_word)


class SurprisalPlanning(MeasurePlanning):
    keys = SurprisalKeys
    jobs = {
        "measure_surprisal": JobKind(
            "Measuring the surprisal of {study} in {model}",
            _measuring_cost,
            uses_gpu=True,
            version=f"version-{SURPRISAL_VERSION}",
        ),
        "collect_surprisal": JobKind("Joining the surprisals of {study}", _joining_cost),
    }

    @classmethod
    def report_inputs(cls, measure: Measure) -> Inputs:
        return {**cls.analysis_inputs(measure), "words": lambda own: own.word_tables}

    @property
    def needs_summary(self) -> bool:
        return len(self.options.models) > 1

    def validate(self) -> None:
        hypotheses = self.study.hypotheses_by_measure.get(self.measure.name, ())
        for place, _ in () if self.is_used else hypotheses:
            raise TreeprobeError(f"{place}: it is about surprisal, which is switched off.")

    @property
    def is_used(self) -> bool:
        keys = cast(SurprisalKeys, self.study.file)
        if "surprisal" in keys.model_fields_set:
            return keys.surprisal is not None
        return self.study.has_suite or super().is_used

    @cached_property
    def options(self) -> SurprisalOptions:
        """The study's own over the config's. The usual model is the first measure's."""
        own = cast(SurprisalKeys, self.study.file).surprisal or SurprisalOptions()
        given = dict(self.config.surprisal) | own.model_dump(exclude_unset=True)
        first = [] if self.is_first else list(self.study.measures[0].deepest_layers)[:1]
        place = f"{self.study.path}, key surprisal"
        named = [key_for(name, self.config, place) for name in given["models"]]
        models = named or first or [defaults.SURPRISAL_MODEL]
        return own.model_copy(update=given | {"models": list(dict.fromkeys(models))})

    @property
    def usual_sites(self) -> list[str]:
        return list(dict.fromkeys([self.options.region, WHOLE_SENTENCE]))

    def plan(self) -> MeasurePlan:
        place, options = f"{self.study.path}, key surprisal", self.options
        models = [Model.named(name, self.config, place) for name in options.models]
        for model in models:
            model.require_head(place)
        if options.covariate and self.is_first:
            raise TreeprobeError(f"{place}: as a 'covariate' it needs 'pairs'.")
        plan = super().plan()
        if options.smallest_effect:
            plan.analysis.smallest_effect = SmallestEffect.read(options.smallest_effect)
        return replace(
            plan,
            sources=options.models,
            decoder=models[0].name if models[0].is_decoder else "",
            options={"covariate": options.covariate},
        )

    def design(self, design: StudyDesign) -> StudyDesign:
        if not self.is_first and SURPRISAL in self.study.formula_columns:
            raise TreeprobeError(
                f"{self.study.path}, key analysis: surprisal cannot enter the verdict on a "
                "distance, as the manipulation changes both. For a second analysis, set "
                "'covariate: true' under 'surprisal'; for a verdict on it, give a hypothesis "
                "'measure: surprisal'."
            )
        return design

    @property
    def deepest_layers(self) -> dict[str, int]:
        return dict.fromkeys(self.options.models, sys.maxsize)

    @property
    def rows_per_word(self) -> float:
        return REGIONS * len(self.options.models)

    @property
    def word_tables(self) -> list[str]:
        study = self.study.name
        return [paths.WORD_SURPRISALS.format(study=study, model=m) for m in self.options.models]

    @property
    def suite_sources(self) -> list[Source]:
        """One, if the stimuli are a suite."""
        return [own for own in self.study.sources.values() if own.suite or own.is_download][:1]

    def measure_settings(self, model: Model) -> MeasureSurprisalSettings:
        return MeasureSurprisalSettings(
            conditions=list(self.study.conditions),
            encoding=model.encoding,
            boundaries=self.options.boundaries,
            start_token=self.options.start_token and model.config.start_token is not False,
            leading_space=self.options.leading_space or None,
            precision=self.config.precision,
            remote_code=model.config.trust_remote_code,
        )

    def collect_settings(self) -> CollectSurprisalSettings:
        return CollectSurprisalSettings(
            **table_settings(self.study).given(), models=self.options.models
        )


def surprisal_of(study: Study) -> SurprisalPlanning:
    return cast(SurprisalPlanning, study.plannings[MEASURE.name])
