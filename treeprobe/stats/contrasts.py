"""Differences between conditions, at the linear distances where both have rows."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import asdict
from itertools import chain, product
from math import prod
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from treeprobe.core._findings.thresholds import FEW_ROWS
from treeprobe.core._running.warnings import counted
from treeprobe.core._user_files.sheets import column_name
from treeprobe.stats._evaluation import is_number
from treeprobe.stats.design import Design, Matrix, UnfittableError
from treeprobe.stats.fit import Fit

MOST_GRID_ROWS = 100_000
_ROUNDING = 1e-3  # of a distance, which vectors stored as float16 stay well within


def marginal_weights(design: Design, at: Mapping[str, object]) -> Matrix:
    """The model's prediction at `at`, as weights on all its columns.

    Other factors are averaged over their levels, and other numbers held at their means.
    """
    return np.asarray(marginal_weights_at(design, [at])[0])


def marginal_weights_at(design: Design, points: Sequence[Mapping[str, object]]) -> Matrix:
    """The same for several points that set the same columns, one row each."""
    return _means_at(design, points)[:, :-1]


def _means_at(design: Design, points: Sequence[Mapping[str, object]]) -> Matrix:
    """Each point's weights, and in a last column the formula's offset there."""
    given: dict[str, str] = {}
    others: dict[str, Sequence[object]] = {}
    for variable in dict.fromkeys(chain(*design.formula.fixed, design.formula.offsets)):
        is_set = any(column_name(column) in points[0] for column in variable._columns)
        if variable._is_computed and variable in design.levels and not is_set:
            others[str(variable)] = design.levels[variable]
            continue
        if variable.function == "offset" and not is_set:  # at its mean, as in emmeans
            others[str(variable)] = [design._numbers(variable, design.frame).mean()]
            continue
        for column in variable._columns:
            values = design.frame[column]
            if (key := column_name(column)) in points[0]:
                given[column] = key
            elif (variable in design.levels and not variable._is_computed) or not is_number(values):
                others[column] = values.unique().tolist()
            else:
                others.setdefault(column, [values.mean()])
    if (size := prod(map(len, others.values()))) > MOST_GRID_ROWS:
        raise UnfittableError("The fixed factors have too many combinations to average over.")
    means = []
    for start in range(0, len(points), step := MOST_GRID_ROWS // size):
        rows = [
            [*(point[key] for key in given.values()), *rest]
            for point in points[start : start + step]
            for rest in product(*others.values())
        ]
        grid = pd.DataFrame(rows, columns=[*given, *others])
        matrix = np.column_stack(
            [design.matrix(design.formula.fixed, grid)[1], design._offsets(grid)]
        )
        means.append(matrix.reshape(-1, size, matrix.shape[1]).mean(axis=1))
    return np.concatenate(means)


def is_fixed_effect(design: Design, column: str) -> bool:
    return any(column in map(column_name, v._columns) for v in chain(*design.formula.fixed))


class Comparer:
    """Compares two conditions under a fit to `rows`.

    A model without `condition` may still tell them apart by the study's `predictors`.
    """

    def __init__(self, fit: Fit, rows: pd.DataFrame, predictors: Collection[str] = ()) -> None:
        self.fit, self.rows = fit, rows.loc[fit.design.frame.index]
        self.columns = ["condition"]
        if not is_fixed_effect(fit.design, "condition"):
            self.columns = [name for name in predictors if is_fixed_effect(fit.design, name)]
        self.by_distance = is_fixed_effect(fit.design, "linear_distance")
        self._cells = self.rows.groupby(["condition", "linear_distance"], observed=True).indices
        firsts = self.rows.drop_duplicates("condition")
        self._settings = dict(zip(firsts["condition"], firsts.to_dict("records"), strict=True))

    def cell(self, condition: str, distances: Sequence[int]) -> pd.DataFrame:
        """A condition's rows at these distances, or at all if there are none."""
        return self.rows.iloc[self._positions(condition, distances)]

    def _positions(self, condition: str, distances: Sequence[int]) -> NDArray[np.intp]:
        parts = [
            positions
            for (name, distance), positions in self._cells.items()
            if name == condition and (distance in distances or not distances)
        ]
        return np.concatenate([np.empty(0, np.intp), *parts])

    def shared_distances(self, condition: str, baseline: str) -> list[int]:
        first, second = ({d for name, d in self._cells if name == c} for c in (condition, baseline))
        return sorted(map(int, first & second)) if self.by_distance else []

    def usual_distances(self, condition: str, baseline: str, common: Sequence[int]) -> list[int]:
        shared = self.shared_distances(condition, baseline)
        return [distance for distance in shared if distance in common] or shared

    def compare(self, condition: str, baseline: str, distances: list[int]) -> dict[str, Any]:
        def count(name: str) -> int:
            return (
                0 if self.by_distance and not distances else len(self._positions(name, distances))
            )

        result = {
            "condition": condition,
            "baseline": baseline,
            "distances": distances,
            "condition_rows": count(condition),
            "baseline_rows": count(baseline),
        }
        if not result["condition_rows"] or not result["baseline_rows"]:
            return result | {"obstacle": "no rows"}
        points = [
            {key: self._settings[name][key] for key in self.columns} | {"linear_distance": distance}
            for name in (condition, baseline)
            for distance in distances or [0]
        ]
        first, second = np.split(marginal_weights_at(self.fit.design, points), 2)
        weights = self.fit.design.estimable((first - second).mean(axis=0))
        if weights is None or not weights.any():
            return result | {"obstacle": "aliased"}
        test = self.fit.test(weights)
        if not test.is_informative:
            return result | {"obstacle": "too few groups"}
        if sameness := self._sameness((condition, baseline), distances):
            result["weakness"] = sameness
        return result | asdict(test) | {"df": test.df if np.isfinite(test.df) else None}

    def _sameness(self, names: Sequence[str], distances: Sequence[int]) -> str:
        """Why the rows are not separate observations, so that a standard error is noise."""
        positions = [self._positions(name, distances) for name in names]
        for name, own in zip(names, positions, strict=True) if "sentence" in self.rows else ():
            distinct = self.rows["sentence"].iloc[own].nunique()
            if distinct < FEW_ROWS <= len(own):
                return f"{name} has only {counted(distinct, 'distinct sentence')}"
        design = self.fit.design
        measured = (
            design.frame[design.formula.response._columns].select_dtypes("floating").to_numpy()
        )
        cells = [
            measured[own]
            for (name, distance), own in self._cells.items()
            if name in names and (distance in distances or not distances) and len(own) > 1
        ]
        if (
            measured.size
            and cells
            and all((c.std(0) <= _ROUNDING * np.abs(c).max(0)).all() for c in cells)
        ):
            return "the sentences of each condition give one value, but for rounding"
        return ""


