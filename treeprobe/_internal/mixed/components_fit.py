"""Fits uncorrelated random effects by Newton's method, in a tenth of the general fitter's time."""

from collections.abc import Collection
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import linalg, optimize

from treeprobe._internal.design.formula import Formula
from treeprobe._internal.mixed.components import CrossProducts, Point
from treeprobe._internal.mixed.fit import Estimate, Fit
from treeprobe._internal.mixed.linear import UNDETERMINED_DF, LinearFit, fit_mixed
from treeprobe._internal.mixed.model_matrices import Design, Matrix, UnfittableError
from treeprobe._internal.mixed.tables import select_columns

MOST_STEPS, MOST_HALVINGS = 60, 30
SETTLED, CONVERGED = 1e-8, 1e-4  # how far the criterion could still fall
FLAT = 1e-7  # of the curvature that a variance would have if it alone were unknown
LARGEST_RATIO = 1e7  # past it, the residual variance is lost in rounding
RESIDUAL = "Residual"


class ComponentsFit(LinearFit):
    def __init__(self, design: Design, reml: bool = True, assumed: bool = False) -> None:
        """If `assumed`, nothing is estimated: each effect's variance is the residual one."""
        sums = CrossProducts(design, reml)
        self._components = sums.components
        if assumed:
            sizes = [each.block.scale[each.column] ** 2 for each in sums.components]
            at, converged = Point(sums, np.array(sizes)), True
        else:
            at, converged = _maximum(sums)
        self._at, variance = at, 1.0 if assumed else at.variance
        place = {(each.block.group, each.column): k for k, each in enumerate(sums.components)}
        order = [place[b.group, column] for b in design.blocks for column in range(len(b.names))]
        Fit.__init__(self, design, converged, design.blocks, np.sqrt(at.ratios[order]), variance)
        if reml:
            self.reml_criterion = at.criterion
        else:
            self.method, self.minus_2_loglik = "ML", at.criterion
        self.parameters = len(design.names) + len(order) + 1
        self.coefficients = (sums.start + at.solution[sums.effects :]) / sums.lengths
        covariance, *self._by_level = at.fixed_covariance()
        self.covariance = variance * covariance
        _, self._expected, observed = at.derivatives
        self._observed = self._expected if assumed else observed
        first, others = at.scores
        scores = [first, *(others[member > 0] for member in sums.members.T)]
        self.modes = {
            b.group: np.column_stack(
                [at.ratios[k] * scores[k] for k in (place[b.group, c] for c in range(len(b.names)))]
            )
            / b.scale
            for b in design.blocks
        }

    def _slopes(self, weights: Matrix) -> Matrix:
        """How an estimate's variance grows with each variance of the model, the residual last."""
        slopes = self._at.squares(*(part @ weights for part in self._by_level))
        variance = weights @ self.covariance @ weights / self.unit_variance
        return np.append(slopes, variance - slopes @ self._at.ratios)

    def shares(self, weights: Matrix) -> dict[str, float]:
        """How much of an estimate's variance comes from each grouping factor."""
        parts = self._slopes(weights) * np.append(self._at.ratios, 1)
        groups = [*(each.block.group for each in self._components), RESIDUAL]
        return dict(pd.Series(parts / parts.sum()).groupby(groups).sum())

    def test(self, weights: Matrix, uncertain: Collection[str] = ()) -> Estimate:
        """Satterthwaite's test. Like lmerTest, it takes a variance of 0 as known, unless its
        group is one of the `uncertain`."""
        variance, slopes = weights @ self.covariance @ weights, self._slopes(weights)
        is_free = np.append(self._at.ratios > 0, True)
        is_counted = is_free | [*(c.block.group in uncertain for c in self._components), True]
        is_counted &= is_free | (slopes > FLAT * slopes.max())
        sizes = np.sqrt(self._alone)

        def spectrum(curvature: Matrix, chosen: NDArray[np.bool_]) -> tuple[Matrix, Matrix]:
            scaled = (curvature / sizes / sizes[:, None])[np.ix_(chosen, chosen)]
            bends, directions = np.linalg.eigh(scaled)
            return bends, (slopes / sizes)[chosen] @ directions

        bends, along = spectrum(self._expected, np.ones(len(slopes), bool))
        # A variance that the rows say nothing of, as when an effect rests on one group.
        if np.linalg.norm(along[bends < FLAT]) > 1e-3 * np.linalg.norm(along):
            return Estimate.of(weights @ self.coefficients, variance, UNDETERMINED_DF)
        at_boundary = (is_counted != is_free).any()
        bends, along = spectrum(self._expected if at_boundary else self._observed, is_counted)
        df = (variance / self.unit_variance) ** 2 / np.sum(
            along[bends > FLAT] ** 2 / bends[bends > FLAT]
        )
        return Estimate.of(weights @ self.coefficients, variance, float(df))

    @property
    def _alone(self) -> Matrix:
        return _curvature_alone(self._at)

    def anova(self) -> list[dict[str, Any]]:
        return []  # the fixed effects are cell means

    def messages(self) -> list[str]:
        """A variance of 0 is no fault of a model that has every term that the design allows."""
        return [text for text in super().messages() if "aliasing" in text or "converge" in text]


