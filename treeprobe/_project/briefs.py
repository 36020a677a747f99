"""What each stage is told of a study. A stage reruns when its own brief changes, and only then."""

from collections.abc import Iterable
from itertools import chain

from treeprobe._project.models import Model
from treeprobe._project.study import Study
from treeprobe.core._design.columns import BUILT_IN, column_name
from treeprobe.core._design.formula import parse_formula
from treeprobe.core._design.study import (
    AnalysisPlan,
    ConditionOutline,
    ModelUse,
    OwnColumns,
    QuickSample,
    Reading,
    StudyDesign,
    StudyOutline,
)


def reading_of(study: Study) -> Reading:
    own = study.file.model_dump(include={"spaces", "decimal", "final_punctuation"})
    return Reading(**own, quick=QuickSample(**dict(study.file.quick)) if study.quick else None)


def design_of(study: Study) -> StudyDesign:
    layers: dict[str, set[int]] = {}
    for probe in study.probes.values():
        layers.setdefault(probe.model, set()).add(probe.layer)
    widths = {name: Model.named(name, study.config).shape[1] for name in layers}
    return StudyDesign(
        pairs=study.pairs,
        formulas=_formulas(study),
        predictors=study.predictors,
        items=study.file.analysis.items,
        placebo=study.file.analysis.placebo or (),
        trees=[name for name, counts in study.node_counts.items() if counts],
        models={
            name: ModelUse(layers=sorted(own), width=widths[name], storage=study.config.storage)
            for name, own in layers.items()
        },
        probes_to_train=sum(probe.file is None for probe in study.probes.values()),
    )


def columns_of(study: Study) -> OwnColumns:
    def own(columns: Iterable[str]) -> list[str]:
        return sorted(set(map(column_name, columns)) - {*BUILT_IN, ""})

    formulas = list(map(parse_formula, _formulas(study)))
    used = own([study.file.analysis.items, *(name for each in formulas for name in each.columns)])
    return OwnColumns(
        predictors=study.predictors,
        node_counts=study.node_counts,
        numbers=own(name for each in formulas for name in each._values),
        may_be_missing={name: used for name, s in study.sources.items() if s.templates is None},
    )


def plan_of(study: Study) -> AnalysisPlan:
    published = study._published.coefficients if study._published else {}
    return AnalysisPlan(
        conditions=study.order,
        hypotheses=study._contrasts,
        predictors=list(dict.fromkeys(chain(*study.predictors.values()))),
        published={term: effect.estimate for term, effect in published.items()},
        **study.file.analysis.model_dump(exclude={"reference", "placebo"}),
    )


def outline_of(study: Study) -> StudyOutline:
    return StudyOutline(
        name=study.name,
        quick=study.quick,
        conditions={n: ConditionOutline(**dict(study.conditions[n])) for n in study.order},
        pairs=study.pairs,
        published=study._published,
        **study.file.analysis.model_dump(include={"filter", "compare", "placebo"}),
        **study.file.model_dump(include={"title", "description", "notes", "final_punctuation"}),
    )


def _formulas(study: Study) -> list[str]:
    return [text for text in (study.file.analysis.formula, study.file.analysis.follow_up) if text]
