"""A formula's response on some rows, and how much it varies within their cells."""

from collections.abc import Collection
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse

from treeprobe._internal.design.columns import CONDITION, LINEAR_DISTANCE, column_name
from treeprobe._internal.design.formula import Formula
from treeprobe._internal.mixed.column_values import Evaluator
from treeprobe._internal.mixed.model_matrices import Matrix, as_unfittable
from treeprobe._internal.mixed.tables import select_columns

ROUNDING = 1e-3  # of a distance, which vectors stored as float16 stay well within
LAST_DIGITS = 1e-5  # of any other number, which float32 stays well within


def response_columns(formula: Formula) -> list[str]:
    return list(map(column_name, formula.response.columns))


def is_computed(formula: Formula, computed: Collection[str]) -> bool:
    """Whether a model gave the response. It gives a sentence one value, and people do not."""
    return any(name in computed for name in response_columns(formula))


def rounding_of(formula: Formula, computed: Collection[str]) -> float:
    return ROUNDING if is_computed(formula, computed) else LAST_DIGITS


def complete_rows(rows: pd.DataFrame, formula: Formula) -> pd.DataFrame:
    is_complete = select_columns(rows, formula.columns, "The table").notna().all(axis=1)
    return rows if is_complete.all() else rows[is_complete]


def values_of(rows: pd.DataFrame, formula: Formula) -> Matrix:
    frame = select_columns(rows, formula.response.columns, "The table")
    with as_unfittable(formula.response):
        return Evaluator(frame).numbers(formula.response.expression, frame)


def cell_codes(rows: pd.DataFrame) -> NDArray[np.intp]:
    keys = [name for name in (CONDITION, LINEAR_DISTANCE) if name in rows]
    return np.asarray(rows.groupby(keys, observed=True).ngroup())


def spread_of(values: NDArray[np.floating], codes: NDArray[np.intp]) -> Any:
    """The pooled standard deviation about the cells' means, of a column or of each of several."""
    sizes = np.bincount(codes)
    averaging = sparse.csr_array((1 / sizes[codes], (codes, np.arange(len(codes)))))
    squares = np.square(values - (averaging @ values)[codes]).sum(axis=0)
    return np.sqrt(squares / max(1, len(codes) - np.count_nonzero(sizes)))


def is_rounding(
    rows: pd.DataFrame, formula: Formula, codes: NDArray[np.intp], rounding: float
) -> bool:
    """Whether the values differ within cells only in their last digits."""
    measured = rows[response_columns(formula)].select_dtypes("floating").to_numpy()
    if not measured.size or len(codes) == len(set(codes.tolist())):
        return False
    return bool((spread_of(measured, codes) <= rounding * np.abs(measured).mean(axis=0)).all())
