"""Computes a design's effects, and passes through the model only what is not known yet."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, partial
from itertools import islice
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from treeprobe._internal.measures.patching import subspaces
from treeprobe._internal.measures.patching.design import PatchDesign
from treeprobe._internal.measures.patching.request import (
    DIRECTION,
    PROBE,
    REST,
    SHAPED,
    WHOLE,
    Cell,
)
from treeprobe._internal.measures.patching.sides import Split, sides_of
from treeprobe._internal.measures.patching.stored import TOTAL, UNPATCHED, Values
from treeprobe._internal.models.pieces import required_pieces
from treeprobe._internal.models.readings import Patch, Side, Vectors
from treeprobe._internal.probes.probe import Probe

if TYPE_CHECKING:
    from treeprobe._internal.models.embedder import Embedder
    from treeprobe._internal.models.patcher import Patcher
    from treeprobe._internal.models.surprisal import SurprisalReader

SENTENCES_AT_A_TIME = 100  # whose vectors are added to a covariance


@dataclass
class PatchedModel:
    patcher: "Patcher"
    split: Split
    probe: Probe | None

    @classmethod
    def for_predictions(
        cls, reader: "SurprisalReader", start_token: bool, probe: Probe | None
    ) -> "PatchedModel":
        from treeprobe._internal.models.patcher import Patcher

        longest = reader.network.max_length
        return cls(
            Patcher.of_predictions(reader),
            lambda texts: required_pieces(texts, reader.split(texts, start_token), longest),
            probe,
        )

    @classmethod
    def for_distances(cls, embedder: "Embedder", probe: Probe) -> "PatchedModel":
        from treeprobe._internal.models.patcher import Patcher

        patcher = Patcher.of_distances(embedder, probe.encoding.layer, probe.projection)
        return cls(patcher, embedder.split, probe)


def no_values(design: PatchDesign) -> Values:
    return np.full((len(design.swaps), len(design.request.cells) + 2), np.nan)


def wanted(design: PatchDesign) -> NDArray[np.bool_]:
    """Shaped as the values. A direction, and its random match, is tested only on some items."""
    has_direction = DIRECTION in design.request.parts
    is_learnt = [
        each.part == DIRECTION or (has_direction and each.draw and design.request.rank != each.rank)
        for each in design.request.cells
    ]
    return np.asarray(np.logical_or.outer(design.held_out, np.logical_not([*is_learnt, 0, 0])))


def fill_in(
    values: Values,
    design: PatchDesign,
    model: PatchedModel,
    workers: int = 0,
    advance: Callable[[int], object] = lambda effects: None,
) -> None:
    """Computes those of the wanted `values` that are NaN."""
    is_lacking = wanted(design) & np.isnan(values)
    rows = np.flatnonzero(is_lacking.any(axis=1))
    swaps, cells = [design.swaps[row] for row in rows], design.request.cells
    parts = _Parts(design, model, [frozenset(each.swap) for each in swaps], workers)
    sides = sides_of(swaps, design.request, model.split, parts.pooling)
    columns = np.flatnonzero(is_lacking[:, :UNPATCHED].any(axis=0))
    patches = [
        Patch(*cells[at][:2], parts.of(cells[at]), np.flatnonzero(is_lacking[rows, at]))
        for at in columns
    ]
    found, block = model.patcher.run(sides, patches, workers, advance), np.ix_(rows, columns)
    values[block] = np.where(is_lacking[block], found.effects, values[block])
    values[rows, UNPATCHED], values[rows, TOTAL] = found.bases, found.sources - found.bases


class _Parts:
    """Turns each cell into the function that takes its part of a vector."""

    def __init__(
        self,
        design: PatchDesign,
        model: PatchedModel,
        conditions: Sequence[frozenset[str]],
        workers: int,
    ) -> None:
        """`conditions` are those of each item swap that is patched."""
        self._design, self._model, self._conditions = design, model, conditions
        self._request, self._workers = design.request, workers
        self.pooling = model.probe.encoding.pooling if model.probe else "mean"
        self._basis, self._root = cache(self._probe_basis), cache(self._covariance_root)
        self._directions = cache(self._mean_differences)

    def of(self, cell: Cell) -> Callable[[NDArray[np.intp], Vectors], Vectors]:
        if cell.part == WHOLE or cell.layer > self._request.last_layer:
            return lambda _, vectors: vectors
        if cell.part in (PROBE, REST):
            inside = partial(subspaces.within, self._basis())
            return lambda _, own: inside(own) if cell.part == PROBE else own - inside(own)
        if cell.part == DIRECTION:
            means = {key: self._directions(key)[cell[:2]] for key in set(self._conditions)}
            return lambda numbers, vectors: subspaces.along(
                np.array([means[self._conditions[number]] for number in numbers]), vectors
            )
        root = self._root(cell.layer) if cell.part == SHAPED else None
        # It is drawn anew for each pass, as 400 bases of a large model would take gigabytes.
        return lambda _, vectors: subspaces.within(
            subspaces.random_basis(vectors.shape[1], cell.rank, cell.draw, root), vectors
        )

    def _probe_basis(self) -> subspaces.Basis:
        assert self._model.probe
        return subspaces.probe_basis(self._model.probe.projection, self._request.rank)

    def _mean_differences(self, conditions: frozenset[str]) -> dict[tuple[int, str], Vectors]:
        """By layer and site, up to their length."""
        request, swaps = self._request, self._design.learning[conditions]
        pairs = sides_of(swaps, request, self._model.split, self.pooling)
        sides: list[Side] = [side for pair in pairs for side in pair]
        layers = [layer for layer in request.layers if layer <= request.last_layer]
        sums: dict[tuple[int, str], NDArray[np.float64]] = {}
        texts = [side.readings[0].ids for side in sides]
        for number, states in self._model.patcher.vectors(texts, layers, self._workers):
            for layer, own in states.items():
                for site, at in sides[number].sites.items():
                    signed = own[at].astype(float) * (1 if number % 2 else -1)
                    sums[layer, site] = sums.get((layer, site), 0) + signed
        return {place: own.astype(np.float32) for place, own in sums.items()}

    def _covariance_root(self, layer: int) -> NDArray[np.float32]:
        pieces = self._model.split(self._design.sentences)
        found = self._model.patcher.vectors([each.ids for each in pieces], [layer], self._workers)
        words = (states[layer][pieces[number].text] for number, states in found)

        def blocks() -> Iterator[Vectors]:
            while block := list(islice(words, SENTENCES_AT_A_TIME)):
                yield np.concatenate(block)

        return subspaces.covariance_root(blocks())
