"""Each piece's surprisal in bits: from the pieces before it, or for a masked model, round it."""

import math
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property, partial
from itertools import pairwise
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray

from treeprobe._internal.errors import TreeprobeError
from treeprobe._internal.language.sentences import Sentence
from treeprobe._internal.models.checkpoint import weight_bytes_in
from treeprobe._internal.models.devices import (
    claim_devices,
    keep_freed_memory,
    single_threaded,
    tensor_cores,
)
from treeprobe._internal.models.embedder import GPU_WORKERS, Embedder, start_of
from treeprobe._internal.models.head import Head
from treeprobe._internal.models.linear import require_precision
from treeprobe._internal.models.packing import Ids, shared_start
from treeprobe._internal.models.piece_surprisals import PieceBits, SurprisalOrigin
from treeprobe._internal.models.pieces import Pieces, as_typed, required_pieces, unknown_words_in
from treeprobe._internal.models.windows import Window, centred_window, sliding_windows
from treeprobe._internal.running.cores import usable_cores
from treeprobe._internal.running.warnings import listed, warn
from treeprobe._internal.storage.encoding import Device, Encoding, Precision

CPU_LOGITS, GPU_LOGITS = 16_000_000, 500_000_000  # that one thread holds at a time
SPACES = ("Ġ", "▁", " ")  # as tokenizers spell one
# Generous bytes of GPU memory: for a piece in a block, per unit of width; and for a logit, with
# the copies that capping and conversion make.
BYTES_PER_UNIT, BYTES_PER_LOGIT = 128, 16
# The columns of a prediction, each in bits: the piece that comes, any boundary, and any piece that
# can open a text.
PIECE, BOUNDARY, OPENING = range(3)

Bits = NDArray[np.float64]
Advance = Callable[[int], object]
Run = Callable[[Callable[[list[int]], int], Iterable[list[int]]], None]


