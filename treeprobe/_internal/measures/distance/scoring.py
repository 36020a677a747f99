"""One condition's distances under one probe, with the labels of its pairs' edges."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import pyarrow as pa

from treeprobe._internal.design import columns
from treeprobe._internal.errors import TreeprobeError
from treeprobe._internal.findings.scores import DevScore
from treeprobe._internal.language.dependency_trees import path_length
from treeprobe._internal.language.labels import LabelScores
from treeprobe._internal.language.relations import is_relation, require_relations
from treeprobe._internal.language.sentences import Sentence
from treeprobe._internal.measures.distance.pairs import PairedWords, with_rotations
from treeprobe._internal.measures.distance.settings import Labels, PairSettings
from treeprobe._internal.measures.distance.table import Distances
from treeprobe._internal.models.vectors import VectorFile, WordVectors
from treeprobe._internal.probes.predictions import predict_corpus
from treeprobe._internal.probes.probe import Probe
from treeprobe._internal.records import replace
from treeprobe._internal.storage.hashes import file_digest

_USED = [columns.SENTENCE_ID, columns.PAIR, "first_position", "second_position", "tree"]


class Scorer:
    def __init__(self, sentences: Sequence[Sentence], settings: PairSettings) -> None:
        self._sentences, self._settings = sentences, settings
        self._paired = PairedWords(sentences, settings.pairs, settings.placebo)

    def measure(
        self,
        probe: Probe,
        path: Path,
        vectors: VectorFile,
        labels: Labels,
        label_probe: Path | None,
    ) -> Distances:
        measured = self._paired.measure(vectors, probe, labels, file_digest(path))
        if not (label_probe and (relations := self._settings.relations)):
            return measured
        return with_relations(
            measured, self._sentences, vectors, Probe.load(label_probe), relations
        )

    def rotated(self, measured: Distances, probe: Probe, vectors: VectorFile) -> Distances:
        return with_rotations(measured, probe, vectors, self._sentences, self._settings.pairs)


def load_probe(path: Path, dev_score: DevScore | None) -> Probe:
    """`dev_score` lay beside its file. Only that one has each language's score on a test set."""
    probe = Probe.load(path)
    if dev_score and (dev_score.by_language or "dev_score" not in probe.provenance):
        probe.provenance["dev_score"] = dev_score.plain()
    return probe


def with_relations(
    measured: Distances,
    sentences: Sequence[Sentence],
    vectors: WordVectors,
    probe: Probe,
    expected: Mapping[str, str],
) -> Distances:
    """`expected` is by word pair. The dependent is the word that is farther from the root."""
    table, known = measured.table, probe.provenance["relations"]
    require_relations(expected, known)
    if taken := set(columns.LABEL_COLUMNS).intersection(table.column_names):
        raise TreeprobeError(f"A 'relation' fills in the column {min(taken)}. Rename yours.")
    scores = [LabelScores(known, own) for own in predict_corpus(probe, sentences, vectors)]
    labels: list[str | None] = []
    matches: list[bool | None] = []
    for number, pair, first, second, tree in zip(
        *(table[name].to_pylist() for name in _USED), strict=True
    ):
        label = None
        if tree[first] == second or tree[second] == first:
            own = scores[number - 1]
            root = own.root(sentences[number - 1].punctuation)
            dependent = max((first, second), key=lambda word: path_length(tree, root, word))
            label = own.likeliest()[dependent]
        labels.append(label)
        matches.append(is_relation(label or "", expected[pair]) if pair in expected else None)
    table = table.append_column(columns.EDGE_LABEL, pa.array(labels, pa.string()))
    table = table.append_column(columns.HAS_LABEL, pa.array(matches, pa.bool_()))
    bank = probe.provenance.get("treebank", {}).get("name", "its treebank")
    described = f"a linear classifier on layer {probe.encoding.layer}, trained on {bank}"
    origins = {name: replace(own, label_probe=described) for name, own in measured.probes.items()}
    return replace(measured, table=table, probes=origins)
