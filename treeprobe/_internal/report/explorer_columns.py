"""The explorer's table of sentences, and the forms in which its columns go into the page."""

import json
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from treeprobe._internal.design.columns import CONDITION, SENTENCE, SENTENCE_ID
from treeprobe._internal.language.sentences import Sentence
from treeprobe._internal.mixed.column_values import as_labels

DIGITS = 5  # significant ones
# No column of the user's has a space in its name.
PARTS = "its words"  # each with any space before it, and a tab between them
SPANS = "its spans"  # as JSON: where each region or marked word starts and stops
CONTEXT = "its context"


def sentence_table(conditions: Mapping[str, Sequence[Sentence]]) -> pd.DataFrame:
    rows = [
        {name: value or None for name, value in each.covariates.items()}
        | {CONDITION: condition, SENTENCE_ID: number, SENTENCE: each.text}
        | {PARTS: "\t".join(each.parts), SPANS: _spans(each), CONTEXT: each.context}
        for condition, sentences in conditions.items()
        for number, each in enumerate(sentences, start=1)
    ]
    return pd.DataFrame(rows)


def _spans(sentence: Sentence) -> str:
    spans = {name: (at, at + 1) for name, at in sentence.targets.items()} | sentence.regions
    return json.dumps(spans, ensure_ascii=False)


def coded(values: pd.Series, order: Sequence[str] = ()) -> dict[str, Any]:
    """Each row's place among the levels, or -1 for none."""
    labels = pd.Series(as_labels(values)).mask(values.isna().to_numpy())
    levels = pd.Index(order or labels.dropna().unique())
    return {"levels": levels.tolist(), "codes": levels.get_indexer(labels).tolist()}


def rounded(values: Iterable[float]) -> list[float | None]:
    numbers = np.asarray(values, float).tolist()
    return [float(f"{each:.{DIGITS}g}") if np.isfinite(each) else None for each in numbers]


def for_each_sentence(values: pd.Series, sentences: pd.DataFrame) -> pd.Series:
    """The `values` have some of the sentences' columns as their index."""
    return values.reindex(pd.MultiIndex.from_frame(sentences[list(values.index.names)]))
