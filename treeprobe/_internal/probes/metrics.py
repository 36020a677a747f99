"""The structural-probe metrics, as Hewitt and Manning's code defines them."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from treeprobe._internal.language.dependency_trees import (
    directed_heads,
    shallowest_word,
    tree_depths,
    tree_distances,
)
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
