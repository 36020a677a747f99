"""The distance probe: two words' squared distance is the number of edges between them.

Distances come from each sentence's Gram matrix, so no pair's difference is ever formed.
"""

from collections.abc import Mapping, Sequence
from functools import cache
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from treeprobe._internal.language.dependency_trees import tree_distances
from treeprobe._internal.language.languages import usual_scripts
from treeprobe._internal.language.sentences import Sentence, wording_hash
from treeprobe._internal.probes.head_loss import SHARPNESS, loss_at_once
from treeprobe._internal.probes.kinds.base import Indices, LossAndSlope, ProbeKind
from treeprobe._internal.probes.metrics import (
    Predictions,
    chain_uuas,
    distance_metrics,
    recall_by_wh_depth,
)

if TYPE_CHECKING:
    from torch import Tensor

    from treeprobe._internal.probes.examples import Examples


class DistanceProbe(ProbeKind):
    task = "distance"

    def prepare(self, vectors: NDArray[np.float32], offsets: NDArray[np.int64]) -> None:
        """Distances ignore a sentence's mean; without it the Gram matrix keeps its digits."""
        for rows in np.split(vectors, offsets[1:-1]):
            rows -= rows.mean(axis=0)

    def provenance(self, sentences: Sequence[Sentence]) -> dict[str, object]:
        """So that a study can tell whether its stimuli were trained on, or are unlike these."""
        return {
            "wordings": " ".join(sorted(set(map(wording_hash, sentences)))),
            "scripts": usual_scripts(each.text for each in sentences),
        }

    def gold(self, sentence: Sentence, classes: Sequence[str]) -> NDArray[Any]:
        return tree_distances(sentence.heads)

    def loss(
        self, examples: "Examples", points: "Tensor", batch: Indices, sizes: Indices
    ) -> LossAndSlope:
        if examples.by_sentence:
            return _loss_by_sentence(examples, points.numpy(), batch)
        return loss_of_batch(examples, points, batch, sizes)

    def predict(self, points: NDArray[np.float64]) -> NDArray[np.float64]:
        gram = points @ points.swapaxes(-1, -2)
        norms = gram.diagonal(axis1=-2, axis2=-1)
        squared = norms[..., :, None] + norms[..., None, :] - (gram + gram.swapaxes(-1, -2))
        return np.asarray(np.maximum(squared, 0) * (1 - np.eye(points.shape[-2])))

    def score(
        self, predicted: Mapping[str, Predictions], gold: Sequence[Sentence], classes: Sequence[str]
    ) -> dict[str, Any]:
        return distance_metrics(predicted[self.task], gold) | {
            "recall_by_wh_depth": recall_by_wh_depth(predicted[self.task], gold),
            "chain_uuas": chain_uuas(gold),
        }


def _loss_by_sentence(
    examples: "Examples", points: NDArray[np.float32], batch: Indices
) -> LossAndSlope:
    slope, loss, start = np.empty_like(points), 0.0, 0
    for index in batch.tolist():
        size = len(gold := examples.gold[index])
        own, weight = points[start : start + size], 1 / (size * size * len(batch))
        gram = np.dot(own, own.T)
        halves = gram.diagonal() - gram
        distances = halves + halves.T
        errors = distances - gold
        signs = np.sign(errors)
        loss += weight * float(np.vdot(signs, errors))
        if examples.heads:
            total, pulls = examples.heads[index].loss(distances)
            loss += weight * examples.head_weight * size * total
            signs += (pulls + pulls.T) * (examples.head_weight * size * SHARPNESS / 2)
            signs.flat[:: size + 1] = 0
        signs.flat[:: size + 1] = -np.add.reduce(signs)
        np.dot(signs * (-4 * weight), own, out=slope[start : start + size])
        start += size
    return examples.tensor(np.array(loss, np.float32)), examples.tensor(slope)


def loss_of_batch(
    examples: "Examples", points: "Tensor", batch: Indices, sizes: Indices
) -> LossAndSlope:
    gold = examples.tensor(np.concatenate([examples.gold[index].ravel() for index in batch]))
    weights = np.repeat(1 / (sizes**2 * len(batch)), sizes**2).astype(np.float32)
    pairs = np.concatenate([_pairs(size) for size in sizes.tolist()], axis=1)
    first, second = examples.tensor(pairs + np.repeat(np.cumsum(sizes) - sizes, sizes**2))
    gram = points @ points.T
    norms = gram.diagonal()
    distances = norms[first] + norms[second] - 2 * gram[first, second]
    errors = distances - gold
    slopes = errors.sign() * examples.tensor(weights)
    loss = slopes @ errors
    if examples.heads:
        losses, pulls = loss_at_once(distances, first, [examples.heads[i] for i in batch])
        by_word = np.repeat(examples.head_weight / (sizes * len(batch)), sizes**2)
        scale = examples.tensor(by_word.astype(np.float32))
        loss, slopes = loss + scale @ losses, slopes + SHARPNESS * scale * pulls
    links = gram.zero_().index_put_((first, second), slopes)
    links = links + links.T
    return loss, 2 * (links.sum(dim=1, keepdim=True) * points - links @ points)


@cache
def _pairs(size: int) -> Indices:
    return np.indices((size, size)).reshape(2, -1)