def _curvature_alone(at: Point) -> Matrix:
    """A scale for each variance that, unlike its curvature, is never 0."""
    expected = np.diag(at.derivatives[1])
    counts = np.array([len(c.block.codes) / c.block.levels for c in at.sums.components])
    floors = np.append(counts / (1 + (1 + at.ratios.sum()) * counts), 1 / (1 + at.ratios.sum()))
    return np.asarray(np.maximum(expected, floors**2 / 100))


def _maximum(sums: CrossProducts) -> tuple[Point, bool]:
    at = Point(sums, np.full(len(sums.components), 0.3))
    gain = np.inf
    for _ in range(MOST_STEPS):
        variances = np.append(at.ratios, 1)
        step, is_newton = _step(at, variances)
        if (gain := float(-at.derivatives[0] @ step / 2)) < (
            SETTLED if is_newton else SETTLED / 100
        ):
            break
        if not (better := _downhill(at, variances, step)):
            break
        at = better
    if at.ratios.max() > LARGEST_RATIO / 10:
        raise UnfittableError("The effects leave no residual variation.")
    return at, bool(gain < CONVERGED)


def _step(at: Point, variances: Matrix) -> tuple[Matrix, bool]:
    """To the best variances, none negative, under a quadratic model of the criterion.

    Fisher's scoring is safe far from the optimum, and Newton's method quick near it.
    """
    gradient, expected, observed = at.derivatives
    sizes = np.sqrt(_curvature_alone(at))
    moves = (variances > 0) | (gradient < 0)

    def under(curvature: Matrix) -> Matrix:
        scaled = (curvature / sizes / sizes[:, None])[np.ix_(moves, moves)]
        root = linalg.cholesky(scaled + FLAT * np.eye(len(scaled)))
        shift = linalg.solve_triangular(root, (gradient / sizes)[moves], trans="T")
        target = variances.copy()
        best = optimize.nnls(root, root @ (variances * sizes)[moves] - shift, maxiter=1000)[0]
        target[moves] = best / sizes[moves]
        return target - variances

    step = under(expected)
    if -gradient @ step < 2:
        try:
            return under(observed), True
        except np.linalg.LinAlgError:
            pass
    return step, False


def _downhill(at: Point, variances: Matrix, step: Matrix) -> Point | None:
    for halvings in range(MOST_HALVINGS):
        *others, residual = variances + step / 2**halvings
        if residual * LARGEST_RATIO > max(others):
            try:
                if (there := Point(at.sums, np.array(others) / residual)).criterion < at.criterion:
                    return there
            except np.linalg.LinAlgError:
                pass
    return None


def fit_components(
    rows: pd.DataFrame, formula: Formula, reml: bool = True, assumed: bool = False
) -> Fit:
    """Each of the formula's random terms has one effect."""
    if not formula.random:
        return fit_mixed(rows, formula, reml=reml)
    design = Design(formula, select_columns(rows, formula.columns, "The table"))
    try:
        return ComponentsFit(design, reml, assumed)
    except np.linalg.LinAlgError as error:
        raise UnfittableError("The effects leave no residual variation.") from error
