"""The likelihood, restricted or not, of a linear mixed model, with its exact gradient.

The rows' covariance is sigma^2 (I + sum of Z (I x T T') Z') over the grouping factors, and
theta holds the free entries of each lower-triangular T. Cross-products are formed once, so
an evaluation does not touch the rows. The factor with the most effects is eliminated level
by level; only the other factors and the fixed effects meet in a dense matrix.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from scipy import linalg, sparse

from treeprobe._internal.mixed.model_matrices import Design, Matrix, RandomBlock, UnfittableError

MOST_DENSE_EFFECTS = 3000
LARGE_FROM_OPERATIONS = 1e9


@dataclass
class Evaluation:
    log_determinant: float
    residual: float  # the penalised residual sum of squares
    determinant_gradient: Matrix
    residual_gradient: Matrix
    coefficients: Matrix
    covariance: Matrix  # of the coefficients, in units of sigma^2
    modes: list[Matrix] = field(default_factory=list)  # per block (levels, effects), unit columns


def identity_theta(blocks: Sequence[RandomBlock]) -> Matrix:
    return np.concatenate([[], *(np.eye(len(block.names))[block.free] for block in blocks)])


def cholesky_factors(blocks: Sequence[RandomBlock], theta: Matrix) -> list[Matrix]:
    """Each block's T, for its columns at unit size."""
    factors = []
    for block in blocks:
        values, theta = np.split(theta, [block.free.sum()])
        factors.append(np.zeros(block.free.shape))
        factors[-1][block.free] = values
    return factors


