"""Least squares in which each group of rows has its own variance: Welch's test, with covariates."""

import numpy as np
from numpy.typing import NDArray

from treeprobe._internal.mixed.fit import Estimate
from treeprobe._internal.mixed.model_matrices import Matrix


class WelchTest:
    """Of a weighted sum of the coefficients. The `predictors` must be independent columns."""

    def __init__(
        self, predictors: Matrix, values: Matrix, weights: Matrix, groups: NDArray[np.intp]
    ) -> None:
        solver = np.linalg.pinv(predictors)
        self.row_weights: Matrix = weights @ solver
        self.estimate = float(self.row_weights @ values)
        # By group:
        residuals = values - predictors @ (solver @ values)
        self.squares = np.bincount(groups, residuals**2).astype(float)
        self.dfs = np.bincount(groups, 1 - np.sum(predictors * solver.T, axis=1)).astype(float)
        self._shares = np.bincount(groups, self.row_weights**2)

    def result(self, squares: Matrix) -> Estimate:
        """With these sums of squares in the place of the groups' own."""
        parts = self._shares * squares / self.dfs
        df = parts.sum() ** 2 / np.sum(parts**2 / self.dfs)
        return Estimate.of(self.estimate, parts.sum(), round(df, 9))
