"""Turns sentences into word vectors: batches without padding, pooling, and baseline contexts."""

import sys
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from itertools import accumulate
from pathlib import Path
from typing import TypeVar

import numpy as np
import torch
import transformers
from numpy.typing import NDArray
from torch.nn.utils import rnn

from treeprobe._internal.errors import TreeprobeError
from treeprobe._internal.language.sentences import Sentence
from treeprobe._internal.models.checkpoint import UNTRAINED_SEED
from treeprobe._internal.models.memory import is_out_of_memory
from treeprobe._internal.models.network import Network
from treeprobe._internal.models.packing import shared_start
from treeprobe._internal.models.pieces import Pieces, piece_faults, pieces_of, required_pieces
from treeprobe._internal.running.progress import progress
from treeprobe._internal.running.warnings import listed, warn
from treeprobe._internal.storage.encoding import Encoding, Pooling, Precision
from treeprobe._internal.storage.left_out import require_few

CPU_BATCH_PIECES = 1536
GPU_BATCH_PIECES = 32768
LEAST_BATCH_PIECES = 256
LAST_SHARES = 4
MOST_SHARING = 8  # shared pieces cost no time, but each sentence's vectors still take memory
GPU_WORKERS = 2  # one writes its batch while the other's is computed

Sink = Callable[[int, int, NDArray[np.float32]], None]  # layer, sentence, (words, width)
_Item = TypeVar("_Item")
_Result = TypeVar("_Result")


