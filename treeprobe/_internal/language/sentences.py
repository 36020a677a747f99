"""A corpus of sentences, and its file. Stimuli and treebanks share this format."""

import hashlib
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from functools import lru_cache
from pathlib import Path
from typing import Any

import pyarrow as pa

from treeprobe._internal.language.writing_systems import Spacing
from treeprobe._internal.storage.parquet import read_table, write_table
from treeprobe._internal.storage.stamps import write_record


@dataclass(slots=True)
class Sentence:
    words: list[str]
    spaced: list[bool]  # whether a space precedes each word in running text
    punctuation: list[bool]
    place: str = ""  # where the user wrote it, for messages
    heads: list[int] = field(default_factory=list)  # 0-based; -1 marks the root
    relations: list[str] = field(default_factory=list)
    targets: dict[str, int] = field(default_factory=dict)  # name to word position
    covariates: dict[str, str] = field(default_factory=dict)
    wh_words: list[int] = field(default_factory=list)  # by a treebank's tags
    regions: dict[str, tuple[int, int]] = field(default_factory=dict)  # to start and stop, in order
    averaged: list[str] = field(default_factory=list)  # targets whose vector is their region's mean
    spacing: Spacing = "spaced"
    context: str = ""  # what the model reads first; none of its words is measured

    @property
    def text(self) -> str:
        return "".join(self.parts)

    @property
    def key(self) -> bytes:
        """Sixteen bytes that identify what a model would read."""
        parts = self.parts if self.spacing == "spaced" else [*self.parts, "", self.spacing]
        parts = [self.context, "", "", *parts] if self.context else parts
        return hashlib.blake2b("\0".join(parts).encode(), digest_size=16).digest()

    def read_through(self, stop: int) -> str:
        """All that a decoder has read by the end of so many words."""
        return f"{self.context} " * bool(self.context) + "".join(self.parts[:stop])

    @property
    def parts(self) -> list[str]:
        return [" " + w if gap else w for w, gap in zip(self.words, self.spaced, strict=True)]

    @property
    def region_names(self) -> list[str]:
        """Its regions, its targets, and the name for all of it."""
        return list(dict.fromkeys([*self.regions, *self.targets, "sentence"]))

    @property
    def region_by_word(self) -> list[str | None]:
        """Each word's first region, or else its mark."""
        names: list[str | None] = [None] * len(self.words)
        for name, at in self.targets.items():
            names[at] = name
        for name, (start, stop) in reversed(self.regions.items()):
            names[start:stop] = [name] * (stop - start)
        return names

    def _region_called(self, name: str) -> str:
        """A number stands for the region in that place."""
        is_place = name.isdecimal() and 0 < int(name) <= len(self.regions)
        is_named = name in self.regions or name in self.targets
        return list(self.regions)[int(name) - 1] if is_place and not is_named else name

    def span_of(self, name: str) -> tuple[int, int] | None:
        """Of a region, a target, or `sentence`."""
        if (name := self._region_called(name)) in self.regions:
            return self.regions[name]
        if name in self.targets:
            return self.targets[name], self.targets[name] + 1
        return (0, len(self.words)) if name == "sentence" else None

    def vector_words(self, target: str) -> list[int]:
        if target not in self.averaged:
            return [self.targets[target]]
        return [at for at in range(*self.regions[target]) if not self.punctuation[at]]

    def words_between(self, first: int, second: int) -> int:
        """The linear distance of two positions: the words between them, punctuation aside."""
        low, high = sorted((first, second))
        return self.punctuation[low + 1 : high].count(False)


SCHEMA = pa.schema(
    {
        "words": pa.list_(pa.string()),
        "spaced": pa.list_(pa.bool_()),
        "punctuation": pa.list_(pa.bool_()),
        "place": pa.string(),
        "heads": pa.list_(pa.int32()),
        "relations": pa.list_(pa.string()),
        "targets": pa.map_(pa.string(), pa.int32()),
        "covariates": pa.map_(pa.string(), pa.string()),
        "wh_words": pa.list_(pa.int32()),
        "regions": pa.map_(pa.string(), pa.list_(pa.int32())),
        "averaged": pa.list_(pa.string()),
        "spacing": pa.string(),
        "context": pa.string(),
    }
)


def wording_hash(sentence: Sentence) -> str:
    """A hash that is the same for a sentence in any case, spacing and punctuation."""
    text = "".join(map(_letters, sentence.words)) or "".join(sentence.words).casefold()
    return hashlib.blake2b(text.encode(), digest_size=6).hexdigest()


@lru_cache(maxsize=65536)
def _letters(word: str) -> str:
    return "".join(each for each in word.casefold() if unicodedata.category(each)[0] in "LMN")


def corpus_hash(sentences: Sequence[Sentence]) -> str:
    return hashlib.sha256(b"".join(sentence.key for sentence in sentences)).hexdigest()


def write_sentences(path: Path, sentences: Sequence[Sentence], source: Mapping[str, Any]) -> None:
    columns = {f.name: [getattr(s, f.name) for s in sentences] for f in fields(Sentence)}
    provenance = {**source, "corpus_hash": corpus_hash(sentences)}
    write_table(path, pa.table(columns, schema=SCHEMA), "sentences", provenance)


def write_counts(path: Path, sentences: Sequence[Sentence]) -> None:
    """The corpus's size as JSON, for the planner, which does not read Parquet."""
    words = sum(len(sentence.words) for sentence in sentences)
    write_record(path, "counts", {"sentences": len(sentences), "words": words})


def read_sentences(path: Path) -> list[Sentence]:
    table, _ = read_table(path, "sentences")
    rows = table.to_pylist()
    for row in rows:
        row["targets"], row["covariates"] = dict(row["targets"]), dict(row["covariates"])
        row["regions"] = {name: tuple(span) for name, span in row.get("regions", ())}
    return [Sentence(**row) for row in rows]
