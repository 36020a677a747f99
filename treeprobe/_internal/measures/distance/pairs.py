"""A condition's distance table: one row per sentence and word pair."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from treeprobe._internal.controls.rotations import Words, rotated_distances
from treeprobe._internal.design import columns
from treeprobe._internal.design.pairs import Pair
from treeprobe._internal.errors import TreeprobeError, raise_if_any
from treeprobe._internal.findings.probes import ProbeOrigin
from treeprobe._internal.language.dependency_trees import path_length
from treeprobe._internal.language.sentences import Sentence, wording_hash
from treeprobe._internal.language.targets import count_targets, missing_targets
from treeprobe._internal.measures.distance.settings import Labels
from treeprobe._internal.measures.distance.table import Distances
from treeprobe._internal.models.vectors import WordVectors
from treeprobe._internal.probes.predictions import predict_chunks
from treeprobe._internal.probes.probe import Probe
from treeprobe._internal.probes.spanning import undirected_trees

SCHEMA = pa.schema(
    [*columns.TYPES.items(), ("words", pa.list_(pa.string())), ("tree", pa.list_(pa.int32()))]
)
BULKY = ("loss_curve", "wordings")  # in a probe's provenance


def measure_pairs(
    sentences: Sequence[Sentence],
    vectors: WordVectors,
    probe: Probe,
    pairs: Mapping[str, Pair],
    labels: Labels,
    placebo: Sequence[str] = (),
    sha256: str = "",
) -> Distances:
    """`placebo` may name two targets, and `sha256` is that of the probe's file."""
    return PairedWords(sentences, pairs, placebo).measure(vectors, probe, labels, sha256)


