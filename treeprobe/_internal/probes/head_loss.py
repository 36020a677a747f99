"""The head loss: a softmax over each word's possible heads, by their distance from it.

A word's own children are as close to it as its head is, so they are no candidates. Each function
gives the summed loss, and its slope with respect to the distances over SHARPNESS.
"""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    from torch import Tensor

SHARPNESS = 3.0
RULED_OUT = 1e4  # finite, so that a root whose every word is its child has a softmax too
FAINTEST = -60.0  # below this, exp() gives subnormal numbers, which are slow to multiply

Matrix = NDArray[np.float32]


class Heads:
    """One sentence's gold heads, in the form that the loss needs."""

    def __init__(self, heads: Sequence[int]) -> None:
        size = len(heads)
        self.root = list(heads).index(-1)
        self.is_head = (np.array(heads)[:, None] == np.arange(size)).astype(np.float32)
        self.handicap = (self.is_head.T + np.eye(size, dtype=np.float32)) * np.float32(RULED_OUT)

    def loss(self, distances: Matrix) -> tuple[float, Matrix]:
        scores = distances * np.float32(-SHARPNESS)
        scores -= self.handicap
        scores -= np.maximum.reduce(scores, axis=1, keepdims=True)
        shares = np.exp(np.maximum(scores, FAINTEST))
        totals = np.add.reduce(shares, axis=1, keepdims=True)
        shares /= totals
        shares[self.root], totals[self.root] = 0, 1
        loss = float(np.add.reduce(np.log(totals), axis=None) - np.vdot(scores, self.is_head))
        return loss, self.is_head - shares


def loss_at_once(
    distances: "Tensor", words: "Tensor", heads: Sequence[Heads]
) -> tuple["Tensor", "Tensor"]:
    """The same for a batch's pairs in one row; `words` has each one's first word.

    The loss comes by pair, with each word's on the pair of that word and its head.
    """
    is_head, handicap = (
        distances.new_tensor(np.concatenate([part.ravel() for part in parts]))
        for parts in ([own.is_head for own in heads], [own.handicap for own in heads])
    )
    scores, count = -SHARPNESS * distances - handicap, sum(len(own.is_head) for own in heads)

    def by_word(values: "Tensor", reduction: str) -> "Tensor":
        empty = values.new_zeros(count)
        return empty.scatter_reduce(0, words, values, reduction, include_self=False)[words]

    scores -= by_word(scores, "amax")
    logs = scores - by_word(scores.exp(), "sum").log()
    return -logs * is_head, is_head - logs.exp() * by_word(is_head, "sum")
