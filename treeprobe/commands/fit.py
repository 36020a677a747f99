"""treeprobe fit: a mixed model on any table."""

import json
from pathlib import Path
from typing import Any

import pandas as pd

from treeprobe.core.errors import TreeprobeError, suggest
from treeprobe.core.formula import parse_formula
from treeprobe.core.numbers import Decimal
from treeprobe.core.sheets import column_name
from treeprobe.stats.mixed import Family, fit_mixed
from treeprobe.stats.tables import read_data


def main(
    table: Path, formula: str, reference: list[str], family: Family, as_json: bool, decimal: Decimal
) -> int:
    parsed = parse_formula(formula)
    predictors = {column_name(variable.column): variable.column for variable in parsed.predictors}
    references = {}
    for item in reference:
        column, _, level = item.partition("=")
        if column_name(column) not in predictors or not level:
            raise TreeprobeError(
                f"--reference {item}: expected COLUMN=LEVEL, for a factor in the formula. "
                + suggest(column, predictors.values())
            )
        references[predictors[column_name(column)]] = level
    frame = read_data(table, parsed, decimal)
    try:
        summary = fit_mixed(frame, parsed, references, family=family).summary()
    except TreeprobeError as error:
        raise TreeprobeError(f"{table}: {error}") from error
    print(json.dumps(summary, indent=1) if as_json else _describe(summary))
    return 0


def _describe(fit: dict[str, Any]) -> str:
    groups = "".join(f"; {size} levels of {name}" for name, size in fit["n_groups"].items())
    criterion = fit.get("reml_criterion", fit.get("minus_2_loglik"))
    parts = [
        f"{fit['formula']}\n{fit['n_obs']:,} rows{groups}\n"
        f"{fit['method']}: criterion {criterion:.3f}; marginal R2 {fit['r2']['marginal']:.4f}, "
        f"conditional R2 {fit['r2']['conditional']:.4f}"
    ]
    for key in ("fixed_effects", "variance_components", "correlations"):
        if fit[key]:
            text = pd.DataFrame(fit[key]).to_string(index=False, na_rep="", float_format="%.5g")
            parts.append(f"{key.replace('_', ' ').capitalize()}:\n{text}")
    parts += [
        f"{name} is simple coded against {levels[0]}." for name, levels in fit["levels"].items()
    ]
    return "\n\n".join(parts + fit["messages"])
