"""treeprobe fit: a mixed model on any table."""

import json
from collections.abc import Sequence
from itertools import chain
from pathlib import Path
from typing import Any

import pandas as pd

from treeprobe._internal.design import defaults
from treeprobe._internal.design.columns import column_name
from treeprobe._internal.design.formula import Coding, Formula, parse_formula
from treeprobe._internal.design.materials import Decimal
from treeprobe._internal.errors import TreeprobeError, suggest
from treeprobe._internal.mixed import marginal
from treeprobe._internal.mixed.column_values import is_number
from treeprobe._internal.mixed.fit import Fit
from treeprobe._internal.mixed.linear import Family, fit_mixed, likelihood_ratio
from treeprobe._internal.mixed.table_files import Table
from treeprobe._internal.running.warnings import PREFIX, warn

TABLES = {
    "fixed_effects": "Fixed effects",
    "anova_type3": "Type III tests",
    "variance_components": "Variance components",
    "correlations": "Correlations",
    "means": "Marginal means",
    "pairwise": "Their differences",
    "slopes": "Slopes",
    "slopes_pairwise": "Differences of slopes",
    "models": "Models compared, by ML",
}


def main(
    table: Path,
    formula: str,
    reference: list[str],
    family: Family,
    as_json: bool,
    decimal: Decimal,
    coding: Coding = defaults.CODING,
    ml: bool = False,
    against: str = "",
    means: str = "",
    at: Sequence[str] = (),
    slopes: str = "",
    where: Sequence[str] = (),
    sheet: str = "",
    missing: Sequence[str] = (),
) -> int:
    formulas = [parse_formula(formula), *([parse_formula(against)] if against else [])]
    predictors = [
        c for each in formulas for v in (*each.predictors, *each.offsets) for c in v.columns
    ]
    references = _settings("reference", reference, _possible_factors(formulas, family))
    place = _settings("at", at, predictors)
    if (at or slopes) and not means:
        raise TreeprobeError("--at and --slopes need --means FACTOR.")
    data = Table(table, formulas, decimal, where, references, sheet, missing)
    # Both models must see the same rows.
    rows = data.frame.where(data.frame.notna().all(axis=1), axis=0) if against else data.frame
    try:
        fit, *rivals = (
            fit_mixed(
                rows, each, references, family=family, coding=coding, reml=not (ml or against)
            )
            for each in formulas
        )
        summary = fit.summary()
        summary["messages"] += data.notes + [PREFIX + warning for warning in data.warnings]
        if rivals:
            summary["comparison"] = _comparison(fit, *rivals)
            theirs = [text for text in rivals[0].messages() if text not in summary["messages"]]
            summary["messages"] += [f"The other model: {text}" for text in theirs]
        if means:
            summary["messages"].append(_where_means_are(fit, means, place, family))
            summary["emmeans"] = {
                "at": place,
                "means": marginal.marginal_means(fit, means, place),
                "pairwise": marginal.pairwise(fit, means, place),
            }
        if slopes:
            summary["emmeans"] |= {
                "slopes": marginal.slopes(fit, means, slopes, place),
                "slopes_pairwise": marginal.pairwise_slopes(fit, means, slopes, place),
            }
    except TreeprobeError as error:
        raise TreeprobeError(f"{table}: {error}", *data.notes) from error
    print(json.dumps(summary, indent=1) if as_json else _describe(summary))
    for warning in data.warnings if as_json else ():  # JSON is seldom read by eye
        warn(warning)
    return 0


def _possible_factors(formulas: Sequence[Formula], family: Family) -> list[str]:
    """The columns that stand as they are, or in factor(), where a reference level can apply."""
    responses = [each.response for each in formulas if family == "binomial"]
    predictors = [variable for each in formulas for variable in each.predictors]
    return [variable.column for variable in predictors + responses if not variable.is_computed]


def _settings(flag: str, items: Sequence[str], predictors: Sequence[str]) -> dict[str, str]:
    """COLUMN=VALUE items, under every spelling that the formulas have for the column."""
    settings: dict[str, str] = {}
    for item in items:
        column, _, value = item.partition("=")
        spellings = [name for name in predictors if column_name(name) == column_name(column)]
        if not spellings or not value:
            wanted = "LEVEL, for a factor" if flag == "reference" else "VALUE, for a predictor"
            raise TreeprobeError(
                f"--{flag} {item}: expected COLUMN={wanted} in the formula. "
                + suggest(column, predictors)
            )
        if spellings[0] in settings:
            raise TreeprobeError(f"--{flag} {item}: '{column}' is set twice. Give it one value.")
        settings |= dict.fromkeys(spellings, value)
    return settings


def _where_means_are(fit: Fit, factor: str, place: dict[str, str], family: Family) -> str:
    design, parts = fit.design, dict[str, None]()
    for variable in chain(*design.formula.fixed):
        for column in variable.columns:
            if column in place:
                parts[f"at {column} = {place[column]}"] = None
            elif column_name(column) == column_name(factor):
                continue
            elif variable in design.levels or not is_number(design.frame[column]):
                parts[
                    f"averaged equally over {variable if variable in design.levels else column}"
                ] = None
            else:
                parts[f"at the mean {column}, {design.frame[column].mean():.5g}"] = None
    scale = ", as log-odds" * (family == "binomial")
    return "; ".join([f"The means are those of {factor}{scale}", *parts]) + "."


def _comparison(*fits: Fit) -> dict[str, Any]:
    models = [
        {
            "formula": fit.design.formula.text,
            "parameters": fit.parameters,
            "minus_2_loglik": fit.minus_2_loglik,
            "aic": fit.aic,
            "converged": fit.converged,
        }
        for fit in fits
    ]
    return {"models": models} | likelihood_ratio(*fits)


def _describe(fit: dict[str, Any]) -> str:
    groups = "".join(f"; {size} levels of {name}" for name, size in fit["n_groups"].items())
    criterion = fit.get("reml_criterion", fit.get("minus_2_loglik"))
    aic = f", AIC {fit['aic']:.3f}" if "aic" in fit else ""
    parts = [
        f"{fit['formula']}\n{fit['n_obs']:,} rows{groups}\n{fit['method']}: criterion "
        f"{criterion:.3f}{aic}; marginal R2 {fit['r2']['marginal']:.4f}, "
        f"conditional R2 {fit['r2']['conditional']:.4f}"
    ]
    tables = fit | fit.get("emmeans", {}) | fit.get("comparison", {})
    for key, title in TABLES.items():
        if tables.get(key):
            style = "%.3f" if key == "models" else "%.5g"
            text = pd.DataFrame(tables[key]).to_string(index=False, na_rep="", float_format=style)
            parts.append(f"{title}:\n{text}")
    if test := fit.get("comparison"):
        parts.append(
            f"Likelihood ratio: chi-square {test['chisq']:.3f}, {test['df']} df, p {test['p']:.3g}."
            if test["nested"]
            else "Neither model is a special case of the other, so compare them by AIC."
        )
    parts += [
        f"{name} is {fit['coding']['scheme']} coded against {levels[0]}."
        for name, levels in fit["levels"].items()
    ]
    return "\n\n".join(parts + fit["messages"])
