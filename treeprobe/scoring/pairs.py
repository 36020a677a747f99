"""A condition's distance table: one row per sentence and word pair."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import pyarrow as pa

from treeprobe.core._language.dependency_trees import path_length
from treeprobe.core._language.sentences import Sentence
from treeprobe.core._language.targets import missing_targets
from treeprobe.core._language.unknown_targets import count_targets
from treeprobe.core._stored.hashes import sha256_of
from treeprobe.core._stored.parquet import write_table
from treeprobe.core._stored.probes import Probe
from treeprobe.core._stored.vectors import VectorFile
from treeprobe.core.errors import TreeprobeError, raise_if_any
from treeprobe.scoring.batches import predict_chunks
from treeprobe.scoring.spanning import undirected_trees

SCHEMA = pa.schema(
    {
        "condition": pa.string(),
        "sentence_id": pa.int64(),
        "sentence": pa.string(),
        "pair": pa.string(),
        "probe": pa.string(),
        "model": pa.string(),
        "layer": pa.int64(),
        "rank": pa.int64(),
        "seed": pa.int64(),
        "first_word": pa.string(),
        "second_word": pa.string(),
        "first_position": pa.int64(),
        "second_position": pa.int64(),
        "first_pieces": pa.int64(),
        "second_pieces": pa.int64(),
        "linear_distance": pa.int64(),
        "squared_distance": pa.float64(),
        "path_length": pa.int64(),
        "in_mst": pa.bool_(),
        "placebo_squared_distance": pa.float64(),
        "words": pa.list_(pa.string()),
        "tree": pa.list_(pa.int32()),
    }
)


@dataclass(frozen=True)
class Pair:
    first: str
    second: str
    expected: int = 1


def score_condition(
    sentences: Sequence[Sentence],
    vectors: VectorFile,
    probe_path: Path,
    pairs: Mapping[str, Pair],
    labels: Mapping[str, str],
    output: Path,
    placebo: Sequence[str] = (),
) -> None:
    """`labels` gives the condition, model and probe columns; `placebo` may name two targets."""
    names = [name for pair in pairs.values() for name in (pair.first, pair.second)]
    raise_if_any(missing_targets(sentences, [*names, *placebo]))
    probe = Probe.load(probe_path)
    if probe.task != "distance":
        raise TreeprobeError(f"{probe_path}: a study needs a distance probe; this is for depth.")
    constants = {
        **labels,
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
            shared: dict[str, Any] = constants | sentence.covariates
            shared |= {"sentence_id": start + index + 1, "sentence": sentence.text}
            shared |= {"words": sentence.words, "tree": tree}
            for name, pair in pairs.items():
                first, second = sentence.targets[pair.first], sentence.targets[pair.second]
                steps = path_length(tree, first, second)
                stand_ins = _placebo(sentence, placebo, first, second)
                measures = {
                    "pair": name,
                    "first_word": sentence.words[first],
                    "second_word": sentence.words[second],
                    "first_position": first,
                    "second_position": second,
                    "first_pieces": pieces[first],
                    "second_pieces": pieces[second],
                    "linear_distance": sentence.words_between(first, second),
                    "squared_distance": distances[index][first, second],
                    "path_length": steps,
                    "in_mst": steps == pair.expected,
                    "placebo_squared_distance": stand_ins and distances[index][stand_ins],
                }
                rows.append(shared | measures)
        parts.append(pa.Table.from_pylist(rows, schema))
    described = {
        "encoding": asdict(vectors.encoding),
        "storage": vectors.storage.name,
        "vector_precision": vectors.precision,
        "made_with": vectors.made_with,
        "sha256": sha256_of(probe_path),
        **{key: value for key, value in probe.provenance.items() if key != "loss_curve"},
    }
    targets = count_targets(sentences, names) if vectors.unknown_words else {}
    provenance = {
        "probes": {labels["probe"]: described},
        "corpus_hash": vectors.corpus_hash,
        "unknown_targets": {w: targets[w] for w in vectors.unknown_words if w in targets},
    }
    write_table(output, pa.concat_tables(parts), "distances", provenance)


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
