"""Applies a probe to a vector file, in batches of like-shaped sentences."""

from collections.abc import Callable, Iterator, Sequence
from itertools import groupby

import numpy as np
from numpy.typing import NDArray

from treeprobe._internal.errors import TreeprobeError
from treeprobe._internal.language.sentences import Sentence
from treeprobe._internal.models.vectors import WordVectors
from treeprobe._internal.probes.probe import Probe

SENTENCES_PER_READ = 500
SENTENCES_PER_STACK = 16  # their points, in float64, stay in the cache
STRIP = 128
WORDS_TO_ROTATE_FOR = 4096  # for fewer, finding the rotation takes longer than it saves

Rows = NDArray[np.float32]


def predict_corpus(
    probe: Probe, sentences: Sequence[Sentence], vectors: WordVectors
) -> list[NDArray[np.float64]]:
    """Each sentence's predicted distances or depths."""
    return [item for _, chunk in predict_chunks(probe, sentences, vectors) for item in chunk]


def predict_chunks(
    probe: Probe, sentences: Sequence[Sentence], vectors: WordVectors
) -> Iterator[tuple[int, list[NDArray[np.float64]]]]:
    """The same a few hundred sentences at a time, each chunk with its first position."""
    probe.encoding.require_same(vectors.encoding, "The probe", str(vectors))
    vectors.require_corpus(sentences)
    if len(probe.projection) != vectors.width:
        raise TreeprobeError(
            f"{vectors}: the vectors have {vectors.width} dimensions, and the probe takes "
            f"{len(probe.projection)}. Was it trained on another model?"
        )
    may_rotate = probe.kind.is_geometric and len(vectors.pieces) >= WORDS_TO_ROTATE_FOR
    project = _projector(probe.projection, may_rotate)
    for first in range(0, len(sentences), SENTENCES_PER_READ):
        stop = min(first + SENTENCES_PER_READ, len(sentences))
        points = project(vectors.read(first, stop))
        measured: list[NDArray[np.float64]] = []
        for size, run in groupby(np.diff(vectors.offsets[first : stop + 1]).tolist()):
            own, points = np.split(points, [size * len(list(run))])
            stacked = own.reshape(-1, size, own.shape[1])
            for start in range(0, len(stacked), SENTENCES_PER_STACK):
                measured.extend(probe.measure(stacked[start : start + SENTENCES_PER_STACK]))
        yield first, measured


def _projector(projection: Rows, may_rotate: bool) -> Callable[[Rows], Rows]:
    """Applies the projection, up to a rotation, which changes no distance and no depth.

    A wide one is rotated into a triangle, whose zeros need no multiplying.
    """
    if projection.shape[1] < 4 * STRIP or not may_rotate:
        return lambda rows: rows @ projection
    triangle = np.asarray(np.linalg.qr(projection.T.astype(np.float64), mode="r"), np.float32)

    def project(rows: Rows) -> Rows:
        points = np.empty((len(rows), len(triangle)), np.float32)
        for start in range(0, len(triangle), STRIP):
            strip = slice(start, start + STRIP)
            np.matmul(rows[:, start:], triangle[strip, start:].T, out=points[:, strip])
        return points

    return project
