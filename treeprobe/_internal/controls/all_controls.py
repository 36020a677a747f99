"""Everything that the main probe gets beyond its model: controls, rivals and diagnostics."""

import numpy as np
from scipy import special

from treeprobe._internal.controls.explanations import competing_explanations, limits_of
from treeprobe._internal.controls.nulls import Nulls, null_distributions
from treeprobe._internal.controls.recovery import recovery_of
from treeprobe._internal.controls.refits import Controls, nested_items
from treeprobe._internal.design.columns import IN_MST, SQUARED_DISTANCE, column_name
from treeprobe._internal.findings.analyses import (
    Control,
    Diagnostics,
    NullDistribution,
    RandomEffects,
    SiteAnalysis,
)
from treeprobe._internal.inference.refit_rows import refit_in_r
from treeprobe._internal.inference.tester import ClaimTester
from treeprobe._internal.mixed.column_values import is_number
from treeprobe._internal.mixed.linear import LinearFit
from treeprobe._internal.records import replace

MOST_POINTS = 1000


def with_controls(
    analysis: SiteAnalysis, tester: ClaimTester, items: str, nulls: Nulls, own: ClaimTester
) -> SiteAnalysis:
    """`tester` gave the verdicts, and `own` is that of the study's own formula."""
    measures = [
        column_name(c) for c in own.formula.value_columns if is_number(own.rows[column_name(c)])
    ]
    items = items or nested_items(own.rows, [*tester.predictors, *measures])
    run = Controls(tester, analysis.claims)
    controls: list[Control | NullDistribution] = []
    if analysis.claims:
        controls = [run.random_items(items), run.leave_one_out(items)]
    if analysis.claims and {IN_MST, SQUARED_DISTANCE} & set(tester.rows):  # a probe made the table
        controls = [
            run.other_filter(),
            *controls,
            run.piece_counts(),
            run.placebo(),
            run.null_probe("layer0", nulls.layer0),
            *null_distributions(tester, analysis.claims, nulls),
        ]
    applied = [control.rows for control in replace(analysis, controls=controls).applied_controls]
    explanations, fit = competing_explanations(tester), tester.main.fit
    return replace(
        analysis,
        claims=[
            replace(row, survives=sum(rows[index].holds for rows in applied), controls=len(applied))
            for index, row in enumerate(analysis.claims)
        ],
        controls=controls,
        recovery=recovery_of(own, tester) if IN_MST in tester.rows else None,
        explanations=explanations,
        explanation_notes=list(limits_of(explanations, tester.kept)),
        diagnostics=_diagnostics(fit) if isinstance(fit, LinearFit) else None,
        for_r=refit_in_r(own.formula, own.rows, own.fit),
    )


def _diagnostics(fit: LinearFit) -> Diagnostics:
    fitted = fit.fitted()
    residuals = fit.design.response - fitted
    count = min(len(fitted), MOST_POINTS)
    sample = np.random.default_rng(0).choice(len(fitted), count, replace=False)
    ranks = np.linspace(0, len(fitted) - 1, count).astype(int)  # with both extremes
    return Diagnostics(
        fitted=fitted[sample].tolist(),
        residuals=residuals[sample].tolist(),
        normal_quantiles=special.ndtri((ranks + 0.5) / len(fitted)).tolist(),
        residual_quantiles=(np.sort(residuals)[ranks] / residuals.std()).tolist(),
        random_effects=[
            RandomEffects(group=block.group, term=name, levels=block.labels, values=values.tolist())
            for block in fit.design.blocks
            for name, values in zip(block.names, fit.modes[block.group].T, strict=True)
        ],
    )
