"""A condition's distance table: one row per sentence and word pair."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from treeprobe.core._design import columns
from treeprobe.core._design.pairs import Pair
from treeprobe.core._language.dependency_trees import path_length
from treeprobe.core._language.sentences import Sentence, _wording
from treeprobe.core._language.targets import count_targets, missing_targets
from treeprobe.core._stored.distances import Distances, ProbeOrigin
from treeprobe.core._stored.probes import Probe
from treeprobe.core._stored.vectors import WordVectors
from treeprobe.core.errors import TreeprobeError, raise_if_any
from treeprobe.scoring._rotations import rotated_distances
from treeprobe.scoring.batches import predict_chunks
from treeprobe.scoring.spanning import undirected_trees

SCHEMA = pa.schema(
    [*columns.TYPES.items(), ("words", pa.list_(pa.string())), ("tree", pa.list_(pa.int32()))]
)
BULKY = ("loss_curve", "wordings")  # in a probe's provenance


class Labels(NamedTuple):
    """What the rows are called by."""

    condition: str | None
    probe: str
    model: str | None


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
    names = [name for pair in pairs.values() for name in pair.words]
    raise_if_any(missing_targets(sentences, [*names, *placebo]))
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
    covariates = dict.fromkeys(name for sentence in sentences for name in sentence.covariates)
    schema = pa.schema([*SCHEMA, *(pa.field(name, pa.string()) for name in covariates)])
    parts = []
    for start, distances in predict_chunks(probe, sentences, vectors):
        chunk = sentences[start : start + len(distances)]
        rows = []
        for index, tree in enumerate(undirected_trees(distances, chunk)):
            sentence, pieces = chunk[index], vectors.pieces[vectors.offsets[start + index] :]
            shared = constants | sentence.covariates
            shared |= {columns.SENTENCE_ID: start + index + 1, columns.SENTENCE: sentence.text}
            shared |= {"words": sentence.words, "tree": tree}
            for name, pair in pairs.items():
                first, second = sentence.targets[pair.first], sentence.targets[pair.second]
                steps = path_length(tree, first, second)
                stand_ins = _placebo(sentence, placebo, first, second)
                measures = {
                    columns.PAIR: name,
                    "first_word": sentence.words[first],
                    "second_word": sentence.words[second],
                    "first_position": first,
                    "second_position": second,
                    "first_pieces": pieces[first],
                    "second_pieces": pieces[second],
                    columns.LINEAR_DISTANCE: sentence.words_between(first, second),
                    columns.SQUARED_DISTANCE: distances[index][first, second],
                    columns.PATH_LENGTH: steps,
                    columns.IN_MST: steps == pair.expected,
                    columns.PLACEBO: stand_ins and distances[index][stand_ins],
                }
                rows.append(shared | measures)
        parts.append(pa.Table.from_pylist(rows, schema))
    origin = ProbeOrigin(
        encoding=vectors.encoding,
        storage=vectors.storage.name,
        vector_precision=vectors.precision,
        made_with=vectors.made_with,
        sha256=sha256,
        **{key: value for key, value in probe.provenance.items() if key not in BULKY},
    )
    if trained_on := set(probe.provenance.get("wordings", "").split()):
        origin.seen_stimuli = [each.text for each in sentences if _wording(each) in trained_on]
    targets = count_targets(sentences, names) if vectors.unknown_words else {}
    unknown = {word: targets[word] for word in vectors.unknown_words if word in targets}
    return Distances(pa.concat_tables(parts), {labels.probe: origin}, vectors.corpus_hash, unknown)


def with_rotations(measured: Distances, probe: Probe, vectors: WordVectors) -> Distances:
    """Adds each row's distance under each random rotation of the probe."""
    table = measured.table
    positions = np.column_stack([table["first_position"], table["second_position"]])
    rotated = rotated_distances(probe, vectors, positions.reshape(len(vectors.offsets) - 1, -1, 2))
    return replace(measured, table=table.append_column(columns.ROTATED, rotated))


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
