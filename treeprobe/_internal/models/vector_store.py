"""A folder of one model's word vectors, filled in blocks so that interrupted work goes on."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from treeprobe._internal.language.sentences import Sentence, corpus_hash
from treeprobe._internal.models.descriptions import vector_bytes
from treeprobe._internal.models.vectors import (
    JoinedVectors,
    VectorFile,
    open_if_whole,
    require_space,
    word_offsets,
)
from treeprobe._internal.running.progress import progress
from treeprobe._internal.storage.encoding import Device, Encoding, Precision, Storage

WORDS_PER_BLOCK = 40_000

Corpora = Sequence[Sequence[Sentence]]


@dataclass
class VectorStore:
    """`folder` must be this model's own, at this precision and storage."""

    folder: Path
    model_folder: Path
    encoding: Encoding
    width: int
    storage: Storage = "float32"
    precision: Precision = "float32"
    device: Device = "auto"
    threads: int = 1
    remote_code: bool = False
    how_to_move: str = ""  # a sentence, for when the disk is too small

    def require_space(self, corpora: Corpora, layers: Collection[int]) -> None:
        words = sum(len(each.words) for block in self._missing(corpora, layers) for each in block)
        self.folder.mkdir(parents=True, exist_ok=True)
        size = vector_bytes(words * len(layers), self.width, self.storage)
        require_space(self.folder, size, self.how_to_move)

    def fill(self, corpora: Corpora, layers: Collection[int], label: str) -> None:
        """All the layers come from one forward pass."""
        if not (blocks := self._missing(corpora, layers)):
            return
        self.require_space(corpora, layers)
        # Only now, so that a call whose vectors are there skips torch.
        from treeprobe._internal.models.embed import working_embedder, write_vectors

        model = self.model_folder, self.encoding, self.device, self.remote_code, self.precision
        words = sum(len(each.words) for block in blocks for each in block)
        with (
            working_embedder(*model, max(layers)) as embedder,
            progress(label, words, "words") as bar,
        ):
            for block in blocks:
                paths = {layer: self.path_of(block, layer) for layer in layers}
                write_vectors(embedder, block, paths, self.storage, self.threads, label, bar.update)

    def vectors(self, corpus: Sequence[Sentence], layer: int) -> JoinedVectors:
        files = [VectorFile(self.path_of(block, layer)) for block in _blocks(corpus)]
        return JoinedVectors(files, corpus_hash(corpus))

    def remove(self, corpora: Corpora, layers: Collection[int]) -> None:
        for block in (block for corpus in corpora for block in _blocks(corpus)):
            for layer in layers:
                self.path_of(block, layer).unlink(missing_ok=True)

    def _missing(self, corpora: Corpora, layers: Collection[int]) -> list[Sequence[Sentence]]:
        blocks = {corpus_hash(block): block for corpus in corpora for block in _blocks(corpus)}
        return [
            block
            for block in blocks.values()
            if not all(open_if_whole(self.path_of(block, layer)) for layer in layers)
        ]

    def path_of(self, block: Sequence[Sentence], layer: int) -> Path:
        return self.folder / f"{corpus_hash(block)[:20]}-layer-{layer}.safetensors"


def _blocks(corpus: Sequence[Sentence]) -> list[Sequence[Sentence]]:
    """Of about equal size."""
    offsets = word_offsets(corpus)
    count = -(-int(offsets[-1]) // WORDS_PER_BLOCK)
    starts = np.unique(offsets[:-1] * count // offsets[-1], return_index=True)[1].tolist()
    return [corpus[start:stop] for start, stop in zip(starts, [*starts[1:], None], strict=True)]
