"""Dependency trees as distances and depths, and back."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

Edge = tuple[int, int]


def _ancestry(heads: Sequence[int]) -> NDArray[np.float32]:
    """Entry (i, j) is 1 where j is i or one of its ancestors."""
    lineage = np.zeros((len(heads), len(heads)), dtype=np.float32)
    for word in range(len(heads)):
        node = word
        while node >= 0:
            lineage[word, node] = 1
            node = heads[node]
    return lineage


def tree_depths(heads: Sequence[int]) -> NDArray[np.float32]:
    """Edges from each word up to the root, whose head is -1."""
    return np.asarray(_ancestry(heads).sum(axis=1) - 1)


def tree_distances(heads: Sequence[int]) -> NDArray[np.float32]:
    """Edges on the path between each two words."""
    lineage = _ancestry(heads)
    sizes = lineage.sum(axis=1)
    return np.asarray(sizes[:, None] + sizes[None, :] - 2 * lineage @ lineage.T)


def spanning_trees(distances: NDArray[np.floating]) -> NDArray[np.intp]:
    """Minimum spanning trees of (sentences, words, words), as heads rooted at word 0.

    Of two equal distances the pair that comes first in reading order wins, as in the
    original code. Ranking the pairs first makes Prim's algorithm obey that.
    """
    count, size, _ = distances.shape
    first, second = np.triu_indices(size, 1)
    pair_ranks = distances[:, first, second].argsort(axis=1, kind="stable").argsort(axis=1)
    ranks = np.zeros((count, size, size))
    ranks[:, first, second] = ranks[:, second, first] = pair_ranks

    rows = np.arange(count)
    heads = np.full((count, size), -1, dtype=np.intp)
    outside = np.ones((count, size), dtype=bool)
    cost = np.full((count, size), np.inf)
    joined = np.zeros(count, dtype=np.intp)
    for _ in range(size - 1):
        outside[rows, joined] = False
        cost[rows, joined] = np.inf
        offer = ranks[rows, joined]
        better = outside & (offer < cost)
        cost = np.where(better, offer, cost)
        heads = np.where(better, joined[:, None], heads)
        joined = cost.argmin(axis=1)
    return heads


def trees_without(distances: NDArray[np.floating], punctuation: Sequence[bool]) -> NDArray[np.intp]:
    """The same for sentences with punctuation in the same places, whose head is then -1."""
    kept = np.flatnonzero(np.logical_not(punctuation))
    heads = np.full(distances.shape[:2], -1, dtype=np.intp)
    if len(kept) > 1:
        heads[:, kept[1:]] = kept[spanning_trees(distances[:, kept[:, None], kept])[:, 1:]]
    return heads


def spanning_edges(distances: NDArray[np.floating], punctuation: Sequence[bool]) -> list[Edge]:
    """The sorted edges of one sentence's minimum spanning tree, without punctuation."""
    pairs = enumerate(trees_without(distances[None], punctuation)[0].tolist())
    return sorted((min(pair), max(pair)) for pair in pairs if pair[1] >= 0)


def path_length(heads: Sequence[int], first: int, second: int) -> int:
    steps_from_first: dict[int, int] = {}
    while first >= 0:
        steps_from_first[first] = len(steps_from_first)
        first = heads[first]
    steps = 0
    while second not in steps_from_first:
        second, steps = heads[second], steps + 1
    return steps + steps_from_first[second]


def shallowest_word(depths: NDArray[np.floating], punctuation: Sequence[bool]) -> int:
    return int(np.where(punctuation, np.inf, depths).argmin())


def directed_heads(
    distances: NDArray[np.floating], depths: NDArray[np.floating], punctuation: Sequence[bool]
) -> list[int]:
    """The spanning tree, directed away from the shallowest word.

    Punctuation is not in that tree, so each mark hangs from the word nearest to it.
    """
    root = shallowest_word(depths, punctuation)
    nearest = np.where(punctuation, np.inf, distances).argmin(axis=1)
    heads = [root] * len(depths) if all(punctuation) else nearest.tolist()
    heads[root] = -1
    neighbours: dict[int, list[int]] = {word: [] for word in range(len(depths))}
    for first, second in spanning_edges(distances, punctuation):
        neighbours[first].append(second)
        neighbours[second].append(first)
    frontier = [root]
    while frontier:
        word = frontier.pop()
        for child in neighbours[word]:
            if child != heads[word]:
                heads[child] = word
                frontier.append(child)
    return heads
