"""Trains distance and depth probes by Hewitt and Manning's recipe."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import cache

import numpy as np
import torch
from numpy.typing import NDArray

from treeprobe.core.errors import TreeprobeError
from treeprobe.core.probe import Probe, Task
from treeprobe.core.progress import progress
from treeprobe.core.sentences import Sentence
from treeprobe.core.trees import tree_depths, tree_distances
from treeprobe.core.vectors import VectorFile, word_offsets
from treeprobe.neural.devices import claim_device, keep_freed_memory, single_threaded

# The recipe's step size suits vectors whose entries are of about unit size, as BERT's are.
WORKABLE_SCALE = (0.25, 1.25)
LEAST_IMPROVEMENT = 1e-4
EPOCHS_WITHOUT_IMPROVEMENT = 5
ROWS_PER_CHUNK = 8192


@dataclass(frozen=True)
class Recipe:
    epochs: int = 40
    batch_sentences: int = 20
    learning_rate: float = 0.001
    whiten: bool | None = None  # None: only when the vectors' scale needs it


@cache
def _pairs(size: int) -> NDArray[np.intp]:
    return np.array(np.triu_indices(size, 1))


class Examples:
    """A corpus's vectors and gold values, with the L1 loss of a batch and its gradient."""

    def __init__(
        self, sentences: Sequence[Sentence], vectors: NDArray[np.float32], task: Task,
        device: torch.device,
    ) -> None:  # fmt: skip
        self.task, self.offsets = task, word_offsets(sentences)
        if task == "distance":
            # Distances ignore a sentence's mean; without it the Gram matrix keeps its digits.
            for rows in np.split(vectors, self.offsets[1:-1]):
                rows -= rows.mean(axis=0)
            self.gold = [tree_distances(s.heads)[tuple(_pairs(len(s.heads)))] for s in sentences]
        else:
            self.gold = [tree_depths(sentence.heads) for sentence in sentences]
        self.vectors = torch.from_numpy(vectors).to(device)

    def loss(
        self, batch: NDArray[np.intp], projection: torch.Tensor, gradient: torch.Tensor | None
    ) -> torch.Tensor:
        """The batch's loss. Its gradient, shaped like `projection`, goes into `gradient`."""
        sizes = self.offsets[batch + 1] - self.offsets[batch]
        starts = np.cumsum(sizes) - sizes
        rows = np.arange(sizes.sum()) + np.repeat(self.offsets[batch] - starts, sizes)
        vectors = self.vectors.index_select(0, self._tensor(rows))
        points = vectors @ projection
        gold = self._tensor(np.concatenate([self.gold[index] for index in batch]))

        if self.task == "depth":
            weights = np.repeat(1 / (sizes * len(batch)), sizes)
            errors = points.square().sum(dim=1) - gold
        else:
            pair_counts = sizes * (sizes - 1) // 2
            weights = np.repeat(2 / (sizes**2 * len(batch)), pair_counts)  # each pair counts twice
            pairs = np.concatenate([_pairs(size) for size in sizes.tolist()], axis=1)
            first, second = self._tensor(pairs + np.repeat(starts, pair_counts))
            gram = points @ points.T
            norms = gram.diagonal()
            errors = norms[first] + norms[second] - 2 * gram[first, second] - gold
        slopes = errors.sign() * self._tensor(weights.astype(np.float32))

        if gradient is not None:
            if self.task == "depth":
                pull = 2 * slopes[:, None] * points
            else:
                laplacian = gram.zero_()
                laplacian[first, second] = laplacian[second, first] = -2 * slopes
                laplacian.diagonal().copy_(-laplacian.sum(dim=1))
                pull = laplacian @ points
            torch.mm(vectors.T, pull, out=gradient)
        return slopes @ errors

    def _tensor(self, array: NDArray[np.generic]) -> torch.Tensor:
        return torch.from_numpy(array).to(self.vectors.device)


