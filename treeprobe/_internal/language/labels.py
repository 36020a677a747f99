"""Roots and labels a tree by a label probe's scores."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from treeprobe._internal.language.dependency_trees import directed_heads, shallowest_word
from treeprobe._internal.language.relations import ROOT, gold_labels


@dataclass(eq=False)
class LabelScores:
    """What a label probe makes of one sentence."""

    relations: Sequence[str]
    logits: NDArray[np.floating]  # (words, relations)

    def root(self, punctuation: Sequence[bool]) -> int:
        return shallowest_word(self._surprise_at_root(), punctuation)

    def tree(self, distances: NDArray[np.floating], punctuation: Sequence[bool]) -> list[int]:
        """The spanning tree, directed away from the word that is most likely the root."""
        return directed_heads(distances, self._surprise_at_root(), punctuation)

    def likeliest(self) -> list[str]:
        """Each word's relation, were it not the root."""
        is_root = np.array(self.relations) == ROOT
        return [self.relations[at] for at in np.where(is_root, -np.inf, self.logits).argmax(axis=1)]

    def labels(self, heads: Sequence[int]) -> list[str]:
        return gold_labels(heads, self.likeliest())

    def _surprise_at_root(self) -> NDArray[np.floating]:
        own = self.logits[:, self.relations.index(ROOT)]
        return np.asarray(np.logaddexp.reduce(self.logits, axis=1) - own)
