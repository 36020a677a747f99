"""Runs a model again from a later layer, after one piece's vector there has been changed.

A decoder also leaves out the pieces before that one, and attends to what its first pass kept.
"""

from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np
import torch

from treeprobe._internal.errors import TreeprobeError
from treeprobe._internal.models.memory import is_out_of_memory
from treeprobe._internal.models.network import Network
from treeprobe._internal.models.packing import Ids, Packing, PrefixPacking, usual_group_rows
from treeprobe._internal.models.prefix_sharing import GROWN_NOISE, Grouped, sample_sentences
from treeprobe._internal.models.readings import Numbers

TRIAL_PIECES = 6


class _Start(NamedTuple):
    layer: int
    state: torch.Tensor
    skips_blocks: bool


_start: ContextVar[_Start | None] = ContextVar("start", default=None)


class _Keeping(PrefixPacking):
    """It keeps each block's keys and values, in the order in which attention was given them."""

    def __init__(self, sentences: Sequence[Ids], device: torch.device) -> None:
        super().__init__(sentences, device)
        self.kept: list[torch.Tensor] = []
        self.kept_rows: Numbers = self.rows.cpu().numpy()

    def with_earlier(self, own: torch.Tensor, axis: int) -> torch.Tensor:
        self.kept.append(own.contiguous())
        return own


@dataclass
class FirstPass:
    texts: Sequence[Ids]
    offsets: Numbers  # each text's first row in the `states`
    states: dict[int, torch.Tensor]  # by layer, (pieces, width)
    tree: _Keeping | None


class Changes(NamedTuple):
    """Each is a run of its own: a vector that is added at one position of one text."""

    texts: Numbers  # by their places in the first pass
    positions: Numbers
    vectors: torch.Tensor


class _Endings(PrefixPacking):
    """Of each changed text, the rows from the changed piece on."""

    def __init__(
        self, first: FirstPass, changes: Changes, rows: Numbers, kept: Sequence[torch.Tensor]
    ) -> None:
        """`rows` are these rows' places in the first pass."""
        assert first.tree
        device, self._kept = changes.vectors.device, iter(kept)
        sizes = first.offsets[changes.texts + 1] - first.offsets[changes.texts] - changes.positions
        origins, starts = (
            np.repeat(each, sizes)[:, None]
            for each in (first.offsets[changes.texts], changes.positions)
        )
        positions = rows[:, None] - origins
        self.ids = first.tree.ids[first.tree.kept_rows[rows]]
        self.positions = torch.from_numpy(positions[:, 0]).to(device)
        # For each row, the rows that it sees. Those of the first pass come after its own pass's.
        seen = np.minimum(np.arange(positions.max() + 1), positions)
        own = np.arange(len(rows))[:, None] - positions + seen
        seen = np.where(seen < starts, len(rows) + first.tree.kept_rows[origins + seen], own)
        self.groups, size = [], usual_group_rows(device)
        for start in range(0, len(rows), size):
            keys, places = np.unique(part := seen[start : start + size], return_inverse=True)
            mask = np.zeros((len(part), len(keys)), bool)
            np.put_along_axis(mask, places.reshape(part.shape), True, axis=1)
            on_device = torch.from_numpy(keys).to(device), torch.from_numpy(mask).to(device)
            self.groups.append((slice(start, start + size), *on_device))

    def with_earlier(self, own: torch.Tensor, axis: int) -> torch.Tensor:
        return torch.cat([own, next(self._kept)], axis)

    def unpack(self, states: torch.Tensor) -> torch.Tensor:
        return states


class _Startable:
    """Stands in for a block's `forward`, so that a pass can begin at any block."""

    def __init__(self, layer: int, forward: Any) -> None:
        self._layer, self._forward = layer, forward
        self._others: int | None = None  # how much the block returns beside its state

    def __call__(self, *args: Any, **options: Any) -> Any:
        start = _start.get()
        if start and self._layer <= start.layer:
            given = args[0] if args else options["hidden_states"]
            if self._layer == start.layer:
                state = start.state.to(given).view_as(given)
                args = args and (state, *args[1:])
                options |= {} if args else {"hidden_states": state}
            elif start.skips_blocks:
                return given if self._others is None else (given, *[None] * self._others)
        output = self._forward(*args, **options)
        self._others = None if isinstance(output, torch.Tensor) else len(output) - 1
        return output


