"""The study's own formula, fitted as it is written. It is shown, and decides nothing."""

import re
from collections.abc import Mapping, Sequence
from itertools import combinations

import numpy as np
import pandas as pd

from treeprobe._internal.design import columns
from treeprobe._internal.design.columns import CONDITION, IN_MST, LINEAR_DISTANCE
from treeprobe._internal.design.contrasts import Contrast
from treeprobe._internal.design.formula import Coding, Formula, parse_formula
from treeprobe._internal.design.plans import AnalysisPlan
from treeprobe._internal.findings.analyses import FittedMean, SiteAnalysis
from treeprobe._internal.findings.fitted_models import FitSummary
from treeprobe._internal.inference.formula_contrasts import Comparer
from treeprobe._internal.inference.responses import response_columns
from treeprobe._internal.inference.tester import ClaimTester
from treeprobe._internal.mixed.fit import Fit
from treeprobe._internal.mixed.linear import fit_mixed
from treeprobe._internal.mixed.marginal_weights import is_fixed_effect, means_at
from treeprobe._internal.mixed.model_matrices import Design, UnfittableError
from treeprobe._internal.mixed.tables import select_columns

_GROWS_WITH_DISTANCE = re.compile(
    rf"((log\w*|sqrt|scale|center)\()*{columns.SQUARED_DISTANCE}\)*", re.IGNORECASE
)
Spans = Mapping[str, list[int]]


def outline_site(rows: pd.DataFrame, plan: AnalysisPlan, has_claims: bool) -> SiteAnalysis:
    """What is known of one source's rows at a site, before any fit."""
    formula = parse_formula(plan.formula)
    kept = rows[rows[IN_MST]] if plan.filter else rows
    return SiteAnalysis(
        rows=len(rows),
        kept=len(kept),
        common_distances=common_distances(rows, plan.conditions),
        notes=_notes(kept, plan, formula if has_claims else None),
        contrasts=[],
        contrasts_by_distance=[],
        lines=[],
        response=str(formula.response),
        response_label=plan.label or columns.label_of(str(formula.response)),
        fit=FitSummary(formula=plan.formula),
    )


def fit_own_formula(
    rows: pd.DataFrame, plan: AnalysisPlan, claims: Sequence[Contrast]
) -> tuple[SiteAnalysis, ClaimTester]:
    """`rows` are those of one source and site."""
    formula, analysis = parse_formula(plan.formula), outline_site(rows, plan, bool(claims))
    kept, common = rows[rows[IN_MST]] if plan.filter else rows, analysis.common_distances
    fit, analysis.fit = _try_fit(kept, plan.formula, plan.coding)
    tester = ClaimTester(
        rows, formula, plan.filter, plan.coding, plan.predictors, claims, fit, [], common,
        computed=plan.computed,
    )  # fmt: skip
    analysis.published_lines = published_lines(rows, formula, plan, spans_of(rows, plan.conditions))
    analysis.follow_ups = {
        name: _try_fit(kept[kept[CONDITION] == name], plan.follow_up, plan.coding)[1]
        for name in plan.conditions
        if plan.follow_up
    }
    tester.first_decisions()
    if fit:
        try:
            analysis.lines = fitted_lines(
                fit, spans_of(kept.loc[fit.design.frame.index], plan.conditions)
            )
        except UnfittableError as error:
            analysis.notes.append(f"The conditions were not compared. {error}")
        if Comparer(fit, kept, plan.predictors).columns:
            analysis.formula_contrasts = tester.differences(tester.main, listed_contrasts(plan))
    return analysis, tester


def listed_contrasts(plan: AnalysisPlan) -> list[Contrast]:
    """Those that a report lists."""
    pairs = plan.compare or [pair[::-1] for pair in combinations(plan.conditions, 2)]
    return [Contrast(*pair) for pair in pairs]


def _notes(kept: pd.DataFrame, plan: AnalysisPlan, claimed: Formula | None) -> list[str]:
    found = set(kept[CONDITION].unique())
    present = [name for name in plan.conditions if name in found]
    cause = "sentence where the probe finds the expected link" if plan.filter else "row"
    notes = [
        f"{name} has no {cause}, so the model omits it."
        for name in plan.conditions
        if name not in found
    ]
    if present and present[0] != plan.conditions[0]:
        notes.append(f"{present[0]} replaces {plan.conditions[0]} as the reference.")
    if (
        claimed
        and not set(response_columns(claimed)).isdisjoint(columns.BUILT_IN)
        and not _GROWS_WITH_DISTANCE.fullmatch(str(claimed.response))
    ):
        notes.append(
            f"The claims are about {claimed.response}: A > B says that this is larger in A, which "
            "need not mean that the words are farther apart."
        )
    return notes


def _try_fit(rows: pd.DataFrame, formula: str, coding: Coding) -> tuple[Fit | None, FitSummary]:
    try:
        fit = fit_mixed(rows, formula, coding=coding)
    except UnfittableError as error:
        return None, FitSummary(formula=formula, n_obs=len(rows), failure=str(error))
    return fit, FitSummary(**fit.summary())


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
