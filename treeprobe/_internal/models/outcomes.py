"""Turns a model's last states into an outcome: a sum of log probabilities, or a distance."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray

from treeprobe._internal.models.head import Head

Values = NDArray[np.float64]


class Terms(NamedTuple):
    """Those of several outcomes. No two outcomes share a row."""

    rows: NDArray[np.intp]  # among the states
    weights: Values
    pieces: NDArray[np.intp]
    outcomes: NDArray[np.intp]  # each term's, by number


Readout = Callable[[torch.Tensor, Terms], Values]


def in_bits(head: Head, most_logits: int, states: torch.Tensor, terms: Terms) -> Values:
    """Where a row's weights cancel, as in the odds of two pieces, so does its softmax."""
    pieces, columns = np.unique(terms.pieces, return_inverse=True)
    asked = torch.from_numpy(pieces).to(states.device)
    is_normalised = np.bincount(terms.rows, terms.weights) != 0
    logs, step = np.empty((len(states), len(pieces))), max(1, most_logits // head.size)
    if len(rows := np.flatnonzero(~is_normalised)):
        logs[rows] = head.logits_of(states[rows], asked).cpu().numpy()
    rows = np.flatnonzero(is_normalised)
    for part in (rows[first : first + step] for first in range(0, len(rows), step)):
        logits = head.logits(states[part])
        logs[part] = (logits[:, asked] - logits.logsumexp(1, keepdim=True)).cpu().numpy()
    return np.bincount(terms.outcomes, terms.weights * logs[terms.rows, columns]) / math.log(2)


def squared_distances(
    projection: NDArray[np.float32], states: torch.Tensor, terms: Terms
) -> Values:
    """An outcome's weights give the difference of its two words' vectors."""
    points = (states.cpu().numpy() @ projection).astype(float)
    differences = np.zeros((terms.outcomes.max() + 1, points.shape[1]))
    np.add.at(differences, terms.outcomes, terms.weights[:, None] * points[terms.rows])
    return np.asarray((differences**2).sum(axis=1))