class Resumer:
    """Its passes end at the layer `last`. Several threads may use it at once."""

    def __init__(self, network: Network, last: int) -> None:
        if not network.stops_early:
            raise TreeprobeError(
                f"{network.name} cannot be patched: its layers are not the inputs of a plain "
                "stack of blocks. Use another model."
            )
        self.network, self.last = network, last
        self.skips_blocks, self.skips_pieces = True, network.shares_prefixes
        if not network.packed:
            for layer, block in enumerate(network.blocks):
                if not isinstance(block.forward, _Startable):
                    block.forward = _Startable(layer, block.forward)
            self._choose_shortcuts()

    @torch.inference_mode()
    def first_pass(self, texts: Sequence[Ids], layers: Collection[int]) -> FirstPass:
        """Texts that are sorted share their beginnings."""
        network, layers = self.network, {*layers, self.last}
        offsets, sharing = np.cumsum([0, *map(len, texts)]), network.sharing
        if not self.skips_pieces or (sharing and max(map(len, texts)) > sharing.longest):
            return FirstPass(texts, offsets, network.states(texts, layers), None)
        tree = _Keeping(texts, network.device)
        state = network.packed.embedded(tree, network.token_type) if network.packed else None
        return FirstPass(texts, offsets, self._of_packed_rows(tree, 0, state, layers), tree)

    @torch.inference_mode()
    def again(self, first: FirstPass, layer: int, changes: Changes) -> tuple[torch.Tensor, Numbers]:
        """The last layer's rows, and for each change the row that its text's position 0 would be.

        In a decoder, the rows before a changed piece may be left out.
        """
        starts = changes.positions * bool(first.tree)
        origins = first.offsets[changes.texts]
        sizes = first.offsets[changes.texts + 1] - origins - starts
        new_origins = np.cumsum(sizes) - sizes - starts
        rows = np.arange(sizes.sum()) + np.repeat(origins - new_origins, sizes)
        state = first.states[layer][rows]
        state[new_origins + changes.positions] += changes.vectors
        if layer == self.last:
            return state, new_origins
        texts = [first.texts[number] for number in changes.texts]
        packing: Packing
        if first.tree:
            kept = first.tree.kept
            packing = _Endings(first, changes, rows, kept[len(kept) // self.last * layer :])
        elif self.network.packed:
            packing = Packing(texts, self.network.device)
        else:
            return self._of_whole_texts(texts, layer, state), new_origins
        return self._of_packed_rows(packing, layer, state, [self.last])[self.last], new_origins

    def _of_packed_rows(
        self, packing: Packing, layer: int, state: torch.Tensor | None, layers: Collection[int]
    ) -> dict[int, torch.Tensor]:
        packed, sharing = self.network.packed, self.network.sharing
        if packed and state is not None:
            return dict(packed.states_from(layer, state, packing, layers))
        assert isinstance(sharing, Grouped) and isinstance(packing, PrefixPacking)
        with self._starting(layer, state):
            return {n: own.float() for n, own in sharing.states_of(packing, layers).items()}

    def _of_whole_texts(
        self, texts: Sequence[Ids], layer: int, state: torch.Tensor
    ) -> torch.Tensor:
        batches, found = [torch.tensor(list(own)) for _, own in groupby(texts, key=len)], []
        for ids, own in zip(batches, state.split([b.numel() for b in batches]), strict=True):
            with self._starting(layer, own):
                found.append(self.network.hidden_states(ids, [self.last])[self.last].flatten(0, 1))
        return torch.cat(found).float()

    @contextmanager
    def _starting(self, layer: int, state: torch.Tensor | None) -> Iterator[None]:
        token = _start.set(None if state is None else _Start(layer, state, self.skips_blocks))
        try:
            yield
        finally:
            _start.reset(token)

    def _choose_shortcuts(self) -> None:
        """Only those that change no result. In some models, a block needs more of the blocks
        before it than their last state."""
        self.skips_blocks = self.skips_pieces = False
        plain, tolerance = self._trial(), max(self.network.noise, GROWN_NOISE)
        for skips_pieces in dict.fromkeys([isinstance(self.network.sharing, Grouped), False]):
            self.skips_blocks, self.skips_pieces = True, skips_pieces
            try:
                if (self._trial() - plain).norm() <= tolerance * plain.norm():
                    return
            except Exception as error:  # each architecture refuses in a way of its own
                if is_out_of_memory(error):
                    raise
        self.skips_blocks = self.skips_pieces = False

    @torch.inference_mode()
    def _trial(self) -> torch.Tensor:
        """A text's last row, after another text's vector was put in at a low and a high layer."""
        texts = [ids[:TRIAL_PIECES] for ids in sample_sentences(self.network.vocabulary)[1:]]
        layers, at, found = sorted({min(1, self.last), max(0, self.last - 1)}), 2, []
        first = self.first_pass(texts, layers)
        for layer in layers:
            base, source = first.states[layer][first.offsets[:2] + at]
            changes = Changes(np.array([0]), np.array([at]), (source - base)[None])
            found.append(self.again(first, layer, changes)[0][-1])
        return torch.stack(found)
