"""The table of `Prober.vectors`."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import pyarrow as pa

from treeprobe._internal.api.own_columns import with_own
from treeprobe._internal.design.columns import SENTENCE, SENTENCE_ID
from treeprobe._internal.language.sentences import Sentence
from treeprobe._internal.models.vectors import WordVectors
from treeprobe._internal.probes.probe import Probe

VECTOR_COLUMNS = "position", "word", "region", "pieces", "vector", "projection"


def vector_table(
    sentences: Sequence[Sentence],
    blocks: Sequence[WordVectors],
    probe: Probe | None,
    own: pd.DataFrame | None,
) -> pd.DataFrame:
    """`blocks` have the sentences' vectors in turn, and `own` the caller's columns."""
    rows = np.repeat(np.arange(len(sentences)), [len(each.words) for each in sentences])
    words = {
        SENTENCE_ID: rows + 1,
        SENTENCE: pa.array([each.text for each in sentences], pa.string()).take(rows),
        "position": [at for each in sentences for at in range(len(each.words))],
        "word": [word for each in sentences for word in each.words],
        "region": pa.array(
            [name for each in sentences for name in each.region_by_word], pa.string()
        ),
        "pieces": np.concatenate([each.pieces for each in blocks]),
    }
    table = with_own(pa.table(words), own, rows)
    matrices = {"vector": [each.read() for each in blocks]}
    if probe:
        matrices["projection"] = [each @ probe.projection for each in matrices["vector"]]
    for at, (name, parts) in enumerate(matrices.items(), start=len(words)):
        table.insert(at, name, [row for part in parts for row in part])
    return table
