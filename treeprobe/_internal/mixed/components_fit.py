"""Fits uncorrelated random effects by Newton's method, in a tenth of the general fitter's time."""

from collections.abc import Collection
from functools import cache
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import linalg, optimize

from treeprobe._internal.design.formula import Formula, RandomTerm, Term
from treeprobe._internal.mixed.components import CrossProducts, Point
from treeprobe._internal.mixed.fit import Estimate, Fit
from treeprobe._internal.mixed.linear import UNDETERMINED_DF, LinearFit, fit_mixed
from treeprobe._internal.mixed.model_matrices import Design, Matrix, UnfittableError
from treeprobe._internal.mixed.tables import select_columns
from treeprobe._internal.records import replace

MOST_STEPS, MOST_HALVINGS = 60, 30
MOST_REWEIGHTINGS, SETTLED_WEIGHTS = 3, 0.02
SETTLED, CONVERGED = 1e-8, 1e-4  # how far the criterion could still fall
FLAT = 1e-7  # of the curvature that a variance would have if it alone were unknown
LARGEST_RATIO = 1e7  # past it, the residual variance is lost in rounding
RESIDUAL = "Residual"


class ComponentsFit(LinearFit):
    def __init__(
        self,
        design: Design,
        reml: bool = True,
        assumed: bool = False,
        groups: NDArray[np.intp] | None = None,
    ) -> None:
        """If `assumed`, nothing is estimated: each effect's variance is the residual one.

        `groups` numbers the sets of rows that each have a residual variance of their own.
        """
        sums = CrossProducts(design, reml, np.ones(len(design.frame)))
        if assumed:
            sizes = [each.block.scale[each.column] ** 2 for each in sums.components]
            at, converged = Point(sums, np.array(sizes)), True
        else:
            at, converged = _maximum(Point(sums, np.full(len(sums.components), 0.3)))
            if groups is not None:
                at, converged = _reweighted(design, at, converged, groups)
        sums = at.sums
        self._components, self.precisions = sums.components, sums.precisions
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
        self.modes = {b.group: np.zeros((b.levels, len(b.names))) for b in design.blocks}
        ends = np.cumsum([len(each.levels) for each in sums.components])
        scores = np.split(np.concatenate(at.scores), ends[:-1])
        for each, ratio, own in zip(sums.components, at.ratios, scores, strict=True):
            modes = ratio * own / each.block.scale[each.column]
            self.modes[each.block.group][each.levels, each.column] = modes

    def row_weights(self, weights: Matrix) -> Matrix:
        """Those whose sum with the response is this sum of the coefficients."""
        return self._at.row_weights(weights)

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
    counts = np.array([len(c.block.codes) / len(c.levels) for c in at.sums.components])
    floors = np.append(counts / (1 + (1 + at.ratios.sum()) * counts), 1 / (1 + at.ratios.sum()))
    return np.asarray(np.maximum(expected, floors**2 / 100))


def _reweighted(
    design: Design, at: Point, converged: bool, groups: NDArray[np.intp]
) -> tuple[Point, bool]:
    """Weights each group's rows by the inverse of its residual variance, and fits again."""
    for _ in range(MOST_REWEIGHTINGS):
        squares, dfs = at.residual_sums(groups)
        # One more df at the pooled variance keeps a group that never varies from a weight of inf.
        variances = (squares + squares.sum() / dfs.sum()) / (dfs + 1)
        precisions = (variances.max() / variances)[groups]
        if np.allclose(precisions, at.sums.precisions, rtol=SETTLED_WEIGHTS):
            break
        start = at.ratios * at.variance / variances.max()
        at, converged = _maximum(Point(CrossProducts(design, at.sums.reml, precisions), start))
    return at, converged


def _maximum(at: Point) -> tuple[Point, bool]:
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
    # A variance that the rows say nothing of would wander off, so it stays where it is.
    moves = ((variances > 0) | (gradient < 0)) & (np.diag(expected) > FLAT * sizes**2)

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


def supported_by(rows: pd.DataFrame, formula: Formula) -> Formula:
    """Without the random terms to which these rows leave one level, or one for each row."""

    def is_supported(part: RandomTerm) -> bool:
        has_effect = all(rows[each.column].any() for term in part.terms for each in term)
        return has_effect and 1 < levels(part.group) < len(rows)

    @cache
    def levels(group: Term) -> int:
        return int(rows.groupby([each.column for each in group], observed=True).ngroups)

    return replace(formula, random=tuple(filter(is_supported, formula.random)))


def fit_components(
    rows: pd.DataFrame, formula: Formula, reml: bool = True, assumed: bool = False, by: str = ""
) -> Fit:
    """Each random term has one effect. Each value of the column `by` has its residual variance."""
    formula = supported_by(rows, formula)
    if not formula.random:
        return fit_mixed(rows, formula, reml=reml)
    design = Design(formula, select_columns(rows, formula.columns, "The table"))
    groups = pd.factorize(rows.loc[design.frame.index, by])[0] if by else None
    try:
        return ComponentsFit(design, reml, assumed, groups)
    except np.linalg.LinAlgError as error:
        raise UnfittableError("The effects leave no residual variation.") from error