def compare_conditions(
    fit: Fit,
    rows: pd.DataFrame,
    pairs: Sequence[Sequence[str]],
    common: Sequence[int],
    predictors: Collection[str] = (),
) -> tuple[list[dict[str, Any]], list[dict[str, Any]]]:
    """Each pair's first condition minus its second: once overall, and once per distance.

    The overall difference averages over the distances in `common`, those that the design
    gives every condition, at which both have rows. Its p is also given Holm-corrected.
    """
    comparer = Comparer(fit, rows, predictors)
    if not comparer.columns:
        return [], []
    overall = [comparer.compare(a, b, comparer.usual_distances(a, b, common)) for a, b in pairs]
    each = [comparer.compare(a, b, [d]) for a, b in pairs for d in comparer.shared_distances(a, b)]
    return correct(overall), each


def correct(rows: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Give each row that has a p its `p_holm`, corrected over all such rows."""
    tested = [row for row in rows if "p" in row]
    for row, corrected in zip(tested, holm([row["p"] for row in tested]), strict=True):
        row["p_holm"] = corrected
    return rows


def holm(p_values: Sequence[float]) -> list[float]:
    order = np.argsort(p_values)
    stepped = np.maximum.accumulate(np.array(p_values)[order] * np.arange(len(order), 0, -1))
    return list(np.minimum(stepped, 1)[np.argsort(order)].tolist())
