"""Linear mixed models by REML, with Satterthwaite's degrees of freedom."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from treeprobe.core.formula import Formula, parse_formula
from treeprobe.stats.design import Design, Matrix, UnfittableError
from treeprobe.stats.likelihood import Likelihood
from treeprobe.stats.optimum import derivatives, minimise, positive_inverse
from treeprobe.stats.tables import select_columns

SINGULAR_BELOW = 1e-4  # lme4's threshold


@dataclass(frozen=True)
class Estimate:
    estimate: float
    se: float
    df: float
    t: float
    p: float
    lower: float  # of the 95% interval
    upper: float


class MixedFit:
    def __init__(self, design: Design, iterations: int = 1000) -> None:
        self.design = design
        likelihood = Likelihood(design)
        theta, self.converged = minimise(likelihood.criterion, likelihood.start, iterations)
        at = likelihood.evaluate(theta)
        self.reml_criterion = float(likelihood.criterion(theta)[0])
        self.residual_variance = variance = float(at.residual / likelihood.df)
        self.coefficients, self.covariance = at.coefficients, variance * at.covariance
        factors = likelihood.factors(theta)
        self.is_singular = any((np.abs(np.diag(f)) < SINGULAR_BELOW).any() for f in factors)
        self._factors = {
            block.group: factor / scale[:, None]
            for block, factor, scale in zip(
                likelihood.blocks, factors, likelihood.scales, strict=True
            )
        }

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
        """The t test of a weighted sum of the coefficients."""
        estimate, variance = weights @ self.coefficients, weights @ self.covariance @ weights
        slopes = self._covariance_slopes @ weights @ weights
        df = 2 * variance**2 / (slopes @ self._parameter_covariance @ slopes)
        se = np.sqrt(variance)
        margin = special.stdtrit(df, 0.975) * se
        p = 2 * special.stdtr(df, -abs(estimate / se))
        values = estimate, se, df, estimate / se, p, estimate - margin, estimate + margin
        return Estimate(*map(float, values))

    def random_covariance(self, group: str) -> Matrix:
        factor: Matrix = self._factors[group]
        return self.residual_variance * factor @ factor.T

    def r_squared(self) -> dict[str, float]:
        """Nakagawa's, with the mean diagonal of ZGZ' as the random variance."""
        fixed = float(np.var(self.design.fixed @ self.coefficients, ddof=1))
        random = sum(
            float(np.mean(np.sum(b.values @ self.random_covariance(b.group) * b.values, axis=1)))
            for b in self.design.blocks
        )
        total = fixed + random + self.residual_variance
        return {"marginal": fixed / total, "conditional": (fixed + random) / total}

    def messages(self) -> list[str]:
        design, messages = self.design, []
        if design.incomplete_rows:
            messages.append(f"{design.incomplete_rows:,} rows with missing values were left out.")
        messages += [
            f"'{variable}' has only the level {levels[0]} in these rows, so it has no effect."
            for variable, levels in design.levels.items()
            if len(levels) == 1
        ]
        if design.dropped:
            messages.append(
                f"The rows cannot tell {', '.join(design.dropped)} from the other columns "
                "(aliasing), so the model leaves that out."
            )
        if self.is_singular:
            messages.append(
                "The fit is singular: a random effect has no variance, or is perfectly "
                "correlated with others. The rows cannot support every random effect."
            )
        if not self.converged:
            messages.append(
                "The fit did not converge, so its numbers cannot be relied on. "
                "Try fewer random effects."
            )
        return messages

    def summary(self) -> dict[str, Any]:
        """Everything about the fit, as plain values for JSON."""
        design = self.design
        components: list[dict[str, Any]] = []
        correlations = []
        for block in design.blocks:
            covariance = self.random_covariance(block.group)
            sds = np.sqrt(np.diag(covariance)).tolist()
            components += [
                {"group": block.group, "term": name, "variance": sd**2, "sd": sd}
                for name, sd in zip(block.names, sds, strict=True)
            ]
            correlations += [
                {
                    "group": block.group,
                    "term1": block.names[i],
                    "term2": block.names[j],
                    "covariance": covariance[i, j],
                    "correlation": covariance[i, j] / sds[i] / sds[j] if sds[i] * sds[j] else None,
                }
                for i, j in combinations(range(len(sds)), 2)
                if block.free[j, i]
            ]
        variance = self.residual_variance
        components.append(
            {"group": "Residual", "term": None, "variance": variance, "sd": variance**0.5}
        )
        return {
            "formula": design.formula.text,
            "method": "REML",
            "n_obs": len(design.frame),
            "n_groups": {block.group: block.levels for block in design.blocks},
            "levels": {str(variable): levels for variable, levels in design.levels.items()},
            "dropped_columns": design.dropped,
            "reml_criterion": self.reml_criterion,
            "fixed_effects": [
                {"term": name, **asdict(self.test(weights))}
                for name, weights in zip(design.names, np.eye(len(design.names)), strict=True)
            ],
            "variance_components": components,
            "correlations": correlations,
            "is_singular": self.is_singular,
            "converged": self.converged,
            "r2": self.r_squared(),
            "messages": self.messages(),
        }


def fit_mixed(
    frame: pd.DataFrame,
    formula: str | Formula,
    references: Mapping[str, str] | None = None,
    iterations: int = 1000,
) -> MixedFit:
    """Fit an lme4 formula. Factors are simple coded against their level in `references`."""
    parsed = parse_formula(formula) if isinstance(formula, str) else formula
    design = Design(parsed, select_columns(frame, parsed.columns, "The table"), references)
    try:
        with np.errstate(invalid="raise", divide="raise"):
            fit = MixedFit(design, iterations)
            fit.summary()
    except (np.linalg.LinAlgError, FloatingPointError) as error:
        raise UnfittableError(
            "The fit broke down, as when the effects leave no residual variation."
        ) from error
    return fit
