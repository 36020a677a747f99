"""Distances under random rotations of a probe, which keep its spectrum and lose its directions."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from treeprobe.core._findings.thresholds import ROTATIONS
from treeprobe.core._stored.probes import Probe
from treeprobe.core._stored.vectors import WordVectors
from treeprobe.scoring.batches import SENTENCES_PER_READ, Rows

BASES = 10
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
    draw, width = np.random.default_rng(SEED), vectors.width
    spectrum = np.linalg.svd(probe.projection, compute_uv=False) ** 2
    spectrum = np.pad(spectrum, (0, width - len(spectrum)))
    parts: list[Rows] = []
    for _ in range(BASES):
        basis = np.linalg.qr(draw.standard_normal((width, width), np.float32))[0]
        weights = np.column_stack([draw.permutation(spectrum) for _ in range(ROTATIONS // BASES)])
        parts.append(np.concatenate([np.square(each @ basis) @ weights for each in differences]))
    return pa.FixedSizeListArray.from_arrays(np.hstack(parts).ravel(), ROTATIONS)
