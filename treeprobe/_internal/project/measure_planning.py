"""What one study asks of one measure. Each measure's `planning.py` has a subclass."""

import sys
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

from treeprobe._internal.design.columns import (
    BUILT_IN,
    CONDITION,
    REGION,
    REGION_JOIN,
    WHOLE_SENTENCE,
    column_name,
)
from treeprobe._internal.design.contrasts import Contrast, Stated, read_hypotheses
from treeprobe._internal.design.expressions import quoted
from treeprobe._internal.design.formula import parse_formula
from treeprobe._internal.design.measure import Measure
from treeprobe._internal.design.plans import MeasurePlan, OwnColumns, StudyDesign, StudyOutline
from treeprobe._internal.design.repeats import repeated
from treeprobe._internal.design.suites import ITEM
from treeprobe._internal.project import paths
from treeprobe._internal.project.job_kind import JobKind
from treeprobe._internal.project.layers import Layer, at_most
from treeprobe._internal.project.probes import ProbeSpec, StudyProbe
from treeprobe._internal.project.stage_settings import stated_analysis
from treeprobe._internal.project.study_keys import Hypothesis
from treeprobe._internal.records import replace
from treeprobe._internal.settings import Settings

if TYPE_CHECKING:
    from treeprobe._internal.project.study import Study

# By name, some inputs of a job. A `Path` is a file of the user's, and a string is a job's output.
Inputs = Mapping[str, Callable[[Any], Sequence[str | Path]]]


class MeasurePlanning:
    """A subclass needs only its `jobs`. It must import neither NumPy nor torch."""

    keys: ClassVar[type[Settings]] = Settings  # its own, in study.yaml
    claim_keys: ClassVar[type[Settings]] = Settings  # its own, in a hypothesis
    jobs: ClassVar[Mapping[str, JobKind]] = {}  # by rule

    def __init__(self, measure: Measure, study: "Study") -> None:
        self.measure, self.study, self.config = measure, study, study.config

    @classmethod
    def rule_file(cls, measure: Measure) -> Path:
        own = paths.WORKFLOW / "rules" / f"{measure.name}.smk"
        return measure.folder.absolute() / "rules.smk" if measure.folder else own

    @classmethod
    def analysis_inputs(cls, measure: Measure) -> Inputs:
        """What its analysis reads. Each function is given a study's planning."""
        return {measure.name: lambda own: [own.study.output(f"{measure.name}.parquet")]}

    @classmethod
    def report_inputs(cls, measure: Measure) -> Inputs:
        return cls.analysis_inputs(measure)

    def validate(self) -> None:
        """Raises an error for a fault in its keys. It is called for every study."""

    @property
    def is_used(self) -> bool:
        return self.measure.name in self.study.hypotheses_by_measure

    @property
    def is_first(self) -> bool:
        return self is self.study.measures[0]

    @property
    def needs_summary(self) -> bool:
        """Whether a run has a summary even if this is its only study."""
        return False

    @property
    def usual_sites(self) -> list[str]:
        """For a claim that names none."""
        return [WHOLE_SENTENCE]

    @property
    def own_hypotheses(self) -> list[tuple[str, Hypothesis]]:
        """Each with its place in the file."""
        by_measure = self.study.hypotheses_by_measure
        own = [*by_measure.get(self.measure.name, ()), *by_measure.get(None, []) * self.is_first]
        return sorted(own, key=lambda each: self.study.file.hypotheses.index(each[1]))

    @property
    def every_site(self) -> list[str]:
        """Those that `for_each` stands for, if it lists none."""
        return list(self.study.file.targets) if self.measure.site == REGION else self.usual_sites

    @property
    def hypotheses(self) -> list[Stated]:
        """One for each site and level that it is repeated over."""
        key, found = self.measure.site, list[Stated]()
        for place, each in self.own_hypotheses:
            site = each.sites.get(key) or self.usual_sites[0]
            stated = Stated(each.claim, site, place, each.family, name=each.name)
            found += repeated(stated, each.for_each, key, self.every_site, self.study.factors)
        return [h._replace(site=_as_region(h.site)) for h in found] if key == REGION else found

    @cached_property
    def claims(self) -> list[Contrast]:
        return read_hypotheses(self.hypotheses, self.study.conditions, self.study.factors)

    def plan(self) -> MeasurePlan:
        plan = replace(
            stated_analysis(self.study),
            hypotheses=self.claims,
            filter=False,
            computed=tuple(self.measure.columns * self.measure.is_computed),
        )
        if not self.is_first:
            formula = _with_groups_of(plan.formula, self.measure.column)
            plan = replace(
                plan, formula=formula, model="", follow_up="", label="", smallest_effect=None
            )
        if self.study.has_suite and not plan.units:
            plan = replace(plan, units=[ITEM], items=ITEM)
        return MeasurePlan(measure=self.measure, analysis=plan, usual_sites=self.usual_sites)

    # These three add to what the design check, the tables and the report are told.
    def design(self, design: StudyDesign) -> StudyDesign:
        return design

    def columns(self, columns: OwnColumns) -> OwnColumns:
        return columns

    def outline(self, outline: StudyOutline) -> StudyOutline:
        return outline

    @property
    def vectors(self) -> list[tuple[str, str, Layer]]:
        """The model, corpus and layer of each file of the stimuli's vectors that it needs."""
        return []

    @property
    def deepest_layers(self) -> dict[str, int]:
        """For each model that it runs, the first one first."""
        deepest: dict[str, int] = {}
        for model, _, layer in self.vectors:
            deepest[model] = max(at_most(layer, sys.maxsize), deepest.get(model, 0))
        return deepest

    @property
    def first_probe(self) -> StudyProbe | None:
        """The one that its verdicts rest on, if it has one that is known beforehand."""
        return None

    @property
    def probes_to_train(self) -> list[ProbeSpec]:
        return []

    @property
    def rows_per_word(self) -> float:
        """A generous size of its table, for each word of the stimuli."""
        return 1

    @property
    def further_rows(self) -> float:
        """Likewise, of any part that does not grow with the stimuli."""
        return 0

    def further_jobs(self, folder: Path) -> list[tuple[str, dict[str, str]]]:
        """The rule and wildcards of any of a study's files that its report does not need."""
        return []


def _with_groups_of(formula: str, response: str) -> str:
    groups = (each.column for part in parse_formula(formula).random for each in part.group)
    terms = (f"(1 | {quoted(name)})" for name in dict.fromkeys(groups) if name not in BUILT_IN)
    return f"{quoted(response)} ~ {' + '.join([CONDITION, *terms])}"


def _as_region(site: str) -> str:
    return REGION_JOIN.join(map(column_name, site.split(REGION_JOIN)))
