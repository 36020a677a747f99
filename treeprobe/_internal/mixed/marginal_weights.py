"""A model's marginal means, as weights on its coefficients."""

from collections.abc import Mapping, Sequence
from itertools import chain, product
from math import prod

import numpy as np
import pandas as pd

from treeprobe._internal.design.columns import column_name
from treeprobe._internal.mixed.column_values import is_number
from treeprobe._internal.mixed.model_matrices import Design, Matrix, UnfittableError

MOST_GRID_ROWS = 100_000


def marginal_weights(design: Design, at: Mapping[str, object]) -> Matrix:
    """The model's prediction at `at`, as weights on all its columns.

    Other factors are averaged over their levels, and other numbers held at their means.
    """
    return np.asarray(marginal_weights_at(design, [at])[0])


def marginal_weights_at(design: Design, points: Sequence[Mapping[str, object]]) -> Matrix:
    """The same for several points that set the same columns, one row each."""
    return means_at(design, points)[:, :-1]


def means_at(design: Design, points: Sequence[Mapping[str, object]]) -> Matrix:
    """Each point's weights, and in a last column the formula's offset there."""
    given: dict[str, str] = {}
    others: dict[str, Sequence[object]] = {}
    for variable in dict.fromkeys(chain(*design.formula.fixed, design.formula.offsets)):
        is_set = any(column_name(column) in points[0] for column in variable.columns)
        if variable.is_computed and variable in design.levels and not is_set:
            others[str(variable)] = design.levels[variable]
            continue
        if variable.function == "offset" and not is_set:  # at its mean, as in emmeans
            others[str(variable)] = [design.numbers(variable, design.frame).mean()]
            continue
        for column in variable.columns:
            values = design.frame[column]
            if (key := column_name(column)) in points[0]:
                given[column] = key
            elif (variable in design.levels and not variable.is_computed) or not is_number(values):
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
            [design.matrix(design.formula.fixed, grid)[1], design.offsets_of(grid)]
        )
        means.append(matrix.reshape(-1, size, matrix.shape[1]).mean(axis=1))
    return np.concatenate(means)


def is_fixed_effect(design: Design, column: str) -> bool:
    return any(column in map(column_name, v.columns) for v in chain(*design.formula.fixed))
