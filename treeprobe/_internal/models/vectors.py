"""The word vectors of one corpus at one layer, as a safetensors file.

The safetensors library reads and writes whole tensors. These files are filled batch by
batch and read in slices, so that memory does not grow with the corpus.
"""

import errno
import json
import os
import shutil
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import accumulate
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open

from treeprobe._internal.errors import DamagedFileError, TreeprobeError
from treeprobe._internal.language.sentences import Sentence, corpus_hash
from treeprobe._internal.storage.atomic import atomic_path
from treeprobe._internal.storage.encoding import Encoding, Precision, Storage
from treeprobe._internal.storage.parquet import read_provenance
from treeprobe._internal.storage.stamps import STAMP_KEY, read_stamp, stamp
from treeprobe._internal.storage.versions import EMBEDDING_VERSION

TYPE_CODES = {"float32": "F32", "float16": "F16", "int64": "I64", "int32": "I32", "uint8": "U8"}
SPARE_HEADER_BYTES = 512  # so that another job's stamp fits in its place


def word_offsets(sentences: Sequence[Sentence]) -> NDArray[np.int64]:
    """Sentence `i` owns rows `offsets[i]` to `offsets[i + 1]`."""
    return np.cumsum([0, *(len(sentence.words) for sentence in sentences)], dtype=np.int64)


class WordVectors:
    """The word vectors of one corpus at one layer, in a file or in memory."""

    encoding: Encoding
    offsets: NDArray[np.int64]
    pieces: NDArray[np.int32]  # how many each word has
    width: int
    corpus_hash: str
    precision: Precision
    storage: np.dtype[np.floating]
    made_with: dict[str, str]
    unknown_words: list[str]
    left_out: dict[int, str]  # by position, why a sentence has zeros for vectors

    def read(self, first: int = 0, stop: int | None = None) -> NDArray[np.float32]:
        """The rows of sentences `first` to `stop`, shaped (words, width)."""
        return self._rows(self.offsets[first], self.offsets[-1 if stop is None else stop])

    def _rows(self, low: int, high: int) -> NDArray[np.float32]:
        raise NotImplementedError

    def require_corpus(self, sentences: Sequence[Sentence]) -> None:
        if self.corpus_hash != corpus_hash(sentences):
            raise TreeprobeError(
                f"{self}: these vectors were computed from other sentences. "
                "Delete the file and run again."
            )


class HeldVectors(WordVectors):
    """In memory, to be filled sentence by sentence from any thread."""

    def __init__(
        self,
        sentences: Sequence[Sentence],
        pieces: NDArray[np.int32],
        width: int,
        encoding: Encoding,
        precision: Precision,
        made_with: dict[str, str],
        unknown_words: list[str],
    ) -> None:
        self.offsets, self.corpus_hash = word_offsets(sentences), corpus_hash(sentences)
        self.pieces, self.width, self.encoding = pieces, width, encoding
        self.precision, self.made_with, self.unknown_words = precision, made_with, unknown_words
        self._values = np.empty((len(pieces), width), np.float32)
        self.storage, self.left_out = self._values.dtype, {}

    def __str__(self) -> str:
        return self.encoding.model

    def write(self, sentence: int, vectors: NDArray[np.floating]) -> None:
        if not np.isfinite(vectors).all():
            raise TreeprobeError(f"{self} gives values that are not finite in {self.precision}.")
        self._values[self.offsets[sentence] : self.offsets[sentence + 1]] = vectors

    def _rows(self, low: int, high: int) -> NDArray[np.float32]:
        return self._values[low:high]


class VectorFile(WordVectors):
    """A vector file, opened for reading."""

    def __init__(self, path: Path) -> None:
        self.path = path
        try:
            with safe_open(path, framework="numpy") as file:
                record = read_stamp((file.metadata() or {}).get(STAMP_KEY), "vectors", path)
                self.offsets = file.get_tensor("offsets")
                self.pieces = file.get_tensor("pieces")
                self.keys: NDArray[np.uint8] = file.get_tensor("keys")
                rows, self.width = file.get_slice("vectors").get_shape()
        except SafetensorError as error:
            raise DamagedFileError(path, error) from error
        self.encoding = Encoding(**record["encoding"])
        self.corpus_hash, self.made_with = record["corpus_hash"], record["made_with"]
        self.storage, self.precision = np.dtype(record["storage"]), record["precision"]
        self.embedding_version: int = record.get("embedding_version", 0)
        self.left_out = {int(at): str(why) for at, why in record.get("left_out", {}).items()}
        self.unknown_words = record.get("unknown_words", [])
        self._row_bytes = self.width * self.storage.itemsize
        self._start = path.stat().st_size - rows * self._row_bytes  # the vectors come last

    def __str__(self) -> str:
        return str(self.path)

    def _rows(self, low: int, high: int) -> NDArray[np.float32]:
        values = np.fromfile(
            self.path, self.storage, (high - low) * self.width,
            offset=self._start + low * self._row_bytes,
        )  # fmt: skip
        return values.reshape(-1, self.width).astype(np.float32, copy=False)


