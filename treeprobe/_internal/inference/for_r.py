"""What an R script needs to fit a model again."""

import pandas as pd

from treeprobe._internal.design.columns import column_name
from treeprobe._internal.design.formula import Formula
from treeprobe._internal.findings.fitted_models import RefitInR
from treeprobe._internal.mixed.column_values import is_text
from treeprobe._internal.mixed.fit import Fit

_RESERVED_IN_R = ("if", "else", "for", "in", "while", "repeat", "break", "next", "function")


def quoted_for_r(column: str) -> str:
    name = column_name(column)
    is_plain = name.isascii() and name.isidentifier() and name[0] != "_"
    if is_plain and name not in _RESERVED_IN_R:
        return name
    return "`" + name.replace("\\", "\\\\") + "`"


def refit_in_r(formula: Formula, rows: pd.DataFrame, fit: Fit | None) -> RefitInR:
    levels = fit.design.levels if fit else {}
    columns = list(dict.fromkeys(map(column_name, formula.columns)))
    return RefitInR(
        formula=formula.spelled(quoted_for_r),
        columns=columns,
        levels={
            column_name(variable.column): own
            for variable, own in levels.items()
            if not variable.is_computed
        },
        text=[name for name in columns if is_text(rows[name])],
        has_random_effects=bool(formula.random),
        splits_factors=any(
            not part.correlated and any(v in levels for term in part.terms for v in term)
            for part in formula.random
        ),
    )
