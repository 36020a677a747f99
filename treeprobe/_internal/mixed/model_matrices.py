"""Builds the model matrices of a formula, with R's rules and column names."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.linalg import block_diag

from treeprobe._internal.design import defaults
from treeprobe._internal.design.expressions import FACTORS, Call
from treeprobe._internal.design.formula import Coding, Formula, Term, Variable
from treeprobe._internal.errors import TreeprobeError, suggest
from treeprobe._internal.mixed.column_values import (
    Evaluator,
    NoValueError,
    as_labels,
    is_number,
    is_text,
    place,
)
from treeprobe._internal.running.warnings import counted

Matrix = NDArray[np.float64]

MOST_COLUMNS = 500
ALIASING_TOLERANCE = 1e-7


class UnfittableError(TreeprobeError):
    """The rows cannot support the model. A study reports this and carries on."""


@dataclass
class RandomBlock:
    """All the random effects of one grouping factor."""

    group: str
    codes: NDArray[np.intp]  # each row's level
    levels: int
    names: list[str]
    values: Matrix  # (rows, effects)
    free: NDArray[np.bool_]  # (effects, effects): the Cholesky entries to estimate
    labels: list[str] = field(default_factory=list)  # of the levels

    @property
    def scale(self) -> Matrix:
        """Each column's typical size. The fitters work on columns of unit size."""
        return np.asarray(np.sqrt((self.values**2).mean(axis=0)).clip(1e-300))


class Design:
    """Remembers each variable's levels and scale, so new rows get the same coding."""

    def __init__(
        self,
        formula: Formula,
        frame: pd.DataFrame,
        references: Mapping[str, str] | None = None,
        coding: Coding = defaults.CODING,
    ) -> None:
        self.formula, self.coding = formula, coding
        self.frame = frame.dropna(subset=formula.columns).infer_objects()
        self.incomplete_rows = len(frame) - len(self.frame)
        if self.frame.empty:
            raise UnfittableError("There are no complete rows to fit.")
        self._evaluator, references = Evaluator(self.frame), references or {}
        self.levels: dict[Variable, list[str]] = {}
        for variable in (each for each in formula.predictors if each.function != "poly"):
            values = self._values(variable, self.frame)
            reference = references.get(str(variable) if variable.is_computed else variable.column)
            if variable.function in FACTORS or reference is not None or not is_number(values):
                self.levels[variable] = _levels(values, reference)
        self.outcomes: list[str] = []  # of a response in words: the failure and the success
        self.trials: Matrix | None = None  # of a response in two counts
        self.response = self._response(references)
        self.offset = self.offsets_of(self.frame)
        self.all_names, self.all_fixed = self.matrix(formula.fixed, self.frame)
        self.kept = independent_columns(self.all_fixed)
        self.names = [self.all_names[index] for index in self.kept]
        self.dropped = [name for i, name in enumerate(self.all_names) if i not in self.kept]
        self.fixed = self.all_fixed[:, self.kept]
        if not 0 < len(self.kept) < len(self.frame):
            raise UnfittableError(
                f"{len(self.frame)} rows cannot support {len(self.all_names)} fixed effects."
            )
        groups = dict.fromkeys(part.group for part in formula.random)
        self.blocks = [self._random_block(group) for group in groups]

    def matrix(self, terms: Sequence[Term], frame: pd.DataFrame) -> tuple[list[str], Matrix]:
        """The names of the terms' columns, and their values (rows, columns)."""
        by_term = self.columns_by_term(terms, frame, self.coding).values()
        names = [name or "(Intercept)" for parts in by_term for name in parts]
        columns = [values for parts in by_term for values in parts.values()]
        return names, np.array(columns).reshape(len(names), len(frame)).T

    def columns_by_term(
        self, terms: Sequence[Term], frame: pd.DataFrame, coding: Coding | None
    ) -> dict[Term, dict[str, Matrix]]:
        """With no coding, every level has a column."""
        columns: dict[Term, dict[str, Matrix]] = {}
        spanned: list[set[Variable]] = []
        for term in terms:
            parts = {"": np.ones(len(frame))}
            for variable in term:
                # A factor gives up a level only if the term without it is in the model.
                contrast = any(set(term) - {variable} <= earlier for earlier in spanned)
                width = (
                    len(self.levels[variable]) - 1 if variable in self.levels else _degree(variable)
                )
                count = sum(map(len, columns.values())) + len(parts) * width
                if coding and count > MOST_COLUMNS:
                    raise UnfittableError(
                        f"'{variable}' takes the model past {MOST_COLUMNS} columns. "
                        f"Make it a random effect: (1 | {variable.column})."
                    )
                own = self._columns(variable, frame, coding if contrast else None)
                parts = {
                    f"{left}:{right}" if left else right: old * new
                    for right, new in own.items()
                    for left, old in parts.items()
                }
            if spanned or not term or any(variable in self.levels for variable in term):
                spanned.append(set(term))
            columns[term] = parts
        return columns

    def estimable(self, weights: Matrix) -> Matrix | None:
        """Weights on all columns as weights on those kept; None if aliasing hides the answer."""
        if self.dropped:
            aliases = np.linalg.lstsq(self.fixed, self.all_fixed)[0]
            scale = max(1, np.abs(weights).max())
            if not np.allclose(weights[self.kept] @ aliases, weights, atol=1e-6 * scale):
                return None
        return weights[self.kept]

    def _columns(
        self, variable: Variable, frame: pd.DataFrame, coding: Coding | None
    ) -> dict[str, Matrix]:
        if variable.function == "poly":
            with as_unfittable(variable):
                powers = self._evaluator.polynomial(variable.expression, frame).T
            return {f"{variable}{n if len(powers) > 1 else ''}": p for n, p in enumerate(powers, 1)}
        if variable not in self.levels:
            return {str(variable): self.numbers(variable, frame)}
        levels, values = self.levels[variable], as_labels(self._values(variable, frame))
        if variable.is_computed and not np.isin(values, levels).all():
            raise UnfittableError(f"'{variable}' has no level where the means are taken.")
        shift: float | Matrix = 1 / len(levels) if coding == "simple" else 0.0
        if coding == "sum":
            shift = (values == levels[0]).astype(float)
        return {f"{variable}{name}": (values == name) - shift for name in levels[bool(coding) :]}

    def _values(self, variable: Variable, frame: pd.DataFrame) -> "pd.Series[Any]":
        if variable.is_computed and variable in self.levels and str(variable) in frame:
            return frame[str(variable)]  # a grid of means sets such a factor directly
        with as_unfittable(variable):
            values = self._evaluator.values(variable.expression, frame)
        if variable.is_computed and values.dtype == "boolean" and variable != self.formula.response:
            values = values.map({True: "TRUE", False: "FALSE"})  # R's names
        return values.rename(str(variable) if variable.is_computed else variable.column)

    def numbers(self, variable: Variable, frame: pd.DataFrame) -> Matrix:
        if variable.function == "offset" and str(variable) in frame:
            return np.asarray(frame[str(variable)], dtype=float)  # as a grid of means sets it
        with as_unfittable(variable):
            return self._evaluator.numbers(variable.expression, frame)

    def offsets_of(self, frame: pd.DataFrame) -> Matrix:
        return sum((self.numbers(v, frame) for v in self.formula.offsets), np.zeros(len(frame)))

    def _response(self, references: Mapping[str, str]) -> Matrix:
        response, node = self.formula.response, self.formula.response.expression
        if isinstance(node, Call) and node.function == "cbind":
            with as_unfittable(response):
                successes, failures = (self._evaluator.counts(each) for each in node.bound.values())
            self.trials = successes + failures
            return successes
        values = self._values(response, self.frame)
        reference = references.get(response.column)
        if is_text(values) or response.function in FACTORS or reference is not None:
            levels = _levels(values, reference)
            if len(levels) == 2:
                self.outcomes = levels
                return np.asarray(as_labels(values) == levels[1], dtype=float)
            rarest = values.value_counts().loc[lambda counts: counts > 0].index[-1]
            raise UnfittableError(
                f"'{response}' needs numbers, or two outcomes for a binomial model, but has "
                f"{counted(len(levels), 'level')}, such as '{rarest}'{place(values == rarest)}."
            )
        return self.numbers(response, self.frame)

    def _random_block(self, group: Term) -> RandomBlock:
        name = ":".join(variable.column for variable in group)
        grouped = self.frame.groupby([variable.column for variable in group], observed=True)
        if grouped.ngroups < 2:
            raise UnfittableError(f"The grouping factor '{name}' has only one level in these rows.")
        names, values, shapes = [], [], []
        for part in (part for part in self.formula.random if part.group == group):
            part_names, matrix = self.matrix(part.terms, self.frame)
            size = len(part_names)
            if grouped.ngroups * (size if part.correlated else 1) >= len(self.frame):
                raise UnfittableError(
                    f"{len(self.frame)} rows cannot support {size} random effects for each of "
                    f"the {grouped.ngroups} levels of '{name}'."
                )
            names += part_names
            values.append(matrix)
            shapes.append(np.tri(size) if part.correlated else np.eye(size))
        codes = grouped.ngroup().to_numpy()
        free = block_diag(*shapes).astype(bool)
        keys = grouped.size().index
        labels = [":".join(map(str, key)) if len(group) > 1 else str(key) for key in keys]
        return RandomBlock(name, codes, grouped.ngroups, names, np.hstack(values), free, labels)


