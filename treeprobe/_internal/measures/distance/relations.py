"""Adds the label of each pair's edge to a distance table."""

from collections.abc import Mapping, Sequence

import pyarrow as pa

from treeprobe._internal.design import columns
from treeprobe._internal.errors import TreeprobeError
from treeprobe._internal.language.dependency_trees import path_length
from treeprobe._internal.language.labels import LabelScores
from treeprobe._internal.language.relations import is_relation, require_relations
from treeprobe._internal.language.sentences import Sentence
from treeprobe._internal.measures.distance.table import Distances
from treeprobe._internal.models.vectors import WordVectors
from treeprobe._internal.probes.predictions import predict_corpus
from treeprobe._internal.probes.probe import Probe
from treeprobe._internal.records import replace

_USED = [columns.SENTENCE_ID, columns.PAIR, "first_position", "second_position", "tree"]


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
