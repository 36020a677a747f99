"""A sentence's surprisals, piece by piece, and how they were computed."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from treeprobe._internal.language.sentences import Sentence
from treeprobe._internal.records import Record, replace


class PieceBits(NamedTuple):
    """Of one sentence. A first piece that nothing comes before has NaN."""

    bits: NDArray[np.float64]
    counts: NDArray[np.integer]  # each word's number of pieces; 0 if its only piece runs on
    shares_piece: Sequence[bool]  # by word: whether its first piece begins in the word before it
    in_windows: bool  # whether the sentence was too long to be read at once

    def of_words(self, start: int, stop: int) -> NDArray[np.float64]:
        first = int(self.counts[:start].sum())
        return self.bits[first : first + int(self.counts[start:stop].sum())]

    def crossed_edge(self, sentence: Sentence, start: int, stop: int) -> str:
        """The words on both sides of an edge of these words, if one piece spans it."""
        edges = (at for at in (start, stop) if start < stop and at < len(sentence.words))
        at = next((at for at in edges if self.shares_piece[at]), 0)
        return "".join(sentence.parts[at - 1 : at + 1]).strip() if at else ""


class SurprisalOrigin(Record):
    model: str
    revision: str = ""
    is_masked: bool = False
    boundaries: bool = False
    start_token: bool = False
    leading_space: bool = False
    precision: str = "float32"
    made_with: dict[str, str] = {}
    window: int | None = None  # the most pieces that the model reads at once
    long_texts: int = 0  # those that have more

    def describing(self, sentences: Sequence[Sentence], found: Sequence[PieceBits]) -> Self:
        """With what was really done to these sentences."""
        has_spaces = any(each.spacing == "spaced" for each in sentences)
        long_texts = sum(each.in_windows for each in found)
        return replace(self, boundaries=self.boundaries and has_spaces, long_texts=long_texts)
