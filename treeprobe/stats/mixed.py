"""Linear mixed models by REML, with Satterthwaite's degrees of freedom."""

from collections.abc import Mapping
from typing import Any, Literal

import numpy as np
import pandas as pd

from treeprobe.core.formula import Formula, parse_formula
from treeprobe.stats.binomial import BinomialFit
from treeprobe.stats.design import Design, Matrix, UnfittableError
from treeprobe.stats.fit import Estimate, Fit
from treeprobe.stats.likelihood import Likelihood, identity_theta
from treeprobe.stats.optimum import derivatives, minimise, positive_inverse
from treeprobe.stats.tables import select_columns

Family = Literal["gaussian", "binomial"]


class LinearFit(Fit):
    method = "REML"

    def __init__(self, design: Design, iterations: int = 1000) -> None:
        likelihood = Likelihood(design)
        start = identity_theta(likelihood.blocks)
        theta, converged = minimise(likelihood.criterion, start, iterations)
        at = likelihood.evaluate(theta)
        variance = float(at.residual / likelihood.df)
        super().__init__(design, converged, likelihood.blocks, theta, variance)
        self.reml_criterion = float(likelihood.criterion(theta)[0])
        self.coefficients, self.covariance = at.coefficients, variance * at.covariance

        # Satterthwaite needs the variance parameters' own covariance: theta and log sigma^2.
        def gradient(parameters: Matrix) -> Matrix:
            near, precision = likelihood.evaluate(parameters[:-1]), np.exp(-parameters[-1])
            of_theta = near.determinant_gradient + near.residual_gradient * precision / variance
            return np.append(of_theta, likelihood.df - near.residual * precision / variance)

        def covariance(parameters: Matrix) -> Matrix:
            near = likelihood.evaluate(parameters[:-1])
            return np.asarray(np.exp(parameters[-1]) * variance * near.covariance)

        optimum = np.append(theta, 0)
        self._parameter_covariance = 2 * positive_inverse(derivatives(gradient, optimum))
        self._covariance_slopes = derivatives(covariance, optimum)

    def test(self, weights: Matrix) -> Estimate:
        variance = weights @ self.covariance @ weights
        slopes = self._covariance_slopes @ weights @ weights
        df = 2 * variance**2 / (slopes @ self._parameter_covariance @ slopes)
        return Estimate.of(weights @ self.coefficients, variance, float(df))

    def summary(self) -> dict[str, Any]:
        summary: dict[str, Any] = super().summary() | {"reml_criterion": self.reml_criterion}
        summary["variance_components"].append(
            {"group": "Residual", "term": None, "variance": self._unit, "sd": self._unit**0.5}
        )
        return summary


def fit_mixed(
    frame: pd.DataFrame,
    formula: str | Formula,
    references: Mapping[str, str] | None = None,
    *,
    family: Family = "gaussian",
    iterations: int = 1000,
) -> Fit:
    """Fit an lme4 formula. Factors are simple coded against their level in `references`."""
    parsed = parse_formula(formula) if isinstance(formula, str) else formula
    design = Design(parsed, select_columns(frame, parsed.columns, "The table"), references)
    try:
        with np.errstate(invalid="raise", divide="raise"):
            fit = (BinomialFit if family == "binomial" else LinearFit)(design, iterations)
            fit.summary()
    except (np.linalg.LinAlgError, FloatingPointError) as error:
        raise UnfittableError(
            "The fit broke down, as when the effects leave no residual variation."
        ) from error
    return fit
