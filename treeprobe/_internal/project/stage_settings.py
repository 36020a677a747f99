"""What each stage is told of a study. A stage reruns when its own brief changes, and only then."""

from collections.abc import Iterable
from itertools import chain

from treeprobe._internal.design.columns import (
    BUILT_IN,
    CONDITION,
    HAS_LABEL,
    SURPRISAL,
    column_name,
)
from treeprobe._internal.design.expressions import quoted
from treeprobe._internal.design.factors import crossed
from treeprobe._internal.design.formula import parse_formula
from treeprobe._internal.design.plans import (
    AnalysisPlan,
    ConditionOutline,
    ModelUse,
    OwnColumns,
    QuickSample,
    Reading,
    SmallestEffect,
    StudyDesign,
    StudyOutline,
)
from treeprobe._internal.design.regions import SurprisalPlan
from treeprobe._internal.design.suites import ITEM
from treeprobe._internal.errors import TreeprobeError
from treeprobe._internal.inputs.conditions import slots_of
from treeprobe._internal.project.models import Model
from treeprobe._internal.project.study import Study
from treeprobe._internal.storage.encoding import split_checkpoint

QUICK_ITEMS = 100


def reading_of(study: Study) -> Reading:
    own = study.file.model_dump(include={"spaces", "decimal", "final_punctuation"})
    optional = "factors", "layout", "targets", "remove_notation"
    own |= {key: value for key in optional if (value := getattr(study.file, key))}
    sample = QuickSample(**dict(study.file.quick))
    if study.has_suite and "quick" not in study.file.model_fields_set:
        sample = QuickSample(per_cell=QUICK_ITEMS, cells=[])  # the same items in each condition
    return Reading(**own, quick=sample if study.quick else None)


def design_of(study: Study) -> StudyDesign:
    used = {column_name(c) for each in _formulas(study) for c in parse_formula(each).columns}
    if HAS_LABEL in used and len(study.relations) < len(study.pairs):
        raise TreeprobeError(
            f"{study.path}, key analysis: a formula of {HAS_LABEL} needs a 'relation' in each of "
            "the 'pairs'."
        )
    if study.pairs and study.surprisal and SURPRISAL in used:
        raise TreeprobeError(
            f"{study.path}, key analysis: surprisal cannot enter the verdict on a distance, as the "
            "manipulation changes both. For a second analysis, set 'covariate: true' under "
            "'surprisal'; for a verdict on it, give a hypothesis 'measure: surprisal'."
        )
    layers: dict[str, set[int]] = {}
    for probe in study.probes.values():
        layers.setdefault(probe.model, set()).add(probe.layer)
    models = {name: Model.named(name, study.config) for name in layers}
    widths = {name: model.shape[1] for name, model in models.items()}
    return StudyDesign(
        pairs=study.pairs,
        formulas=_formulas(study),
        predictors=study.predictors,
        items=items if isinstance(items := study.file.analysis.items, str) else "",
        units=study.file.analysis.units,
        labelled=list(study.file.analysis.unit_labels),
        is_factorial=bool(crossed(study.factors, study.conditions)),
        placebo=study.file.analysis.placebo or (),
        trees=[name for name, counts in study.node_counts.items() if counts],
        models={
            name: ModelUse(layers=sorted(own), width=widths[name], storage=study.config.storage)
            for name, own in layers.items()
        },
        decoders=list(
            dict.fromkeys(split_checkpoint(n)[0] for n in layers if models[n].is_decoder)
        ),
        probes_to_train=len(study.to_train),
        has_only_surprisal=not study.pairs,
        absent=study.absent,
    )


def columns_of(study: Study) -> OwnColumns:
    def own(columns: Iterable[str]) -> list[str]:
        return sorted(set(map(column_name, columns)) - {*BUILT_IN, ""})

    formulas = list(map(parse_formula, _formulas(study)))
    used = own([*study.file.analysis.units, *(name for each in formulas for name in each.columns)])
    return OwnColumns(
        predictors=study.predictors,
        node_counts=study.node_counts,
        numbers=own(name for each in formulas for name in each.value_columns),
        may_be_missing={name: used for name, s in study.sources.items() if s.templates is None},
    )