def train_probe(
    train: tuple[Sequence[Sentence], VectorFile],
    dev: tuple[Sequence[Sentence], VectorFile],
    task: Task,
    rank: int,
    seed: int,
    recipe: Recipe = Recipe(),
    device: str = "auto",
    label: str = "Training",
) -> Probe:
    """The probe of the epoch with the lowest dev loss, with its loss curve as provenance."""
    train[1].encoding.require_same(dev[1].encoding, str(train[1].path), str(dev[1].path))
    if rank > train[1].width:
        raise TreeprobeError(
            f"A probe of rank {rank} is too wide for {train[1].encoding.model}, whose vectors "
            f"have {train[1].width} dimensions. Lower the rank."
        )
    keep_freed_memory()
    with single_threaded(), claim_device(device) as claimed:
        splits = []
        for sentences, file in (train, dev):
            file.require_corpus(sentences)
            splits.append(Examples(sentences, file.read(), task, claimed))
        whitening = _whitening(splits[0].vectors, recipe.whiten)
        if whitening is not None:
            for split in splits:
                for chunk in split.vectors.split(ROWS_PER_CHUNK):
                    chunk.copy_(chunk @ whitening)
        projection, curve, best_epoch = _descend(splits[0], splits[1], rank, seed, recipe, label)
        if whitening is not None:
            projection = whitening @ projection
        provenance = {
            "seed": seed,
            "recipe": asdict(recipe) | {"whiten": whitening is not None},
            "corpus_hashes": {"train": train[1].corpus_hash, "dev": dev[1].corpus_hash},
            "best_epoch": best_epoch,
            "loss_curve": curve,
        }
        return Probe(projection.cpu().numpy(), task, train[1].encoding, provenance)


def _whitening(vectors: torch.Tensor, wanted: bool | None) -> torch.Tensor | None:
    """A (width, width) map to unit variance in every direction, if one is called for.

    It is linear, so it folds into the probe and leaves the family of probes unchanged.
    """
    chunks = vectors.split(ROWS_PER_CHUNK)
    if wanted is None:
        scale = (sum(float(chunk.square().sum()) for chunk in chunks) / vectors.numel()) ** 0.5
        wanted = not WORKABLE_SCALE[0] <= scale <= WORKABLE_SCALE[1]
    if not wanted:
        return None
    moments = torch.zeros(vectors.shape[1], vectors.shape[1], dtype=torch.float64)
    for chunk in chunks:
        exact = chunk.cpu().double()
        moments.addmm_(exact.T, exact, alpha=1 / len(vectors))
    variances, directions = torch.linalg.eigh(moments)
    # A layer norm leaves a direction with no variance, which must not be blown up.
    floor = max(1e-2 * float(variances.median()), 1e-9 * float(variances.max()))
    whitening: torch.Tensor = directions * variances.clamp(min=floor).rsqrt() @ directions.T
    return whitening.float().to(vectors.device)


def _descend(
    train: Examples, dev: Examples, rank: int, seed: int, recipe: Recipe, label: str
) -> tuple[torch.Tensor, list[dict[str, float]], int]:
    random = np.random.default_rng(seed)
    initial = random.uniform(-0.05, 0.05, (train.vectors.shape[1], rank)).astype(np.float32)
    projection = torch.from_numpy(initial).to(train.vectors.device)
    projection.grad = torch.zeros_like(projection)
    optimizer = torch.optim.Adam([projection], lr=recipe.learning_rate, fused=True)
    schedule = torch.optim.lr_scheduler.ReduceLROnPlateau(optimizer, factor=0.1, patience=0)

    def batches(order: NDArray[np.intp]) -> list[NDArray[np.intp]]:
        return np.split(order, range(recipe.batch_sentences, len(order), recipe.batch_sentences))

    curve = []
    best, best_loss, best_epoch = projection, float("inf"), 0
    with progress(f"{label} (at most {recipe.epochs} epochs)", None, "epochs") as bar:
        for epoch in range(1, recipe.epochs + 1):
            losses = []
            for batch in batches(random.permutation(len(train.gold))):
                losses.append(train.loss(batch, projection, projection.grad))
                optimizer.step()
            dev_losses = [dev.loss(b, projection, None) for b in batches(np.arange(len(dev.gold)))]
            dev_loss = float(torch.stack(dev_losses).mean())
            if not np.isfinite(dev_loss):
                raise TreeprobeError(f"{label}: the loss diverged. Lower training.learning_rate.")
            curve.append(
                {
                    "train_loss": float(torch.stack(losses).mean()),
                    "dev_loss": dev_loss,
                    "learning_rate": optimizer.param_groups[0]["lr"],
                }
            )
            schedule.step(dev_loss)
            bar.set_postfix(dev_loss=f"{dev_loss:.4f}", refresh=False)
            bar.update()
            if dev_loss < best_loss - LEAST_IMPROVEMENT:
                best, best_loss, best_epoch = projection.clone(), dev_loss, epoch
            elif epoch - best_epoch >= EPOCHS_WITHOUT_IMPROVEMENT:
                break
    return best, curve, best_epoch
