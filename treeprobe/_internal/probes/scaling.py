"""Brings vectors to a scale that the training recipe suits.

Each map is linear, so it folds into the probe and leaves the family of probes unchanged.
"""

from typing import Literal

import torch

from treeprobe._internal.probes.examples import Examples

Scaling = Literal["", "whiten", "rescale"]

# The recipe's step size suits vectors whose entries are of about unit size, as BERT's are.
WORKABLE_SCALE = (0.25, 1.25)
ROWS_PER_CHUNK = 8192
WIDEST_SPREAD = 10  # of any direction, over the median one's
# So small that the random start is nearly zero. A small treebank could never unlearn a larger one.
RESCALED_SIZE = 0.05
FEW_SENTENCES = 3000


def scalings_to_try(examples: Examples, whiten: bool | None, is_decoder: bool) -> list[Scaling]:
    if whiten is not None:
        return ["whiten" if whiten else ""]
    squares = sum(float(chunk.square().sum()) for chunk in examples.vectors.split(ROWS_PER_CHUNK))
    size = (squares / examples.vectors.numel()) ** 0.5
    if WORKABLE_SCALE[0] <= size <= WORKABLE_SCALE[1] and not is_decoder:
        return [""]
    if not examples.kind.is_geometric:  # logits must grow large, and fast
        return ["whiten"]
    # With few sentences, the first may have too few steps, and the second may overfit.
    return ["rescale", "whiten"] if len(examples.gold) < FEW_SENTENCES else ["rescale"]


def scaling_map(vectors: torch.Tensor, scaling: Scaling) -> torch.Tensor:
    """(width, width). Whitening gives every direction unit variance. Rescaling only reins in the
    few that dwarf the rest, as blowing up the faint ones lets a probe learn their noise."""
    moments = torch.zeros(vectors.shape[1], vectors.shape[1], dtype=torch.float64)
    for chunk in vectors.split(ROWS_PER_CHUNK):
        exact = chunk.cpu().double()
        moments.addmm_(exact.T, exact, alpha=1 / len(vectors))
    variances, directions = torch.linalg.eigh(moments)
    # A layer norm leaves a direction with no variance, which must not be blown up.
    floor = (1e-2 if scaling == "whiten" else WIDEST_SPREAD**2) * float(variances.median())
    gains = variances.clamp(min=max(floor, 1e-9 * float(variances.max()), 1e-30)).rsqrt()
    if scaling == "rescale":
        gains *= RESCALED_SIZE / (gains.square() * variances).mean().clamp(min=1e-12).sqrt()
    found: torch.Tensor = directions * gains @ directions.T
    return found.float().to(vectors.device)
