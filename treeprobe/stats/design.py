"""Builds the model matrices of a formula, with R's rules and column names."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.linalg import block_diag

from treeprobe.core.errors import TreeprobeError, suggest
from treeprobe.core.formula import Coding, Formula, Term, Variable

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
        coding: Coding = "simple",
    ) -> None:
        self.formula, self.coding = formula, coding
        self.frame = frame.dropna(subset=formula.columns).infer_objects()
        self.incomplete_rows = len(frame) - len(self.frame)
        if self.frame.empty:
            raise UnfittableError("There are no complete rows to fit.")
        self.levels: dict[Variable, list[str]] = {
            variable: _levels(self.frame[variable.column], (references or {}).get(variable.column))
            for variable in formula.predictors
            if variable.function == "factor"
            or (not variable.function and not _is_numeric(self.frame[variable.column]))
        }
        self.response = self._numbers(formula.response, self.frame)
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
                width = len(self.levels.get(variable, ".."))
                count = sum(map(len, columns.values())) + len(parts) * (width - 1)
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
        if variable not in self.levels:
            return {str(variable): self._numbers(variable, frame)}
        levels, values = self.levels[variable], _labels(frame[variable.column])
        shift: float | Matrix = 1 / len(levels) if coding == "simple" else 0.0
        if coding == "sum":
            shift = (values == levels[0]).astype(float)
        return {f"{variable}{name}": (values == name) - shift for name in levels[bool(coding) :]}

    def _numbers(self, variable: Variable, frame: pd.DataFrame) -> Matrix:
        fitted = self.frame[variable.column]
        if not pd.api.types.is_numeric_dtype(fitted) or variable.function == "factor":
            raise UnfittableError(f"'{variable}' needs numbers, but has '{fitted.iloc[0]}'.")
        values = frame[variable.column].to_numpy(dtype=float)
        with np.errstate(all="ignore"):
            if variable.function in ("center", "scale"):
                values = values - fitted.mean()
                values = values / fitted.std() if variable.function == "scale" else values
            elif variable.function:
                values = np.log(values) if variable.function == "log" else np.sqrt(values)
        if not np.isfinite(values).all():
            stray = frame[variable.column].to_numpy()[~np.isfinite(values)][0]
            raise UnfittableError(f"'{variable}' is undefined for the value {stray}.")
        return np.asarray(values)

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


def _is_numeric(values: "pd.Series[Any]") -> bool:
    return pd.api.types.is_numeric_dtype(values) and not pd.api.types.is_bool_dtype(values)


def _labels(values: "pd.Series[Any]") -> NDArray[np.object_]:
    if pd.api.types.is_float_dtype(values) and (values % 1 == 0).all():
        values = values.astype(int)  # a column with gaps is read as floats
    return np.asarray(values.astype(str), dtype=object)


def _levels(values: "pd.Series[Any]", reference: str | None) -> list[str]:
    """The reference first, then the rest in their declared order, or as they come."""
    present = list(dict.fromkeys(_labels(values)))
    if isinstance(values.dtype, pd.CategoricalDtype):
        present = [str(level) for level in values.cat.categories if str(level) in present]
    elif _is_numeric(values):
        present.sort(key=float)
    elif reference is None:
        reference = min(present, key=str.lower)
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
