"""Distances under random rotations of a probe, which keep its spectrum and lose its directions."""

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from treeprobe.core._findings.thresholds import ROTATIONS
from treeprobe.core._stored.probes import Probe
from treeprobe.core._stored.vectors import WordVectors
from treeprobe.scoring.batches import SENTENCES_PER_READ, Rows

BASES = 10
SEED = 0  # every condition must get the same rotations


def rotated_distances(
    probe: Probe, vectors: WordVectors, positions: NDArray[np.integer]
) -> pa.FixedSizeListArray:
    """`positions` is shaped (sentences, pairs, 2), and the result has a list for each pair.

    A rotated probe weighs the axes of a random basis by the spectrum. Each order of the axes is
    another uniformly random rotation, so one projection into a basis serves for many.
    """
    differences = []
    for first in range(0, len(positions), SENTENCES_PER_READ):
        stop = min(first + SENTENCES_PER_READ, len(positions))
        starts = vectors.offsets[first:stop] - vectors.offsets[first]
        words = vectors.read(first, stop)[(starts[:, None, None] + positions[first:stop])]
        differences.append((words[..., 0, :] - words[..., 1, :]).reshape(-1, vectors.width))
    draw, width = np.random.default_rng(SEED), vectors.width
    spectrum = np.linalg.svd(probe.projection, compute_uv=False) ** 2
    spectrum = np.pad(spectrum, (0, width - len(spectrum)))
    parts: list[Rows] = []
    for _ in range(BASES):
        basis = np.linalg.qr(draw.standard_normal((width, width), np.float32))[0]
        weights = np.column_stack([draw.permutation(spectrum) for _ in range(ROTATIONS // BASES)])
        parts.append(np.concatenate([np.square(each @ basis) @ weights for each in differences]))
    return pa.FixedSizeListArray.from_arrays(np.hstack(parts).ravel(), ROTATIONS)
