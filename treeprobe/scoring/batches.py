"""Applies a probe to a vector file, in batches of like-shaped sentences."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from treeprobe.core.errors import TreeprobeError
from treeprobe.core.probe import Probe
from treeprobe.core.sentences import Sentence
from treeprobe.core.vectors import VectorFile

SENTENCES_PER_READ = 500


def predict_corpus(
    probe: Probe, sentences: Sequence[Sentence], vectors: VectorFile
) -> list[NDArray[np.float64]]:
    """Each sentence's predicted distances or depths."""
    return [item for _, chunk in predict_chunks(probe, sentences, vectors) for item in chunk]


def predict_chunks(
    probe: Probe, sentences: Sequence[Sentence], vectors: VectorFile
) -> Iterator[tuple[int, list[NDArray[np.float64]]]]:
    """The same a few hundred sentences at a time, each chunk with its first position."""
    probe.encoding.require_same(vectors.encoding, "The probe", str(vectors.path))
    vectors.require_corpus(sentences)
    if len(probe.projection) != vectors.width:
        raise TreeprobeError(
            f"{vectors.path}: the vectors have {vectors.width} dimensions, and the probe takes "
            f"{len(probe.projection)}. Was it trained on another model?"
        )
    for first in range(0, len(sentences), SENTENCES_PER_READ):
        stop = min(first + SENTENCES_PER_READ, len(sentences))
        projected = vectors.read(first, stop) @ probe.projection
        cuts = vectors.offsets[first + 1 : stop] - vectors.offsets[first]
        yield first, [probe.measure(points) for points in np.split(projected, cuts)]


def positions_by_size(sizes: Sequence[int]) -> dict[int, list[int]]:
    groups = defaultdict(list)
    for position, size in enumerate(sizes):
        groups[size].append(position)
    return groups
