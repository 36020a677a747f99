"""Distances under random rotations of a probe, which keep its spectrum and lose its directions."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from zipfile import BadZipFile

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from treeprobe._internal.findings.thresholds import ROTATIONS
from treeprobe._internal.models.vectors import WordVectors
from treeprobe._internal.probes.predictions import SENTENCES_PER_READ, Rows
from treeprobe._internal.probes.probe import Probe
from treeprobe._internal.running.locks import locked
from treeprobe._internal.storage.atomic import atomic_path
from treeprobe._internal.storage.hashes import SCRATCH, digest_of, sha256_of
from treeprobe._internal.storage.identity import running_job
from treeprobe._internal.storage.kept import keep_only

BASES = 10
MOST_KEPT_WIDTH = 2048  # a project's jobs share their bases, unless those would take much room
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
    """Drawing them takes longer than all else in a small condition's job."""
    if not running_job.get():
        return list(_bases(width))
    name = digest_of([sha256_of(Path(__file__)), ROTATIONS, np.__version__])
    kept = SCRATCH / "rotations" / str(width) / f"{name}.npz"
    with locked(kept.parent.with_suffix(".lock")):
        with suppress(OSError, ValueError, EOFError, BadZipFile), np.load(kept) as stored:
            return list(zip(stored["bases"], stored["orders"], strict=True))
        bases, orders = zip(*_bases(width), strict=True)
        with suppress(OSError), atomic_path(kept) as path, path.open("wb") as file:
            np.savez(file, bases=bases, orders=orders)
        keep_only(kept)
    return list(zip(bases, orders, strict=True))
