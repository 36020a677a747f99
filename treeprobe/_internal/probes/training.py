"""Trains distance, depth and label probes by Hewitt and Manning's recipe."""

from collections.abc import Sequence
from copy import deepcopy
from dataclasses import asdict
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch.optim.adam import adam
from tqdm import tqdm

from treeprobe._internal.design.objectives import Recipe, Task, has_rank
from treeprobe._internal.errors import TreeprobeError
from treeprobe._internal.language.control_task import with_control_trees
from treeprobe._internal.models.devices import (
    claim_device,
    keep_freed_memory,
    single_threaded,
    tensor_cores,
)
from treeprobe._internal.models.memory import explaining_memory
from treeprobe._internal.probes.examples import Examples
from treeprobe._internal.probes.kinds import KINDS
from treeprobe._internal.probes.probe import Probe
from treeprobe._internal.probes.scaling import ROWS_PER_CHUNK, Scaling, scaling_map, scalings_to_try
from treeprobe._internal.probes.training_data import Added, Corpus, gather
from treeprobe._internal.running.progress import progress

USUAL_RECIPE = Recipe()
LEAST_IMPROVEMENT = 1e-4
LEAST_CUT = 1e-8  # both as in torch's ReduceLROnPlateau
EPOCHS_WITHOUT_IMPROVEMENT = 5


class Descent:
    """Adam, with its rate cut tenfold whenever the dev loss stalls.

    It calls torch's update directly, as an optimizer object takes seconds to import.
    """

    def __init__(self, projection: torch.Tensor, recipe: Recipe) -> None:
        self.projection, self.rate = projection, recipe.learning_rate
        self._batch_size, self._lowest = recipe.batch_sentences, float("inf")
        self._gradient, self._mean, self._square = (torch.zeros_like(projection) for _ in range(3))
        self._steps = projection.new_zeros(())

    def epoch(self, examples: Examples, order: NDArray[np.intp]) -> float:
        """One step for each batch of the sentences in `order`; their mean loss."""
        losses = []
        for batch in self._batches(order):
            losses.append(examples.loss(batch, self.projection, self._gradient))
            adam(
                [self.projection], [self._gradient], [self._mean], [self._square], [],
                [self._steps], fused=True, amsgrad=False, beta1=0.9, beta2=0.999, lr=self.rate,
                weight_decay=0, eps=1e-8, maximize=False,
            )  # fmt: skip
        return float(torch.stack(losses).mean())

    def measure(self, examples: Examples) -> float:
        batches = self._batches(np.arange(len(examples.gold)))
        return float(torch.stack([examples.loss(b, self.projection, None) for b in batches]).mean())

    def slow_down_unless_better(self, loss: float) -> None:
        if loss < self._lowest * (1 - LEAST_IMPROVEMENT):
            self._lowest = loss
        elif 0.9 * self.rate > LEAST_CUT:
            self.rate *= 0.1

    def _batches(self, order: NDArray[np.intp]) -> list[NDArray[np.intp]]:
        return np.split(order, range(self._batch_size, len(order), self._batch_size))


