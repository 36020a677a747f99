"""Logistic mixed models, by the Laplace approximation with its exact gradient."""

from typing import Any

import numpy as np
import pandas as pd
from scipy import linalg, sparse, special

from treeprobe._internal.mixed.column_values import place
from treeprobe._internal.mixed.fit import Estimate, Fit
from treeprobe._internal.mixed.likelihood import (
    MOST_DENSE_EFFECTS,
    cholesky_factors,
    identity_theta,
)
from treeprobe._internal.mixed.model_matrices import Design, Matrix, UnfittableError
from treeprobe._internal.mixed.optimum import STARTS, derivatives, minimise, positive_inverse

MODE_STEPS = 100
SEPARATED_FROM = 12  # a log-odds that only a cell with a single outcome reaches


class Laplace:
    """The deviance as a function of theta followed by the coefficients of unit-sized columns."""

    def __init__(self, design: Design) -> None:
        self.blocks = design.blocks
        sizes = [block.levels * len(block.names) for block in self.blocks]
        if sum(sizes) > MOST_DENSE_EFFECTS:
            raise UnfittableError(f"A binomial model may have {MOST_DENSE_EFFECTS} random effects.")
        # Rows with the same predictors and groups count as one cell.
        parts = [
            design.fixed,
            design.offset,
            *(part for b in self.blocks for part in (b.codes, b.values)),
        ]
        _, rows, cell = np.unique(np.column_stack(parts), True, return_inverse=True, axis=0)
        self.trials = np.bincount(cell, design.trials)
        self.successes = np.bincount(cell, design.response)
        self._offset = design.offset[rows]
        self.fixed, triangle = np.linalg.qr(design.fixed[rows] / len(rows) ** 0.5)
        self.fixed, self.to_columns = self.fixed * len(rows) ** 0.5, np.linalg.inv(triangle)
        self.values = [(block.values / block.scale)[rows] for block in self.blocks]
        positions = [
            start + block.codes[rows, None] * len(block.names) + np.arange(len(block.names))
            for block, start in zip(self.blocks, np.cumsum([0, *sizes]), strict=False)
        ]
        self.positions = np.hstack([np.empty((len(rows), 0), np.intp), *positions])
        self.effects = sum(sizes)
        self._last_mode = np.zeros(self.effects)
        self.theta_size = len(identity_theta(self.blocks))

    def criterion(self, parameters: Matrix) -> tuple[float, Matrix]:
        theta, beta = np.split(parameters, [self.theta_size])
        factors = cholesky_factors(self.blocks, theta)
        loadings = np.hstack([self.positions[:, :0], *map(np.matmul, self.values, factors)])
        cells, each = loadings.shape
        spread = sparse.csr_array(
            (loadings.ravel(), self.positions.ravel(), np.arange(cells + 1) * each),
            shape=(cells, self.effects),
        )
        mode, deviance, chance, root = self._mode(spread, self.fixed @ beta + self._offset)
        residuals, weights = self.successes - self.trials * chance, self._weights(chance)

        # The log determinant depends on the weights, which move with the mode.
        inverse = linalg.cho_solve((root, True), np.eye(self.effects))
        near = inverse[self.positions[:, :, None], self.positions[:, None]]
        through = np.einsum("ijk,ik->ij", near, loadings)
        tilt = (through * loadings).sum(axis=1) * weights * (1 - 2 * chance)
        shift = inverse @ (spread.T @ tilt)
        of_predictor = tilt - weights * (spread @ shift) - 2 * residuals
        of_loadings = of_predictor[:, None] * mode[self.positions] + 2 * weights[:, None] * through
        of_loadings += residuals[:, None] * shift[self.positions]
        by_block = np.hsplit(of_loadings, np.cumsum([len(factor) for factor in factors], dtype=int))
        gradients = [
            (values.T @ part)[block.free]
            for block, values, part in zip(self.blocks, self.values, by_block, strict=False)
        ]
        value = deviance + 2 * np.log(np.diag(root)).sum()
        return value, np.concatenate([*gradients, self.fixed.T @ of_predictor])

    def _weights(self, chance: Matrix) -> Matrix:
        return np.asarray(self.trials * chance * (1 - chance))

    def _mode(self, spread: Any, offset: Matrix) -> tuple[Matrix, float, Matrix, Matrix]:
        """The likeliest random effects, with their deviance, chances and Cholesky root."""

        def penalised(effects: Matrix) -> float:
            odds = offset + spread @ effects
            losses = self.trials * np.logaddexp(0, odds) - self.successes * odds
            return float(2 * losses.sum() + effects @ effects)

        mode = min((np.zeros(self.effects), self._last_mode), key=penalised)
        across = spread.T.tocsr()
        for _ in range(MODE_STEPS):
            deviance, chance = penalised(mode), special.expit(offset + spread @ mode)
            weighted = spread.astype(float)
            weighted.data *= np.repeat(self._weights(chance), self.positions.shape[1])
            weighted = across @ weighted
            root = np.linalg.cholesky(weighted.toarray() + np.eye(self.effects))
            slope = across @ (self.successes - self.trials * chance) - mode
            step = linalg.cho_solve((root, True), slope)
            if np.abs(step).max(initial=0) < 1e-10:
                self._last_mode = mode
                return mode, deviance, chance, root
            while penalised(mode + step) > deviance + 1e-8:
                step /= 2
            mode = mode + step
        raise np.linalg.LinAlgError("the random effects did not settle")


