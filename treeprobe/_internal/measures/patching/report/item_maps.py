"""Each item's own map of patching effects, for the explorer."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from treeprobe._internal.design.columns import CONDITION, SENTENCE, SENTENCE_ID
from treeprobe._internal.design.suites import ITEM
from treeprobe._internal.measures.patching import EFFECT
from treeprobe._internal.measures.patching.report.figures import TITLES
from treeprobe._internal.measures.patching.request import RANDOM_KINDS
from treeprobe._internal.mixed.column_values import as_labels
from treeprobe._internal.report.explorer_columns import rounded

SIDES = "base", "source"
PLACE = ["part", "layer", "site"]


def patched_sentences(table: pd.DataFrame, units: Sequence[str]) -> pd.DataFrame:
    own = table.drop_duplicates([ITEM, *SIDES])
    columns = [name for name in units if name in own]
    rows = pd.concat(
        own[columns].assign(**{CONDITION: own[side], SENTENCE: own.get(f"{side}_sentence", "")})
        for side in SIDES
    ).drop_duplicates([ITEM, CONDITION])
    return rows.assign(**{SENTENCE_ID: range(len(rows))})


def with_items(sentences: pd.DataFrame, table: pd.DataFrame) -> pd.DataFrame:
    """Sentences from templates have no column of items, but they share some words with theirs."""
    if ITEM in sentences:
        return sentences
    items = table.drop_duplicates(ITEM)
    shared = [name for name in items if name in sentences]
    if not shared:
        return sentences
    known = pd.DataFrame({name: as_labels(items[name]) for name in [*shared, ITEM]})
    keys = pd.DataFrame({name: as_labels(sentences[name]) for name in shared})
    found = keys.merge(known.drop_duplicates(shared, keep=False), "left")
    return sentences.assign(**{ITEM: found[ITEM].to_numpy()})


def packed_maps(table: pd.DataFrame, sentences: pd.DataFrame, unit: str) -> dict[str, Any]:
    """For each base sentence and source condition, the effects by part, then layer, then site."""
    rows = table[~table["part"].isin(RANDOM_KINDS)]
    rows = rows.assign(**{ITEM: as_labels(rows[ITEM])})
    parts, layers, sites = (rows[name].unique().tolist() for name in PLACE)
    every = pd.MultiIndex.from_product([parts, sorted(layers), sites], names=PLACE)
    effects = rows.pivot_table(EFFECT, [ITEM, *SIDES], PLACE, sort=False).reindex(columns=every)
    items = as_labels(sentences[ITEM]) if ITEM in sentences else ()
    places = {key: at for at, key in enumerate(zip(items, sentences[CONDITION], strict=False))}
    by_sentence: dict[int, dict[str, list[float | None]]] = {}
    for (item, base, source), values in zip(effects.index, effects.to_numpy(), strict=True):
        if (item, base) in places:
            by_sentence.setdefault(places[item, base], {})[source] = rounded(values.round(3))
    return {
        "parts": [TITLES.get(part, part) for part in parts],
        "layers": sorted(layers),
        "sites": sites,
        "unit": unit,
        "bySentence": by_sentence,
    }
