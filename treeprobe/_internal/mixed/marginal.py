"""A factor's marginal means, their pairwise differences, and a number's slope at each level."""

from collections.abc import Mapping
from dataclasses import asdict
from itertools import chain, combinations
from typing import Any

from treeprobe._internal.design.columns import column_name
from treeprobe._internal.errors import TreeprobeError, suggest
from treeprobe._internal.mixed.column_values import as_labels, is_text
from treeprobe._internal.mixed.fit import Estimate, Fit, correct
from treeprobe._internal.mixed.marginal_weights import means_at
from treeprobe._internal.mixed.model_matrices import Design, Matrix

Rows = list[dict[str, Any]]
SLOPE_STEP = 1e-4  # of the number's range; exact up to its square


def marginal_means(fit: Fit, factor: str, at: Mapping[str, object] | None = None) -> Rows:
    weights = _weights(fit.design, factor, at or {})
    return [{"condition": level} | _test(fit, each) for level, each in weights.items()]


def pairwise(fit: Fit, factor: str, at: Mapping[str, object] | None = None) -> Rows:
    """Each level minus each later one, with Holm's correction over them all."""
    return _differences(fit, _weights(fit.design, factor, at or {}))


def slopes(fit: Fit, factor: str, number: str, at: Mapping[str, object] | None = None) -> Rows:
    """The slope at each level of the factor, with Holm's correction over them all."""
    weights = _slope_weights(fit.design, factor, number, at or {})
    return correct([{"condition": level} | _test(fit, each) for level, each in weights.items()])


def pairwise_slopes(
    fit: Fit, factor: str, number: str, at: Mapping[str, object] | None = None
) -> Rows:
    return _differences(fit, _slope_weights(fit.design, factor, number, at or {}))


def _differences(fit: Fit, weights: Mapping[str, Matrix]) -> Rows:
    return correct(
        [
            {"contrast": f"{first} - {second}"} | _test(fit, weights[first] - weights[second])
            for first, second in combinations(weights, 2)
        ]
    )


def _slope_weights(
    design: Design, factor: str, number: str, at: Mapping[str, object]
) -> dict[str, Matrix]:
    column, levels = _predictor(design, number)
    if levels:
        raise TreeprobeError(f"'{number}' is a factor, and only a number has a slope.")
    key, values, place = column_name(number), design.frame[column], _place(design, at)
    middle, step = place.get(key, values.mean()), SLOPE_STEP * (values.max() - values.min()) or 1
    low, high = (_weights(design, factor, place | {key: middle + s}) for s in (-step, step))
    return {level: (high[level] - low[level]) / (2 * step) for level in low}


def _test(fit: Fit, weights: Matrix) -> dict[str, Any]:
    """The last of the `weights` is the offset."""
    estimable = fit.design.estimable(weights[:-1])
    if estimable is None or not estimable.any():
        return {"obstacle": "aliased"}
    own = fit.test(estimable)
    test = asdict(
        Estimate.of(own.estimate + weights[-1], own.se**2, own.df) if weights[-1] else own
    )
    if test["df"] == float("inf"):
        return {"z" if key == "t" else key: value for key, value in test.items() if key != "df"}
    return test


def _predictor(design: Design, name: str) -> tuple[str, list[str] | None]:
    """A fixed predictor's column, and its levels if it is a factor."""
    variables = list(chain(*design.formula.fixed, design.formula.offsets))
    known = {column_name(column): column for v in variables for column in v.columns}
    if (column := known.get(column_name(name))) is None:
        raise TreeprobeError(
            f"'{name}' is not among the fixed effects. {suggest(name, known.values())}"
        )
    for variable in variables:
        if variable in design.levels and not variable.is_computed and variable.column == column:
            return column, design.levels[variable]
    values = design.frame[column]
    return column, sorted(set(as_labels(values))) if is_text(values) else None


def _place(design: Design, at: Mapping[str, object]) -> dict[str, Any]:
    place: dict[str, Any] = {}
    for name, value in at.items():
        if (levels := _predictor(design, name)[1]) and str(value) not in levels:
            raise TreeprobeError(f"'{name}' has no level '{value}'. {suggest(str(value), levels)}")
        try:
            place[column_name(name)] = str(value) if levels else float(str(value))
        except ValueError:
            raise TreeprobeError(f"'{name}' takes a number, such as 1.5, not '{value}'.") from None
    return place


def _weights(design: Design, factor: str, at: Mapping[str, object]) -> dict[str, Matrix]:
    if not (levels := _predictor(design, factor)[1]):
        raise TreeprobeError(f"'{factor}' is a number. Write factor({factor}) in the formula.")
    place = _place(design, at)
    return {name: means_at(design, [place | {column_name(factor): name}])[0] for name in levels}