class SurprisalReader:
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
        self.embedder = Embedder(
            folder, encoding, devices[0], remote_code, precision, None, devices[1:]
        )
        self.network, self._precision = self.embedder.network, precision
        self.is_causal = self.network.is_causal
        with self.network.explaining_own_memory("as it loads"):
            self.head = Head(self.network.checkpoint, self.is_causal, devices[0], precision)
        if not self.is_causal and self.network.tokenizer.mask_token_id is None:
            raise TreeprobeError(f"{encoding.model} gives no surprisal, as it has no mask token.")
        self.most_logits = CPU_LOGITS if devices[0].type == "cpu" else GPU_LOGITS
        if devices[0].type == "cuda":
            self._fit_batches_to(devices)

    def _fit_batches_to(self, gpus: Sequence[torch.device]) -> None:
        """Of what the weights leave, each thread has half for its states and half for logits."""
        share = min(torch.cuda.mem_get_info(each)[0] for each in gpus) // (2 * GPU_WORKERS)
        pieces = share // (BYTES_PER_UNIT * max(self.network.widths))
        self.embedder.batch_pieces = max(1, min(self.embedder.batch_pieces, pieces))
        self.most_logits = min(self.most_logits, share // BYTES_PER_LOGIT)

    def origin(
        self, boundaries: bool, start_token: bool, leading_space: bool = False
    ) -> SurprisalOrigin:
        encoding = self.embedder.encoding
        return SurprisalOrigin(
            model=encoding.model, revision=encoding.revision, is_masked=not self.is_causal,
            boundaries=self._corrects(boundaries), start_token=start_token and self.is_causal,
            precision=self._precision, made_with=self.embedder.library_versions,
            window=self.network.max_length, leading_space=leading_space,
        )  # fmt: skip

    def read(
        self,
        sentences: Sequence[Sentence],
        boundaries: bool,
        start_token: bool,
        workers: int = 0,
        advance: Advance = lambda words: None,
        leading_space: bool = False,
    ) -> list[PieceBits]:
        """Batches run side by side, as in embedding. `advance` is told of the words done."""
        pieces = self.split(sentences, start_token, leading_space)
        run = partial(self._run, workers=workers, advance=advance)
        if self.is_causal:
            corrects = self._corrects(boundaries)
            found = self._causal(
                pieces, [corrects and s.spacing == "spaced" for s in sentences], run
            )
        else:
            found = self._masked(pieces, run)
        results = []
        for item, bits in zip(pieces, found, strict=True):
            if not np.isfinite(bits[int(item.text.start == 0) :]).all():
                raise TreeprobeError(f"{self.network.name} gives values that are not finite.")
            # So a piece that spans two words goes to the later one.
            counts = np.diff([*item.starts, item.text.stop])
            is_long = len(item.ids) > self.network.max_length
            results.append(PieceBits(bits, counts, item.shares_first, is_long))
        return results

    def split(
        self, sentences: Sequence[Sentence], start_token: bool, leading_space: bool = False
    ) -> list[Pieces]:
        """The pieces that it reads, however many they are."""
        embedder, network = self.embedder, self.network
        pieces = as_typed(
            network.tokenizer, sentences, embedder.encoding.tokenization, leading_space
        )
        required_pieces(sentences, pieces, max_length=sys.maxsize)
        if self.is_causal:
            encoding = replace(embedder.encoding, start_token=start_token)
            embedder.start = start_of(network, encoding)
            for item in pieces:
                del item.ids[item.text.stop :]  # any end token
        embedder.require_known(dict(enumerate(embedder.with_start(pieces))))
        if unknown := unknown_words_in(network.tokenizer, sentences, pieces):
            warn(
                f"{network.name} reads an unknown token such as [UNK] in: {listed(unknown)}. "
                "Their surprisal is that token's."
            )
        return pieces

    def _run(
        self,
        work: Callable[[list[int]], int],
        batches: Iterable[list[int]],
        workers: int,
        advance: Advance,
    ) -> None:
        """`work` returns the number of words in its batch."""
        keep_freed_memory()
        pool = ThreadPoolExecutor(
            {"cpu": workers or usable_cores(), "cuda": GPU_WORKERS}.get(self.network.device.type, 1)
        )
        try:
            with (
                single_threaded(),
                tensor_cores(self._precision == "tf32"),
                self.network.explaining_own_memory("on a single sentence"),
            ):
                for done in pool.map(work, batches):
                    advance(done)
        finally:
            pool.shutdown(cancel_futures=True)

    def _corrects(self, boundaries: bool) -> bool:
        """A tokenizer that puts no space before a word needs no correction."""
        return boundaries and self.is_causal and bool(self._is_boundary.sum() > 1)

    @cached_property
    def _is_boundary(self) -> NDArray[np.bool_]:
        """By piece: whether it begins with a space, or ends the text."""
        tokenizer, marks = self.network.tokenizer, np.zeros(self.head.size, bool)
        for piece, number in tokenizer.get_vocab().items():
            if number < len(marks):
                marks[number] = piece.startswith(SPACES) or number == tokenizer.eos_token_id
        return marks

    @cached_property
    def _summing(self) -> torch.Tensor:
        """It sums the probabilities of all pieces, of boundaries, and of those that open a text."""
        is_end = np.arange(self.head.size) == self.network.tokenizer.eos_token_id
        sets = np.stack([np.ones_like(is_end), self._is_boundary, ~self._is_boundary | is_end])
        return torch.tensor(sets, dtype=torch.float32, device=self.network.device)

    def _causal(self, pieces: Sequence[Pieces], corrects: Sequence[bool], run: Run) -> list[Bits]:
        """Of each sentence's pieces, from those before them."""
        windows, last_of = list[Window](), dict[int, Pieces]()
        for item in pieces:
            windows += sliding_windows(item, self.network.max_length)
            last_of[len(windows) - 1] = item
        predictions, predict = dict[int, Bits](), partial(self._predict, to_end=any(corrects))

        def work(batch: list[int]) -> int:
            texts = [windows[index].ids for index in batch]
            parts = self.embedder.fitting_parts(texts, max(map(len, texts)), predict)
            predictions.update(zip(batch, (each for _, own in parts for each in own), strict=True))
            return sum(len(last_of[index].counts) for index in batch if index in last_of)

        run(work, self.embedder.batches({n: Pieces(w.ids, [], []) for n, w in enumerate(windows)}))
        found, first = [], 0
        for (last, item), is_corrected in zip(last_of.items(), corrects, strict=True):
            scored = [predictions[n][-windows[n].scored - 1 : -1] for n in range(first, last + 1)]
            rows, first = np.concatenate([*scored, predictions[last][-1:]]), last + 1
            rows = rows[item.context :]
            found.append(self._with_boundaries(rows, item) if is_corrected else rows[:-1, PIECE])
        return found

    def _with_boundaries(self, rows: Bits, item: Pieces) -> Bits:
        """A word pays for the space after it, and not for the one before it.

        `rows` has the prediction of each of the text's pieces, and of what follows the last.
        """
        bits, ids, offset = rows[:-1, PIECE].copy(), item.ids[item.text], item.text.start
        bits[0] -= rows[0, BOUNDARY if self._is_boundary[ids[0]] else OPENING]
        for at in {start - offset for start in item.starts} - {0}:
            if self._is_boundary[ids[at]]:
                bits[at] -= rows[at, BOUNDARY]
                bits[at - 1] += rows[at, BOUNDARY]
        bits[-1] += rows[-1, BOUNDARY]
        return bits

    @torch.inference_mode()
    def _predict(self, texts: Sequence[Ids], to_end: bool) -> list[Bits]:
        """For each text, a row for each piece and one for what follows, with NaN where nothing
        predicts it. A beginning that texts share goes through the head once."""
        read = texts if to_end else [ids[:-1] or ids for ids in texts]
        rows, paths, start = list[int](), [list[int]()], 0
        for before, ids in zip([[], *read], read, strict=False):
            shared = shared_start(before, ids)
            paths.append([*paths[-1][:shared], *range(len(rows), len(rows) + len(ids) - shared)])
            rows += range(start + shared, start := start + len(ids))
        contexts = [own[: len(ids) - 1] for own, ids in zip(paths[1:], texts, strict=True)]
        following, of_sets = self._bits(
            read,
            rows,
            np.array([row for own in contexts for row in own], int),
            np.array([piece for ids in texts for piece in ids[1:]], int),
        )
        parts, found = np.split(following, np.cumsum([len(own) for own in contexts])[:-1]), []
        for ids, path, part in zip(texts, paths[1:], parts, strict=True):
            found.append(own := np.full((len(ids) + 1, 3), np.nan))
            own[1:-1, PIECE], own[1 : len(path) + 1, BOUNDARY:] = part, of_sets[path]
        return found

    def _masked(self, pieces: Sequence[Pieces], run: Run) -> list[Bits]:
        """Each piece is masked together with the later pieces of its word."""
        found = [np.zeros(len(item.ids)) for item in pieces]

        def work(batch: list[int]) -> int:
            places = [
                (index, at, stop)
                for index in batch
                for item in [pieces[index]]
                for start, stop in pairwise(
                    [*(item.tokenizer_starts or item.starts), item.text.stop]
                )
                for at in range(start, stop)
            ]
            length = min(self.network.max_length, max(len(pieces[index].ids) for index in batch))
            step = max(1, self.embedder.batch_pieces // length)
            for first in range(0, len(places), step):
                own = places[first : first + step]
                for part, bits in self.embedder.fitting_parts(own, length, fill_in):
                    for (index, at, _), value in zip(part, bits, strict=True):
                        found[index][at] = value
            return sum(len(pieces[index].counts) for index in batch)

        fill_in = partial(self._fill_in, pieces)
        run(work, _few(pieces))
        return [bits[item.text] for item, bits in zip(pieces, found, strict=True)]

    @torch.inference_mode()
    def _fill_in(self, pieces: Sequence[Pieces], places: Sequence[tuple[int, int, int]]) -> Bits:
        """Each place is a sentence's number, a piece's position, and the end of what is masked."""
        mask, copies, rows, size = self.network.tokenizer.mask_token_id, [], [], 0
        for index, at, stop in places:
            item = pieces[index]
            masked = [*item.ids[:at], *[mask] * (stop - at), *item.ids[stop:]]
            copy, position = centred_window(masked, item.with_context, at, self.network.max_length)
            copies.append(copy)
            rows.append(size + position)
            size += len(copy)
        wanted = np.array([pieces[index].ids[at] for index, at, _ in places])
        return self._bits(copies, rows, np.arange(len(places)), wanted)[0]

    def _bits(
        self,
        sentences: Sequence[Ids],
        rows: list[int],
        asked: NDArray[np.intp],
        pieces: NDArray[np.intp],
    ) -> tuple[Bits, Bits]:
        """The surprisal of each of the `pieces` at the row `asked`; and at each row, that of any
        boundary and of any opening.

        `rows` are among all the sentences' pieces, and `asked` among the `rows`.
        """
        network = self.network
        states = network.states(sentences, [network.depth])[network.depth][rows]
        most = max(1, self.most_logits // self.head.size)
        step = math.ceil(len(rows) / math.ceil(len(rows) / most))
        chosen, sums = np.empty(len(asked)), []
        for first in range(0, len(rows), step):
            logits = self.head.logits(states[first : first + step])
            logits -= logits.amax(dim=1, keepdim=True)
            here = (first <= asked) & (asked < first + step)
            chosen[here] = logits[asked[here] - first, pieces[here]].cpu().numpy()
            sums.append((logits.exp_() @ self._summing.T).cpu().numpy())
        with np.errstate(divide="ignore"):
            masses = np.log2(np.concatenate(sums), dtype=float)
        return masses[asked, 0] - chosen / math.log(2), masses[:, :1] - masses[:, 1:]


@contextmanager
def claimed_reader(
    folder: Path, encoding: Encoding, device: Device, remote_code: bool, precision: Precision
) -> Iterator[SurprisalReader]:
    with claim_devices(device, weight_bytes_in(folder, sys.maxsize, precision)) as devices:
        yield SurprisalReader(folder, encoding, devices, remote_code, precision)


def _few(pieces: Sequence[Pieces]) -> Iterator[list[int]]:
    """A masked model reads a sentence once for each piece, so a few of one length fill a batch."""
    order = sorted(range(len(pieces)), key=lambda index: -len(pieces[index].ids))
    return (order[first : first + 8] for first in range(0, len(order), 8))
