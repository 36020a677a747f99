"""Everything that the main probe gets beyond its model: controls, rivals and diagnostics."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from scipy import special

from treeprobe.core._user_files.sheets import column_name
from treeprobe.stats._evaluation import is_number, is_text
from treeprobe.stats.controls import NULL_TITLES, Controls, nested_items
from treeprobe.stats.explanations import competing_explanations
from treeprobe.stats.mixed import LinearFit
from treeprobe.stats.recovery import recovery_model
from treeprobe.stats.verdicts import ClaimTest, Row

MOST_POINTS = 1000
_RESERVED_IN_R = ("if", "else", "for", "in", "while", "repeat", "break", "next", "function")


def scrutinise(
    test: ClaimTest, verdicts: Sequence[Row], items: str, nulls: Mapping[str, pd.DataFrame]
) -> Row:
    """`nulls` has the rows of each null probe that was run, by its kind."""
    measures = [
        column_name(c) for c in test.formula._values if is_number(test.rows[column_name(c)])
    ]
    items = items or nested_items(test.rows, [*test.predictors, *measures])
    run, controls = Controls(test, verdicts), []
    if verdicts:
        controls = [
            run.other_filter(),
            run.random_items(items),
            run.leave_one_out(items),
            run.piece_counts(),
            run.placebo(),
            *(run.null_probe(kind, nulls.get(kind)) for kind in NULL_TITLES),
        ]
    applied = [control["rows"] for control in controls if "rows" in control]
    return {
        "claims": [
            row | {"survives": sum(c[index]["holds"] for c in applied), "controls": len(applied)}
            for index, row in enumerate(verdicts)
        ],
        "controls": controls,
        "recovery": recovery_model(test),
        "explanations": competing_explanations(test),
        "diagnostics": _diagnostics(test.fit) if isinstance(test.fit, LinearFit) else None,
        "for_r": _for_r(test),
    }


def _diagnostics(fit: LinearFit) -> Row:
    fitted = fit.fitted()
    residuals = fit.design.response - fitted
    count = min(len(fitted), MOST_POINTS)
    sample = np.random.default_rng(0).choice(len(fitted), count, replace=False)
    ranks = np.linspace(0, len(fitted) - 1, count).astype(int)  # with both extremes
    points = {
        "fitted": fitted[sample],
        "residuals": residuals[sample],
        "normal_quantiles": special.ndtri((ranks + 0.5) / len(fitted)),
        "residual_quantiles": np.sort(residuals)[ranks] / residuals.std(),
    }
    effects = [
        {"group": block.group, "term": name, "levels": block.labels, "values": values.tolist()}
        for block in fit.design.blocks
        for name, values in zip(block.names, fit.modes[block.group].T, strict=True)
    ]
    return {name: values.tolist() for name, values in points.items()} | {"random_effects": effects}


def _for_r(test: ClaimTest) -> Row:
    """What a script needs to refit the model from the exported table."""

    def quoted(column: str) -> str:
        name = column_name(column)
        is_plain = name.isascii() and name.isidentifier() and name[0] != "_"
        if is_plain and name not in _RESERVED_IN_R:
            return name
        return "`" + name.replace("\\", "\\\\") + "`"

    levels = test.fit.design.levels if test.fit else {}
    columns = list(dict.fromkeys(map(column_name, test.formula.columns)))
    return {
        "formula": test.formula.spelled(quoted),
        "columns": columns,
        "levels": {
            column_name(variable.column): own
            for variable, own in levels.items()
            if not variable._is_computed
        },
        "text": [name for name in columns if is_text(test.rows[name])],
        "has_random_effects": bool(test.formula.random),
        "splits_factors": any(
            not part.correlated and any(v in levels for term in part.terms for v in term)
            for part in test.formula.random
        ),
    }
