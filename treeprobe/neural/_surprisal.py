"""Each piece's surprisal in bits: from the pieces before it, or for a masked model, round it."""

import math
import sys
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray

from treeprobe.core._language.sentences import Sentence
from treeprobe.core._running.warnings import listed, warn
from treeprobe.core._stored.encoding import Device, Encoding, Precision
from treeprobe.core._stored.surprisals import PieceBits, SurprisalOrigin
from treeprobe.core.errors import TreeprobeError
from treeprobe.neural._head import Head
from treeprobe.neural._loaded import _cores
from treeprobe.neural.checkpoint import _weight_bytes_in
from treeprobe.neural.devices import (
    _claim_devices,
    keep_freed_memory,
    single_threaded,
    tensor_cores,
)
from treeprobe.neural.embedder import GPU_WORKERS, Embedder, _start_of
from treeprobe.neural.linear import require_precision
from treeprobe.neural.packing import Ids, shared_start
from treeprobe.neural.pieces import Pieces, _unknown_words

CPU_LOGITS, GPU_LOGITS = 16_000_000, 500_000_000  # that one thread holds at a time
SPACES = ("Ġ", "▁", " ")  # as tokenizers spell one

Bits = NDArray[np.float64]


class Reader:
    def __init__(
        self,
        folder: Path,
        encoding: Encoding,
        devices: Sequence[torch.device],
        remote_code: bool = False,
        precision: Precision = "float32",
    ) -> None:
        require_precision(precision, devices[0])
        encoding = replace(encoding, start_token=None if encoding.start_token is None else False)
        self._embedder = Embedder(
            folder, encoding, devices[0], remote_code, precision, None, devices[1:]
        )
        self._network, self._precision = self._embedder.network, precision
        self.is_causal = self._network._is_causal
        with self._network._explaining_memory("as it loads"):
            self._head = Head(self._network._checkpoint, self.is_causal, devices[0], precision)
        if not self.is_causal and self._network.tokenizer.mask_token_id is None:
            raise TreeprobeError(f"{encoding.model} gives no surprisal, as it has no mask token.")

    def origin(self, boundaries: bool, start_token: bool) -> SurprisalOrigin:
        encoding = self._embedder.encoding
        return SurprisalOrigin(
            model=encoding.model, revision=encoding.revision, is_masked=not self.is_causal,
            boundaries=self._corrects(boundaries), start_token=start_token and self.is_causal,
            precision=self._precision, made_with=self._embedder._made_with,
        )  # fmt: skip

    def read(
        self,
        sentences: Sequence[Sentence],
        boundaries: bool,
        start_token: bool,
        workers: int = 0,
        advance: Callable[[int], object] = lambda words: None,
    ) -> list[PieceBits]:
        """Batches run side by side, as in embedding. `advance` is told of the words done."""
        embedder, network = self._embedder, self._network
        if self.is_causal:
            embedder._start = _start_of(
                network, replace(embedder.encoding, start_token=start_token)
            )
        pieces = dict(enumerate(embedder.split(sentences)))
        embedder._require_known(pieces)
        if unknown := _unknown_words(network.tokenizer, sentences, list(pieces.values())):
            warn(
                f"{network.name} reads an unknown token such as [UNK] in: {listed(unknown)}. "
                "Their surprisal is that token's."
            )
        corrects, found = self._corrects(boundaries), dict[int, PieceBits]()

        def work(batch: list[int]) -> int:
            own = [pieces[index] for index in batch]
            bits = self._predicted(own, corrects) if self.is_causal else self._masked(own)
            for index, item, values in zip(batch, own, bits, strict=True):
                words = slice(item.starts[0], item.starts[-1] + item.counts[-1])
                if not np.isfinite(values[1:][: words.stop - 1]).all():
                    raise TreeprobeError(f"{network.name} gives values that are not finite.")
                found[index] = PieceBits(values[words], np.diff([*item.starts, words.stop]))
            return sum(len(item.counts) for item in own)

        keep_freed_memory()
        pool = ThreadPoolExecutor(
            {"cpu": workers or _cores(), "cuda": GPU_WORKERS}.get(network.device.type, 1)
        )
        try:
            with (
                single_threaded(),
                tensor_cores(self._precision == "tf32"),
                network._explaining_memory("on a batch of sentences"),
            ):
                batches = embedder._batches(pieces) if self.is_causal else _few(pieces)
                for done in pool.map(work, batches):
                    advance(done)
        finally:
            pool.shutdown(cancel_futures=True)
        return [found[index] for index in pieces]

    def _corrects(self, boundaries: bool) -> bool:
        """A tokenizer that puts no space before a word needs no correction."""
        return boundaries and self.is_causal and self._is_boundary.sum() > 1

    @cached_property
    def _is_boundary(self) -> NDArray[np.bool_]:
        """By piece: whether it begins with a space, or ends the text."""
        tokenizer, marks = self._network.tokenizer, np.zeros(self._head.size, bool)
        for piece, number in tokenizer.get_vocab().items():
            if number < len(marks):
                marks[number] = piece.startswith(SPACES) or number == tokenizer.eos_token_id
        return marks

    @cached_property
    def _summing(self) -> torch.Tensor:
        """It sums all pieces' probabilities, and those of the boundaries."""
        columns = np.stack([np.ones_like(self._is_boundary), self._is_boundary])
        return torch.tensor(columns, dtype=torch.float32, device=self._network.device)

    @torch.inference_mode()
    def _predicted(self, batch: Sequence[Pieces], corrects: bool) -> Iterator[Bits]:
        """By position. A first piece has none. A shared beginning goes through the head once."""
        sentences = [item.ids[: item.starts[-1] + item.counts[-1]] for item in batch]
        read = sentences if corrects else [ids[:-1] or ids for ids in sentences]
        rows, paths, start = list[int](), [list[int]()], 0
        for before, ids in zip([[], *read], read, strict=False):
            shared = shared_start(before, ids)
            paths.append([*paths[-1][:shared], *range(len(rows), len(rows) + len(ids) - shared)])
            rows += range(start + shared, start := start + len(ids))
        contexts = [own[: len(ids) - 1] for own, ids in zip(paths[1:], sentences, strict=True)]
        following, boundary = self._bits(
            read,
            rows,
            np.array([row for own in contexts for row in own], int),
            np.array([piece for ids in sentences for piece in ids[1:]], int),
        )
        parts = np.split(following, np.cumsum([len(own) for own in contexts])[:-1])
        found = [np.append(np.nan, part) for part in parts]
        if corrects:
            for bits, item, path in zip(found, batch, paths[1:], strict=True):
                self._move_boundaries(bits, item, boundary[path])
        return iter(found)

    def _move_boundaries(self, bits: Bits, item: Pieces, boundary: Bits) -> None:
        """A word pays for the space after it, and not for the one before it."""
        spaced = [at for at in item.starts if at and self._is_boundary[item.ids[at]]]
        for at in spaced:
            bits[at] -= boundary[at - 1]
            bits[at - 1] += boundary[at - 1]
        bits[-1] += boundary[-1]

    @torch.inference_mode()
    def _masked(self, batch: Sequence[Pieces]) -> Iterator[Bits]:
        """Each piece is masked together with the later pieces of its word."""
        mask = self._network.tokenizer.mask_token_id
        places = [
            (number, at, start + count)
            for number, item in enumerate(batch)
            for start, count in zip(item.starts, item.counts, strict=True)
            for at in range(start, start + count)
        ]
        found = [np.zeros(len(item.ids)) for item in batch]
        step = max(1, self._embedder.batch_pieces // max(len(item.ids) for item in batch))
        for part in (places[first : first + step] for first in range(0, len(places), step)):
            copies = [
                [*batch[number].ids[:at], *[mask] * (stop - at), *batch[number].ids[stop:]]
                for number, at, stop in part
            ]
            starts = np.cumsum([0, *map(len, copies)])[:-1]
            rows = (starts + [at for _, at, _ in part]).tolist()
            wanted = np.array([batch[number].ids[at] for number, at, _ in part])
            bits, _ = self._bits(copies, rows, np.arange(len(part)), wanted)
            for (number, at, _), value in zip(part, bits, strict=True):
                found[number][at] = value
        return iter(found)

    def _bits(
        self,
        sentences: Sequence[Ids],
        rows: list[int],
        asked: NDArray[np.intp],
        pieces: NDArray[np.intp],
    ) -> tuple[Bits, Bits]:
        """The surprisal of each of the `pieces` at the row `asked`, and of a boundary at each row.

        `rows` are among all the sentences' pieces, and `asked` among the `rows`.
        """
        network = self._network
        states = network.states(sentences, [network.depth])[network.depth][rows]
        most = (CPU_LOGITS if network.device.type == "cpu" else GPU_LOGITS) // self._head.size
        step = math.ceil(len(rows) / math.ceil(len(rows) / max(1, most)))
        chosen, sums = np.empty(len(asked)), []
        for first in range(0, len(rows), step):
            logits = self._head.logits(states[first : first + step])
            logits -= logits.amax(dim=1, keepdim=True)
            here = (first <= asked) & (asked < first + step)
            chosen[here] = logits[asked[here] - first, pieces[here]].cpu().numpy()
            sums.append((logits.exp_() @ self._summing.T).cpu().numpy())
        with np.errstate(divide="ignore"):
            total, boundary = np.log2(np.concatenate(sums), dtype=float).T
        return total[asked] - chosen / math.log(2), total - boundary


@contextmanager
def claimed_reader(
    folder: Path, encoding: Encoding, device: Device, remote_code: bool, precision: Precision
) -> Iterator[Reader]:
    with _claim_devices(device, _weight_bytes_in(folder, sys.maxsize, precision)) as devices:
        yield Reader(folder, encoding, devices, remote_code, precision)


def _few(pieces: dict[int, Pieces]) -> Iterator[list[int]]:
    """A masked model reads a sentence once for each piece, so a few of one length fill a batch."""
    order = sorted(pieces, key=lambda index: -len(pieces[index].ids))
    return (order[first : first + 8] for first in range(0, len(order), 8))
