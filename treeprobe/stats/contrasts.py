"""Differences between conditions, at the linear distances where both have rows."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import Any

import numpy as np
import pandas as pd

from treeprobe.core.sheets import column_name
from treeprobe.stats.design import Design, Matrix, UnfittableError
from treeprobe.stats.fit import Fit

MOST_GRID_ROWS = 100_000


def marginal_weights(design: Design, at: Mapping[str, object]) -> Matrix:
    """The model's prediction at `at`, as weights on all its columns.

    Other factors are averaged over their levels, and other numbers held at their means.
    """
    values: dict[str, Sequence[object]] = {}
    for variable in (variable for term in design.formula.fixed for variable in term):
        if column_name(variable.column) in at:
            values[variable.column] = [at[column_name(variable.column)]]
        elif variable in design.levels:
            values[variable.column] = design.frame[variable.column].unique().tolist()
        else:
            values.setdefault(variable.column, [design.frame[variable.column].mean()])
    if np.prod([float(len(levels)) for levels in values.values()]) > MOST_GRID_ROWS:
        raise UnfittableError("The fixed factors have too many combinations to average over.")
    grid = pd.DataFrame(index=[0])
    if values:
        grid = pd.MultiIndex.from_product(list(values.values()), names=list(values)).to_frame()
    return np.asarray(design.matrix(design.formula.fixed, grid)[1].mean(axis=0))


def is_fixed_effect(design: Design, column: str) -> bool:
    return any(column_name(v.column) == column for term in design.formula.fixed for v in term)


def compare_conditions(
    fit: Fit, rows: pd.DataFrame, pairs: Sequence[Sequence[str]], common: Sequence[int]
) -> tuple[list[dict[str, Any]], list[dict[str, Any]]]:
    """Each pair's first condition minus its second: once overall, and once per distance.

    The overall difference averages over the distances in `common`, those that the design
    gives every condition, at which both have rows. Its p is also given Holm-corrected.
    """
    design = fit.design
    if not is_fixed_effect(design, "condition"):
        return [], []
    by_distance = is_fixed_effect(design, "linear_distance")
    counts = pd.crosstab(rows["linear_distance"], rows["condition"])
    counts = counts.reindex(columns=list({name for pair in pairs for name in pair}), fill_value=0)

    def compare(condition: str, baseline: str, distances: list[int]) -> dict[str, Any]:
        cells = counts.loc[distances] if by_distance else counts
        result = {
            "condition": condition,
            "baseline": baseline,
            "distances": distances,
            "condition_rows": int(cells[condition].sum()),
            "baseline_rows": int(cells[baseline].sum()),
        }
        if not result["condition_rows"] or not result["baseline_rows"]:
            return result | {"obstacle": "no rows"}
        differences = [
            marginal_weights(design, {"condition": condition, "linear_distance": distance})
            - marginal_weights(design, {"condition": baseline, "linear_distance": distance})
            for distance in distances or [0]
        ]
        weights = design.estimable(np.mean(differences, axis=0))
        if weights is None or not weights.any():
            return result | {"obstacle": "aliased"}
        test = fit.test(weights)
        return result | (asdict(test) if test.is_informative else {"obstacle": "too few groups"})

    overall, each = [], []
    for condition, baseline in pairs:
        both = (counts[condition] > 0) & (counts[baseline] > 0)
        shared = counts.index[both].tolist() if by_distance else []
        overall.append(compare(condition, baseline, [d for d in shared if d in common] or shared))
        each += [compare(condition, baseline, [distance]) for distance in shared]
    tested = [row for row in overall if "p" in row]
    for row, corrected in zip(tested, holm([row["p"] for row in tested]), strict=True):
        row["p_holm"] = corrected
    return overall, each


def holm(p_values: Sequence[float]) -> list[float]:
    order = np.argsort(p_values)
    stepped = np.maximum.accumulate(np.array(p_values)[order] * np.arange(len(order), 0, -1))
    return list(np.minimum(stepped, 1)[np.argsort(order)].tolist())
