"""Sums the words' surprisals over each sentence's regions."""

import hashlib
from collections.abc import Callable, Iterator, Mapping, Sequence

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from treeprobe._internal.design.columns import (
    REGION,
    REGION_START,
    REGION_TEXT,
    SURPRISAL,
    WHOLE_SENTENCE,
)
from treeprobe._internal.design.plans import OwnColumns
from treeprobe._internal.design.suites import Metric, SuiteOutline
from treeprobe._internal.inference.own_columns import sentence_rows
from treeprobe._internal.language.sentences import Sentence
from treeprobe._internal.measures.surprisal.tables import RegionSurprisals, WordSurprisals
from treeprobe._internal.models.piece_surprisals import PieceBits

MODEL, TEXT, WORDS, START = "model", REGION_TEXT, "region_words", REGION_START
BY_METRIC = "region_metric"  # only for a suite whose predictions are not about sums
CONTEXT = "region_context"  # a hash of the sentence up to the region's end
CROSSED = "region_crossed"  # the words round an edge that a piece spans; only if one does
OWN = (REGION, TEXT, WORDS, START, SURPRISAL, BY_METRIC, CONTEXT, CROSSED)

_METRICS: dict[str, Callable[[NDArray[np.float64]], np.floating]] = {
    "mean": np.mean, "median": np.median, "range": np.ptp, "max": np.max, "min": np.min,
}  # fmt: skip


def region_table(
    conditions: Mapping[str, Sequence[Sentence]],
    models: Mapping[str, WordSurprisals],
    own: OwnColumns,
    suite: SuiteOutline | None = None,
) -> RegionSurprisals:
    metric: Metric = suite.metric if suite else "sum"
    everything = [each for sentences in conditions.values() for each in sentences]
    of_sentences, parts = sentence_rows(conditions, own), []
    for model, words in models.items():
        found = words.by_key()
        rows = pd.DataFrame(
            [
                (at, model, *row)
                for at, each in enumerate(everything)
                for row in _regions(each, found[each.key], metric)
            ],
            columns=["at", MODEL, *OWN],
        ).set_index("at")
        shared = of_sentences.loc[rows.index]
        parts.append(pd.concat([shared.iloc[:, :3], rows, shared.iloc[:, 3:]], axis=1))
    table = pd.concat(parts).drop(columns=[BY_METRIC] * (metric == "sum"))
    table = table.drop(columns=[CROSSED] * bool((table[CROSSED] == "").all()))
    origins = {name: words.origin for name, words in models.items()}
    return RegionSurprisals(pa.Table.from_pandas(table, preserve_index=False), origins, suite)


def _regions(sentence: Sentence, found: PieceBits, metric: Metric) -> Iterator[tuple[object, ...]]:
    """A piece that has no surprisal counts as 0 bits, and so does an empty region."""
    parts, found = sentence.parts, found._replace(bits=np.nan_to_num(found.bits))
    total = 0.0
    for name in sentence.region_names:
        start, stop = sentence.span_of(name) or (0, 0)
        bits = found.of_words(start, stop)
        by_metric = float(_METRICS[metric](bits)) if metric != "sum" and len(bits) else 0.0
        total += by_metric * (name in sentence.regions)
        context = hashlib.blake2b(sentence.read_through(stop).encode(), digest_size=8).hexdigest()
        yield (
            name, "".join(parts[start:stop]).strip(), stop - start, start, float(bits.sum()),
            total if name == WHOLE_SENTENCE else by_metric, context,
            found.crossed_edge(sentence, start, stop),
        )  # fmt: skip
