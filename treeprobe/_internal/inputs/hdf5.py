"""The original code's HDF5 word vectors: one (layers, words, width) dataset per sentence."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import h5py

from treeprobe._internal.errors import TreeprobeError, raise_if_any

if TYPE_CHECKING:
    from treeprobe._internal.language.sentences import Sentence


@contextmanager
def open_hdf5(path: Path) -> Iterator[Any]:
    try:
        file = h5py.File(path, "r")
    except OSError as error:
        raise TreeprobeError(f"{path}: not a readable HDF5 file ({error}).") from error
    with file:
        if len(getattr(file.get("0"), "shape", ())) != 3:
            raise TreeprobeError(
                f"{path}: expected datasets named 0, 1, ..., each shaped (layers, words, width)."
            )
        yield file


def hdf5_shape(path: Path) -> tuple[int, int]:
    """The last layer's number and the vectors' width."""
    with open_hdf5(path) as file:
        layers, _, width = file["0"].shape
    return layers - 1, width


def require_matching(file: Any, sentences: Sequence["Sentence"]) -> None:
    """Refuse a file whose sentences or word counts are not the corpus's."""
    if (count := sum(name.isdigit() for name in file)) != len(sentences):
        raise TreeprobeError(
            f"{file.filename}: it holds {count:,} sentences, and the corpus {len(sentences):,}."
        )
    layers, _, width = file["0"].shape
    raise_if_any(
        [
            f"{file.filename}, dataset {index}: expected the shape {wanted} for the sentence at "
            f"{sentence.place}, found {found}. There must be one vector per word, not per piece."
            for index, sentence in enumerate(sentences)
            if (found := getattr(file.get(str(index)), "shape", None))
            != (wanted := (layers, len(sentence.words), width))
        ]
    )
