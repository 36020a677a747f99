"""Puts source sentences' vectors into base sentences, and reads how far the outcome moves."""

from collections.abc import Callable, Collection, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from itertools import groupby
from typing import NamedTuple, Self

import numpy as np
import torch

from treeprobe._internal.errors import TreeprobeError
from treeprobe._internal.models.devices import keep_freed_memory, single_threaded, tensor_cores
from treeprobe._internal.models.embedder import GPU_WORKERS, Embedder
from treeprobe._internal.models.outcomes import Readout, Terms, Values, in_bits, squared_distances
from treeprobe._internal.models.packing import Ids
from treeprobe._internal.models.pieces import Pieces
from treeprobe._internal.models.readings import Numbers, Patch, Reading, Side, Vectors
from treeprobe._internal.models.resuming import Changes, FirstPass, Resumer
from treeprobe._internal.models.surprisal import SurprisalReader
from treeprobe._internal.running.cores import usable_cores

# A first pass keeps every layer, so it takes only this share of a batch's pieces.
FIRST_PASS_SHARE = 0.25


class Patched(NamedTuple):
    effects: Values  # (pairs, patches), with NaN for what was not asked
    bases: Values  # the unpatched outcomes
    sources: Values


class _Batch(NamedTuple):
    first: FirstPass
    numbers: dict[tuple[int, ...], int]  # each text's place in it


