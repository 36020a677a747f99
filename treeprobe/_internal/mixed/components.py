"""The likelihood of a mixed model whose random effects are uncorrelated, with exact curvature.

The rows' covariance is sigma^2 H, where H = I + sum of ratio_k Z_k Z_k'. P is H's inverse with
the fixed effects projected out. The term with the most levels is eliminated level by level, and
only the others and the fixed effects, "the rest", meet in a dense matrix.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import linalg, sparse

from treeprobe._internal.mixed.likelihood import MOST_DENSE_EFFECTS, cholesky_inverse
from treeprobe._internal.mixed.model_matrices import Design, Matrix, RandomBlock, UnfittableError


@dataclass
class Component:
    """One random effect of one grouping factor."""

    block: RandomBlock
    column: int

    @cached_property
    def indicators(self) -> sparse.csr_array:
        block, rows = self.block, len(self.block.codes)
        values = block.values[:, self.column] / block.scale[self.column]
        return sparse.csr_array((values, block.codes, np.arange(rows + 1)), (rows, block.levels))


class CrossProducts:
    """Formed once, so that an evaluation does not touch the rows."""

    def __init__(self, design: Design, reml: bool) -> None:
        every = [Component(b, column) for b in design.blocks for column in range(len(b.names))]
        self.components = sorted(every, key=lambda each: -each.block.levels)
        rows, self.fixed_count = design.fixed.shape
        self.reml, self.df = reml, rows - self.fixed_count * reml
        first, *others = [each.indicators for each in self.components]
        sizes = [each.shape[1] for each in others]
        if (effects := sum(sizes)) > MOST_DENSE_EFFECTS:
            raise UnfittableError(
                f"Besides its largest grouping factor, the model has {effects:,} random effects, "
                f"and the limit is {MOST_DENSE_EFFECTS:,}. Use fewer levels of a slot or item."
            )
        self.effects = effects
        self.members = np.repeat(np.eye(len(sizes)), sizes, axis=0)  # (effects, other terms)
        # Columns of unit length, and least-squares residuals for y, keep the digits of the sums.
        self.lengths = np.linalg.norm(design.fixed, axis=0)
        fixed, response = design.fixed / self.lengths, design.response - design.offset
        self.start = linalg.solve(fixed.T @ fixed, fixed.T @ response, assume_a="pos")
        residuals = response - fixed @ self.start
        if np.abs(residuals).max() <= 1e-12 * np.abs(design.response).max():
            raise UnfittableError("The fixed effects leave no variation to model.")
        rest = sparse.hstack([*others, sparse.csr_array(fixed), residuals[:, None]], format="csr")
        self.first_first = (first.T @ first).diagonal()
        self.first_rest = (first.T @ rest).toarray()
        self.rest_rest = (rest.T @ rest).toarray()


class Point:
    """The likelihood at some ratios of each component's variance to the residual one."""

    def __init__(self, sums: CrossProducts, ratios: Matrix) -> None:
        self.sums, self.ratios, effects = sums, ratios, sums.effects
        self._kept = 1 / (1 + ratios[0] * sums.first_first)
        self._reduced = sums.rest_rest - _gram(sums.first_rest, ratios[0] * self._kept)
        self._scales = np.append(np.sqrt(sums.members @ ratios[1:]), np.ones(sums.fixed_count))
        system = self._reduced[:-1, :-1] * self._scales * self._scales[:, None]
        system[range(effects), range(effects)] += 1
        self._root = linalg.cholesky(system, lower=True, check_finite=False)
        self.solution = self._solve(self._reduced[:-1, -1])
        self.residual = float(self._reduced[-1, -1] - self._reduced[-1, :-1] @ self.solution)
        if self.residual <= 0:
            raise np.linalg.LinAlgError("no residual variation")
        pivots = np.diag(self._root) if sums.reml else np.diag(self._root)[:effects]
        determinant = 2 * np.log(pivots).sum() - np.log(self._kept).sum()
        determinant += 2 * np.log(sums.lengths).sum() * sums.reml
        self.variance = self.residual / sums.df
        self.criterion = float(determinant + sums.df * (1 + np.log(2 * np.pi * self.variance)))

    def _solve(self, right: Matrix) -> Matrix:
        scaled = linalg.cho_solve(
            (self._root, True), (self._scales * right.T).T, check_finite=False
        )
        return np.asarray((self._scales * scaled.T).T)

    def _by_level(self, weights: Matrix) -> tuple[Matrix, Matrix]:
        """Z' of a weighted sum of the rest, with the first term undone, in two parts."""
        first = (self._kept * (self.sums.first_rest[:, : len(weights)] @ weights).T).T
        return first, self._reduced[: self.sums.effects, : len(weights)] @ weights

    @cached_property
    def scores(self) -> tuple[Matrix, Matrix]:
        """Z'Py."""
        return self._by_level(np.append(-self.solution, 1))

    def fixed_covariance(self) -> tuple[Matrix, Matrix, Matrix]:
        """In units of sigma^2; and Z' of the rows' weights in each coefficient, in two parts."""
        sums = self.sums
        columns = self._solve(np.eye(len(self._scales))[:, sums.effects :]) / sums.lengths
        return columns[sums.effects :] / sums.lengths[:, None], *self._by_level(columns)

    def squares(self, first: Matrix, others: Matrix) -> Matrix:
        """Each component's sum of squares over its levels."""
        return np.append(first @ first, others**2 @ self.sums.members)

    @cached_property
    def derivatives(self) -> tuple[Matrix, Matrix, Matrix]:
        """The criterion's gradient, and its expected and observed curvature.

        They go by the variances themselves, the residual one last, in units of sigma^2.
        """
        traces, products = self._traces()
        expected = self._with_residual(products, traces, self.sums.df)
        squares = self.squares(*self.scores)
        quadratic = self._with_residual(self._score_products(), squares, self.residual)
        weights = np.append(self.ratios, 1)
        gradient = (expected - quadratic / self.variance) @ weights
        return gradient, expected, 2 * quadratic / self.variance - expected

    def _with_residual(self, matrix: Matrix, margins: Matrix, total: float) -> Matrix:
        """The residual's row and column follow from PHP = P, given the others' weighted sums."""
        edge = margins - matrix @ self.ratios
        corner = total - self.ratios @ (margins + edge)
        return np.block([[matrix, edge[:, None]], [edge, corner]])

    def _traces(self) -> tuple[Matrix, Matrix]:
        """tr(Z_k'PZ_k), and the sum of the squares of Z_k'PZ_l."""
        sums, effects, members = self.sums, self.sums.effects, self.sums.members
        size = len(self._scales) if sums.reml else effects  # ML leaves the fixed effects out
        scales, reduced = self._scales[:size], self._reduced[:size, :effects]
        inverse = (
            cholesky_inverse(np.asfortranarray(self._root[:size, :size])) * scales * scales[:, None]
        )
        own, cross = sums.first_first * self._kept, sums.first_rest[:, :size]
        gram = _gram(cross, self._kept**2)
        remainder = np.eye(size, effects) - inverse @ reduced
        among_others, through = reduced.T @ remainder, inverse @ gram
        first_first = own @ own + np.sum(through * through.T)
        first_first -= 2 * np.sum(inverse * _gram(cross, own * self._kept**2))
        first_others = np.sum(gram @ remainder * remainder, axis=0) @ members
        traces = np.append(own.sum() - np.trace(through), np.diag(among_others) @ members)
        others = members.T @ among_others**2 @ members
        return traces, np.block([[first_first, first_others], [first_others[:, None], others]])

    def _score_products(self) -> Matrix:
        """u_k' Z_k'PZ_l u_l, where u is the scores."""
        sums, (first, others) = self.sums, self.scores
        apart, kept = sums.members * others[:, None], first * self._kept
        to_rest = np.column_stack(
            [kept @ sums.first_rest[:, :-1], self._reduced[:-1, : sums.effects] @ apart]
        )
        lower = apart.T @ to_rest[: sums.effects]
        top = np.append(kept @ (sums.first_first * first), lower[:, 0])
        return np.asarray(np.vstack([top, lower]) - to_rest.T @ self._solve(to_rest))


def _gram(matrix: Matrix, weights: Matrix | Sequence[float]) -> Matrix:
    scaled = matrix * np.sqrt(weights)[:, None]
    return np.asarray(scaled.T @ scaled)