class JoinedVectors(WordVectors):
    """Those of several corpora at one layer, read as one."""

    def __init__(self, files: Sequence[WordVectors], corpus_hash: str) -> None:
        first, self._files = files[0], files
        for file in files:
            first.encoding.require_same(file.encoding, str(first), str(file))
        self.encoding, self.width, self.storage = first.encoding, first.width, first.storage
        self.precision, self.made_with = first.precision, first.made_with
        sizes = [np.diff(file.offsets) for file in files]
        self.offsets = np.cumsum(np.concatenate([[0], *sizes]), dtype=np.int64)
        self.pieces = np.concatenate([file.pieces for file in files])
        self.corpus_hash = corpus_hash
        self.unknown_words = sorted({word for file in files for word in file.unknown_words})
        self.left_out = {
            start + at: why
            for file, start in zip(files, accumulate(map(len, sizes), initial=0), strict=False)
            for at, why in file.left_out.items()
        }

    def __str__(self) -> str:
        return str(self._files[0])

    def _rows(self, low: int, high: int) -> NDArray[np.float32]:
        rows, start = np.empty((high - low, self.width), np.float32), 0
        for file in self._files:
            first, stop = max(low, start), min(high, start + len(file.pieces))
            if first < stop:
                rows[first - low : stop - low] = file._rows(first - start, stop - start)
            start += len(file.pieces)
        return rows


def open_if_whole(path: Path) -> VectorFile | None:
    try:
        return VectorFile(path)
    except (FileNotFoundError, DamagedFileError):
        return None


def restamp(path: Path) -> None:
    """Record the running job as a file's maker, without copying its vectors."""
    with path.open("r+b") as file:
        size = int.from_bytes(file.read(8), "little")
        header = json.loads(file.read(size))
        metadata = header["__metadata__"]
        metadata[STAMP_KEY] = stamp("vectors", read_stamp(metadata[STAMP_KEY], "vectors", path))
        if len(text := json.dumps(header).encode()) > size:
            raise RuntimeError(f"{path}: the header has no room for its stamp")
        file.seek(8)
        file.write(text.ljust(size))


def recorded_left_out(sentences: Sequence[Path], vectors: Sequence[Path]) -> list[str]:
    """What was left out in reading these corpora, and in embedding them."""
    read = [
        why for path in sentences for why in read_provenance(path, "sentences").get("left_out", ())
    ]
    return read + [why for path in vectors for why in VectorFile(path).left_out.values()]


class VectorWriter:
    """Puts each sentence's vectors in its place, in any order and from any thread."""

    def __init__(
        self, descriptor: int, start: int, offsets: NDArray[np.int64], storage: Storage, name: str
    ) -> None:
        self._descriptor, self._start, self._offsets = descriptor, start, offsets
        self._storage, self._name = storage, name
        self.written = np.zeros(len(offsets) - 1, dtype=bool)

    def write(self, sentence: int, vectors: NDArray[np.floating]) -> None:
        with np.errstate(over="ignore"):
            stored = np.ascontiguousarray(vectors, dtype=self._storage)
        if not np.isfinite(stored).all():
            mend = " Set 'storage: float32'." if np.isfinite(vectors).all() else ""
            raise TreeprobeError(
                f"{self._name}: sentence {sentence + 1} has values that are not finite "
                f"in {self._storage}.{mend}"
            )
        position = self._start + int(self._offsets[sentence]) * stored.strides[0]
        if os.pwrite(self._descriptor, stored.data, position) != stored.nbytes:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC), self._name)
        self.written[sentence] = True


def require_space(folder: Path, size: int, other_mend: str = "") -> None:
    free = shutil.disk_usage(folder).free
    if size > free:
        raise TreeprobeError(
            f"{folder}: the word vectors need {size / 1e6:,.0f} MB and the disk has "
            f"{free / 1e6:,.0f} MB free. Free some space, or set 'storage: float16'.{other_mend}"
        )


@contextmanager
def create_vectors(
    path: Path,
    sentences: Sequence[Sentence],
    pieces: NDArray[np.int32],
    width: int,
    encoding: Encoding,
    storage: Storage = "float32",
    made_with: Mapping[str, str] | None = None,
    precision: Precision = "float32",
    left_out: Mapping[int, str] | None = None,
    unknown_words: Sequence[str] = (),
) -> Iterator[VectorWriter]:
    """Open a vector file, which appears under its name once every sentence is written."""
    offsets = word_offsets(sentences)
    keys = np.frombuffer(b"".join(s.key for s in sentences), np.uint8).reshape(-1, 16)
    small: dict[str, NDArray[np.number]] = {"offsets": offsets, "pieces": pieces, "keys": keys}
    shapes = {name: (array.dtype, array.shape) for name, array in small.items()}
    shapes["vectors"] = (np.dtype(storage), (int(offsets[-1]), width))
    provenance = {
        "encoding": encoding.plain(),
        "embedding_version": EMBEDDING_VERSION,
        "corpus_hash": corpus_hash(sentences),
        "storage": storage,
        "precision": precision,
        "made_with": made_with or {},
        "left_out": left_out or {},
        "unknown_words": unknown_words,
    }
    header: dict[str, object] = {"__metadata__": {STAMP_KEY: stamp("vectors", provenance)}}
    end = 0
    for name, (dtype, shape) in shapes.items():
        begin, end = end, end + int(np.prod(shape)) * dtype.itemsize
        header[name] = {
            "dtype": TYPE_CODES[dtype.name], "shape": shape, "data_offsets": [begin, end]
        }  # fmt: skip
    text = json.dumps(header).encode()
    text += b" " * (SPARE_HEADER_BYTES + -len(text) % 8)

    with atomic_path(path) as partial, partial.open("wb") as file:
        require_space(path.parent, end)
        file.write(len(text).to_bytes(8, "little") + text)
        file.writelines(array.tobytes() for array in small.values())
        file.flush()
        writer = VectorWriter(file.fileno(), file.tell(), offsets, storage, str(path))
        yield writer
        if not writer.written.all():
            raise RuntimeError(f"{path}: {(~writer.written).sum()} sentences were not written")
