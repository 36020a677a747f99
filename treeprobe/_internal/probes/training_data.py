"""Gathers a treebank's training sentences from its sources, without those that are held out."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import compress

import numpy as np
from numpy.typing import NDArray

from treeprobe._internal.language.sentences import Sentence, corpus_hash, wording_hash
from treeprobe._internal.models.vectors import JoinedVectors, WordVectors
from treeprobe._internal.running.warnings import counted

Corpus = tuple[Sequence[Sentence], WordVectors]


def as_one(corpora: Sequence[Corpus]) -> Corpus:
    for own, vectors in corpora:
        vectors.require_corpus(own)
    sentences = [each for own, _ in corpora for each in own]
    return sentences, JoinedVectors([vectors for _, vectors in corpora], corpus_hash(sentences))


def grouped(corpora: Sequence[Corpus], keys: Sequence[str]) -> dict[str, Corpus]:
    """Those with one key as one, and none that has an empty key."""
    return {
        key: as_one([each for each, own in zip(corpora, keys, strict=True) if own == key])
        for key in dict.fromkeys(filter(None, keys))
    }


@dataclass
class Added:
    """The sources after the first, and the wordings in them that must not be trained on."""

    corpora: Sequence[Corpus] = ()
    barred: Collection[str] = field(default_factory=set)

    @classmethod
    def without(cls, corpora: Sequence[Corpus], held_out: Iterable[Sentence]) -> "Added":
        own = {wording_hash(sentence) for sentences, _ in corpora for sentence in sentences}
        return cls(corpora, own.intersection(map(wording_hash, held_out)) if own else own)

    def provenance(self) -> dict[str, object]:
        barred = [wording_hash(each) in self.barred for own, _ in self.corpora for each in own]
        counts = {"trained_on": barred.count(False), "held_out": barred.count(True)}
        return {"added": counts} if self.corpora else {}


def gather(first: Corpus, added: Added) -> tuple[list[Sentence], NDArray[np.float32]]:
    """The sentences that have vectors and are not barred, and those vectors."""
    chosen: list[Sentence] = []
    parts = []
    for number, (sentences, file) in enumerate([first, *added.corpora]):
        file.require_corpus(sentences)
        first[1].encoding.require_same(file.encoding, str(first[1]), str(file))
        kept = [
            index not in file.left_out and not (number and wording_hash(sentence) in added.barred)
            for index, sentence in enumerate(sentences)
        ]
        chosen += compress(sentences, kept)
        rows = slice(None) if all(kept) else np.repeat(kept, np.diff(file.offsets))
        parts.append(file.read()[rows])
    return chosen, np.concatenate(parts) if added.corpora else parts[0]


def data_warnings(
    treebank: str, train: Sequence[Sentence], splits: Mapping[str, Sequence[Sentence]], added: Added
) -> Iterator[str]:
    for sentences, _ in added.corpora:
        if all(wording_hash(each) in added.barred for each in sentences):
            yield (
                f"A source of {treebank} adds nothing: all its sentences, from "
                f"{sentences[0].place} on, are in a dev set, a test set or the stimuli."
            )
    known = set(map(wording_hash, train))
    shared = {
        name: sum(wording_hash(each) in known for each in own) for name, own in splits.items()
    }
    found = [
        f"{count:,} of its {counted(len(splits[name]), f'{name} sentence')}"
        for name, count in shared.items()
        if count
    ]
    if found:
        yield (
            f"The splits of {treebank} overlap: its training set also has {' and '.join(found)}. "
            "They stay in, and may flatter the scores."
        )
