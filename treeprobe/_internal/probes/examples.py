"""A corpus's vectors and gold values, with the loss of a batch and its gradient."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray

from treeprobe._internal.design.objectives import Task
from treeprobe._internal.language.sentences import Sentence
from treeprobe._internal.models.vectors import word_offsets
from treeprobe._internal.probes.head_loss import Heads
from treeprobe._internal.probes.kinds import KINDS
from treeprobe._internal.probes.kinds.base import Indices


class Examples:
    def __init__(
        self, sentences: Sequence[Sentence], vectors: NDArray[np.float32], task: Task,
        device: torch.device, head_weight: float = 0, relations: Sequence[str] = (),
    ) -> None:  # fmt: skip
        """`relations` are those that a label probe tells apart."""
        self.kind, self.offsets = KINDS[task], word_offsets(sentences)
        self.task, self.head_weight = task, head_weight
        self.heads = [Heads(sentence.heads) for sentence in sentences] if head_weight else []
        self.kind.prepare(vectors, self.offsets)
        self.gold = [self.kind.gold(sentence, relations) for sentence in sentences]
        self.vectors = torch.from_numpy(vectors).to(device)
        # Small NumPy calls suit a CPU, and a few large ones a GPU.
        self.by_sentence = device.type == "cpu"

    def loss(
        self, batch: Indices, projection: torch.Tensor, gradient: torch.Tensor | None
    ) -> torch.Tensor:
        """The batch's loss. Its gradient, shaped like `projection`, goes into `gradient`."""
        sizes = self.offsets[batch + 1] - self.offsets[batch]
        starts = np.cumsum(sizes) - sizes
        rows = np.arange(sizes.sum()) + np.repeat(self.offsets[batch] - starts, sizes)
        vectors = self.vectors.index_select(0, self.tensor(rows))
        points = _multiply(vectors, projection)
        loss, slope = self.kind.loss(self, points, batch, sizes)
        if gradient is not None:
            _multiply(vectors.T, slope, out=gradient)
        return loss

    def tensor(self, array: NDArray[np.generic]) -> torch.Tensor:
        return torch.from_numpy(array).to(self.vectors.device)


@cache
def _numpy_is_faster() -> bool:
    """PyTorch's MKL is tuned for Intel; on AMD, NumPy's OpenBLAS is faster on these shapes."""
    described = Path("/proc/cpuinfo")
    return described.exists() and "AuthenticAMD" in described.read_text()


def _multiply(
    left: torch.Tensor, right: torch.Tensor, out: torch.Tensor | None = None
) -> torch.Tensor:
    """A matrix product, by the best library for the processor."""
    if not (left.is_cpu and left.dtype == torch.float32 and _numpy_is_faster()):
        return torch.mm(left, right, out=out)
    out = left.new_empty(len(left), right.shape[1]) if out is None else out
    with np.errstate(all="ignore"):  # as in PyTorch; each epoch checks its loss
        np.matmul(left.numpy(), right.numpy(), out=out.numpy())
    return out
