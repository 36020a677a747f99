"""The values of a parsed expression on a table's rows, with R's meaning."""

from collections.abc import Callable
from functools import reduce
from operator import and_, eq, ge, gt, le, lt, ne, or_
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from treeprobe._internal.design.expressions import (
    ELEMENTWISE,
    FACTORS,
    Call,
    Column,
    Constant,
    Node,
    columns_of,
    spell,
)
from treeprobe._internal.inputs import numbers
from treeprobe._internal.language.words import clean_text

Numbers = NDArray[np.float64]
Values = Any  # a Series; a condition's has the dtype "boolean", in which it may be unknown

ROW = "row"  # the name of an index that holds a file's row numbers
_ARITHMETIC: dict[tuple[str, int], Callable[..., Any]] = {
    ("+", 1): np.positive, ("-", 1): np.negative, ("+", 2): np.add, ("-", 2): np.subtract,
    ("*", 2): np.multiply, ("/", 2): np.divide, ("^", 2): np.power, ("as.numeric", 1): np.positive,
    **{(name, 1): getattr(np, name) for name in ("log", *ELEMENTWISE)},
}  # fmt: skip
_COMPARISONS = {"==": eq, "!=": ne, "<": lt, "<=": le, ">": gt, ">=": ge}


class NoValueError(Exception):
    """Its text goes on from the expression's name."""


def is_number(values: Values) -> bool:
    return pd.api.types.is_numeric_dtype(values) and not pd.api.types.is_bool_dtype(values)


def is_text(values: Values) -> bool:
    return not pd.api.types.is_numeric_dtype(values)


def as_labels(values: Values) -> NDArray[np.object_]:
    if pd.api.types.is_float_dtype(values):  # a column with gaps is read as floats
        values = values.map({value: str(value).removesuffix(".0") for value in values.unique()})
    return np.asarray(values.astype(str), dtype=object)


def place(chosen: Values) -> str:
    """Where the first chosen row is, if the rows are a file's."""
    return f" in row {chosen.idxmax()}" if chosen.index.name == ROW else ""


