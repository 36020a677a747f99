"""Distances under random rotations of a probe, which keep its spectrum and lose its directions."""

from collections.abc import Iterator, Sequence
from functools import lru_cache

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from treeprobe._internal.findings.thresholds import ROTATIONS
from treeprobe._internal.models.vectors import WordVectors
from treeprobe._internal.probes.predictions import SENTENCES_PER_READ, Rows
from treeprobe._internal.probes.probe import Probe

BASES = 10
MOST_KEPT_WIDTH = 2048  # a job's probes share its bases, unless they would take much memory
SEED = 0  # every condition must get the same rotations


Words = tuple[list[int], list[int]]  # those whose mean vector stands for each target of a pair


def rotated_distances(
    probe: Probe, vectors: WordVectors, rows: Sequence[Words]
) -> pa.FixedSizeListArray:
    """`rows` has each sentence's pairs in turn, and the result has a list for each.

    A rotated probe weighs the axes of a random basis by the spectrum. Each order of the axes is
    another uniformly random rotation, so one projection into a basis serves for many.
    """
    differences, count = [], len(vectors.offsets) - 1
    pairs = len(rows) // count
    for first in range(0, count, SENTENCES_PER_READ):
        stop = min(first + SENTENCES_PER_READ, count)
        starts = np.repeat(vectors.offsets[first:stop] - vectors.offsets[first], pairs)
        words, own = vectors.read(first, stop), rows[first * pairs : stop * pairs]
        apart = (
            words[at:][one].mean(axis=0) - words[at:][other].mean(axis=0)
            for at, (one, other) in zip(starts, own, strict=True)
        )
        differences.append(np.array(list(apart)))
    spectrum = np.linalg.svd(probe.projection, compute_uv=False) ** 2
    spectrum = np.pad(spectrum, (0, vectors.width - len(spectrum)))
    parts: list[Rows] = []
    bases = _kept_bases if vectors.width <= MOST_KEPT_WIDTH else _bases
    for basis, orders in bases(vectors.width):
        weights = spectrum[orders]
        parts.append(np.concatenate([np.square(each @ basis) @ weights for each in differences]))
    return pa.FixedSizeListArray.from_arrays(np.hstack(parts).ravel(), ROTATIONS)


def _bases(width: int) -> Iterator[tuple[Rows, NDArray[np.int64]]]:
    """Each with the orders of its axes, one to a column."""
    draw = np.random.default_rng(SEED)
    for _ in range(BASES):
        basis = np.linalg.qr(draw.standard_normal((width, width), np.float32))[0]
        yield basis, np.column_stack([draw.permutation(width) for _ in range(ROTATIONS // BASES)])


@lru_cache(1)
def _kept_bases(width: int) -> list[tuple[Rows, NDArray[np.int64]]]:
    return list(_bases(width))
