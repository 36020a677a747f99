"""Scores that count a tree's edges. They need no SciPy, so a training job can take them too."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from treeprobe._internal.findings.scores import DevScore
from treeprobe._internal.language.constructions import fronted_wh_edges
from treeprobe._internal.language.dependency_trees import Edge, tree_distances
from treeprobe._internal.language.relations import gold_labels, without_subtype
from treeprobe._internal.language.sentences import Sentence
from treeprobe._internal.models.vectors import WordVectors
from treeprobe._internal.probes.predictions import predict_corpus
from treeprobe._internal.probes.probe import Probe
from treeprobe._internal.probes.spanning import edges_of, undirected_trees

Distances = Sequence[NDArray[np.floating]]


def dev_score(probe: Probe, sentences: Sequence[Sentence], vectors: WordVectors) -> DevScore:
    predicted = predict_corpus(probe, sentences, vectors)
    kept = [index for index in range(len(sentences)) if index not in vectors.left_out]
    scored = [sentences[index] for index in kept]
    found = _edges([predicted[index] for index in kept], scored)
    return DevScore(uuas=_uuas(found, scored), chain_uuas=chain_uuas(scored))


def chain_uuas(sentences: Sequence[Sentence]) -> float | None:
    words = (np.flatnonzero(np.logical_not(each.punctuation)).tolist() for each in sentences)
    return _uuas([set(pairwise(own)) for own in words], sentences)


def recall_by_wh_depth(predicted: Distances, sentences: Sequence[Sentence]) -> dict[str, list[int]]:
    """Found and in all: the fronted wh-words' edges, by the complement clauses that they leave."""
    having = [index for index, sentence in enumerate(sentences) if sentence.wh_words]
    own = [sentences[index] for index in having]
    outcomes = Counter(
        (depth, (word, head) in edges)
        for sentence, edges in zip(own, _edges([predicted[i] for i in having], own), strict=True)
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


def _edges(distances: Distances, sentences: Sequence[Sentence]) -> list[set[Edge]]:
    return list(map(edges_of, undirected_trees(distances, sentences)))


def _uuas(found: Sequence[set[Edge]], sentences: Sequence[Sentence]) -> float | None:
    gold = _edges([tree_distances(sentence.heads) for sentence in sentences], sentences)
    right = sum(len(own & edges) for own, edges in zip(found, gold, strict=True))
    return right / total if (total := sum(map(len, gold))) else None
