"""The table of effects, with a row for each item, swap, layer, site and part."""

from collections.abc import Iterable, Mapping
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from treeprobe._internal.design.columns import (
    CONDITION,
    SENTENCE,
    SENTENCE_ID,
    WHOLE_SENTENCE,
    column_name,
)
from treeprobe._internal.design.suites import ITEM
from treeprobe._internal.inference.own_columns import sentence_rows
from treeprobe._internal.measures.patching import EFFECT, MEASURE, stored
from treeprobe._internal.measures.patching.design import PatchDesign
from treeprobe._internal.measures.patching.items import Conditions, ItemSwap, Stimulus
from treeprobe._internal.measures.patching.request import CONTINUATION, Outcome
from treeprobe._internal.measures.patching.settings import CollectPatchingSettings
from treeprobe._internal.storage.parquet import write_table

SWAP = ["base", "source"]
KEYS = [ITEM, *SWAP, "layer", "site", "part"]
TOTAL, UNPATCHED, OUTCOME, MODEL, SITE_WORDS = (
    "total",
    "unpatched",
    "outcome",
    "model",
    "site_words",
)
REVERSED = "reversed"  # whether the swap is the reverse of one that was listed before it
# The words that items may share, which make them less than independent.
SHARED_WORDS = "manipulated_words", "outcome_words", "word_before_outcome"
COLUMNS = [
    *KEYS, EFFECT, TOTAL, UNPATCHED, REVERSED, "rank", "draw", MODEL, OUTCOME, "base_sentence",
    "source_sentence", SITE_WORDS, *SHARED_WORDS,
]  # fmt: skip


def effects_table(
    design: PatchDesign, values: stored.Values, model: str, own: Mapping[str, pd.DataFrame]
) -> pd.DataFrame:
    """`own` has the user's columns for each condition's sentences."""
    request, swaps = design.request, design.swaps
    by_swap = pd.DataFrame(
        [_described(each, request.outcome) for each in swaps],
        columns=[ITEM, *SWAP, "base_sentence", "source_sentence", *SHARED_WORDS],
    )
    by_swap[UNPATCHED], by_swap[TOTAL] = values[:, stored.UNPATCHED], values[:, stored.TOTAL]
    by_swap[REVERSED] = [
        s.swap[::-1] in request.swaps[: request.swaps.index(s.swap)] for s in swaps
    ]
    shared = _columns_of_items(swaps, own)
    if request.items in ([], [ITEM]) and ITEM in shared:  # as the user has them, perhaps as numbers
        by_swap[ITEM] = shared.pop(ITEM)
    shared = _with_free_names(shared)
    rows, columns = np.nonzero(~np.isnan(values[:, : stored.UNPATCHED]))
    cells = pd.DataFrame(request.cells).iloc[columns].reset_index(drop=True)
    site_words = np.array(
        [[_site_text(s.base, name) for name in request.sites] for s in swaps], object
    )
    table = by_swap.join(shared).iloc[rows].reset_index(drop=True).join(cells)
    table[SITE_WORDS] = site_words[rows, pd.Index(request.sites).get_indexer(cells["site"])]
    table[EFFECT], table[MODEL], table[OUTCOME] = values[rows, columns], model, str(request.outcome)
    return table[[*COLUMNS, *shared]]


def write_study_table(
    path: Path,
    design: PatchDesign,
    effects: stored.StoredEffects,
    conditions: Conditions,
    settings: CollectPatchingSettings,
) -> None:
    rows = sentence_rows(conditions, settings.columns).drop(columns=[SENTENCE_ID, SENTENCE])
    own = {name: rows[rows[CONDITION] == name].drop(columns=CONDITION) for name in conditions}
    table = pa.Table.from_pandas(effects_table(design, effects.values, settings.model, own))
    write_table(path, table, MEASURE.name, {"origin": effects.origin.plain()})


def _with_free_names(columns: pd.DataFrame) -> pd.DataFrame:
    taken, names = set(COLUMNS), []
    for name in columns:
        while column_name(str(name)) in taken:
            name = f"my_{str(name).strip()}"
        taken.add(column_name(str(name)))
        names.append(name)
    return columns.set_axis(names, axis=1)


def _columns_of_items(swaps: list[ItemSwap], own: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    """Those that have the same value in each base and its source."""
    starts = dict(zip(own, np.cumsum([0, *map(len, own.values())]), strict=False))
    every = pd.concat(own.values(), ignore_index=True)
    bases, sources = (
        every.iloc[[starts[s.swap[at]] + (s.base, s.source)[at].number for s in swaps]].reset_index(
            drop=True
        )
        for at in (0, 1)
    )
    return bases[[name for name in bases if bases[name].equals(sources[name])]]


def _site_text(stimulus: Stimulus, site: str) -> str:
    return stimulus.sentence.words[-1] if site == WHOLE_SENTENCE else stimulus.text_of(site)


def _described(swap: ItemSwap, outcome: Outcome) -> list[str]:
    """Its item, conditions and sentences, and its `SHARED_WORDS`."""
    read, before = list[str](), list[str]()
    for each in (swap.base, swap.source):
        words = each.sentence.words
        if outcome.kind == CONTINUATION:
            read.append(each.continuation.strip())
            start = len(words)
        else:
            read += [each.text_of(name) for name in outcome.names]
            start = max((each.sentence.span_of(name) or (0, 0))[0] for name in outcome.names)
        before += words[max(0, start - 1) : start]
    texts, shared = (
        (swap.base.sentence.text, swap.source.sentence.text),
        (swap.manipulated_words, read, before),
    )
    return [swap.item, *swap.swap, *texts, *map(_as_set, shared)]


def _as_set(words: Iterable[str]) -> str:
    return " / ".join(sorted({word.lower() for word in words}))
