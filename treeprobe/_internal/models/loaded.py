"""A model that stays loaded, and gives word vectors in memory."""

from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import replace
from pathlib import Path

import numpy as np
from threadpoolctl import ThreadpoolController

from treeprobe._internal.language.sentences import Sentence
from treeprobe._internal.models.checkpoint import weight_bytes_in
from treeprobe._internal.models.devices import (
    claim_devices,
    keep_freed_memory,
    single_threaded,
    tensor_cores,
)
from treeprobe._internal.models.embedder import LEAST_BATCH_PIECES, Embedder
from treeprobe._internal.models.linear import require_precision
from treeprobe._internal.models.pieces import Pieces, unknown_words_in
from treeprobe._internal.models.vectors import HeldVectors, word_offsets
from treeprobe._internal.running.cores import usable_cores
from treeprobe._internal.running.progress import redrawn_progress
from treeprobe._internal.storage.encoding import Device, Encoding, Precision

WORDS_AT_A_TIME = 50_000  # their vectors are 200 MB in BERT-large
_FIRST_SENTENCE = Sentence(["a", "b"], [False, True], [False, False])


class LoadedModel:
    def __init__(
        self,
        folder: Path,
        encoding: Encoding,
        layers: Collection[int],
        device: Device,
        precision: Precision,
        remote_code: bool,
    ) -> None:
        # The GPU is not held on to: a notebook stays open for days, and jobs would wait for it.
        loading = folder, encoding, device, remote_code, precision
        with claimed_embedder(*loading, max(layers)) as embedder:
            self.embedder = embedder
        self._precision, self._libraries = precision, ThreadpoolController()
        self.embed([_FIRST_SENTENCE], self.split([_FIRST_SENTENCE]), layers)  # reads the weights

    def one_numpy_thread(self) -> AbstractContextManager[object]:
        """For work between passes. NumPy's other threads would spin on, and slow the next pass."""
        limit: AbstractContextManager[object] = self._libraries.limit(limits=1, user_api="blas")
        return limit

    def split(self, sentences: Sequence[Sentence]) -> list[Pieces]:
        """It refuses a sentence that the model cannot read, before any time is spent."""
        return self.embedder.split(sentences)

    def in_blocks(
        self, sentences: Sequence[Sentence], layers: Sequence[int], label: str
    ) -> Iterator[tuple[Sequence[Sentence], list[HeldVectors]]]:
        """Block by block, the sentences and their vectors at each of the layers."""
        if not sentences:
            return
        pieces, offsets = self.split(sentences), word_offsets(sentences)
        starts = np.unique(offsets[:-1] // WORDS_AT_A_TIME, return_index=True)[1].tolist()
        with redrawn_progress(label, int(offsets[-1]), "words") as bar:
            for block in map(slice, starts, [*starts[1:], None]):
                vectors = self.embed(sentences[block], pieces[block], set(layers), bar.update)
                with self.one_numpy_thread():
                    yield sentences[block], [vectors[layer] for layer in layers]

    def embed(
        self,
        sentences: Sequence[Sentence],
        pieces: Sequence[Pieces],
        layers: Collection[int],
        advance: Callable[[int], object] = lambda words: None,
    ) -> dict[int, HeldVectors]:
        embedder, network = self.embedder, self.embedder.network
        network.require_layers(layers)
        counts = np.array([count for item in pieces for count in item.counts], dtype=np.int32)
        unknown = unknown_words_in(network.tokenizer, sentences, pieces)
        held = {
            layer: HeldVectors(
                sentences, counts, network.widths[layer], replace(embedder.encoding, layer=layer),
                self._precision, embedder.library_versions, unknown,
            )
            for layer in layers
        }  # fmt: skip
        # Batches run side by side, as in a job. A single one is left to torch's own threads.
        is_one_batch = sum(len(item.ids) for item in pieces) <= LEAST_BATCH_PIECES
        if not is_one_batch:
            keep_freed_memory()
        with (
            nullcontext() if is_one_batch else single_threaded(),
            tensor_cores(self._precision == "tf32"),
        ):
            embedder.stream(
                dict(enumerate(pieces)), layers, lambda layer, *row: held[layer].write(*row),
                1 if is_one_batch else usable_cores(), advance=advance,
            )  # fmt: skip
        return held


@contextmanager
def claimed_embedder(
    folder: Path,
    encoding: Encoding,
    device: str,
    remote_code: bool,
    precision: Precision,
    deepest: int,
) -> Iterator[Embedder]:
    with claim_devices(device, weight_bytes_in(folder, deepest, precision)) as (claimed, *more):
        require_precision(precision, claimed)
        yield Embedder(folder, encoding, claimed, remote_code, precision, deepest, more)
