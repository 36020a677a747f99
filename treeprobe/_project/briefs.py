"""What each stage is told of a study. A stage reruns when its own brief changes, and only then."""

from collections.abc import Iterable
from itertools import chain

from treeprobe._project.models import Model
from treeprobe._project.study import Study
from treeprobe.core._design.columns import BUILT_IN, HAS_LABEL, column_name
from treeprobe.core._design.factors import crossed
from treeprobe.core._design.formula import parse_formula
from treeprobe.core._design.study import (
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
from treeprobe.core._stored.encoding import split_checkpoint
from treeprobe.core._user_files.conditions import slots_of
from treeprobe.core.errors import TreeprobeError


def reading_of(study: Study) -> Reading:
    own = study.file.model_dump(include={"spaces", "decimal", "final_punctuation"})
    own |= {"factors": study.file.factors} if study.file.factors else {}
    return Reading(**own, quick=QuickSample(**dict(study.file.quick)) if study.quick else None)


def design_of(study: Study) -> StudyDesign:
    used = {column_name(c) for each in _formulas(study) for c in parse_formula(each).columns}
    if HAS_LABEL in used and len(study._relations) < len(study.pairs):
        raise TreeprobeError(
            f"{study.path}, key analysis: a formula of {HAS_LABEL} needs a 'relation' in each of "
            "the 'pairs'."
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
        units=study.file.analysis._units,
        labelled=list(study.file.analysis.unit_labels),
        is_factorial=bool(crossed(study._factors, study.conditions)),
        placebo=study.file.analysis.placebo or (),
        trees=[name for name, counts in study.node_counts.items() if counts],
        models={
            name: ModelUse(layers=sorted(own), width=widths[name], storage=study.config.storage)
            for name, own in layers.items()
        },
        decoders=list(
            dict.fromkeys(split_checkpoint(n)[0] for n in layers if models[n]._is_decoder)
        ),
        probes_to_train=len(study._to_train),
    )


def columns_of(study: Study) -> OwnColumns:
    def own(columns: Iterable[str]) -> list[str]:
        return sorted(set(map(column_name, columns)) - {*BUILT_IN, ""})

    formulas = list(map(parse_formula, _formulas(study)))
    used = own([*study.file.analysis._units, *(name for each in formulas for name in each.columns)])
    return OwnColumns(
        predictors=study.predictors,
        node_counts=study.node_counts,
        numbers=own(name for each in formulas for name in each._values),
        may_be_missing={name: used for name, s in study.sources.items() if s.templates is None},
    )


def plan_of(study: Study) -> AnalysisPlan:
    published = study._published.coefficients if study._published else {}
    keys, slots = study.file.analysis, [slots_of(source) for source in study.sources.values()]
    formula = keys.formula
    if keys.model and "formula" not in keys.model_fields_set:
        formula = keys.model
    named = {column_name(c) for each in _formulas(study) for c in parse_formula(each).columns}
    factors = [name for name in study._factors if name in named]
    return AnalysisPlan(
        conditions=study.order,
        hypotheses=study._contrasts,
        predictors=list(dict.fromkeys(chain(*study.predictors.values(), factors))),
        published={term: effect.estimate for term, effect in published.items()},
        formula=formula,
        items=keys._units[0] if len(keys._units) == 1 else "",
        units=keys._units,
        slots=list(dict.fromkeys(chain(*(every for every, _ in slots)))),
        complete=list(dict.fromkeys(chain(*(complete for _, complete in slots)))),
        smallest_effect=_smallest_effect(study),
        **keys.model_dump(exclude={"reference", "placebo", "formula", "items", "smallest_effect"}),
    )


def _smallest_effect(study: Study) -> SmallestEffect | None:
    text = study.file.analysis.smallest_effect
    return SmallestEffect.read(text) if text else None


def outline_of(study: Study) -> StudyOutline:
    return StudyOutline(
        name=study.name,
        quick=study.quick,
        conditions={n: ConditionOutline(**dict(study.conditions[n])) for n in study.order},
        pairs=study.pairs,
        published=study._published,
        relations=study._relations,
        checkpoints=study._checkpoints,
        factors=crossed(study._factors, study.order, study.file.factors),
        smallest_effect=_smallest_effect(study),
        **study.file.analysis.model_dump(include={"filter", "compare", "placebo"}),
        **study.file.model_dump(include={"title", "description", "notes", "final_punctuation"}),
    )


def _formulas(study: Study) -> list[str]:
    keys = study.file.analysis
    return [text for text in (keys.formula, keys.follow_up, keys.model) if text]