def plan_of(study: Study) -> AnalysisPlan:
    published = study.published_results.coefficients if study.published_results else {}
    keys, slots = study.file.analysis, [slots_of(source) for source in study.sources.values()]
    formula = _formulas(study)[0]
    if keys.model and "formula" not in keys.model_fields_set:
        formula = keys.model
    named = {column_name(c) for each in _formulas(study) for c in parse_formula(each).columns}
    factors = [name for name in study.factors if name in named]
    return AnalysisPlan(
        conditions=study.order,
        hypotheses=study.contrasts,
        predictors=list(dict.fromkeys(chain(*study.predictors.values(), factors))),
        published={term: effect.estimate for term, effect in published.items()},
        formula=formula,
        items=keys.units[0] if len(keys.units) == 1 else "",
        units=keys.units,
        slots=list(dict.fromkeys(chain(*(every for every, _ in slots)))),
        complete=list(dict.fromkeys(chain(*(complete for _, complete in slots)))),
        smallest_effect=_smallest_effect(study),
        absent=study.absent,
        pairs=list(study.pairs) if study.absent else [],
        **keys.model_dump(exclude={"reference", "placebo", "formula", "items", "smallest_effect"}),
    )


def surprisal_of(study: Study) -> SurprisalPlan | None:
    """The `analysis` is its own where there is no distance, and otherwise gives it its units."""
    claims, keys = study.surprisal_contrasts, study.surprisal
    if not keys:
        return None
    models = [Model.named(n, study.config, f"{study.path}, key surprisal") for n in keys.models]
    for model in models:
        model.require_head(f"{study.path}, key surprisal")
    if keys.covariate and not study.pairs:
        raise TreeprobeError(f"{study.path}, key surprisal: as a 'covariate' it needs 'pairs'.")
    plan = plan_of(study).but(hypotheses=claims, filter=False, absent={}, published={})
    if study.pairs:
        groups = [each.column for part in parse_formula(plan.formula).random for each in part.group]
        terms = [
            CONDITION,
            *(f"(1 | {quoted(name)})" for name in dict.fromkeys(groups) if name not in BUILT_IN),
        ]
        formula = f"{SURPRISAL} ~ {' + '.join(terms)}"
        plan = plan.but(formula=formula, model="", follow_up="", label="", smallest_effect=None)
    if keys.smallest_effect:
        plan.smallest_effect = SmallestEffect.read(keys.smallest_effect)
    if study.has_suite and not plan.units:
        plan = plan.but(units=[ITEM], items=ITEM)
    decoders = [model.name for model in models[:1] if model.is_decoder]
    return SurprisalPlan(
        analysis=plan, region=keys.region, models=keys.models, is_covariate=keys.covariate,
        decoder="".join(decoders),
    )  # fmt: skip


def _smallest_effect(study: Study) -> SmallestEffect | None:
    text = study.file.analysis.smallest_effect
    return SmallestEffect.read(text) if text else None


def outline_of(study: Study) -> StudyOutline:
    return StudyOutline(
        name=study.name,
        quick=study.quick,
        conditions={n: ConditionOutline(**dict(study.conditions[n])) for n in study.order},
        pairs=study.pairs,
        published=study.published_results,
        relations=study.relations,
        checkpoints=study.checkpoints,
        factors=crossed(study.factors, study.order, study.file.factors),
        smallest_effect=_smallest_effect(study),
        credit=study.listed_suite.credit if study.listed_suite else "",
        **study.file.analysis.model_dump(include={"filter", "compare", "placebo"}),
        **study.file.model_dump(include={"title", "description", "notes", "final_punctuation"}),
    )


def _formulas(study: Study) -> list[str]:
    keys = study.file.analysis
    is_stated = study.pairs or "formula" in keys.model_fields_set
    first = keys.formula if is_stated else f"{SURPRISAL} ~ {CONDITION}"
    return [text for text in (first, keys.follow_up, keys.model) if text]
