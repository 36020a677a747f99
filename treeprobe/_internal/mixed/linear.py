"""Linear mixed models by REML or ML, with Satterthwaite's degrees of freedom."""

from collections.abc import Mapping
from typing import Any, Literal

import numpy as np
import pandas as pd
from scipy import special

from treeprobe._internal.design import defaults
from treeprobe._internal.design.formula import Coding, Formula, parse_formula
from treeprobe._internal.errors import TreeprobeError
from treeprobe._internal.mixed.binomial import BinomialFit
from treeprobe._internal.mixed.fit import Estimate, Fit
from treeprobe._internal.mixed.likelihood import Likelihood, identity_theta
from treeprobe._internal.mixed.model_matrices import (
    Design,
    Matrix,
    UnfittableError,
    independent_columns,
)
from treeprobe._internal.mixed.optimum import STARTS, derivatives, minimise, positive_inverse
from treeprobe._internal.mixed.tables import select_columns

Family = Literal["gaussian", "binomial"]

# Along a ridge the likelihood is flat, and Satterthwaite's formula leaves that direction out.
# A standard error that changes along it is arbitrary, as when an effect rests on one group.
RIDGE_CURVATURE, RIDGE_SLOPE, UNDETERMINED_DF = 1e-4, 0.01, 0.01


class LinearFit(Fit):
    method = "REML"

    def __init__(self, design: Design, iterations: int = 1000, reml: bool = True) -> None:
        if design.outcomes or design.trials is not None:
            held = "'{}' and '{}'".format(*design.outcomes) if design.outcomes else "two counts"
            raise UnfittableError(
                f"'{design.formula.response}' needs numbers, but has {held}. That takes a "
                "binomial model: treeprobe fit --family binomial."
            )
        likelihood = Likelihood(design, reml)
        start = identity_theta(likelihood.blocks)
        # Rival minima come from factors with few levels, so a large model needs one start.
        tries = 1 if likelihood.is_large else STARTS
        theta, converged = minimise(likelihood.criterion, start, iterations, tries)
        at = likelihood.evaluate(theta)
        variance = float(at.residual / likelihood.df)
        super().__init__(design, converged, likelihood.blocks, theta, variance)
        criterion = float(likelihood.criterion(theta)[0])
        if reml:
            self.reml_criterion = criterion
        else:
            self.method, self.minus_2_loglik = "ML", criterion
        self.parameters = len(design.names) + len(theta) + 1
        self.coefficients, self.covariance = at.coefficients, variance * at.covariance
        # Each group's predicted random effects, shaped (levels, effects).
        self.modes = {
            b.group: m / b.scale for b, m in zip(likelihood.blocks, at.modes, strict=True)
        }

        # Satterthwaite needs the variance parameters' own covariance: theta and log sigma^2.
        def gradient_and_covariance(parameters: Matrix) -> Matrix:
            near, scale = likelihood.evaluate(parameters[:-1]), np.exp(parameters[-1]) * variance
            of_theta = near.determinant_gradient + near.residual_gradient / scale
            of_sigma = likelihood.df - near.residual / scale
            return np.concatenate([of_theta, [of_sigma], scale * near.covariance.ravel()])

        both = derivatives(gradient_and_covariance, np.append(theta, 0))
        curvature, slopes = np.hsplit(both, [len(both)])
        self._parameter_covariance = 2 * positive_inverse(curvature)
        bends, directions = np.linalg.eigh((curvature + curvature.T) / 2)
        self._ridges = directions[:, np.abs(bends) < RIDGE_CURVATURE]
        self._covariance_slopes = slopes.reshape(-1, *self.covariance.shape)

    def fitted(self) -> Matrix:
        """Each row's prediction, with its groups' random effects."""
        random = (np.sum(b.values * self.modes[b.group][b.codes], 1) for b in self.design.blocks)
        return np.asarray(self.design.fixed @ self.coefficients + self.design.offset + sum(random))

    def joint_test(self, weights: Matrix) -> dict[str, float]:
        """An F test, with Fai and Cornelius's extension of Satterthwaite's df."""
        directions = np.linalg.eigh(weights @ self.covariance @ weights.T)[1]
        tests = [self.test(row) for row in directions.T @ weights]
        ratio, dfs = float(np.mean([each.t**2 for each in tests])), [each.df for each in tests]
        df = dfs[0]
        if len(dfs) > 1:
            expected = sum(each / (each - 2) for each in dfs) if min(dfs) > 2 else None
            df = 2 * expected / (expected - len(dfs)) if expected else 2.0
        return {
            "sum_sq": ratio * self.unit_variance * len(dfs), "mean_sq": ratio * self.unit_variance,
            "num_df": len(dfs), "den_df": df, "F": ratio,
            "p": float(special.fdtrc(len(dfs), df, ratio)),
        }  # fmt: skip

    def test(self, weights: Matrix) -> Estimate:
        variance = weights @ self.covariance @ weights
        slopes = self._covariance_slopes @ weights @ weights
        df = float(2 * variance**2 / (slopes @ self._parameter_covariance @ slopes))
        if np.linalg.norm(slopes @ self._ridges) > RIDGE_SLOPE * variance:
            df = UNDETERMINED_DF
        return Estimate.of(weights @ self.coefficients, variance, df)

    def summary(self) -> dict[str, Any]:
        summary: dict[str, Any] = super().summary()
        if self.method == "REML":
            summary["reml_criterion"] = self.reml_criterion
        summary["variance_components"].append(
            {
                "group": "Residual",
                "term": None,
                "variance": self.unit_variance,
                "sd": self.unit_variance**0.5,
            }
        )
        return summary


