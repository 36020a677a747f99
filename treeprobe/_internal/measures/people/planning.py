"""What a study asks of people's data: their file, and the job that joins it to the stimuli."""

from pathlib import Path
from typing import cast

from treeprobe._internal.design.columns import CONDITION, WHOLE_SENTENCE
from treeprobe._internal.design.contrasts import Weights, read_difference
from treeprobe._internal.design.plans import AnalysisPlan, MeasurePlan, SmallestEffect
from treeprobe._internal.errors import TreeprobeError
from treeprobe._internal.measures.people import MEASURE, RESPONSE
from treeprobe._internal.measures.people.keys import (
    CollectPeopleSettings,
    PeopleKeys,
    PeopleOptions,
    Reading,
)
from treeprobe._internal.project.job_kind import Cost, JobKind, Wildcards, Words
from treeprobe._internal.project.measure_planning import MeasurePlanning
from treeprobe._internal.project.project import Project
from treeprobe._internal.project.stage_settings import stated_analysis
from treeprobe._internal.project.study import Study

BYTES_A_ROW = 30  # of the shortest rows, so that the estimates are generous
_TRANSFORMED = {"log": "log {}", "z": "z-score of {}"}


def _joining_cost(project: Project, wildcards: Wildcards, words: Words) -> Cost:
    size = people_of(project.study(wildcards["study"])).file.stat().st_size
    return Cost(1000 + size * 3e-5, 10 + size / 1e7, size / 2e6)


class PeoplePlanning(MeasurePlanning):
    keys = PeopleKeys
    jobs = {"collect_people": JobKind("Joining people's data to {study}", _joining_cost)}

    @property
    def is_used(self) -> bool:
        return cast(PeopleKeys, self.study.file).people is not None

    @property
    def options(self) -> PeopleOptions:
        return cast(PeopleOptions, cast(PeopleKeys, self.study.file).people)

    @property
    def file(self) -> Path:
        return self.study.find(self.options.file)

    @property
    def _place(self) -> str:
        return f"{self.study.path}, key people"

    def validate(self) -> None:
        if not self.is_used:
            for place, _ in self.study.hypotheses_by_measure.get(self.measure.name, ()):
                raise TreeprobeError(f"{place}: it is about people, and the study has no such key.")
            return
        if not self.file.is_file():
            raise TreeprobeError(f"{self._place}.file: there is no file {self.file}.")
        self.study.require_conditions({"people.conditions": self.options.conditions.values()})

    @property
    def usual_sites(self) -> list[str]:
        return [self.options.default_region or WHOLE_SENTENCE]

    @property
    def every_site(self) -> list[str]:
        return list(dict.fromkeys(self.options.regions.values())) or super().every_site

    @property
    def further_rows(self) -> float:
        return self.file.stat().st_size / BYTES_A_ROW

    def plan(self) -> MeasurePlan:
        options, stated = self.options, stated_analysis(self.study)
        label = options.label or options.response.replace("_", " ")
        for step in sorted(set(options.transform)):
            label = _TRANSFORMED[step].format(label)
        smallest = options.smallest_effect
        plan = AnalysisPlan(
            conditions=stated.conditions,
            formula=f"{RESPONSE} ~ {CONDITION}",
            label=f"share of “{options.success}”"
            if options.success and not options.label
            else label,
            filter=False,
            compare=stated.compare,
            hypotheses=self.claims,
            unit_labels=stated.unit_labels,
            smallest_effect=SmallestEffect.read(smallest) if smallest else None,
            is_continuous=bool(options.effects),
            computed=(),
        )
        own = options.model_dump(include={"direction", "default_region", "item"})
        return MeasurePlan(
            measure=self.measure, analysis=plan, usual_sites=self.usual_sites, options=own
        )

    def collect_settings(self) -> CollectPeopleSettings:
        return CollectPeopleSettings(
            conditions=list(self.study.conditions),
            reading=Reading(**self.options.model_dump(include=set(Reading.model_fields))),
            factors=self.study.file.factors,
            units=self.study.file.analysis.units,
            effects=self._effects(),
        )

    def _effects(self) -> dict[str, Weights]:
        try:
            return {
                name: read_difference(text, self.study.conditions, self.study.factors)
                for own in self.options.effects.values()
                for name, text in own.items()
            }
        except ValueError as error:
            raise TreeprobeError(f"{self._place}.effects: {error}") from error


def people_of(study: Study) -> PeoplePlanning:
    return cast(PeoplePlanning, study.plannings[MEASURE.name])
