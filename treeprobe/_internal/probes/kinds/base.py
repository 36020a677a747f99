"""What every kind of probe has: gold values, a loss, a prediction and a score."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from treeprobe._internal.design.objectives import Task
from treeprobe._internal.language.sentences import Sentence
from treeprobe._internal.probes.metrics import Predictions

if TYPE_CHECKING:
    from torch import Tensor

    from treeprobe._internal.probes.examples import Examples

Indices = NDArray[np.intp]
LossAndSlope = tuple["Tensor", "Tensor"]  # the slope is with respect to the points


class ProbeKind(ABC):
    """A probe is a matrix, which maps each word's vector to a point. Its kind reads the points.

    Scoring jobs have no torch, and training jobs no SciPy, so a kind imports neither at the top.
    """

    task: ClassVar[Task]
    is_geometric: ClassVar[bool] = True  # whether turning the points changes no prediction

    def classes(self, sentences: Sequence[Sentence], label: str) -> list[str]:
        """What a classifier tells apart, with a column for each in place of a rank."""
        return []

    def prepare(self, vectors: NDArray[np.float32], offsets: NDArray[np.int64]) -> None:
        """Changes the training vectors in place, in any way that changes no prediction."""
        return

    def provenance(self, sentences: Sequence[Sentence]) -> dict[str, object]:
        """What a probe records of its training sentences."""
        return {}

    @abstractmethod
    def gold(self, sentence: Sentence, classes: Sequence[str]) -> NDArray[Any]: ...

    @abstractmethod
    def loss(
        self, examples: "Examples", points: "Tensor", batch: Indices, sizes: Indices
    ) -> LossAndSlope:
        """`batch` has some sentences' numbers, `sizes` their lengths, and `points` their words."""

    @abstractmethod
    def predict(self, points: NDArray[np.float64]) -> NDArray[np.float64]:
        """From one sentence's points (words, rank), or from a stack of such sentences."""

    @abstractmethod
    def score(
        self, predicted: Mapping[str, Predictions], gold: Sequence[Sentence], classes: Sequence[str]
    ) -> dict[str, Any]:
        """Fields of `SplitScores`. `predicted` has, by task, all the probes that are scored."""