@contextmanager
def as_unfittable(variable: Variable) -> Iterator[None]:
    try:
        yield
    except NoValueError as error:
        raise UnfittableError(f"'{variable}' {error}.") from error


def _degree(variable: Variable) -> int:
    node = variable.expression
    return (
        int(node.setting("degree", 1)) if isinstance(node, Call) and node.function == "poly" else 1
    )


def _levels(values: "pd.Series[Any]", reference: str | None) -> list[str]:
    """The reference first, then the rest in their declared order, or as they come."""
    present = list(dict.fromkeys(as_labels(values)))
    if isinstance(values.dtype, pd.CategoricalDtype):
        present = [str(level) for level in values.cat.categories if str(level) in present]
    elif is_number(values):
        present.sort(key=float)
    elif reference is None:
        reference = min(present, key=str.lower)
    if reference is not None and pd.api.types.is_bool_dtype(values):
        reference = reference.title()  # as a file spells it, TRUE
    if reference is not None and reference not in present:
        raise TreeprobeError(
            f"The column '{values.name}' has no level '{reference}'. {suggest(reference, present)}"
        )
    return sorted(present, key=lambda level: level != reference)


def independent_columns(matrix: Matrix) -> list[int]:
    """The columns that earlier ones do not span. Like lme4, this drops the later of aliases."""
    kept: list[int] = []
    basis = np.empty((min(matrix.shape), 0))
    for index, column in enumerate(np.transpose(np.linalg.qr(matrix, mode="r"))):
        rest = column - basis @ (basis.T @ column)
        rest -= basis @ (basis.T @ rest)
        if np.linalg.norm(rest) > ALIASING_TOLERANCE * np.linalg.norm(column):
            kept.append(index)
            basis = np.column_stack([basis, rest / np.linalg.norm(rest)])
    return kept
