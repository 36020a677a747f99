"""Takes the arguments of `Prober.patch` as a request, and its stimuli as conditions."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from treeprobe._internal.api.own_columns import as_table, find_targets
from treeprobe._internal.api.stimuli import (
    add_contexts,
    column_called,
    read_texts,
    required_column,
    texts_of,
)
from treeprobe._internal.design.columns import CONDITION, SENTENCE, column_name
from treeprobe._internal.design.suites import ITEM
from treeprobe._internal.errors import TreeprobeError, raise_if_any
from treeprobe._internal.language.sentences import Sentence
from treeprobe._internal.language.words import clean_text
from treeprobe._internal.measures.patching.request import RequestKeys
from treeprobe._internal.settings import validate

PLACE = "patch"  # it begins a message
PATCH_ORIGIN = "treeprobe patching"  # a key in the table's `attrs`


@dataclass
class Stimuli:
    conditions: dict[str, list[Sentence]]
    own: dict[str, pd.DataFrame]  # by condition, the caller's other columns

    @property
    def sentences(self) -> list[Sentence]:
        return [each for own in self.conditions.values() for each in own]


def read_stimuli(
    given: object, targets: Mapping[str, Any], context: str | None, **reading: bool
) -> Stimuli:
    if not isinstance(given, pd.DataFrame | Mapping) or not len(given):
        raise TreeprobeError(
            "Patching needs a DataFrame with the columns item, condition and sentence, and with a "
            "row for each item in each condition."
        )
    table = pd.DataFrame(as_table(given))
    table = table.reset_index(ITEM) if ITEM in table.index.names and ITEM not in table else table
    required_column(CONDITION, table)
    sentences = read_texts(texts_of(table), **reading)
    add_contexts(sentences, table, context, reading["remove_notation"])
    headings = {column_called(name, table): name for name in (SENTENCE, CONDITION, ITEM)}
    own = table.rename(columns=headings).drop(columns=SENTENCE)
    find_targets(sentences, targets, own)
    columns = {column_name(str(name)): _texts(own[name]) for name in own}
    names = columns.pop(CONDITION)
    empty = (each.place for each, name in zip(sentences, names, strict=True) if not name)
    raise_if_any([f"{place}: it has no condition. Fill it in." for place in empty])
    found = Stimuli({}, {})
    for at, (sentence, name) in enumerate(zip(sentences, names, strict=True)):
        sentence.covariates = {column: own[at] for column, own in columns.items() if own[at]}
        found.conditions.setdefault(name, []).append(sentence)
    found.own = {n: own[np.array(names) == n].drop(columns=CONDITION) for n in found.conditions}
    return found


def _texts(values: pd.Series) -> list[str]:
    """A whole number has no point, though a blank cell has made its column one of floats."""
    cells = (int(v) if isinstance(v, float) and v.is_integer() else v for v in values.tolist())
    return ["" if gap else clean_text(str(v)) for v, gap in zip(cells, values.isna(), strict=True)]


def read_keys(stimuli: Stimuli, **given: Any) -> RequestKeys:
    """With the usual swaps and sites, where none are given."""
    keys = {name: _plain(value) for name, value in given.items() if value is not None}
    if "swaps" not in keys:
        # Under another outcome, the order of the two ways sets the sign of a claim.
        if len(names := list(stimuli.conditions)) != 2 or "continuation" not in keys:
            raise TreeprobeError(
                f"{PLACE}: say which conditions to swap, each as a base and its source, as in "
                f"swaps=[({names[0]!r}, {names[-1]!r})]."
            )
        keys["swaps"] = [names, names[::-1]]
    sites = keys.pop("sites", None)
    found = validate(RequestKeys, keys | {"sites": SENTENCE if sites is None else sites}, PLACE)
    if sites is not None:
        return found
    return found.model_copy(update={"sites": _usual_sites(stimuli, found)})


def _plain(value: Any) -> Any:
    """A range, a tuple or an array as a list."""
    if isinstance(value, np.generic):
        return value.item()
    is_single = isinstance(value, str | Mapping) or not isinstance(value, Iterable)
    return value if is_single else list(map(_plain, value))


def _usual_sites(stimuli: Stimuli, keys: RequestKeys) -> list[str]:
    """The marks that every sentence has, in their order, and before any region that is read."""
    names = {name for swap in keys.swaps for name in swap}
    sentences = [
        each for name in stimuli.conditions if name in names for each in stimuli.conditions[name]
    ]
    outcome = keys.region or keys.continuation or ""

    def is_usable(name: str, sentence: Sentence) -> bool:
        start, stop = sentence.span_of(name) or (0, 0)
        is_column = keys.continuation in sentence.covariates
        end = None if is_column else sentence.span_of(outcome)
        return start < stop and (not end or stop <= end[0])

    first = (sentences or stimuli.sentences)[0]
    marks = [n for n in first.region_names[:-1] if all(is_usable(n, each) for each in sentences)]
    if not marks:
        raise TreeprobeError(
            f"{PLACE}: the sentences have no mark in common to patch at. Mark a word in each, as "
            "in 'The [subject: dog] near the cars'."
        )
    return sorted(marks, key=lambda name: (first.span_of(name) or (0, 0))[1])