def train_probe(
    train: Corpus,
    dev: Corpus,
    task: Task,
    rank: int,
    seed: int,
    recipe: Recipe = USUAL_RECIPE,
    device: str = "auto",
    label: str = "Training",
    *,
    control_task: bool = False,
    added: Added | None = None,
    is_quick: bool = False,
) -> Probe:
    """The probe of the epoch with the lowest dev loss, with its loss curve as provenance.

    A label probe has a column for each relation, whatever the `rank`. A quick one, for comparing
    layers, shows no progress, and scales the vectors of every layer in the same way.
    """
    train[1].encoding.require_same(dev[1].encoding, str(train[1]), str(dev[1]))
    kind = KINDS[task]
    if rank > train[1].width and has_rank(task):
        raise TreeprobeError(
            f"A probe of rank {rank} is too wide for {train[1].encoding.model}, whose vectors "
            f"have {train[1].width} dimensions. Lower the rank."
        )
    keep_freed_memory()
    failure = f"{label}: the training vectors do not fit in memory."
    mend = "Give the treebank a 'cap', raise the job's 'mem_mb', or on a GPU set 'device: cpu'."
    with (
        single_threaded(),
        tensor_cores(False),
        claim_device(device) as claimed,
        explaining_memory(failure, mend),
    ):
        gathered = [gather(train, added := added or Added()), gather(dev, Added())]
        relations = kind.classes(gathered[0][0], label)
        splits = []
        for sentences, vectors in gathered:
            trees = with_control_trees(sentences, seed) if control_task else sentences
            splits.append(Examples(trees, vectors, task, claimed, recipe.head_weight, relations))
        is_decoder = train[1].encoding.start_token is not None
        scalings: list[Scaling] = (
            ["rescale"] if is_quick else scalings_to_try(splits[0], recipe.whiten, is_decoder)
        )
        tries, rank = [], len(relations) or rank
        for scaling in scalings:
            own = splits if scaling == scalings[-1] else deepcopy(splits)  # it is scaled in place
            title = f"{label} (at most {recipe.epochs} epochs)" * (not is_quick)
            with progress(title, None, "epochs") as bar:
                found = _descend_scaled(own, scaling, rank, seed, recipe, label, bar)
            tries.append((*found, scaling))
        projection, curve, best_epoch, scaling = min(
            tries, key=lambda each: min(epoch["dev_loss"] for epoch in each[1])
        )
        provenance = {
            "seed": seed,
            "recipe": asdict(recipe) | {"whiten": False} | ({scaling: True} if scaling else {}),
            "corpus_hashes": {"train": train[1].corpus_hash, "dev": dev[1].corpus_hash},
            "precision": train[1].precision,
            "reads_joined_text": not train[1].encoding.respaced,
            "best_epoch": best_epoch,
            "loss_curve": curve,
            **({"relations": relations} if relations else {}),
            **({"control_task": True} if control_task else {}),
            **added.provenance(),
            **kind.provenance(gathered[0][0]),
        }
        return Probe(projection.cpu().numpy(), task, train[1].encoding, provenance)


def _descend_scaled(
    splits: Sequence[Examples], scaling: Scaling, rank: int, seed: int, recipe: Recipe, label: str,
    bar: "tqdm[Any]",
) -> tuple[torch.Tensor, list[dict[str, float]], int]:  # fmt: skip
    """The projection is for the vectors as they were."""
    if not scaling:
        return _descend(splits[0], splits[1], rank, seed, recipe, label, bar)
    scaled = scaling_map(splits[0].vectors, scaling)
    for split in splits:
        for chunk in split.vectors.split(ROWS_PER_CHUNK):
            chunk.copy_(chunk @ scaled)
    projection, curve, best_epoch = _descend(splits[0], splits[1], rank, seed, recipe, label, bar)
    return scaled @ projection, curve, best_epoch


def _descend(
    train: Examples, dev: Examples, rank: int, seed: int, recipe: Recipe, label: str,
    bar: "tqdm[Any]",
) -> tuple[torch.Tensor, list[dict[str, float]], int]:  # fmt: skip
    random = np.random.default_rng(seed)
    initial = random.uniform(-0.05, 0.05, (train.vectors.shape[1], rank)).astype(np.float32)
    projection = torch.from_numpy(initial).to(train.vectors.device)
    descent = Descent(projection, recipe)

    curve = []
    best, best_loss, best_epoch = projection, float("inf"), 0
    for epoch in range(1, recipe.epochs + 1):
        train_loss = descent.epoch(train, random.permutation(len(train.gold)))
        dev_loss = descent.measure(dev)
        if not np.isfinite(dev_loss):
            raise TreeprobeError(f"{label}: the loss diverged. Lower training.learning_rate.")
        curve.append(
            {"train_loss": train_loss, "dev_loss": dev_loss, "learning_rate": descent.rate}
        )
        descent.slow_down_unless_better(dev_loss)
        bar.set_postfix(dev_loss=f"{dev_loss:.4f}", refresh=False)
        bar.update()
        if dev_loss < best_loss - LEAST_IMPROVEMENT:
            best, best_loss, best_epoch = projection.clone(), dev_loss, epoch
        elif epoch - best_epoch >= EPOCHS_WITHOUT_IMPROVEMENT:
            break
    return best, curve, best_epoch
