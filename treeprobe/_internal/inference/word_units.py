"""The words that a suite's items share, which make those items less than independent."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import zip_longest

import pandas as pd

from treeprobe._internal.design.columns import (
    CONDITION,
    CRITICAL,
    REGION_START,
    REGION_TEXT,
    SENTENCE,
    WORD_BEFORE,
)
from treeprobe._internal.inference.units import levels_of
from treeprobe._internal.language.words import word_spans

RECURS_FROM = 1.25  # how many items have an item's word, on average and with itself
NAMES = {WORD_BEFORE: "word_before", CRITICAL: "critical_words"}  # in a formula
_MARK = re.compile(r"\[ ?\w+ ?: ?([^\[\]]*)\]")


def with_region_words(
    rows: pd.DataFrame, text: str = REGION_TEXT, start: str = REGION_START
) -> pd.DataFrame:
    """Takes each row's region as its critical words. `start` counts the words before it."""
    places = zip(rows[SENTENCE].astype(str).fillna(""), rows[start].astype(int), strict=True)
    before = ["".join(_words(sentence)[max(0, at - 1) : at]) for sentence, at in places]
    return rows.assign(**{WORD_BEFORE: before, CRITICAL: rows[text].fillna("")})


def shared_words(rows: pd.DataFrame, item: str) -> dict[str, pd.Series]:
    """For each row, its item's critical words and the word before them, if items share those.

    Without a region, the critical words are the first in which an item's sentences differ.
    """
    has_region = CRITICAL in rows
    if not has_region and (
        SENTENCE not in rows
        or levels_of(rows, [item, CONDITION, SENTENCE]) > levels_of(rows, [item, CONDITION])
    ):
        return {}
    columns = [rows[name].astype(str).fillna("") for name in (NAMES if has_region else [SENTENCE])]
    by_item: dict[object, list[tuple[str, ...]]] = {}
    for level, *texts in zip(rows[item], *columns, strict=True):
        by_item.setdefault(level, []).append(tuple(texts))
    words = pd.DataFrame(
        [
            list(map(_as_set, zip(*(own if has_region else _first_difference(own)), strict=True)))
            for own in by_item.values()
        ],
        pd.Index(list(by_item), object),
        list(NAMES.values()),
    )
    return {
        name: rows[item].astype(object).map(words[name]) for name in words if recurs(words[name])
    }


def recurs(words: pd.Series) -> bool:
    """Whether items share their words, and yet do not all have the same."""
    counts = words.value_counts()
    return bool(len(counts) > 1 and counts @ counts >= RECURS_FROM * counts.sum())


def _first_difference(sentences: Sequence[tuple[str, ...]]) -> list[tuple[str, ...]]:
    before = ""
    for words in zip_longest(*(_words(text) for text, *_ in sentences), fillvalue=""):
        if len(set(words)) > 1:
            return [(before, word) for word in words]
        before = words[0]
    return [("", "")]


@lru_cache(100_000)
def _words(text: str) -> list[str]:
    text = _MARK.sub(r"\1", text)
    return [text[start:stop] for start, stop in word_spans(text)]


def _as_set(words: Sequence[str]) -> str:
    return " / ".join(sorted({word.lower() or "(nothing)" for word in words}))