class Likelihood:
    def __init__(self, design: Design, reml: bool = True) -> None:
        rows, self.fixed_count = design.fixed.shape
        self.reml, self.df = reml, rows - self.fixed_count * reml
        no_effects = RandomBlock(
            "", np.zeros(rows, np.intp), 1, [], np.empty((rows, 0)), np.empty((0, 0), bool)
        )
        self.blocks = sorted(design.blocks, key=lambda b: -b.levels * len(b.names)) or [no_effects]
        if sum(b.levels * len(b.names) for b in self.blocks[1:]) > MOST_DENSE_EFFECTS:
            raise UnfittableError(
                f"Besides its largest grouping factor, the model has over {MOST_DENSE_EFFECTS} "
                "random effects. Remove a grouping factor or some slopes."
            )
        # An orthonormal X, and least-squares residuals for y, keep the digits of the sums.
        basis, triangle = np.linalg.qr(design.fixed)
        self._to_columns = linalg.solve_triangular(triangle, np.eye(self.fixed_count))
        response = design.response - design.offset
        self._offset = basis.T @ response
        self._basis_determinant = 2 * np.log(np.abs(np.diag(triangle))).sum()
        residuals = response - basis @ self._offset
        if np.abs(residuals).max() <= 1e-12 * np.abs(design.response).max():
            raise UnfittableError("The fixed effects leave no variation to model.")

        first, *others = map(indicators, self.blocks)
        dense = np.column_stack([basis, residuals])
        rest = sparse.hstack([*others, sparse.csr_array((rows, 0))], format="csr")
        mixed = rest.T @ dense
        self._rest_rest = np.block([[(rest.T @ rest).toarray(), mixed], [mixed.T, dense.T @ dense]])
        shape = self.blocks[0].levels, len(self.blocks[0].names)
        first_rest = np.hstack([(first.T @ rest).toarray(), first.T @ dense])
        self._first_rest = first_rest.reshape(*shape, len(self._rest_rest))
        own = first.T @ (self.blocks[0].values / self.blocks[0].scale)
        self.is_large = self._first_rest.size * len(self._rest_rest) > LARGE_FROM_OPERATIONS
        self._first_first = own.reshape(*shape, shape[1])

    def criterion(self, theta: Matrix) -> tuple[float, Matrix]:
        """-2 log likelihood with sigma profiled out, and its gradient."""
        at = self.evaluate(theta)
        value = at.log_determinant + self.df * (1 + np.log(2 * np.pi * at.residual / self.df))
        return value, at.determinant_gradient + self.df / at.residual * at.residual_gradient

    def evaluate(self, theta: Matrix) -> Evaluation:
        first, *others = factors = cholesky_factors(self.blocks, theta)
        own, cross = self._first_first, self._first_rest
        inner = np.eye(len(first)) + first.T @ own @ first
        shrinkage = first @ np.linalg.inv(inner) @ first.T
        shrunk = shrinkage @ cross
        reduced = self._rest_rest - np.tensordot(cross, shrunk, ([0, 1], [0, 1]))

        effects = len(reduced) - 1 - self.fixed_count
        spans: list[slice] = []
        for block in self.blocks[1:]:
            start = spans[-1].stop if spans else 0
            spans.append(slice(start, start + block.levels * len(block.names)))
        system = _on_both_sides(reduced[:-1, :-1], spans, others)
        system[range(effects), range(effects)] += 1
        root = linalg.cholesky(system, lower=True, check_finite=False)
        back = [factor.T for factor in others]
        inverse = counted = _on_both_sides(cholesky_inverse(root), spans, back)
        if not self.reml:  # the fixed effects then stay out of the determinant
            root = root[:effects, :effects]
            counted = np.pad(
                _on_both_sides(cholesky_inverse(root), spans, back), (0, self.fixed_count)
            )
        solution = inverse @ reduced[:-1, -1]
        to_residual = np.append(-solution, 1)

        # For each block, Z'WZ per level and Z'W[rest, X, y], where W undoes the first block.
        products = [(own - own @ shrinkage @ own, cross - own @ shrunk)]
        for block, span in zip(self.blocks[1:], spans, strict=True):
            of_block = reduced[span].reshape(block.levels, len(block.names), -1)
            square = of_block[:, :, span].reshape(block.levels, len(block.names), block.levels, -1)
            products.append((np.einsum("iaib->iab", square), of_block))
        determinant_gradient, residual_gradient, modes = [], [], []
        for block, factor, (square, wide) in zip(self.blocks, factors, products, strict=True):
            through = np.tensordot(wide[..., :-1], counted, 1)
            trace = square.sum(axis=0) - np.tensordot(through, wide[..., :-1], ([0, 2], [0, 2]))
            scores = wide @ to_residual
            determinant_gradient.append((2 * trace @ factor)[block.free])
            residual_gradient.append((-2 * scores.T @ scores @ factor)[block.free])
            modes.append(scores @ factor @ factor.T)

        determinant = np.linalg.slogdet(inner)[1].sum() + 2 * np.log(np.diag(root)).sum()
        return Evaluation(
            log_determinant=determinant + self._basis_determinant * self.reml,
            residual=reduced[-1] @ to_residual,
            determinant_gradient=np.concatenate(determinant_gradient),
            residual_gradient=np.concatenate(residual_gradient),
            coefficients=self._to_columns @ (self._offset + solution[effects:]),
            covariance=self._to_columns @ inverse[effects:, effects:] @ self._to_columns.T,
            modes=modes,
        )


def _on_both_sides(matrix: Matrix, spans: Sequence[slice], factors: Sequence[Matrix]) -> Matrix:
    """S' M S for a symmetric M, where S repeats each factor along its span, and is I elsewhere."""
    for _ in range(2):
        matrix = matrix.T.copy()
        for span, factor in zip(spans, factors, strict=True):
            rows = matrix[span].reshape(-1, len(factor), len(matrix))
            rows[:] = np.einsum("ab,lac->lbc", factor, rows)
    return matrix


def cholesky_inverse(root: Matrix) -> Matrix:
    """The inverse of a matrix, from its lower Cholesky factor."""
    lower = linalg.lapack.dpotri(root, lower=True)[0] if len(root) else root
    return np.asarray(lower + np.tril(lower, -1).T)


def indicators(block: RandomBlock) -> sparse.csr_array:
    """Z, shaped (rows, levels * effects)."""
    rows, size = block.values.shape
    columns = block.codes[:, None] * size + np.arange(size)
    parts = (block.values / block.scale).ravel(), columns.ravel(), np.arange(rows + 1) * size
    return sparse.csr_array(parts, shape=(rows, block.levels * size))
