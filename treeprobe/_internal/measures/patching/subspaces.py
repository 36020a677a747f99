"""The parts of a vector that can be patched. Each is an orthogonal projection."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from treeprobe._internal.models.readings import Vectors

Basis = NDArray[np.float32]  # (width, rank), with orthonormal columns


def within(basis: Basis, vectors: Vectors) -> Vectors:
    return vectors @ basis @ basis.T


def probe_basis(projection: NDArray[np.float32], rank: int) -> Basis:
    """The directions that count most in the probe's distances."""
    directions = np.linalg.svd(projection.astype(float), full_matrices=False)[0]
    return np.asarray(directions[:, :rank], np.float32)


def along(directions: Vectors, vectors: Vectors) -> Vectors:
    """Each row has a direction of its own. One that is 0 leaves nothing."""
    squares = np.square(directions).sum(axis=1, keepdims=True)
    products = (directions * vectors).sum(axis=1, keepdims=True)
    return np.asarray(directions * products / np.where(squares > 0, squares, 1))


def covariance_root(parts: Iterable[Vectors]) -> NDArray[np.float32]:
    """The symmetric square root, which alone does not depend on the order of the rows."""
    count, sums, products = 0, np.zeros(1), np.zeros((1, 1))
    for part in (each.astype(float) for each in parts):
        count, sums, products = count + len(part), sums + part.sum(axis=0), products + part.T @ part
    variances, axes = np.linalg.eigh(products / count - np.outer(sums, sums) / count**2)
    return np.asarray((axes * np.sqrt(variances.clip(0))) @ axes.T, np.float32)


def random_basis(width: int, rank: int, draw: int, root: NDArray[np.float32] | None) -> Basis:
    """The span of `rank` normal vectors, whose covariance is the square of any `root`."""
    seed = [draw, rank, root is None]
    vectors = np.random.default_rng(seed).standard_normal((width, rank), np.float32)
    return np.asarray(np.linalg.qr(vectors if root is None else root @ vectors)[0], np.float32)