class Embedder:
    def __init__(
        self,
        folder: Path,
        encoding: Encoding,
        device: torch.device,
        remote_code: bool = False,
        precision: Precision = "float32",
        deepest: int | None = None,
        more_devices: Sequence[torch.device] = (),
    ) -> None:
        self.encoding = encoding
        self.network = Network(
            folder, encoding, device, remote_code, precision, deepest, more_devices
        )
        self.start = start_of(self.network, encoding)
        self._room = sys.maxsize  # the pieces that are known to fit in memory
        self.batch_pieces = CPU_BATCH_PIECES if device.type == "cpu" else GPU_BATCH_PIECES
        if precision == "int8":  # its products are quick, so it gains more from the cache
            self.batch_pieces //= 3
        if encoding.variant == "proj0":
            torch.manual_seed(UNTRAINED_SEED)
            width = self.network.widths[0]
            self._lstm = torch.nn.LSTM(width, width // 2, bidirectional=True).to(device)

    @property
    def library_versions(self) -> dict[str, str]:
        versions = {"torch": str(torch.__version__), "transformers": transformers.__version__}
        return versions | {"device": self.network.device.type}

    def split(self, sentences: Sequence[Sentence]) -> list[Pieces]:
        pieces = required_pieces(sentences, self._split(sentences), self.network.max_length)
        _warn_of_shared_vectors(sentences, pieces, self.network.name)
        return pieces

    def _split(self, sentences: Sequence[Sentence]) -> list[Pieces]:
        tokenization, respaced = self.encoding.tokenization, bool(self.encoding.respaced)
        return self.with_start(pieces_of(self.network.tokenizer, sentences, tokenization, respaced))

    def with_start(self, pieces: list[Pieces]) -> list[Pieces]:
        if self.start is not None:
            for item in pieces:
                item.begin_with(self.start)
        return pieces

    def split_treebank(self, sentences: Sequence[Sentence]) -> tuple[list[Pieces], dict[int, str]]:
        """The same, and by position the few sentences that the model cannot read."""
        pieces = self._split(sentences)
        faults = piece_faults(sentences, pieces, self.network.max_length)
        require_few(list(faults.values()), len(faults), len(sentences))
        return pieces, faults

    def stream(
        self,
        pieces: Mapping[int, Pieces],
        layers: Collection[int],
        sink: Sink,
        workers: int = 1,
        label: str = "Embedding",
        advance: Callable[[int], object] | None = None,
    ) -> None:
        """Hand each sentence's vectors to `sink`, from `workers` threads.

        Whole batches run side by side, each on one thread. That keeps its speed on a busy
        machine, where torch's own threads wait for each other, and the numbers do not
        depend on the thread count. `advance` is told of the words done, in place of a bar.
        """
        self.network.require_layers(layers)
        self.require_known(pieces)

        def embed(batch: list[int]) -> int:
            def compute(part: Sequence[int]) -> dict[int, list[NDArray[np.float32]]]:
                return self.embed_batch([pieces[index] for index in part], layers)

            length = max(len(pieces[index].ids) for index in batch)
            for part, states in self.fitting_parts(batch, length, compute):
                for layer, sentences in states.items():
                    for index, vectors in zip(part, sentences, strict=True):
                        sink(layer, index, vectors)
            return sum(len(pieces[index].counts) for index in batch)

        pool = ThreadPoolExecutor(
            {"cpu": workers, "cuda": GPU_WORKERS}.get(self.network.device.type, 1)
        )
        words = sum(len(item.counts) for item in pieces.values())
        try:
            with ExitStack() as stack:
                stack.enter_context(self.network.explaining_own_memory("on a single sentence"))
                title = f"{label} ({len(pieces):,} sentences)"
                advance = advance or stack.enter_context(progress(title, words, "words")).update
                # One worker stays on the caller's thread, whose own threads are already running.
                is_alone = workers == 1 and self.network.device.type == "cpu"
                for done in (map if is_alone else pool.map)(embed, self.batches(pieces)):
                    advance(done)
        finally:
            pool.shutdown(cancel_futures=True)

    def require_known(self, pieces: Mapping[int, Pieces]) -> None:
        name, known = self.network.name, self.network.vocabulary
        unknown = {piece for item in pieces.values() for piece in item.ids if piece >= known}
        if unknown and unknown <= set(self.start or ()):
            raise TreeprobeError(
                f"{name} has no vector for its start token: that is piece {max(unknown):,}, and "
                f"the model has vectors for only {known:,}. Set 'start_token: false' for the model "
                "in config.yaml, or pass start_token=False to surprisal()."
            )
        if unknown:
            raise TreeprobeError(
                f"{name} cannot be used: its tokenizer gives the piece {max(unknown):,}, and it "
                f"has vectors for only {known:,}. Save the model with its own tokenizer."
            )

    def batches(self, pieces: Mapping[int, Pieces]) -> Iterator[list[int]]:
        """Sentences that are computed well together: of one length, or with one beginning."""
        if self.network.shares_prefixes:
            order = sorted(pieces, key=lambda index: pieces[index].ids)
            ids = [pieces[index].ids for index in order]
            costs = [
                max(len(own) - shared_start(before, own), 1 + len(own) // MOST_SHARING)
                for before, own in zip([[], *ids], ids, strict=False)
            ]
        else:
            order = sorted(pieces, key=lambda index: -len(pieces[index].ids))
            costs = [len(pieces[index].ids) for index in order]
        # On a CPU the last batches shrink, so that the threads finish together.
        shares = LAST_SHARES if self.network.device.type == "cpu" else 1
        start, filled, remaining = 0, 0, sum(costs)
        for end, cost in enumerate(costs, start=1):
            filled += cost
            budget = min(self.batch_pieces, max(remaining // shares, LEAST_BATCH_PIECES))
            if filled >= budget or end == len(costs):
                yield order[start:end]
                start, filled, remaining = end, 0, remaining - filled

    def fitting_parts(
        self, batch: Sequence[_Item], length: int, compute: Callable[[Sequence[_Item]], _Result]
    ) -> Iterator[tuple[Sequence[_Item], _Result]]:
        """Compute a batch, in smaller parts from the first time that memory runs out.

        `length` is the number of pieces in its longest sentence.
        """
        while batch:
            part = batch[: max(1, self._room // length)]
            try:
                result = compute(part)
            except Exception as error:
                if len(part) == 1 or not is_out_of_memory(error):
                    raise
                self._room = len(part) // 2 * length
                continue
            yield part, result
            batch = batch[len(part) :]

    @torch.inference_mode()
    def embed_batch(
        self, batch: list[Pieces], layers: Collection[int]
    ) -> dict[int, list[NDArray[np.float32]]]:
        device, rows = self.network.device, accumulate((len(i.ids) for i in batch), initial=0)
        starts = [row + at for item, row in zip(batch, rows, strict=False) for at in item.starts]
        first = torch.tensor(starts, device=device)
        counts = torch.tensor([count for item in batch for count in item.counts], device=device)
        sizes = [len(item.counts) for item in batch]
        states = self.network.states([item.ids for item in batch], layers)
        result = {}
        for layer in layers:
            words = pooled_words(states.pop(layer), first, counts, self.encoding.pooling)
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


def _warn_of_shared_vectors(
    sentences: Sequence[Sentence], pieces: Sequence[Pieces], model: str
) -> None:
    places = [
        sentence.place
        for sentence, item in zip(sentences, pieces, strict=True)
        if sentence.spacing != "spaced"
        for words in [set(sentence.targets.values())]
        if len({(item.starts[at], item.counts[at]) for at in words}) < len(words)
    ]
    if places:
        warn(
            f"{model} reads two marked words as one piece in: {listed(places)}. They then have "
            "the same vector, and their distance is 0. Choose other words, or another model."
        )


def start_of(network: Network, encoding: Encoding) -> list[int] | None:
    """What the model reads before the first word; None to leave that to its tokenizer."""
    tokenizer, config = network.tokenizer, network.checkpoint.config.get_text_config()
    has_own = bool(tokenizer("a", return_special_tokens_mask=True)["special_tokens_mask"][0])
    if encoding.start_token is None and network.is_causal and not has_own:
        warn(
            f"{encoding.model} reads no start token here, so its vector for a sentence's first "
            "word says little about that word. A probe that is trained with 'start_token: true' "
            "for the model mends that."
        )
    if encoding.start_token is None or (encoding.start_token and has_own):
        return None
    if not encoding.start_token:
        return []
    known = tokenizer.bos_token_id, getattr(config, "bos_token_id", None), tokenizer.eos_token_id
    for piece in known:  # a model with no start token has seen its end token between documents
        if piece is not None and piece in [
            *tokenizer.all_special_ids,
            *tokenizer.added_tokens_decoder,
        ]:
            return [piece]
    raise TreeprobeError(
        f"{encoding.model} has no start or end token to read before the first word. Give its "
        "tokenizer one, or set 'start_token: false' for the model in config.yaml."
    )


def pooled_words(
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
