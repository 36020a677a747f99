"""Everything that the main probe gets beyond its model: controls, rivals and diagnostics."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from scipy import special

from treeprobe.core._design.columns import IN_MST, SQUARED_DISTANCE, column_name
from treeprobe.core._findings.analyses import Diagnostics, PairAnalysis, RandomEffects, RefitInR
from treeprobe.stats._controls import NULL_TITLES, Controls, nested_items
from treeprobe.stats._evaluation import is_number, is_text
from treeprobe.stats._explanations import competing_explanations
from treeprobe.stats._recovery import recovery_model
from treeprobe.stats._trial import Trial
from treeprobe.stats.mixed import LinearFit

MOST_POINTS = 1000
_RESERVED_IN_R = ("if", "else", "for", "in", "while", "repeat", "break", "next", "function")


def scrutinise(
    analysis: PairAnalysis, trial: Trial, items: str, nulls: Mapping[str, pd.DataFrame]
) -> PairAnalysis:
    """`nulls` has the rows of each null probe that was run, by its kind."""
    measures = [
        column_name(c) for c in trial.formula._values if is_number(trial.rows[column_name(c)])
    ]
    items = items or nested_items(trial.rows, [*trial.predictors, *measures])
    run, controls = Controls(trial, analysis.claims), []
    if analysis.claims:
        controls = [run.random_items(items), run.leave_one_out(items)]
    if analysis.claims and {IN_MST, SQUARED_DISTANCE} & set(trial.rows):  # a probe made the table
        controls = [
            run.other_filter(),
            *controls,
            run.piece_counts(),
            run.placebo(),
            *(run.null_probe(kind, nulls.get(kind)) for kind in NULL_TITLES),
        ]
    applied = [control.rows for control in controls if not control.skipped]
    return analysis.but(
        claims=[
            row.but(survives=sum(rows[index].holds for rows in applied), controls=len(applied))
            for index, row in enumerate(analysis.claims)
        ],
        controls=controls,
        recovery=recovery_model(trial) if IN_MST in trial.rows else None,
        explanations=competing_explanations(trial),
        diagnostics=_diagnostics(trial.fit) if isinstance(trial.fit, LinearFit) else None,
        for_r=_for_r(trial),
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


def _for_r(trial: Trial) -> RefitInR:
    def quoted(column: str) -> str:
        name = column_name(column)
        is_plain = name.isascii() and name.isidentifier() and name[0] != "_"
        if is_plain and name not in _RESERVED_IN_R:
            return name
        return "`" + name.replace("\\", "\\\\") + "`"

    levels = trial.fit.design.levels if trial.fit else {}
    columns = list(dict.fromkeys(map(column_name, trial.formula.columns)))
    return RefitInR(
        formula=trial.formula.spelled(quoted),
        columns=columns,
        levels={
            column_name(variable.column): own
            for variable, own in levels.items()
            if not variable._is_computed
        },
        text=[name for name in columns if is_text(trial.rows[name])],
        has_random_effects=bool(trial.formula.random),
        splits_factors=any(
            not part.correlated and any(v in levels for term in part.terms for v in term)
            for part in trial.formula.random
        ),
    )
