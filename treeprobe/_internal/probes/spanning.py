"""Minimum spanning trees for many sentences at once."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from treeprobe._internal.language.dependency_trees import Edge, trees_without
from treeprobe._internal.language.sentences import Sentence


def undirected_trees(
    distances: Sequence[NDArray[np.floating]], sentences: Sequence[Sentence]
) -> list[list[int]]:
    """Each word's neighbour on the way to the first word; -1 there, and for punctuation."""
    alike = defaultdict(list)
    for index, sentence in enumerate(sentences):
        alike[tuple(sentence.punctuation)].append(index)
    trees: dict[int, list[int]] = {}
    for punctuation, group in alike.items():
        stacked = np.stack([distances[index] for index in group])
        trees |= zip(group, trees_without(stacked, punctuation).tolist(), strict=True)
    return [trees[index] for index in range(len(sentences))]


def edges_of(tree: Sequence[int]) -> set[Edge]:
    return {(min(word, head), max(word, head)) for word, head in enumerate(tree) if head >= 0}


def positions_by_size(sizes: Sequence[int]) -> dict[int, list[int]]:
    groups = defaultdict(list)
    for position, size in enumerate(sizes):
        groups[size].append(position)
    return groups
