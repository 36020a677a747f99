"""A probe's scores on a treebank. Those that Hewitt and Manning have follow their code."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from treeprobe._internal.language.constructions import fronted_wh_edges
from treeprobe._internal.language.dependency_trees import (
    Edge,
    directed_heads,
    shallowest_word,
    tree_depths,
    tree_distances,
)
from treeprobe._internal.language.relations import gold_labels, without_subtype
from treeprobe._internal.language.sentences import Sentence
from treeprobe._internal.probes.spanning import edges_of, positions_by_size, undirected_trees

Predictions = Sequence[NDArray[np.floating]]

SPEARMAN_LENGTHS = range(5, 51)


def distance_metrics(predicted: Predictions, sentences: Sequence[Sentence]) -> dict[str, Any]:
    """UUAS, Spearman, and recall as [found, total] by relation and by edge length."""
    gold = [tree_distances(sentence.heads) for sentence in sentences]
    totals: Counter[tuple[str, Any]] = Counter()
    found: Counter[tuple[str, Any]] = Counter()
    trees = undirected_trees(gold, sentences), undirected_trees(predicted, sentences)
    for sentence, gold_tree, tree in zip(sentences, *trees, strict=True):
        edges = edges_of(tree)
        for first, second in edges_of(gold_tree):
            relation = "(across punctuation)"  # the gold tree bridges a mark that has dependents
            for word, head in ((first, second), (second, first)):
                if sentence.heads[word] == head:
                    relation = sentence.relations[word]
            keys = [("all", ""), ("relation", relation), ("length", second - first)]
            totals.update(keys)
            found.update(keys if (first, second) in edges else ())

    def recall(kind: str) -> dict[str, list[int]]:
        keys = sorted(key for key in totals if key[0] == kind)
        return {str(key[1]): [found[key], totals[key]] for key in keys}

    return {
        "uuas": _share(found["all", ""], totals["all", ""]),
        "edges": [found["all", ""], totals["all", ""]],
        "distance_spearman": mean_spearman(predicted, gold),
        "recall_by_relation": recall("relation"),
        "recall_by_length": recall("length"),
    }


def depth_metrics(predicted: Predictions, sentences: Sequence[Sentence]) -> dict[str, Any]:
    roots = sum(
        sentence.heads[shallowest_word(depths, sentence.punctuation)] < 0
        for depths, sentence in zip(predicted, sentences, strict=True)
    )
    return {
        "root_accuracy": _share(roots, len(sentences)),
        "depth_spearman": mean_spearman(predicted, [tree_depths(s.heads) for s in sentences]),
    }


def attachment_score(
    distances: Predictions, depths: Predictions, sentences: Sequence[Sentence]
) -> float | None:
    """UAS: the share of words, punctuation aside, whose head in the directed tree is right."""
    outcomes = [
        head == gold
        for s, *predicted in zip(sentences, distances, depths, strict=True)
        for head, gold, is_mark in zip(
            directed_heads(predicted[0], predicted[1], s.punctuation),
            s.heads, s.punctuation, strict=True,
        )
        if not is_mark
    ]  # fmt: skip
    return _share(sum(outcomes), len(outcomes))


def mean_spearman(predicted: Predictions, gold: Predictions) -> float | None:
    """Spearman's rho along the last axis, averaged within each length, then over 5 to 50."""
    from scipy.stats import rankdata  # training jobs have no SciPy, and need none of it

    means = []
    for size, group in positions_by_size([len(values) for values in gold]).items():
        if size in SPEARMAN_LENGTHS:
            ours, theirs = (
                rankdata([values[index] for index in group], axis=-1) - (size + 1) / 2
                for values in (predicted, gold)
            )
            spread = np.sqrt((ours**2).sum(axis=-1) * (theirs**2).sum(axis=-1))
            # A constant prediction has no order, and counts as no correlation.
            means.append(np.mean((ours * theirs).sum(axis=-1) / np.where(spread, spread, 1)))
    return float(np.mean(means)) if means else None


def _share(part: int, whole: int) -> float | None:
    return part / whole if whole else None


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
