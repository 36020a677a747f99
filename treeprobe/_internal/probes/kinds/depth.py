"""The depth probe: a word's squared length is its depth in the tree."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from treeprobe._internal.language.dependency_trees import tree_depths
from treeprobe._internal.language.sentences import Sentence
from treeprobe._internal.probes.kinds.base import Indices, LossAndSlope, ProbeKind
from treeprobe._internal.probes.metrics import Predictions, attachment_score, depth_metrics

if TYPE_CHECKING:
    from torch import Tensor

    from treeprobe._internal.probes.examples import Examples


class DepthProbe(ProbeKind):
    task = "depth"

    def gold(self, sentence: Sentence, classes: Sequence[str]) -> NDArray[Any]:
        return tree_depths(sentence.heads)

    def loss(
        self, examples: "Examples", points: "Tensor", batch: Indices, sizes: Indices
    ) -> LossAndSlope:
        gold = examples.tensor(np.concatenate([examples.gold[index] for index in batch]))
        weights = np.repeat(1 / (sizes * len(batch)), sizes).astype(np.float32)
        errors = points.square().sum(dim=1) - gold
        slopes = errors.sign() * examples.tensor(weights)
        return slopes @ errors, 2 * slopes[:, None] * points

    def predict(self, points: NDArray[np.float64]) -> NDArray[np.float64]:
        return np.asarray(np.einsum("...k,...k->...", points, points))

    def score(
        self, predicted: Mapping[str, Predictions], gold: Sequence[Sentence], classes: Sequence[str]
    ) -> dict[str, Any]:
        scores = depth_metrics(predicted[self.task], gold)
        if "distance" in predicted:
            scores["uas"] = attachment_score(predicted["distance"], predicted[self.task], gold)
        return scores
