"""A table of surprisals in bits, one row per word, and the model that gave them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from treeprobe._internal.design.columns import CONDITION, REGION, SENTENCE_ID, SURPRISAL
from treeprobe._internal.design.suites import SuiteOutline
from treeprobe._internal.language.sentences import Sentence
from treeprobe._internal.models.piece_surprisals import PieceBits, SurprisalOrigin
from treeprobe._internal.running.warnings import counted
from treeprobe._internal.storage.parquet import read_table, write_table

PIECE_BITS, KEY = "piece_surprisals", "sentence_key"
SHARES_PIECE, IN_WINDOWS = "shares_piece", "in_windows"


def describe_crossing(example: str, region: str, count: int, model: str) -> str:
    return (
        f"In {counted(count, 'sentence')}, one piece of {model}'s tokenizer crosses an edge of "
        f"the region {region}, as in {example} . The whole piece counts towards the later word, "
        "so the region gains or loses some surprisal. Move the edge, so that the region holds both "
        "words or neither."
    )


def word_table(sentences: Sequence[Sentence], found: Sequence[PieceBits]) -> pa.Table:
    """Sentences count from 1, and their words from 0."""
    sizes = np.array([len(each.words) for each in sentences], int)
    counts = np.concatenate([np.empty(0, int), *(each.counts for each in found)])
    bits = np.concatenate([np.empty(0), *(each.bits for each in found)])
    offsets = np.append(0, counts.cumsum())
    regions = [name for each in sentences for name in each.region_by_word]
    return pa.table(
        {
            SENTENCE_ID: np.repeat(np.arange(1, len(sizes) + 1), sizes),
            "position": np.arange(len(counts)) - np.repeat(sizes.cumsum() - sizes, sizes),
            "word": pa.array([word for each in sentences for word in each.words], pa.string()),
            REGION: pa.array(regions, pa.string()),
            "pieces": counts,
            SURPRISAL: np.bincount(np.repeat(np.arange(len(counts)), counts), bits, len(counts)),
            PIECE_BITS: pa.ListArray.from_arrays(offsets.astype(np.int32), bits),
            SHARES_PIECE: pa.array(
                [one for each in found for one in each.shares_piece], pa.bool_()
            ),
            IN_WINDOWS: np.repeat(np.array([each.in_windows for each in found], bool), sizes),
        }
    )


@dataclass
class WordSurprisals:
    table: pa.Table
    origin: SurprisalOrigin

    @classmethod
    def of(
        cls,
        conditions: Mapping[str, Sequence[Sentence]],
        found: Mapping[bytes, PieceBits],
        origin: SurprisalOrigin,
    ) -> "WordSurprisals":
        """`found` is by each sentence's key."""
        parts = []
        for name, sentences in conditions.items():
            keys = [each.key for each in sentences]
            table = word_table(sentences, [found[key] for key in keys])
            own = pa.array(keys, pa.binary(16)).take(table[SENTENCE_ID].to_numpy() - 1)
            table = table.add_column(0, CONDITION, pa.repeat(name, len(table)))
            parts.append(table.append_column(KEY, own))
        return cls(pa.concat_tables(parts), origin)

    def by_key(self) -> dict[bytes, PieceBits]:
        starts = np.flatnonzero(self.table["position"].to_numpy() == 0)
        pieces, counts = self.table[PIECE_BITS].combine_chunks(), self.table["pieces"].to_numpy()
        bits = np.split(pieces.flatten().to_numpy(), counts.cumsum()[starts[1:] - 1])
        shares, in_windows = self._flags(SHARES_PIECE), self._flags(IN_WINDOWS)[starts].tolist()
        by_word = np.split(counts, starts[1:]), [s.tolist() for s in np.split(shares, starts[1:])]
        found = map(PieceBits, bits, *by_word, in_windows)
        return dict(zip(self.table[KEY].take(starts).to_pylist(), found, strict=True))

    def _flags(self, column: str) -> NDArray[np.bool_]:
        """The first tables lack these columns."""
        is_there = column in self.table.column_names
        return self.table[column].to_numpy() if is_there else np.zeros(len(self.table), bool)

    def save(self, path: Path) -> None:
        write_table(path, self.table, "word_surprisals", {"origin": self.origin.plain()})

    @classmethod
    def load(cls, path: Path) -> "WordSurprisals":
        table, stamp = read_table(path, "word_surprisals")
        return cls(table, SurprisalOrigin(**stamp["origin"]))


@dataclass
class RegionSurprisals:
    """One row per model, sentence and region. The region `sentence` is all of it."""

    table: pa.Table
    origins: dict[str, SurprisalOrigin]  # by the model's name in the config
    suite: SuiteOutline | None = None

    def save(self, path: Path) -> None:
        origins = {name: origin.plain() for name, origin in self.origins.items()}
        suite = self.suite and self.suite.plain()
        write_table(path, self.table, "surprisals", {"origins": origins, "suite": suite})

    @classmethod
    def load(cls, path: Path) -> "RegionSurprisals":
        table, stamp = read_table(path, "surprisals")
        origins = {name: SurprisalOrigin(**own) for name, own in stamp["origins"].items()}
        return cls(table, origins, stamp["suite"] and SuiteOutline(**stamp["suite"]))
