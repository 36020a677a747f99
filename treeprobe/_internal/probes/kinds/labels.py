"""The label probe: a linear classifier of each word's relation to its head."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from treeprobe._internal.errors import TreeprobeError
from treeprobe._internal.language.dependency_trees import directed_heads
from treeprobe._internal.language.labels import LabelScores
from treeprobe._internal.language.relations import ROOT, UNLABELLED, gold_labels
from treeprobe._internal.language.sentences import Sentence
from treeprobe._internal.probes.kinds.base import Indices, LossAndSlope, ProbeKind
from treeprobe._internal.probes.metrics import Predictions, attachment

if TYPE_CHECKING:
    from torch import Tensor

    from treeprobe._internal.probes.examples import Examples


class LabelProbe(ProbeKind):
    task = "labels"
    is_geometric = False

    def classes(self, sentences: Sequence[Sentence], label: str) -> list[str]:
        found = {name for each in sentences for name in gold_labels(each.heads, each.relations)}
        if len(found.difference(UNLABELLED, [ROOT])) < 2:
            raise TreeprobeError(
                f"{label}: the treebank has no labels to learn. From {sentences[0].place} on, "
                "column 8 gives every word but the root the relation "
                f"'{min(found - {ROOT}, default='_')}'. Use a labelled treebank, "
                "or ask for no 'labels' and no 'relation'."
            )
        return sorted(found.difference(UNLABELLED))

    def gold(self, sentence: Sentence, classes: Sequence[str]) -> NDArray[Any]:
        """A relation is its position among the classes, or -1."""
        names = gold_labels(sentence.heads, sentence.relations)
        return np.array([classes.index(name) if name in classes else -1 for name in names])

    def loss(
        self, examples: "Examples", points: "Tensor", batch: Indices, sizes: Indices
    ) -> LossAndSlope:
        """Cross-entropy, averaged over the words."""
        gold = examples.tensor(np.concatenate([examples.gold[index] for index in batch]))[:, None]
        weights, logs = (gold >= 0) / len(gold), points.log_softmax(dim=1)
        is_gold = gold == examples.tensor(np.arange(points.shape[1]))
        return -(logs * is_gold * weights).sum(), (logs.exp() - is_gold.float()) * weights

    def predict(self, points: NDArray[np.float64]) -> NDArray[np.float64]:
        return points

    def score(
        self, predicted: Mapping[str, Predictions], gold: Sequence[Sentence], classes: Sequence[str]
    ) -> dict[str, Any]:
        """Of the distance probe's trees. As in a parse, a depth probe picks the root if it can."""
        if "distance" not in predicted:
            return {}
        labels = [LabelScores(list(classes), own) for own in predicted[self.task]]
        marks = [sentence.punctuation for sentence in gold]
        if "depth" in predicted:
            heads = list(map(directed_heads, predicted["distance"], predicted["depth"], marks))
        else:
            heads = list(map(LabelScores.tree, labels, predicted["distance"], marks))
        scores = attachment(heads, list(map(LabelScores.labels, labels, heads)), gold)
        named = {name for each in gold for name in gold_labels(each.heads, each.relations)}
        return scores if named.difference(UNLABELLED, [ROOT]) else {"uas": scores.get("uas")}
