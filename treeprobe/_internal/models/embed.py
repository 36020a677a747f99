"""Writes a corpus's vector files, passing through the model only what no file holds yet."""

import sys
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path

import numpy as np

from treeprobe._internal.language.sentences import Sentence
from treeprobe._internal.models.devices import keep_freed_memory, single_threaded, tensor_cores
from treeprobe._internal.models.embedder import Embedder
from treeprobe._internal.models.loaded import claimed_embedder
from treeprobe._internal.models.pieces import unknown_words_in
from treeprobe._internal.models.vectors import (
    VectorFile,
    create_vectors,
    open_if_whole,
    require_space,
)
from treeprobe._internal.running.warnings import warn
from treeprobe._internal.storage.encoding import Encoding, Precision, Storage
from treeprobe._internal.storage.left_out import describe_left_out
from treeprobe._internal.storage.versions import EMBEDDING_VERSION


def embed_corpus(
    sentences: Sequence[Sentence],
    paths: Mapping[int, Path],
    folder: Path,
    encoding: Encoding,
    *,
    storage: Storage = "float32",
    device: str = "auto",
    threads: int = 1,
    remote_code: bool = False,
    label: str = "Embedding",
    precision: Precision = "float32",
) -> int:
    """Write one file per layer in `paths`; return how many sentences the model read.

    A file already at one of the paths lends its vectors to the sentences that it has.
    A treebank's sentence that the model cannot read gets zeros, and is recorded as left out.
    """
    with working_embedder(folder, encoding, device, remote_code, precision, max(paths)) as embedder:
        start = time.perf_counter()
        count = write_vectors(embedder, sentences, paths, storage, threads, label)
        print(f"The forward passes took {time.perf_counter() - start:.1f} s.", file=sys.stderr)
    return count


@contextmanager
def working_embedder(
    folder: Path,
    encoding: Encoding,
    device: str,
    remote_code: bool,
    precision: Precision,
    deepest: int,
) -> Iterator[Embedder]:
    """With its devices held, and torch set up for batches that run side by side."""
    keep_freed_memory()
    with (
        single_threaded(),
        claimed_embedder(folder, encoding, device, remote_code, precision, deepest) as embedder,
        tensor_cores(precision == "tf32"),
    ):
        yield embedder


def write_vectors(
    embedder: Embedder,
    sentences: Sequence[Sentence],
    paths: Mapping[int, Path],
    storage: Storage,
    threads: int,
    label: str = "Embedding",
    advance: Callable[[int], object] | None = None,
) -> int:
    encoding, precision = embedder.encoding, embedder.network.precision
    with ExitStack() as stack:
        embedder.network.require_layers(paths)
        if all(sentence.heads for sentence in sentences):
            pieces, left_out = embedder.split_treebank(sentences)
        else:
            pieces, left_out = embedder.split(sentences), {}
        if left_out:
            warn(f"{encoding.model}: {describe_left_out(list(left_out.values()))}")
        unknown = unknown_words_in(embedder.network.tokenizer, sentences, pieces)
        counts = np.array([count for item in pieces for count in item.counts], dtype=np.int32)
        widths = {layer: embedder.network.widths[layer] for layer in paths}
        destination = next(iter(paths.values())).parent
        destination.mkdir(parents=True, exist_ok=True)
        require_space(destination, len(counts) * sum(widths.values()) * np.dtype(storage).itemsize)

        made_with = embedder.library_versions
        writers = {}
        for layer, path in paths.items():
            of_layer = replace(encoding, layer=layer)
            writers[layer] = stack.enter_context(
                create_vectors(
                    path, sentences, counts, widths[layer], of_layer, storage, made_with, precision,
                    left_out=left_out, unknown_words=unknown,
                )
            )  # fmt: skip
            for index in left_out:
                writers[layer].write(index, np.zeros((len(sentences[index].words), widths[layer])))
            if (earlier := open_if_whole(path)) and _is_alike(
                earlier, of_layer, storage, precision
            ):
                known = {key.tobytes(): row for row, key in enumerate(earlier.keys)}
                for index, sentence in enumerate(sentences):
                    if (row := known.get(sentence.key)) is not None:
                        writers[layer].write(index, earlier.read(row, row + 1))

        complete = np.all([writer.written for writer in writers.values()], axis=0)
        missing = {index: item for index, item in enumerate(pieces) if not complete[index]}
        embedder.stream(
            missing, list(paths), lambda layer, *row: writers[layer].write(*row), threads, label,
            advance,
        )  # fmt: skip
    return len(missing)


def _is_alike(file: VectorFile, encoding: Encoding, storage: Storage, precision: Precision) -> bool:
    made = file.embedding_version, file.encoding, file.storage.name, file.precision
    return made == (EMBEDDING_VERSION, encoding, storage, precision)
