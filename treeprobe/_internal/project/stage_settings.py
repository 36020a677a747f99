"""What each stage is told of a study. A stage reruns when its own part changes, and only then."""

from collections import Counter
from collections.abc import Iterable
from itertools import chain
from typing import TYPE_CHECKING

from treeprobe._internal.design.columns import BUILT_IN, CONDITION, column_name
from treeprobe._internal.design.factors import crossed
from treeprobe._internal.design.formula import parse_formula
from treeprobe._internal.design.plans import (
    AnalysisPlan,
    ConditionOutline,
    MeasurePlan,
    OwnColumns,
    QuickSample,
    Reading,
    SmallestEffect,
    StudyDesign,
    StudyOutline,
    TableSettings,
)
from treeprobe._internal.errors import TreeprobeError, raise_if_any, suggest
from treeprobe._internal.inputs.conditions import slots_of
from treeprobe._internal.project.models import Model

if TYPE_CHECKING:
    from treeprobe._internal.project.study import Study

QUICK_ITEMS = 100
CONSTRUCTION = "construction"


def reading_of(study: "Study") -> Reading:
    own = study.file.model_dump(include={"spaces", "decimal", "final_punctuation"})
    optional = "factors", "layout", "targets", "context", "remove_notation"
    own |= {key: value for key in optional if (value := getattr(study.file, key))}
    sample = QuickSample(**dict(study.file.quick))
    if study.has_suite and "quick" not in study.file.model_fields_set:
        sample = QuickSample(per_cell=QUICK_ITEMS, cells=[])  # the same items in each condition
    return Reading(**own, quick=sample if study.quick else None)


def design_of(study: "Study") -> StudyDesign:
    _require_figure_names(study)
    keys = study.file.analysis
    models = (name for measure in study.measures for name in measure.deepest_layers)
    design = StudyDesign(
        formulas=study.formulas,
        columns=tuple(study.measures[0].measure.columns),
        predictors=study.predictors,
        items=keys.items if isinstance(keys.items, str) else "",
        units=keys.units,
        labelled=list(keys.unit_labels),
        is_factorial=bool(crossed(study.factors, study.conditions)),
        placebo=keys.placebo or (),
        language=study.file.language,
        learnt=[Model.named(name, study.config).learnt for name in dict.fromkeys(models)],
    )
    for measure in study.measures:
        design = measure.design(design)
    return design


def columns_of(study: "Study") -> OwnColumns:
    def own(columns: Iterable[str]) -> list[str]:
        return sorted(set(map(column_name, columns)) - {*BUILT_IN, ""})

    used = own([*study.file.analysis.units, *study.formula_columns])
    columns = OwnColumns(
        predictors=study.predictors,
        numbers=own(name for each in study.formulas for name in parse_formula(each).value_columns),
        may_be_missing={name: used for name, s in study.sources.items() if s.templates is None},
    )
    for measure in study.measures:
        columns = measure.columns(columns)
    return columns


def table_settings(study: "Study") -> TableSettings:
    return TableSettings(conditions=list(study.conditions), columns=columns_of(study))


def stated_analysis(study: "Study") -> AnalysisPlan:
    """The study's `analysis`, from which each measure makes its own plan."""
    keys, slots = study.file.analysis, [slots_of(source) for source in study.sources.values()]
    is_overridden = keys.model and "formula" not in keys.model_fields_set
    factors = [name for name in study.factors if name in study.formula_columns]
    return AnalysisPlan(
        conditions=study.order,
        predictors=list(dict.fromkeys(chain(*study.predictors.values(), factors))),
        formula=keys.model if is_overridden else study.formulas[0],
        items=keys.units[0] if len(keys.units) == 1 else "",
        units=keys.units,
        slots=list(dict.fromkeys(chain(*(every for every, _ in slots)))),
        complete=list(dict.fromkeys(chain(*(complete for _, complete in slots)))),
        smallest_effect=_smallest_effect(study),
        **keys.model_dump(
            include={"label", "follow_up", "filter", "compare", "coding", "model", "unit_labels"}
        ),
    )


def plans_of(study: "Study") -> list[MeasurePlan]:
    return [measure.plan() for measure in study.measures]


def outline_of(study: "Study") -> StudyOutline:
    described = {"description", "predictors", "tree"}
    outline = StudyOutline(
        name=study.name,
        quick=study.quick,
        conditions={
            name: ConditionOutline(**study.conditions[name].model_dump(include=described))
            for name in study.order
        },
        factors=crossed(study.factors, study.order, study.file.factors),
        smallest_effect=_smallest_effect(study),
        figures=study.file.figures.for_design(study.order, study.factors),
        panels=_panels(study),
        credit=study.listed_suite.credit if study.listed_suite else "",
        **study.file.analysis.model_dump(include={"filter", "compare", "placebo"}),
        **study.file.model_dump(
            include={"title", "description", "notes", "language", "final_punctuation"}
        ),
    )
    for measure in study.measures:
        outline = measure.outline(outline)
    return outline


def _panels(study: "Study") -> dict[str, str]:
    """By default, those of a factor that the claims are repeated over."""
    repeated_over = (name for each in study.file.hypotheses for name in each.for_each)
    names = study.file.figures.panels, CONSTRUCTION, *repeated_over
    return next((study.factors[name] for name in names if name in study.factors), {})


def _require_figure_names(study: "Study") -> None:
    chosen, factors = study.file.figures, study.factors
    levels = [*study.conditions, *(level for own in factors.values() for level in own.values())]
    keys = {
        "labels": (chosen.labels, [*levels, *factors], "condition, factor or level"),
        "order": (chosen.order, levels, "condition or level"),
        "ordered": (chosen.ordered, [CONDITION, *factors], "factor"),
        "panels": (filter(None, [chosen.panels]), list(factors), "factor"),
    }
    raise_if_any(
        [
            f"{study.path}, key figures.{key}: there is no {kind} '{name}'. {suggest(name, known)}"
            for key, (names, known, kind) in keys.items()
            for name in names
            if name not in known
        ]
    )
    for names in (study.conditions, *({*own.values()} for own in factors.values())):
        for label, count in Counter(map(chosen.label, names)).most_common(1):
            if count > 1:
                raise TreeprobeError(
                    f"{study.path}, key figures.labels: '{label}' would stand for {count} "
                    "conditions or levels. Give each its own label."
                )


def _smallest_effect(study: "Study") -> SmallestEffect | None:
    text = study.file.analysis.smallest_effect
    return SmallestEffect.read(text) if text else None
