"""What linear and binomial fits share: tests, variance components, R2 and the summary."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from itertools import combinations
from typing import Any

import numpy as np
from scipy import special

from treeprobe._internal.mixed.likelihood import cholesky_factors
from treeprobe._internal.mixed.model_matrices import Design, Matrix, RandomBlock
from treeprobe._internal.mixed.type3 import type3_weights
from treeprobe._internal.running.warnings import counted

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

    @property
    def is_informative(self) -> bool:
        """Under 1 df the interval is astronomical, as when an effect rests on one group."""
        return self.df >= 1

    @classmethod
    def of(cls, estimate: Any, variance: Any, df: float) -> "Estimate":
        se = np.sqrt(variance)
        margin = special.stdtrit(df, 0.975) * se
        p = 2 * special.stdtr(df, -abs(estimate / se))
        values = estimate, se, df, estimate / se, p, estimate - margin, estimate + margin
        return cls(*map(float, values))


class Fit(ABC):
    method: str
    coefficients: Matrix
    covariance: Matrix
    parameters: int  # how many were estimated
    minus_2_loglik: float | None = None  # None under REML

    def __init__(
        self,
        design: Design,
        converged: bool,
        blocks: Sequence[RandomBlock],
        theta: Matrix,
        unit: float = 1.0,
    ) -> None:
        """`theta` goes by `blocks`, and gives the random variances in multiples of `unit`."""
        self.design, self.converged, self.unit_variance = design, converged, unit
        factors = cholesky_factors(blocks, theta)
        self.is_singular = any((np.abs(np.diag(f)) < SINGULAR_BELOW).any() for f in factors)
        self.factors = {b.group: f / b.scale[:, None] for b, f in zip(blocks, factors, strict=True)}

    @abstractmethod
    def test(self, weights: Matrix) -> Estimate:
        """The test of a weighted sum of the coefficients."""

    @abstractmethod
    def joint_test(self, weights: Matrix) -> dict[str, float]:
        """The test that several such sums, one per row of `weights`, are all zero."""

    def anova(self) -> list[dict[str, Any]]:
        """The type III test of each fixed term."""
        return [
            {"term": term, **self.joint_test(weights)}
            for term, weights in type3_weights(self.design).items()
        ]

    @property
    def aic(self) -> float | None:
        return None if self.minus_2_loglik is None else self.minus_2_loglik + 2 * self.parameters

    def effects(self) -> dict[str, Estimate]:
        names = self.design.names
        return dict(zip(names, map(self.test, np.eye(len(names))), strict=True))

    def _residual_variance(self) -> float:
        return self.unit_variance

    def random_covariance(self, group: str) -> Matrix:
        factor: Matrix = self.factors[group]
        return self.unit_variance * factor @ factor.T

    def _random_variance(self) -> float:
        return sum(
            float(np.mean(np.sum(b.values @ self.random_covariance(b.group) * b.values, axis=1)))
            for b in self.design.blocks
        )

    def spread(self) -> float:
        """The standard deviation of a row about the fixed effects, the unit of effect sizes."""
        return float(np.sqrt(self._random_variance() + self._residual_variance()))

    def r_squared(self) -> dict[str, float]:
        """Nakagawa's, with the mean diagonal of ZGZ' as the random variance."""
        fixed = float(np.var(self.design.fixed @ self.coefficients, ddof=1))
        random = self._random_variance()
        total = fixed + random + self._residual_variance()
        return {"marginal": fixed / total, "conditional": (fixed + random) / total}

    def messages(self) -> list[str]:
        design, messages = self.design, []
        if count := design.incomplete_rows:
            verb = "was" if count == 1 else "were"
            messages.append(f"{counted(count, 'row')} with missing values {verb} left out.")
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
        if vague := [name for name, test in self.effects().items() if not test.is_informative]:
            messages.append(
                f"Disregard {' and '.join(vague)}, with under 1 degree of freedom: the rows "
                "behind them come from too few levels of a grouping factor."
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
        likelihood = {"minus_2_loglik": self.minus_2_loglik, "aic": self.aic}
        return {
            "formula": design.formula.text,
            "method": self.method,
            **({} if self.aic is None else likelihood),
            "coding": {"scheme": design.coding},
            "n_obs": len(design.frame),
            "n_groups": {block.group: block.levels for block in design.blocks},
            "levels": {str(variable): levels for variable, levels in design.levels.items()},
            "dropped_columns": design.dropped,
            "fixed_effects": [
                {"term": name, **asdict(test)} for name, test in self.effects().items()
            ],
            "anova_type3": self.anova(),
            "variance_components": components,
            "correlations": correlations,
            "is_singular": self.is_singular,
            "converged": self.converged,
            "r2": self.r_squared(),
            "messages": self.messages(),
        }


def holm(p_values: Sequence[float]) -> list[float]:
    """As statsmodels' and R's. The former takes most of a second to import."""
    order, corrected = np.argsort(p_values), np.empty(len(p_values))
    steps = np.asarray(p_values)[order] * np.arange(len(order), 0, -1)
    corrected[order] = np.minimum(1, np.maximum.accumulate(steps))
    return list(corrected.tolist())


def correct(rows: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Give each of a table's rows that has a p its `p_holm`, corrected over all such rows."""
    tested = [row for row in rows if "p" in row]
    for row, corrected in zip(tested, holm([row["p"] for row in tested]), strict=True):
        row["p_holm"] = corrected
    return rows