class PairedWords:
    """A corpus's rows, with all that is the same under every probe."""

    def __init__(
        self, sentences: Sequence[Sentence], pairs: Mapping[str, Pair], placebo: Sequence[str] = ()
    ) -> None:
        self._sentences = sentences
        self._names = [name for pair in pairs.values() for name in pair.words]
        raise_if_any(missing_targets(sentences, [*self._names, *placebo]))
        self._owners = np.repeat(np.arange(len(sentences)), len(pairs))
        self._expected = np.tile([pair.expected for pair in pairs.values()], len(sentences))
        rows = [
            (each, each.targets[pair.first], each.targets[pair.second])
            for each in sentences
            for pair in pairs.values()
        ]
        self._places = [(first, second) for _, first, second in rows]
        self._averaged = {
            row: words
            for row, words in enumerate(vector_words(sentences, pairs))
            if len(words[0]) + len(words[1]) > 2
        }
        self._stand_ins = [_placebo(each, placebo, first, second) for each, first, second in rows]
        covariates = dict.fromkeys(name for each in sentences for name in each.covariates)
        self._schema = pa.schema([*SCHEMA, *(pa.field(name, pa.string()) for name in covariates)])
        self._fixed = self._typed(
            {name: [each.covariates.get(name) for each, _, _ in rows] for name in covariates}
            | {
                columns.SENTENCE_ID: self._owners + 1,
                columns.SENTENCE: [each.text for each, _, _ in rows],
                "words": [each.words for each, _, _ in rows],
                columns.PAIR: [*pairs] * len(sentences),
                "first_word": [each.words[first] for each, first, _ in rows],
                "second_word": [each.words[second] for each, _, second in rows],
                "first_position": [first for first, _ in self._places],
                "second_position": [second for _, second in self._places],
                columns.LINEAR_DISTANCE: [each.words_between(*place) for each, *place in rows],
                columns.PLACEBO_WORDS: [
                    place and " … ".join(each.words[at] for at in place)
                    for (each, _, _), place in zip(rows, self._stand_ins, strict=True)
                ],
            }
        )

    def measure(
        self, vectors: WordVectors, probe: Probe, labels: Labels, sha256: str = ""
    ) -> Distances:
        if probe.task != "distance":
            raise TreeprobeError(
                f"{labels.probe}: a study needs a distance probe; this is for {probe.task}."
            )
        constants = {
            **labels._asdict(),
            "layer": probe.encoding.layer,
            "rank": probe.projection.shape[1],
            "seed": probe.provenance.get("seed"),
        }
        found = self._fixed | self._typed(self._measures(vectors, probe))
        for name, value in constants.items():
            found[name] = pa.repeat(pa.scalar(value, SCHEMA.field(name).type), len(self._owners))
        origin = ProbeOrigin(
            encoding=vectors.encoding,
            storage=vectors.storage.name,
            vector_precision=vectors.precision,
            made_with=vectors.made_with,
            sha256=sha256,
            **{key: value for key, value in probe.provenance.items() if key not in BULKY},
        )
        if trained_on := set(probe.provenance.get("wordings", "").split()):
            worded = zip(self._sentences, self._wordings, strict=True)
            origin.seen_stimuli = [each.text for each, wording in worded if wording in trained_on]
        targets = count_targets(self._sentences, self._names) if vectors.unknown_words else {}
        unknown = {word: targets[word] for word in vectors.unknown_words if word in targets}
        table = pa.table(found, schema=self._schema)
        return Distances(table, {labels.probe: origin}, vectors.corpus_hash, unknown)

    @cached_property
    def _wordings(self) -> list[str]:
        return list(map(wording_hash, self._sentences))

    def _measures(self, vectors: WordVectors, probe: Probe) -> dict[str, Any]:
        trees: list[list[int]] = []
        squared, placebos = [], []
        per_sentence = len(self._owners) // len(self._sentences)
        for start, distances in predict_chunks(probe, self._sentences, vectors):
            trees += undirected_trees(distances, self._sentences[start : start + len(distances)])
            for row in range(start * per_sentence, len(trees) * per_sentence):
                own, stand_ins = distances[row // per_sentence - start], self._stand_ins[row]
                words = self._averaged.get(row)
                squared.append(
                    _between_means(own, *words) if words else own.item(self._places[row])
                )
                placebos.append(stand_ins and own.item(stand_ins))
        trees = [tree for tree in trees for _ in range(per_sentence)]
        steps = [path_length(tree, *place) for tree, place in zip(trees, self._places, strict=True)]
        pieces = vectors.pieces[vectors.offsets[self._owners, None] + self._places]
        return {
            "tree": trees,
            "first_pieces": pieces[:, 0],
            "second_pieces": pieces[:, 1],
            columns.SQUARED_DISTANCE: squared,
            columns.PATH_LENGTH: steps,
            columns.IN_MST: self._expected == steps,
            columns.PLACEBO: placebos,
        }

    def _typed(self, values: Mapping[str, Any]) -> dict[str, pa.Array]:
        return {name: pa.array(own, self._schema.field(name).type) for name, own in values.items()}


def with_rotations(
    measured: Distances,
    probe: Probe,
    vectors: WordVectors,
    sentences: Sequence[Sentence],
    pairs: Mapping[str, Pair],
) -> Distances:
    """Adds each row's distance under each random rotation of the probe."""
    rotated = rotated_distances(probe, vectors, list(vector_words(sentences, pairs)))
    return replace(measured, table=measured.table.append_column(columns.ROTATED, rotated))


def vector_words(sentences: Sequence[Sentence], pairs: Mapping[str, Pair]) -> Iterator[Words]:
    for each in sentences:
        for pair in pairs.values():
            yield each.vector_words(pair.first), each.vector_words(pair.second)


def _between_means(squared: NDArray[np.float64], first: list[int], second: list[int]) -> float:
    """The squared distance of two mean vectors follows from those of their words."""
    within = squared[np.ix_(first, first)].mean() + squared[np.ix_(second, second)].mean()
    return max(0.0, float(squared[np.ix_(first, second)].mean() - within / 2))


def _placebo(
    sentence: Sentence, named: Sequence[str], first: int, second: int
) -> tuple[int, int] | None:
    """The named words, or else the first target and its neighbour on the side away from the
    second, or failing that on the other side."""
    if named:
        return sentence.targets[named[0]], sentence.targets[named[1]]
    away = -1 if first < second else 1
    for word in (first + away, first - away):
        if 0 <= word < len(sentence.words) and word != second and not sentence.punctuation[word]:
            return first, word
    return None
