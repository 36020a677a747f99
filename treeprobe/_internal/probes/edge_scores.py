"""Scores that count a tree's edges."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from treeprobe._internal.language.constructions import fronted_wh_edges
from treeprobe._internal.language.dependency_trees import Edge, tree_distances
from treeprobe._internal.language.relations import gold_labels, without_subtype
from treeprobe._internal.language.sentences import Sentence
from treeprobe._internal.probes.metrics import Predictions
from treeprobe._internal.probes.spanning import edges_of, undirected_trees


def chain_uuas(sentences: Sequence[Sentence]) -> float | None:
    words = (np.flatnonzero(np.logical_not(each.punctuation)).tolist() for each in sentences)
    return uuas_of([set(pairwise(own)) for own in words], sentences)


def recall_by_wh_depth(
    predicted: Predictions, sentences: Sequence[Sentence]
) -> dict[str, list[int]]:
    """Found and in all: the fronted wh-words' edges, by the complement clauses that they leave."""
    having = [index for index, sentence in enumerate(sentences) if sentence.wh_words]
    own = [sentences[index] for index in having]
    outcomes = Counter(
        (depth, (word, head) in edges)
        for sentence, edges in zip(
            own, found_edges([predicted[i] for i in having], own), strict=True
        )
        for word, head, depth in fronted_wh_edges(sentence)
    )
    return {
        str(depth): [outcomes[depth, True], outcomes[depth, True] + outcomes[depth, False]]
        for depth in sorted({depth for depth, _ in outcomes})
    }


def attachment(
    heads: Sequence[Sequence[int]], labels: Sequence[Sequence[str]], sentences: Sequence[Sentence]
) -> dict[str, float | None]:
    """Of the words but punctuation. As in the CoNLL 2018 shared task, subtypes do not count."""
    outcomes = [
        (head == gold_head, without_subtype(label) == without_subtype(gold_label))
        for each, *predicted in zip(sentences, heads, labels, strict=True)
        for head, label, gold_head, gold_label, is_mark in zip(
            *predicted, each.heads, gold_labels(each.heads, each.relations), each.punctuation,
            strict=True,
        )
        if not is_mark
    ]  # fmt: skip
    if not outcomes:
        return {}
    attached, named = np.array(outcomes).T
    shares = {"uas": attached, "label_accuracy": named, "las": attached & named}
    return {name: float(right.mean()) for name, right in shares.items()}


def found_edges(distances: Predictions, sentences: Sequence[Sentence]) -> list[set[Edge]]:
    return list(map(edges_of, undirected_trees(distances, sentences)))


def uuas_of(found: Sequence[set[Edge]], sentences: Sequence[Sentence]) -> float | None:
    gold = found_edges([tree_distances(sentence.heads) for sentence in sentences], sentences)
    right = sum(len(own & edges) for own, edges in zip(found, gold, strict=True))
    return right / total if (total := sum(map(len, gold))) else None