class Patcher:
    def __init__(self, embedder: Embedder, last: int, readout: Readout) -> None:
        """The outcome is read at the layer `last`."""
        self._embedder, self.network, self._readout = embedder, embedder.network, readout
        self.resumer, self.library_versions = Resumer(self.network, last), embedder.library_versions

    @classmethod
    def of_predictions(cls, reader: SurprisalReader) -> Self:
        if not reader.is_causal:
            raise TreeprobeError(
                f"{reader.network.name} does not read from left to right, so it predicts no later "
                "word. Take the distance of a 'pair' as the outcome, or use a decoder."
            )
        readout = partial(in_bits, reader.head, reader.most_logits)
        return cls(reader.embedder, reader.network.depth, readout)

    @classmethod
    def of_distances(cls, embedder: Embedder, layer: int, projection: Vectors) -> Self:
        return cls(embedder, layer, partial(squared_distances, projection))

    def vectors(
        self, texts: Sequence[Ids], layers: Collection[int], workers: int = 0
    ) -> Iterator[tuple[int, dict[int, Vectors]]]:
        """Each text's number, and its pieces' vectors at each layer."""
        pieces = {number: Pieces(list(ids), [], []) for number, ids in enumerate(texts)}
        with self._pool(workers):
            for batch in self._embedder.batches(pieces):
                found = self.network.states([texts[number] for number in batch], layers)
                ends = np.cumsum([len(texts[number]) for number in batch])
                parts = {n: np.split(own.cpu().numpy(), ends[:-1]) for n, own in found.items()}
                for at, number in enumerate(batch):
                    yield number, {layer: own[at] for layer, own in parts.items()}

    def run(
        self,
        pairs: Sequence[tuple[Side, Side]],
        patches: Sequence[Patch],
        workers: int = 0,
        advance: Callable[[int], object] = lambda patches: None,
    ) -> Patched:
        """Each pair is a base and its source. `advance` is told of the effects that are done."""
        found = Patched(
            np.full((len(pairs), len(patches)), np.nan), *np.full((2, len(pairs)), np.nan)
        )
        layers = {each.layer for each in patches if each.layer <= self.resumer.last}
        groups = list(self._groups(pairs))

        def start(group: Numbers) -> _Batch:
            texts = sorted({each.ids for n in group for side in pairs[n] for each in side.readings})
            batch = _Batch(
                self.resumer.first_pass(texts, layers), {ids: n for n, ids in enumerate(texts)}
            )
            for outcomes, at in ((found.bases, 0), (found.sources, 1)):
                outcomes[group] = self._finite(self._outcomes(batch, [pairs[n][at] for n in group]))
            return batch

        def finish(batch: _Batch, work: list[tuple[int, Numbers]]) -> int:
            rows = np.concatenate([own for _, own in work])
            columns = np.array([column for column, own in work for _ in own])
            is_moved, outcomes = self._patched(batch, pairs, [(patches[c], own) for c, own in work])
            effects = np.zeros(len(rows))
            effects[is_moved] = outcomes - found.bases[rows[is_moved]]
            found.effects[rows, columns] = self._finite(effects)
            return len(rows)

        with self._pool(workers) as pool:
            upcoming = [pool.submit(start, group) for group in groups[:1]]
            for at, group in enumerate(groups):
                batch = upcoming.pop().result()
                upcoming += [pool.submit(start, each) for each in groups[at + 1 : at + 2]]
                for done in pool.map(partial(finish, batch), self._passes(pairs, group, patches)):
                    advance(done)
        return found

    def _finite(self, values: Values) -> Values:
        if not np.isfinite(values).all():
            raise TreeprobeError(f"{self.network.name} gives values that are not finite.")
        return values

    @contextmanager
    def _pool(self, workers: int) -> Iterator[ThreadPoolExecutor]:
        """Passes run side by side, each on one thread, as in embedding."""
        keep_freed_memory()
        count = {"cpu": workers or usable_cores(), "cuda": GPU_WORKERS}
        pool = ThreadPoolExecutor(count.get(self.network.device.type, 1))
        with (
            single_threaded(),
            tensor_cores(self.network.precision == "tf32"),
            self.network.explaining_own_memory("while patching"),
        ):
            try:
                yield pool
            finally:
                pool.shutdown(cancel_futures=True)

    def _groups(self, pairs: Sequence[tuple[Side, Side]]) -> Iterator[Numbers]:
        """The pairs of each first pass. Both directions of a swap have the same texts."""
        texts = [sorted(each.ids for side in pair for each in side.readings) for pair in pairs]
        order = sorted(range(len(pairs)), key=lambda n: (len(texts[n][0]), texts[n]))
        group, held = list[int](), set[tuple[int, ...]]()
        for number in order:
            is_full = sum(map(len, held)) >= FIRST_PASS_SHARE * self._embedder.batch_pieces
            if is_full and not held.issuperset(texts[number]):
                yield np.array(group)
                group, held = [], set()
            group.append(number)
            held.update(texts[number])
        yield from [np.array(group)] * bool(group)

    def _passes(
        self, pairs: Sequence[tuple[Side, Side]], group: Numbers, patches: Sequence[Patch]
    ) -> Iterator[list[tuple[int, Numbers]]]:
        """The work of each later pass: some patches at one layer, each with its pairs."""
        size = sum(len(each.ids) for number in group for each in pairs[number][0].readings)
        step = max(1, self._embedder.batch_pieces // size)
        order = sorted(range(len(patches)), key=lambda column: patches[column].layer)
        for _, columns in groupby(order, key=lambda column: patches[column].layer):
            work = [(c, group[np.isin(group, patches[c].pairs)]) for c in columns]
            work = [each for each in work if len(each[1])]
            yield from (work[first : first + step] for first in range(0, len(work), step))

    def _can_move(self, patch: Patch, base: Side, source: Side) -> bool:
        """Or its effect is 0: the vector is the base's own, or nothing that is read follows it."""
        at, there, last = base.sites[patch.site], source.sites[patch.site], self.resumer.last
        ids, other = base.readings[0].ids, source.readings[0].ids
        read = [term.position for each in base.readings for term in each.terms]
        if self.network.is_causal:
            ids, other, is_read = ids[: at + 1], other[: there + 1], at <= max(read, default=-1)
        else:
            is_read = True
        if patch.layer >= last:
            is_read = patch.layer == last and at in read
        return is_read and (ids, at) != (other, there)

    @torch.inference_mode()
    def _patched(
        self,
        batch: _Batch,
        pairs: Sequence[tuple[Side, Side]],
        work: Sequence[tuple[Patch, Numbers]],
    ) -> tuple[list[bool], Values]:
        """For each patch and pair in turn, whether its outcome can move; and those that can."""
        layer, offsets = work[0][0].layer, batch.first.offsets
        is_moved, sides, positions, added = list[bool](), list[Side](), list[int](), []
        for patch, numbers in work:
            can_move = np.array([self._can_move(patch, *pairs[number]) for number in numbers])
            if len(numbers := numbers[can_move]):
                rows = np.array(
                    [
                        offsets[batch.numbers[side.readings[0].ids]] + side.sites[patch.site]
                        for number in numbers
                        for side in pairs[number]
                    ]
                )
                states = batch.first.states[layer][rows].cpu().numpy()
                change = patch.part(numbers, states[1::2] - states[::2])
                # Adding nothing must give exactly 0, and a second pass would round differently.
                can_move[np.flatnonzero(can_move)] = differs = change.any(axis=1)
                added.append(change[differs])
                sides += [pairs[number][0] for number in numbers[differs]]
                positions += [pairs[number][0].sites[patch.site] for number in numbers[differs]]
            is_moved += can_move.tolist()
        if not sides:
            return is_moved, np.zeros(0)
        counts = [len(side.readings) for side in sides]
        vectors = np.repeat(np.concatenate(added, dtype=np.float32), counts, axis=0)
        changes = Changes(
            np.array([batch.numbers[each.ids] for side in sides for each in side.readings]),
            np.repeat(positions, counts),
            torch.from_numpy(vectors).to(self.network.device),
        )
        return is_moved, self._outcomes(batch, sides, layer, changes)

    @torch.inference_mode()
    def _outcomes(
        self, batch: _Batch, sides: Sequence[Side], layer: int = 0, changes: Changes | None = None
    ) -> Values:
        """With no `changes`, those of the first pass. Otherwise each reading has one change."""
        first, states = batch.first, batch.first.states[self.resumer.last]
        readings: list[tuple[int, Reading]] = [
            (number, each) for number, side in enumerate(sides) for each in side.readings
        ]
        listed = [(at, n, *term) for at, (n, each) in enumerate(readings) for term in each.terms]
        of_reading, outcomes, positions, weights, pieces = map(np.array, zip(*listed, strict=True))
        texts = np.array([batch.numbers[each.ids] for _, each in readings])
        rows = first.offsets[texts[of_reading]] + positions
        if changes:
            later, origins = self.resumer.again(first, layer, changes)
            is_later = positions >= changes.positions[of_reading] * bool(first.tree)
            rows = np.where(is_later, len(states) + origins[of_reading] + positions, rows)
            states = torch.cat([states, later])
        (_, rows), places = np.unique([outcomes, rows], axis=1, return_inverse=True)
        terms = Terms(places.ravel(), weights.astype(float), pieces, outcomes)
        return self._readout(states[rows], terms)