class BinomialFit(Fit):
    method = "ML, Laplace approximation, binomial family, logit link"

    def __init__(self, design: Design, iterations: int = 1000) -> None:
        successes, trials = design.response, design.trials
        if trials is None and set(successes.tolist()) != {0, 1}:
            other = pd.Series(~np.isin(successes, (0, 1)), design.frame.index)
            has = f" It has {successes[other][0]:g}{place(other)}." if other.any() else ""
            raise UnfittableError(
                f"A binomial model needs '{design.formula.response}' to hold both 0 and 1, or "
                f"two words, and nothing else.{has} For counts, write cbind(successes, failures)."
            )
        laplace = Laplace(design)
        start = np.concatenate([identity_theta(design.blocks), np.zeros(len(design.names))])
        has_slopes = any(len(block.names) > 1 for block in design.blocks)
        tries = STARTS if has_slopes else 2  # rival minima come mostly with correlations
        optimum, converged = minimise(laplace.criterion, start, iterations, tries)
        theta, beta = np.split(optimum, [laplace.theta_size])
        super().__init__(design, converged, design.blocks, theta)
        self.minus_2_loglik = float(laplace.criterion(optimum)[0])
        if trials is not None:  # the log of the ways to order each row's outcomes, as in glmer
            ways = -np.log1p(trials) - special.betaln(successes + 1, trials - successes + 1)
            self.minus_2_loglik -= 2 * float(ways.sum())
        self.parameters = len(optimum)
        curvature = derivatives(lambda point: laplace.criterion(point)[1], optimum)
        covariance = 2 * positive_inverse(curvature)[len(theta) :, len(theta) :]
        self.coefficients = laplace.to_columns @ beta
        self.covariance = laplace.to_columns @ covariance @ laplace.to_columns.T
        if self._separates():
            raise UnfittableError(
                "Some combination of the predictors has only one outcome (separation), so its "
                "log-odds are infinite. Remove those rows or that term."
            )

    def _separates(self) -> bool:
        """Whether the rows that are not predicted with certainty leave an effect undetermined."""
        fixed = self.design.fixed
        uncertain = fixed[np.abs(fixed @ self.coefficients + self.design.offset) <= SEPARATED_FROM]
        if len(uncertain) == len(fixed):
            return False
        return bool(not len(uncertain) or np.linalg.matrix_rank(uncertain) < fixed.shape[1])

    def test(self, weights: Matrix) -> Estimate:
        """The Wald test, which is a t test with infinite df."""
        return Estimate.of(weights @ self.coefficients, weights @ self.covariance @ weights, np.inf)

    def joint_test(self, weights: Matrix) -> dict[str, float]:
        sums = weights @ self.coefficients
        chisq = float(sums @ np.linalg.solve(weights @ self.covariance @ weights.T, sums))
        df = len(weights)
        return {"wald_chisq": chisq, "df": df, "p": float(special.chdtrc(df, chisq))}

    def _residual_variance(self) -> float:
        return float(np.pi**2 / 3)  # of the logistic distribution, for R2

    def messages(self) -> list[str]:
        outcomes = self.design.outcomes
        success = (
            ["The success is '{1}', and the failure '{0}'.".format(*outcomes)] if outcomes else []
        )
        return success + super().messages()

    def summary(self) -> dict[str, Any]:
        summary: dict[str, Any] = super().summary()
        if self.design.outcomes:
            summary["failure_level"], summary["success_level"] = self.design.outcomes
        summary["fixed_effects"] = [
            {"z" if key == "t" else key: value for key, value in effect.items() if key != "df"}
            for effect in summary["fixed_effects"]
        ]
        return summary
