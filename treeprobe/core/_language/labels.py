"""Relations: comparing them, and putting a label probe's on a tree."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from treeprobe.core._language.dependency_trees import directed_heads

ROOT = "root"  # whatever a treebank calls its root's relation
UNLABELLED = ("_", "-", "")


def without_subtype(relation: str) -> str:
    return relation.partition(":")[0]


def is_relation(found: str, wanted: str) -> bool:
    """`obl` covers `obl:tmod`, and not the other way round."""
    return wanted.casefold() in (found.casefold(), without_subtype(found).casefold())


def gold_labels(heads: Sequence[int], relations: Sequence[str]) -> list[str]:
    return [ROOT if head < 0 else name for head, name in zip(heads, relations, strict=True)]


@dataclass(eq=False)
class LabelScores:
    """What a label probe makes of one sentence."""

    relations: Sequence[str]
    logits: NDArray[np.floating]  # (words, relations)

    def tree(self, distances: NDArray[np.floating], punctuation: Sequence[bool]) -> list[int]:
        """The spanning tree, directed away from the word that is most likely the root."""
        own = self.logits[:, self.relations.index(ROOT)]
        surprise = np.logaddexp.reduce(self.logits, axis=1) - own
        return directed_heads(distances, surprise, punctuation)

    def labels(self, heads: Sequence[int]) -> list[str]:
        """Each word's likeliest relation. The tree's root, and no other word, is `root`."""
        is_root = np.array(self.relations) == ROOT
        best = np.where(is_root, -np.inf, self.logits).argmax(axis=1)
        return gold_labels(heads, [self.relations[index] for index in best])
