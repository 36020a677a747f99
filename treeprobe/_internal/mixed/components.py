"""The likelihood of a mixed model whose random effects are uncorrelated, with exact curvature.

The rows' covariance is sigma^2 H, where H = I + sum of ratio_k Z_k Z_k'. P is H's inverse with
the fixed effects projected out. The "first" terms, which have the most levels, are eliminated
level by level. Only the others and the fixed effects, "the rest", meet in
a dense matrix. A row that has a precision is multiplied by its square root before all this.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations_with_replacement

import numpy as np
from numpy.typing import NDArray
from scipy import linalg, sparse

from treeprobe._internal.mixed.likelihood import MOST_DENSE_EFFECTS, cholesky_inverse
from treeprobe._internal.mixed.model_matrices import Design, Matrix, RandomBlock, UnfittableError

# Up to here, the first terms are some that have no row in common, which is quickest. With more
# left over, they are all those of one factor, as for thousands of participants.
FEW_EFFECTS = 1000
SMALL_RATIO = 1e-5  # dividing by less would magnify rounding

Blocks = NDArray[np.float64]  # (levels, terms, terms): a matrix whose entries link only one level's


@dataclass(eq=False)
class Component:
    """One random effect of one grouping factor."""

    block: RandomBlock
    column: int
    has_every_level: bool = False  # even one that it has no effect on

    @cached_property
    def rows(self) -> NDArray[np.bool_]:
        """Those that it has an effect on."""
        return np.asarray(self.block.values[:, self.column] != 0)

    @cached_property
    def levels(self) -> NDArray[np.intp]:
        """Those of its rows."""
        return np.unique(self.block.codes if self.has_every_level else self.block.codes[self.rows])

    def indicators(self) -> sparse.csr_array:
        block, at = self.block, np.flatnonzero(self.rows)
        values = block.values[at, self.column] / block.scale[self.column]
        places = at, np.searchsorted(self.levels, block.codes[at])
        return sparse.csr_array((values, places), (len(block.codes), len(self.levels)))


def _apart(components: Sequence[Component]) -> list[Component]:
    """Some that have no row in common, the smallest first."""
    chosen: list[Component] = []
    for each in sorted(components, key=lambda each: each.rows.sum()):
        if not any((each.rows & other.rows).any() for other in chosen):
            chosen.append(each)
    return chosen


def _first_terms(by_block: Sequence[list[Component]]) -> tuple[list[Component], int]:
    """Those to eliminate, and how many of them a row can have at once."""

    def effects(components: Sequence[Component]) -> int:
        return sum(len(each.levels) for each in components)

    apart, whole = max(map(_apart, by_block), key=effects), max(by_block, key=effects)
    if sum(map(effects, by_block)) - effects(apart) <= FEW_EFFECTS or set(whole) == set(apart):
        return apart, 1
    return [Component(each.block, each.column, True) for each in whole], len(whole)


def _blocks_of(first: sparse.csr_array, terms: int) -> Blocks:
    """Of Z'Z, for the first terms' columns."""
    products, levels = first.T @ first, first.shape[1] // terms
    blocks = np.empty((levels, terms, terms))
    for a, b in combinations_with_replacement(range(terms), 2):
        blocks[:, a, b] = blocks[:, b, a] = products.diagonal((b - a) * levels)[a * levels :][
            :levels
        ]
    return blocks


def _times(blocks: Blocks, right: Matrix) -> Matrix:
    """`right` has a row for each term and level."""
    levels, terms, _ = blocks.shape
    by_term = right.reshape(terms, levels, -1)
    if terms == 1:
        return np.asarray(blocks[:, 0] * by_term[0]).reshape(right.shape)
    return np.asarray(blocks @ by_term.swapaxes(0, 1)).swapaxes(0, 1).reshape(right.shape)


def _inverted(blocks: Blocks) -> Blocks:
    return np.asarray(1 / blocks if blocks.shape[1] == 1 else np.linalg.inv(blocks))


def _members(components: Sequence[Component]) -> Matrix:
    """Shaped (levels, components)."""
    return np.repeat(np.eye(len(components)), [len(each.levels) for each in components], axis=0)


class CrossProducts:
    """Formed once, so that an evaluation does not touch the rows."""

    def __init__(self, design: Design, reml: bool, precisions: Matrix) -> None:
        by_block = [[Component(b, column) for column in range(len(b.names))] for b in design.blocks]
        firsts, self.terms = _first_terms(by_block)
        taken = {(each.block.group, each.column) for each in firsts}
        others = [c for own in by_block for c in own if (c.block.group, c.column) not in taken]
        self.components, self.first_count = [*firsts, *others], len(firsts)
        rows, self.fixed_count = design.fixed.shape
        self.reml, self.df = reml, rows - self.fixed_count * reml
        self.effects = sum(len(each.levels) for each in others)
        if self.effects > MOST_DENSE_EFFECTS:
            raise UnfittableError(
                f"Besides its largest grouping factor, the model has {self.effects:,} random "
                f"effects, and the limit is {MOST_DENSE_EFFECTS:,}. Use fewer levels of a slot or "
                "item."
            )
        self.first_members, self.members = _members(firsts), _members(others)
        self.precisions, roots = precisions, sparse.diags_array(np.sqrt(precisions))
        fixed, response = roots @ design.fixed, roots @ (design.response - design.offset)
        # Columns of unit length, and least-squares residuals for y, keep the digits of the sums.
        self.lengths = np.linalg.norm(fixed, axis=0)
        fixed = fixed / self.lengths
        self.start = linalg.solve(fixed.T @ fixed, fixed.T @ response, assume_a="pos")
        residuals = response - fixed @ self.start
        if np.abs(residuals).max() <= 1e-12 * np.abs(design.response).max():
            raise UnfittableError("The fixed effects leave no variation to model.")
        random = [roots @ each.indicators() for each in self.components]
        self.first = sparse.hstack(random[: len(firsts)], format="csr")
        self.rest = sparse.hstack(
            [*random[len(firsts) :], sparse.csr_array(fixed), residuals[:, None]], format="csr"
        )
        self.first_first = _blocks_of(self.first, self.terms)
        self.first_rest = (self.first.T @ self.rest).toarray()
        self.rest_rest = (self.rest.T @ self.rest).toarray()


class Point:
    """The likelihood at some ratios of each component's variance to the residual one."""

    def __init__(self, sums: CrossProducts, ratios: Matrix) -> None:
        self.sums, self.ratios, effects = sums, ratios, sums.effects
        of_firsts, of_others = np.split(ratios, [sums.first_count])
        self._first_ratios = sums.first_members @ of_firsts
        by_level, identity = self._first_ratios.reshape(sums.terms, -1).T, np.eye(sums.terms)
        self._kept = _inverted(identity + sums.first_first * by_level[:, None])
        self._shrunk = by_level[:, :, None] * self._kept
        roots = np.sqrt(by_level)[:, None]
        own = identity + roots.mT * sums.first_first * roots
        factor = np.sqrt(own) if sums.terms == 1 else np.linalg.cholesky(own)
        taken = _times(_inverted(np.asarray(factor)) * roots, sums.first_rest)
        self._reduced = sums.rest_rest - taken.T @ taken
        self._scales = np.append(np.sqrt(sums.members @ of_others), np.ones(sums.fixed_count))
        system = self._reduced[:-1, :-1] * self._scales * self._scales[:, None]
        system[range(effects), range(effects)] += 1
        self._root = linalg.cholesky(system, lower=True, check_finite=False)
        self.solution = self._solve(self._reduced[:-1, -1])
        self.residual = float(self._reduced[-1, -1] - self._reduced[-1, :-1] @ self.solution)
        if self.residual <= 0:
            raise np.linalg.LinAlgError("no residual variation")
        pivots = np.diag(self._root) if sums.reml else np.diag(self._root)[:effects]
        determinant = 2 * np.log(pivots).sum() + 2 * np.log(factor.diagonal(0, 1, 2)).sum()
        determinant += 2 * np.log(sums.lengths).sum() * sums.reml
        self.variance = self.residual / sums.df
        self.criterion = float(determinant + sums.df * (1 + np.log(2 * np.pi * self.variance)))

    def _solve(self, right: Matrix) -> Matrix:
        scaled = linalg.cho_solve(
            (self._root, True), (self._scales * right.T).T, check_finite=False
        )
        return np.asarray((self._scales * scaled.T).T)

    def _by_level(self, weights: Matrix) -> tuple[Matrix, Matrix]:
        """Z' of a weighted sum of the rest, with the first terms undone, in two parts."""
        first = _times(self._kept, self.sums.first_rest[:, : len(weights)] @ weights)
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
        return np.append(first**2 @ self.sums.first_members, others**2 @ self.sums.members)

    def _by_row(self, weights: Matrix) -> Matrix:
        """A weighted sum of the rest, with the first terms undone."""
        weights = np.pad(weights, (0, self.sums.rest.shape[1] - len(weights)))
        first = self._first_ratios * self._by_level(weights)[0]
        return np.asarray(self.sums.rest @ weights - self.sums.first @ first)

    def row_weights(self, weights: Matrix) -> Matrix:
        """Those whose sum with the response is this sum of the coefficients."""
        column = self._solve(np.append(np.zeros(self.sums.effects), weights / self.sums.lengths))
        return np.sqrt(self.sums.precisions) * self._by_row(column)

    def residual_sums(self, groups: NDArray[np.intp]) -> tuple[Matrix, Matrix]:
        """For each group of rows: its residuals' squares, and its share of the residual df."""
        sums, inverse = self.sums, self._inverse(len(self._scales))
        undone = _times(self._shrunk, sums.first_rest[:, :-1])
        spread = undone @ inverse
        by_level, leverages = self._shrunk + self._by_pair_of_terms(spread, undone), []
        for number in range(groups.max() + 1):
            first, rest = sums.first[groups == number], sums.rest[groups == number][:, :-1]
            leverages.append(
                np.sum(_blocks_of(first, sums.terms) * by_level)
                + (rest.T @ rest).multiply(inverse).sum()
                - 2 * (first.T @ rest).multiply(spread).sum()
            )
        squares = self._by_row(np.append(-self.solution, 1)) ** 2 / sums.precisions
        return np.bincount(groups, squares).astype(float), np.bincount(groups) - np.array(leverages)

    def _by_pair_of_terms(self, left: Matrix, right: Matrix) -> Blocks:
        """The entries of `left @ right.T` that lie within a level."""
        shape = self.sums.terms, len(self._kept), -1
        return np.asarray(np.einsum("alr,blr->lab", left.reshape(shape), right.reshape(shape)))

    def _by_pair_of_components(self, blocks: Blocks) -> Matrix:
        """Their sums over each two of the first components."""
        if self.sums.terms == 1:  # each level is then one component's
            return np.diag(blocks[:, 0, 0] @ self.sums.first_members)
        return np.asarray(blocks.sum(axis=0))

    def _inverse(self, size: int) -> Matrix:
        """Of the system of the rest, as far as its first `size` columns."""
        scales, root = self._scales[:size], self._root[:size, :size].copy("F")
        return np.asarray(cholesky_inverse(root) * scales * scales[:, None])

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
        sums, members = self.sums, self.sums.members
        size = len(self._scales) if sums.reml else sums.effects  # ML leaves the fixed effects out
        inverse = self._inverse(size)
        remainder, among_others = self._among_others(inverse)
        cross, own = _times(self._kept, sums.first_rest[:, :size]), self._kept @ sums.first_first
        spread, columns, throughs, edge = np.empty_like(cross), [], [], []
        for is_own in sums.first_members.T > 0:
            # A condition's term meets few of the other columns, so only those are multiplied.
            met = np.flatnonzero(cross[is_own].any(axis=0))
            part = cross[np.ix_(is_own, met)]
            gram, spread[is_own] = part.T @ part, part @ inverse[met]
            columns.append(met)
            throughs.append(gram @ inverse[met])
            edge.append(np.sum(gram @ remainder[met] * remainder[met], axis=0) @ members)
        parts = list(zip(throughs, columns, strict=True))
        traces = np.diag(self._by_pair_of_components(own)) - [a[:, at].trace() for a, at in parts]
        within = own * (own - 2 * self._by_pair_of_terms(spread, cross))
        firsts = self._by_pair_of_components(within) + [
            [np.sum(a[:, of_b] * b[:, of_a].T) for a, of_a in parts] for b, of_b in parts
        ]
        return np.append(traces, np.diag(among_others) @ members), np.block(
            [[firsts, np.array(edge)], [np.array(edge).T, members.T @ among_others**2 @ members]]
        )

    def _among_others(self, inverse: Matrix) -> tuple[Matrix, Matrix]:
        """I - inverse @ reduced, and Z'PZ, for the effects that are not eliminated.

        Dividing the inverse by an effect's ratio gives both. Only a ratio near 0 needs products.
        """
        effects = self.sums.effects
        ratios, identity = self._scales[:effects] ** 2, np.eye(len(inverse), effects)
        is_small, divisors = ratios < SMALL_RATIO, ratios.clip(SMALL_RATIO)
        reduced = self._reduced[: len(inverse), :effects][:, is_small]
        remainder = inverse[:, :effects] / divisors
        remainder[:, is_small] = identity[:, is_small] - inverse @ reduced
        among = (identity - remainder)[:effects] / divisors[:, None]
        among[is_small] = reduced.T @ remainder
        return remainder, among

    def _score_products(self) -> Matrix:
        """u_k' Z_k'PZ_l u_l, where u is the scores."""
        sums, (first, others) = self.sums, self.scores
        by_component = sums.first_members * first[:, None]
        kept = _times(self._kept.mT, by_component)
        apart = sums.members * others[:, None]
        to_rest = np.hstack(
            [sums.first_rest[:, :-1].T @ kept, self._reduced[:-1, : sums.effects] @ apart]
        )
        lower = apart.T @ to_rest[: sums.effects]
        among_firsts = _times(sums.first_first, by_component).T @ kept
        top = np.hstack([among_firsts, lower[:, : sums.first_count].T])
        return np.asarray(np.vstack([top, lower]) - to_rest.T @ self._solve(to_rest))
