"""A corpus's vectors and gold values, with the loss of a batch and its gradient.

Distances come from each sentence's Gram matrix, so no pair's difference is ever formed.
"""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from treeprobe._internal.design.objectives import Task
from treeprobe._internal.language.dependency_trees import tree_depths, tree_distances
from treeprobe._internal.language.relations import gold_labels
from treeprobe._internal.language.sentences import Sentence
from treeprobe._internal.models.vectors import word_offsets
from treeprobe._internal.probes.head_loss import SHARPNESS, Heads, loss_at_once

Indices = NDArray[np.intp]
LossAndSlope = tuple[torch.Tensor, torch.Tensor]  # the slope is with respect to the points


class Examples:
    def __init__(
        self, sentences: Sequence[Sentence], vectors: NDArray[np.float32], task: Task,
        device: torch.device, head_weight: float = 0, relations: Sequence[str] = (),
    ) -> None:  # fmt: skip
        """`relations` are those that a label probe tells apart."""
        self.task, self.offsets = task, word_offsets(sentences)
        self._head_weight = head_weight
        self._heads = [Heads(sentence.heads) for sentence in sentences] if head_weight else []
        if task == "distance":
            # Distances ignore a sentence's mean; without it the Gram matrix keeps its digits.
            for rows in np.split(vectors, self.offsets[1:-1]):
                rows -= rows.mean(axis=0)
        self.gold = _gold(sentences, task, relations)
        self.vectors = torch.from_numpy(vectors).to(device)
        # Small NumPy calls suit a CPU, and a few large ones a GPU.
        self.by_sentence = device.type == "cpu"

    def loss(
        self, batch: Indices, projection: torch.Tensor, gradient: torch.Tensor | None
    ) -> torch.Tensor:
        """The batch's loss. Its gradient, shaped like `projection`, goes into `gradient`."""
        sizes = self.offsets[batch + 1] - self.offsets[batch]
        starts = np.cumsum(sizes) - sizes
        rows = np.arange(sizes.sum()) + np.repeat(self.offsets[batch] - starts, sizes)
        vectors = self.vectors.index_select(0, self._tensor(rows))
        points = _multiply(vectors, projection)
        if self.task == "depth":
            loss, slope = self._depths(points, batch, sizes)
        elif self.task == "labels":
            loss, slope = self._labels(points, batch)
        elif self.by_sentence:
            loss, slope = self._distances_by_sentence(points.numpy(), batch)
        else:
            loss, slope = self.distances_at_once(points, batch, sizes)
        if gradient is not None:
            _multiply(vectors.T, slope, out=gradient)
        return loss

    def _depths(self, points: torch.Tensor, batch: Indices, sizes: Indices) -> LossAndSlope:
        gold = self._tensor(np.concatenate([self.gold[index] for index in batch]))
        weights = np.repeat(1 / (sizes * len(batch)), sizes).astype(np.float32)
        errors = points.square().sum(dim=1) - gold
        slopes = errors.sign() * self._tensor(weights)
        return slopes @ errors, 2 * slopes[:, None] * points

    def _labels(self, logits: torch.Tensor, batch: Indices) -> LossAndSlope:
        """Cross-entropy, averaged over the words."""
        gold = self._tensor(np.concatenate([self.gold[index] for index in batch]))[:, None]
        weights, logs = (gold >= 0) / len(gold), logits.log_softmax(dim=1)
        is_gold = gold == torch.arange(logits.shape[1], device=gold.device)
        return -(logs * is_gold * weights).sum(), (logs.exp() - is_gold.float()) * weights

    def _distances_by_sentence(self, points: NDArray[np.float32], batch: Indices) -> LossAndSlope:
        slope, loss, start = np.empty_like(points), 0.0, 0
        for index in batch.tolist():
            size = len(gold := self.gold[index])
            own, weight = points[start : start + size], 1 / (size * size * len(batch))
            gram = np.dot(own, own.T)
            halves = gram.diagonal() - gram
            distances = halves + halves.T
            errors = distances - gold
            signs = np.sign(errors)
            loss += weight * float(np.vdot(signs, errors))
            if self._heads:
                total, pulls = self._heads[index].loss(distances)
                loss += weight * self._head_weight * size * total
                signs += (pulls + pulls.T) * (self._head_weight * size * SHARPNESS / 2)
                signs.flat[:: size + 1] = 0
            signs.flat[:: size + 1] = -np.add.reduce(signs)
            np.dot(signs * (-4 * weight), own, out=slope[start : start + size])
            start += size
        return torch.tensor(loss), torch.from_numpy(slope)

    def distances_at_once(
        self, points: torch.Tensor, batch: Indices, sizes: Indices
    ) -> LossAndSlope:
        gold = self._tensor(np.concatenate([self.gold[index].ravel() for index in batch]))
        weights = np.repeat(1 / (sizes**2 * len(batch)), sizes**2).astype(np.float32)
        pairs = np.concatenate([_pairs(size) for size in sizes.tolist()], axis=1)
        first, second = self._tensor(pairs + np.repeat(np.cumsum(sizes) - sizes, sizes**2))
        gram = points @ points.T
        norms = gram.diagonal()
        distances = norms[first] + norms[second] - 2 * gram[first, second]
        errors = distances - gold
        slopes = errors.sign() * self._tensor(weights)
        loss = slopes @ errors
        if self._heads:
            losses, pulls = loss_at_once(distances, first, [self._heads[i] for i in batch])
            by_word = np.repeat(self._head_weight / (sizes * len(batch)), sizes**2)
            scale = self._tensor(by_word.astype(np.float32))
            loss, slopes = loss + scale @ losses, slopes + SHARPNESS * scale * pulls
        links = gram.zero_().index_put_((first, second), slopes)
        links = links + links.T
        return loss, 2 * (links.sum(dim=1, keepdim=True) * points - links @ points)

    def _tensor(self, array: NDArray[np.generic]) -> torch.Tensor:
        return torch.from_numpy(array).to(self.vectors.device)


def _gold(
    sentences: Sequence[Sentence], task: Task, relations: Sequence[str]
) -> list[NDArray[Any]]:
    """A relation is its position among `relations`, or -1."""
    if task != "labels":
        gold_of = tree_distances if task == "distance" else tree_depths
        return [gold_of(sentence.heads) for sentence in sentences]
    codes = {name: code for code, name in enumerate(relations)}
    return [
        np.array([codes.get(name, -1) for name in gold_labels(each.heads, each.relations)])
        for each in sentences
    ]


@cache
def _pairs(size: int) -> Indices:
    return np.indices((size, size)).reshape(2, -1)


@cache
def _numpy_is_faster() -> bool:
    """PyTorch's MKL is tuned for Intel; on AMD, NumPy's OpenBLAS is faster on these shapes."""
    described = Path("/proc/cpuinfo")
    return described.exists() and "AuthenticAMD" in described.read_text()


def _multiply(
    left: torch.Tensor, right: torch.Tensor, out: torch.Tensor | None = None
) -> torch.Tensor:
    """A matrix product, by the best library for the processor."""
    if not (left.is_cpu and left.dtype == torch.float32 and _numpy_is_faster()):
        return torch.mm(left, right, out=out)
    out = left.new_empty(len(left), right.shape[1]) if out is None else out
    with np.errstate(all="ignore"):  # as in PyTorch; each epoch checks its loss
        np.matmul(left.numpy(), right.numpy(), out=out.numpy())
    return out