def fit_mixed(
    frame: pd.DataFrame,
    formula: str | Formula,
    references: Mapping[str, str] | None = None,
    *,
    family: Family = "gaussian",
    iterations: int = 1000,
    coding: Coding = defaults.CODING,
    reml: bool = True,
) -> Fit:
    """Fit an lme4 formula. Factors are coded against their level in `references`."""
    parsed = parse_formula(formula) if isinstance(formula, str) else formula
    design = Design(parsed, select_columns(frame, parsed.columns, "The table"), references, coding)
    try:
        with np.errstate(invalid="raise", divide="raise"):
            fit: Fit = (
                BinomialFit(design, iterations)
                if family == "binomial"
                else LinearFit(design, iterations, reml)
            )
            fit.effects()
    except (np.linalg.LinAlgError, FloatingPointError) as error:
        raise UnfittableError(
            "The fit broke down, as when the effects leave no residual variation."
        ) from error
    return fit


def likelihood_ratio(first: Fit, second: Fit) -> dict[str, Any]:
    """The test of the larger of two nested models against the smaller. Both must be ML fits."""
    small, large = sorted((first, second), key=lambda fit: fit.parameters)
    if small.minus_2_loglik is None or large.minus_2_loglik is None:
        raise TreeprobeError("Likelihoods can only be compared between ML fits, not REML ones.")
    outcomes = [(fit.design.response, fit.design.trials) for fit in (small, large)]
    if not all(map(np.array_equal, *outcomes)):
        raise UnfittableError(
            "The two models differ in their response or their rows. Likelihoods can be compared "
            "only for one response, on the rows that are complete for both."
        )
    df = large.parameters - small.parameters
    chisq = max(0.0, small.minus_2_loglik - large.minus_2_loglik)
    if not df or not _is_nested(small.design, large.design):
        return {"nested": False}
    return {"nested": True, "chisq": chisq, "df": df, "p": float(special.chdtrc(df, chisq))}


def _is_nested(small: Design, large: Design) -> bool:
    def spans(outer: Matrix, inner: Matrix) -> bool:
        return bool(max(independent_columns(np.hstack([outer, inner]))) < outer.shape[1])

    fixed = np.column_stack([small.fixed, small.offset - large.offset])
    return spans(large.fixed, fixed) and all(
        any(
            np.array_equal(block.codes, other.codes) and spans(other.values, block.values)
            for other in large.blocks
        )
        for block in small.blocks
    )
