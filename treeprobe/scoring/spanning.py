"""Minimum spanning trees for many sentences at once."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from treeprobe.core.sentences import Sentence
from treeprobe.core.trees import Edge, spanning_trees
from treeprobe.scoring.batches import positions_by_size


def undirected_trees(
    distances: Sequence[NDArray[np.floating]], sentences: Sequence[Sentence]
) -> list[list[int]]:
    """Each word's neighbour on the way to the first word; -1 there, and for punctuation."""
    kept = [np.flatnonzero(np.logical_not(sentence.punctuation)) for sentence in sentences]
    trees = [np.full(len(sentence.words), -1) for sentence in sentences]
    for size, group in positions_by_size([len(words) for words in kept]).items():
        if size > 1:
            stacked = np.stack([distances[index][kept[index]][:, kept[index]] for index in group])
            for index, heads in zip(group, spanning_trees(stacked), strict=True):
                trees[index][kept[index][1:]] = kept[index][heads[1:]]
    return [tree.tolist() for tree in trees]


def edges_of(tree: Sequence[int]) -> set[Edge]:
    return {(min(word, head), max(word, head)) for word, head in enumerate(tree) if head >= 0}
