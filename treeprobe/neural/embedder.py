"""Turns sentences into word vectors: unpadded batches, pooling, and baseline contexts."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import groupby
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from torch.nn.utils import rnn

from treeprobe.core.encoding import Encoding, Pooling
from treeprobe.core.progress import progress
from treeprobe.core.sentences import Sentence
from treeprobe.neural.network import UNTRAINED_SEED, Network
from treeprobe.neural.pieces import Pieces, split_into_pieces

CPU_BATCH_PIECES = 1024
GPU_BATCH_PIECES = 16384

Sink = Callable[[int, int, NDArray[np.float32]], None]  # layer, sentence, (words, width)


class Embedder:
    def __init__(
        self, folder: Path, encoding: Encoding, device: torch.device, remote_code: bool = False
    ) -> None:
        self.encoding = encoding
        self.network = Network(folder, encoding, device, remote_code)
        self.batch_pieces = CPU_BATCH_PIECES if device.type == "cpu" else GPU_BATCH_PIECES
        if encoding.variant == "proj0":
            torch.manual_seed(UNTRAINED_SEED)
            width = self.network.widths[0]
            self._lstm = torch.nn.LSTM(width, width // 2, bidirectional=True).to(device)

    def split(self, sentences: Sequence[Sentence]) -> list[Pieces]:
        tokenizer, limit = self.network.tokenizer, self.network.max_length
        return split_into_pieces(tokenizer, sentences, self.encoding.tokenization, limit)

    def stream(
        self,
        pieces: Mapping[int, Pieces],
        layers: Collection[int],
        sink: Sink,
        workers: int = 1,
        label: str = "Embedding",
    ) -> None:
        """Hand each sentence's vectors to `sink`, from `workers` threads.

        Whole batches run side by side, each on one thread. That keeps its speed on a busy
        machine, where torch's own threads wait for each other, and the numbers do not
        depend on the thread count.
        """
        self.network.require_layers(layers)

        def embed(batch: list[int]) -> int:
            for part, states in self._fitting_parts(batch, pieces, layers):
                for layer, sentences in states.items():
                    for index, vectors in zip(part, sentences, strict=True):
                        sink(layer, index, vectors)
            return sum(len(pieces[index].counts) for index in batch)

        pool = ThreadPoolExecutor(workers if self.network.device.type == "cpu" else 1)
        words = sum(len(item.counts) for item in pieces.values())
        try:
            with progress(f"{label} ({len(pieces):,} sentences)", words, "words") as bar:
                for done in pool.map(embed, self._batches(pieces)):
                    bar.update(done)
        finally:
            pool.shutdown(cancel_futures=True)

    def _batches(self, pieces: Mapping[int, Pieces]) -> Iterator[list[int]]:
        """Batches of equal length and near-equal size, the longest sentences first."""
        order = sorted(pieces, key=lambda index: -len(pieces[index].ids))
        for length, group in groupby(order, key=lambda index: len(pieces[index].ids)):
            members = list(group)
            count = -(-len(members) // max(1, self.batch_pieces // length))
            yield from (part.tolist() for part in np.array_split(members, count))

    def _fitting_parts(
        self, batch: list[int], pieces: Mapping[int, Pieces], layers: Collection[int]
    ) -> Iterator[tuple[list[int], dict[int, list[NDArray[np.float32]]]]]:
        """Embed a batch, in smaller parts from the first time that GPU memory runs out."""
        length = len(pieces[batch[0]].ids)
        while batch:
            part = batch[: max(1, self.batch_pieces // length)]
            try:
                states = self._embed([pieces[index] for index in part], layers)
            except torch.OutOfMemoryError:
                if len(part) == 1:
                    raise
                self.batch_pieces = len(part) // 2 * length
                continue
            yield part, states
            batch = batch[len(part) :]

    @torch.inference_mode()
    def _embed(
        self, batch: list[Pieces], layers: Collection[int]
    ) -> dict[int, list[NDArray[np.float32]]]:
        device, length = self.network.device, len(batch[0].ids)
        starts = [row * length + start for row, item in enumerate(batch) for start in item.starts]
        first = torch.tensor(starts, device=device)
        counts = torch.tensor([count for item in batch for count in item.counts], device=device)
        sizes = [len(item.counts) for item in batch]
        states = self.network.hidden_states(torch.tensor([item.ids for item in batch]), layers)
        result = {}
        for layer, state in states.items():
            words = _pool(state.flatten(0, 1), first, counts, self.encoding.pooling)
            in_context = self._add_context(words, sizes).cpu().numpy()
            result[layer] = np.split(in_context, np.cumsum(sizes)[:-1])
        return result

    def _add_context(self, words: torch.Tensor, sizes: list[int]) -> torch.Tensor:
        """The two baselines that mix words without learning anything."""
        if self.encoding.variant == "decay0":
            return torch.cat([_decayed(sentence) for sentence in words.split(sizes)])
        if self.encoding.variant == "proj0":
            packed = rnn.pack_sequence(list(words.split(sizes)), enforce_sorted=False)
            return torch.cat(rnn.unpack_sequence(self._lstm(packed)[0]))
        return words


def _pool(
    states: torch.Tensor, first: torch.Tensor, counts: torch.Tensor, pooling: Pooling
) -> torch.Tensor:
    """From (pieces, width) to (words, width), given each word's first piece and count."""
    if pooling == "last":
        return states[first + counts - 1]
    words = states[first]
    if pooling == "mean":
        # Not index_add_, whose order of additions varies from run to run on a GPU.
        for step in range(1, int(counts.max())):
            longer = (counts > step).nonzero().squeeze(1)
            words[longer] += states[first[longer] + step]
        words /= counts[:, None]
    return words


def _decayed(words: torch.Tensor) -> torch.Tensor:
    positions = torch.arange(len(words), device=words.device)
    weights = 0.5 ** (positions[:, None] - positions).abs()
    return (weights / weights.sum(dim=1, keepdim=True)) @ words
