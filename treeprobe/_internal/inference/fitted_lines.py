"""Each condition's mean at each of its linear distances: fitted here, or as published."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from treeprobe._internal.design.columns import CONDITION, LINEAR_DISTANCE
from treeprobe._internal.design.formula import Formula
from treeprobe._internal.design.plans import AnalysisPlan
from treeprobe._internal.findings.analyses import FittedMean
from treeprobe._internal.mixed.fit import Fit
from treeprobe._internal.mixed.marginal_weights import is_fixed_effect, means_at
from treeprobe._internal.mixed.model_matrices import Design, UnfittableError
from treeprobe._internal.mixed.tables import select_columns

Spans = Mapping[str, list[int]]


def spans_of(rows: pd.DataFrame, conditions: Sequence[str]) -> Spans:
    """Each condition's linear distances. A table without them is all at 0."""
    distances = rows.get(LINEAR_DISTANCE, pd.Series(0, rows.index))
    return {
        name: sorted(distances[rows[CONDITION] == name].dropna().unique().tolist())
        for name in conditions
    }


def common_distances(rows: pd.DataFrame, conditions: Sequence[str]) -> list[int]:
    return sorted(set.intersection(*map(set, spans_of(rows, conditions).values())))


def fitted_lines(fit: Fit, spans: Spans) -> list[FittedMean]:
    """None for a computed response, whose means are not on the scale of the plotted column."""
    design, points = fit.design, _points(spans)
    if not is_fixed_effect(design, CONDITION) or design.formula.response.is_computed:
        return []
    lines = []
    for point, row in zip(points, means_at(design, points), strict=True):
        weights = design.estimable(row[:-1])
        if weights is not None and weights.any() and fit.test(weights).is_informative:
            lines.append(_mean(point, weights @ fit.coefficients + row[-1]))
    return lines


def published_lines(
    rows: pd.DataFrame, formula: Formula, plan: AnalysisPlan, spans: Spans
) -> list[FittedMean]:
    """None unless the published coefficients are those of this formula."""
    if not plan.published:
        return []
    try:
        frame = select_columns(rows, formula.columns, "The table")
        design = Design(formula, frame, coding=plan.coding)
    except UnfittableError:
        return []
    if set(design.all_names) != set(plan.published):
        return []
    coefficients = [plan.published[name] for name in design.all_names]
    means = means_at(design, points := _points(spans)) @ np.append(coefficients, 1)
    return list(map(_mean, points, means))


def _points(spans: Spans) -> list[dict[str, object]]:
    return [{CONDITION: name, LINEAR_DISTANCE: int(at)} for name in spans for at in spans[name]]


def _mean(point: Mapping[str, object], mean: object) -> FittedMean:
    return FittedMean.model_validate({**point, "mean": mean})