class Evaluator:
    """Takes means, scales and polynomials from the `fitted` rows, so new rows get the same."""

    def __init__(self, fitted: pd.DataFrame) -> None:
        self._fitted = fitted
        self._known: dict[Node, Numbers] = {}

    def values(self, node: Node, frame: pd.DataFrame) -> Values:
        if isinstance(node, Column):
            return frame[node.name]
        if isinstance(node, Constant):
            return pd.Series(node.value, frame.index)
        function, arguments = node.function, node.arguments
        if function in ("(", "I", "offset", *FACTORS):
            return self.values(arguments[0], frame)
        if function == "is.na":
            return self.values(arguments[0], frame).isna().astype("boolean")
        if function == "!":
            return ~self.truths(arguments[0], frame)
        if function in ("&", "|"):
            return (and_ if function == "&" else or_)(*(self.truths(a, frame) for a in arguments))
        if function == "%in%" and isinstance(members := arguments[1], Call):
            each = (self._compared("==", arguments[0], m, frame) for m in members.arguments)
            return reduce(or_, each).fillna(False)
        if function in _COMPARISONS:
            return self._compared(function, arguments[0], arguments[1], frame)
        with np.errstate(all="ignore"):
            return pd.Series(self._computed(node, frame), frame.index)

    def numbers(self, node: Node, frame: pd.DataFrame) -> Numbers:
        """The values as numbers, which must all be finite."""
        values = self._floats(node, frame)
        if not np.isfinite(values).all():
            undefined = pd.Series(~np.isfinite(values), frame.index)
            inputs = frame.loc[undefined.to_numpy(), columns_of(node)].iloc[0]
            raise NoValueError(
                f"is undefined for the value {' and '.join(map(str, inputs))}{place(undefined)}"
            )
        return values

    def counts(self, node: Node) -> Numbers:
        values = self.numbers(node, self._fitted)
        if (wrong := (values < 0) | (np.abs(values - values.round()) > 1e-6)).any():
            raise NoValueError(
                f"needs counts, but {spell(node)} is {values[wrong][0]:g}"
                + place(pd.Series(wrong, self._fitted.index))
            )
        return values.round()

    def truths(self, node: Node, frame: pd.DataFrame) -> Values:
        values = self.values(node, frame)
        if not values.dropna().isin([0, 1]).all():
            raise NoValueError(f"needs a condition, but {spell(node)} is not true or false")
        return values.astype("boolean")

    def polynomial(self, node: Node, frame: pd.DataFrame) -> Numbers:
        """(rows, degree). Unless `raw`, the columns are orthonormal over the fitted rows."""
        assert isinstance(node, Call)
        powers = np.arange(int(node.setting("degree", 1)) + 1)
        values, fitted = (self.numbers(node.bound["x"], rows) for rows in (frame, self._fitted))
        if node.setting("raw", False):
            return np.asarray(values[:, None] ** powers[1:])
        if (distinct := len(np.unique(fitted))) < len(powers):
            raise NoValueError(f"needs {len(powers)} different values, but has {distinct}")
        new, old = (
            ((x - fitted.mean()) / fitted.std())[:, None] ** powers for x in (values, fitted)
        )
        triangle = np.linalg.qr(old, mode="r")
        return np.asarray(new @ np.linalg.inv(triangle) * np.sign(np.diag(triangle)))[:, 1:]

    def _floats(self, node: Node, frame: pd.DataFrame) -> Numbers:
        values = self.values(node, frame)
        if isinstance(node, Call) and node.function in FACTORS:
            raise NoValueError(f"needs numbers, but has {spell(node)}")
        if is_text(values) and values.notna().any():
            words = values.notna() & pd.to_numeric(values.astype(object), errors="coerce").isna()
            if words.any():
                raise NoValueError(
                    f"needs numbers, but has '{values[words].iloc[0]}'{place(words)}"
                )
            values = values.astype(object).map(float, na_action="ignore")
        return np.asarray(values.to_numpy(dtype=float, na_value=np.nan))

    def _computed(self, node: Call, frame: pd.DataFrame) -> Any:
        if function := _ARITHMETIC.get((node.function, len(node.arguments))):
            return function(*(self._floats(each, frame) for each in node.arguments))
        inner = node.bound["x"]
        if node.function == "log":
            return np.log(self._floats(inner, frame)) / np.log(
                self._floats(node.bound["base"], frame)
            )
        if inner not in self._known:
            self._known[inner] = pd.Series(self._floats(inner, self._fitted)).dropna().to_numpy()
        fitted = self._known[inner]
        if not np.isfinite(fitted).all():
            self.numbers(inner, self._fitted)  # names the row at fault, as every row would be lost
        middle = fitted.sum() / len(fitted) if node.setting("center", True) else 0
        spread = np.sqrt(((fitted - middle) ** 2).sum() / (len(fitted) - 1))
        if node.function in ("mean", "sd"):
            return middle if node.function == "mean" else spread
        is_scaled = node.function == "scale" and node.setting("scale", True)
        return (self._floats(inner, frame) - middle) / (spread if is_scaled else 1)

    def _compared(self, operator: str, left: Node, right: Node, frame: pd.DataFrame) -> Values:
        first, second = self.values(left, frame), self.values(right, frame)
        unknown = first.isna() | second.isna()
        sides: list[Any]
        if operator in ("==", "!="):
            sides = [_matching(left, first, second), _matching(right, second, first)]
        else:
            sides = [self._floats(each, frame) for each in (left, right)]
        result = _COMPARISONS[operator](*sides)
        return pd.Series(result, frame.index, dtype="boolean").mask(unknown)


def level_named(constant: Constant, levels: list[str]) -> str:
    """The level that a constant means: 3 is also subject 03, unless there is a subject 3."""
    text = clean_text(constant.value) if isinstance(constant.value, str) else constant.spelling
    padded = (each for each in levels if text.isdigit() and each == text.zfill(len(each)))
    return text if text in levels else next(padded, text)


def _matching(node: Node, values: Values, other: Values) -> NDArray[Any]:
    """One side of `==`. A constant is read as the other side's kind of value."""
    if isinstance(node, Constant):
        value: object = node.value
        if is_text(other):
            value = level_named(node, other.dropna().astype(str).unique().tolist())
        elif isinstance(value, str):
            truth = {"TRUE": 1, "FALSE": 0}.get(value.upper(), np.nan)
            value = float(value) if numbers.is_number(value) else truth
        return np.full(len(values), value, dtype=object)
    if is_text(values):
        return as_labels(values)
    return np.asarray(values.to_numpy(dtype=float, na_value=np.nan))
