"""Finds a table's sampled units: the columns of which another study would have other levels."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import special

from treeprobe._internal.design.columns import (
    BUILT_IN,
    CONDITION,
    FOR_ANALYSIS,
    LINEAR_DISTANCE,
    SENTENCE,
    SENTENCE_ID,
    SQUARED_DISTANCE,
    column_name,
)
from treeprobe._internal.design.formula import Formula
from treeprobe._internal.design.plans import AnalysisPlan
from treeprobe._internal.findings.verdict_model import UnitSource
from treeprobe._internal.inference.responses import is_computed, response_columns
from treeprobe._internal.mixed.column_values import is_number, is_text

FEWEST_WORDS, FEWEST_NUMBERS = 3, 5  # a column with fewer levels is more likely a factor
MOST_DISTINCT = 0.75  # levels per row, in a column that groups rows
FEW_ANSWERS = 10  # a column of words that settles the response has fewer levels
BY_CHANCE = 1e-3  # how seldom a measure may look as orderly as a column of ids
COMPLETE_FROM = 0.75  # of a unit's levels, that each combination of the others has
_LIKE_A_UNIT = re.compile(
    r"(^|_)(item|subj(ect)?|participant|frame|set|id|my_pair)s?(_|$|no|num|id)"
)
_TARGET_WORDS = ("first_word", "second_word")


@dataclass
class Units:
    names: list[str]
    source: UnitSource
    complete: list[str]  # those that a frame leaves out
    optional: list[str]  # the slots that some of a condition's rows fill, and some do not
    left_out: list[str]  # the other columns whose values repeat
    with_gaps: list[str]  # ids, of which an empty one is unknown, and no slot left unfilled
    too_few: list[str] = field(default_factory=list)  # shared words that have only two levels


def find_units(rows: pd.DataFrame, plan: AnalysisPlan, formula: Formula) -> Units:
    """`formula` is the study's own. Its grouping factors are units, and its predictors are not."""
    slots = [name for name in plan.slots if name in rows]
    grouping = [column_name(each.column) for part in formula.random for each in part.group]
    stated = [*plan.units, *filter(None, [plan.items])]
    named = [*slots, *stated, *(n for n in grouping if not is_constant_by_condition(rows, n))]
    named = [name for name in dict.fromkeys(named) if name != CONDITION]
    fixed = [column_name(c) for term in formula.fixed for each in term for c in each.columns]
    taken = {*BUILT_IN, *named, *plan.predictors, *map(column_name, formula.response.columns)}
    taken |= {*FOR_ANALYSIS} | {name for name in fixed if not _is_nested(rows, name)}
    if not (is_of_a_model := is_computed(formula, plan.computed)):
        seen = [name for name in (SENTENCE, SENTENCE_ID) if _is_seen_often(rows, name)]
        taken -= set(seen[:1]) - {*named, *fixed}
    others = [name for name in rows if name not in taken and _looks_like_unit(rows, name)]
    others = [n for n in others if not _is_annotation(rows, n)]
    if not is_of_a_model:
        others = [n for n in others if not _gives_response(rows, n, [*named, *others], formula)]
    found = _distinct(rows, [name for name in others if not _is_form(rows, name, named + others)])
    if is_of_a_model and SENTENCE not in named and _looks_like_unit(rows, SENTENCE):
        named.append(SENTENCE)
    if not named and not found:
        found = _distinct(
            rows, [n for n in (SENTENCE, *_TARGET_WORDS) if _looks_like_unit(rows, n)]
        )
    found = [name for name in found if not any(adds_nothing(rows, name, each) for each in named)]
    names = named if stated else named + found
    is_detected = bool(found) and not stated
    with_gaps = [
        name
        for name in names
        if name not in slots
        and _is_sometimes_blank(rows, name)
        and (is_number(rows[name]) or _LIKE_A_UNIT.search(name))
    ]
    optional = [
        name
        for name in rows
        if (name in named or (name not in taken and _looks_like_slot(rows, name)))
        and _is_sometimes_blank(rows, name)
        and not _is_form(rows, name, names)
        and name not in with_gaps
    ]
    left_out = [
        name
        for name in dict.fromkeys([*found, *rows])
        if name not in (*taken, *names, *optional)
        and _repeats(rows, name)
        and not _is_annotation(rows, name)
        and not _is_form(rows, name, [*names, *found])
        and (name in found or not any(adds_nothing(rows, name, each) for each in found))
    ]
    return Units(
        names,
        "detected" if is_detected else "slots" if slots else "named",
        [name for name in plan.complete if name in names] if slots else _complete(rows, names),
        optional,
        left_out,
        with_gaps,
    )


def codes_of(rows: pd.DataFrame, names: Iterable[str]) -> NDArray[np.int64]:
    """Numbers the columns' combinations as they come. It is several times as fast as groupby."""
    codes = np.zeros(len(rows), np.int64)
    for name in names:
        own, levels = pd.factorize(rows[name].array)
        codes = pd.factorize(codes * (len(levels) + 1) + own + 1)[0]
    return codes


def levels_of(rows: pd.DataFrame, names: Iterable[str]) -> int:
    return int(codes_of(rows, names).max(initial=-1)) + 1


def is_constant_by_condition(rows: pd.DataFrame, name: str) -> bool:
    return levels_of(rows, [CONDITION, name]) == levels_of(rows, [CONDITION])


def _is_nested(rows: pd.DataFrame, name: str) -> bool:
    return is_text(rows[name]) and levels_of(rows, [CONDITION, name]) == levels_of(rows, [name])


def _repeats(rows: pd.DataFrame, name: str) -> bool:
    values = rows[name].dropna()
    is_grouping = 1 < values.nunique() <= MOST_DISTINCT * len(values)
    return is_grouping and not is_constant_by_condition(rows, name)


def _is_seen_often(rows: pd.DataFrame, name: str) -> bool:
    """Within a condition, as a sentence is that several people read."""
    return name in rows and levels_of(rows, [CONDITION, name]) <= MOST_DISTINCT * len(rows)


def _gives_response(rows: pd.DataFrame, name: str, units: Sequence[str], formula: Formula) -> bool:
    """As a rating gives its z-score within a participant, or an answer its accuracy for an item."""
    responses = response_columns(formula)
    if _LIKE_A_UNIT.search(name) or name == SENTENCE or not set(responses) <= set(rows):
        return False
    if not is_number(rows[name]):
        is_candidate = rows[name].nunique() < FEW_ANSWERS
    else:
        ranks = rows[[name, responses[0]]].rank()
        is_candidate = ranks.std().all() and abs(ranks.corr().iloc[0, 1]) > 0.5
    for other in [CONDITION, *units] if is_candidate else ():
        levels = levels_of(rows, keys := [CONDITION, name, other])
        if levels + FEW_ANSWERS <= len(rows) and levels_of(rows, [*keys, *responses]) == levels:
            return True
    return False


def _looks_like_unit(rows: pd.DataFrame, name: str) -> bool:
    if name not in rows or pd.api.types.is_bool_dtype(rows[name]) or not _repeats(rows, name):
        return False
    if _LIKE_A_UNIT.search(name):
        return True
    if is_number(rows[name]):
        return rows[name].nunique() >= FEWEST_NUMBERS and _is_orderly(rows, name)
    return bool(rows[name].nunique() >= FEWEST_WORDS)


def _is_orderly(rows: pd.DataFrame, name: str) -> bool:
    """Whether numbers are ids, as a design deals them out more evenly than chance would.

    They are about equally frequent; or each keeps to one condition; or none meets a level of
    another column twice, as a participant sees an item once.
    """
    counts = rows[name].value_counts().to_numpy()
    # Chance would give Poisson's counts, of which we cannot see those that are 0.
    mean = counts.mean()
    variance = mean * (1 + special.lambertw(-mean * np.exp(-mean)).real)
    if special.chdtr(len(counts) - 1, len(counts) * counts.var() / variance) < BY_CHANCE:
        return True
    is_nested = levels_of(rows, [CONDITION, name]) == levels_of(rows, [name])
    if is_nested and len(counts) >= 2 * FEWEST_NUMBERS and rows[CONDITION].nunique() > 1:
        return True
    chance_of_a_tie = counts @ (counts - 1) / (counts.sum() * (counts.sum() - 1))

    def never_meets_twice(other: str) -> bool:
        sizes = np.bincount(codes_of(rows, [CONDITION, other]))
        expected = chance_of_a_tie * np.sum(sizes * (sizes - 1) / 2)
        is_once = levels_of(rows, [CONDITION, other, name]) == len(rows)
        return bool(is_once and np.exp(-expected) < BY_CHANCE)

    return any(never_meets_twice(other) for other in rows if other not in (name, *BUILT_IN))


def _is_form(rows: pd.DataFrame, name: str, units: Sequence[str]) -> bool:
    """As `verb_past` is of `verb`."""
    return any(
        name.startswith(f"{unit}_")
        and levels_of(filled := rows[rows[name].notna()], [unit, name]) == levels_of(filled, [unit])
        for unit in units
    )


def adds_nothing(rows: pd.DataFrame, name: str, unit: str) -> bool:
    """Whether the column is the unit under another name, or stands for its pairs with the
    conditions, as a sentence does for an item's."""
    levels, with_condition = levels_of(rows, [name, unit]), levels_of(rows, [CONDITION, unit])
    is_finer = levels == levels_of(rows, [name])
    return is_finer and levels_of(rows, [CONDITION, name, unit]) == with_condition


def _distinct(rows: pd.DataFrame, names: Sequence[str]) -> list[str]:
    """Of two that say the same, the one with fewer levels, or with the more usual name."""
    kept: list[str] = []
    for name in sorted(names, key=lambda n: (levels_of(rows, [n]), _rank_of_name(n))):
        if not any(adds_nothing(rows, name, each) for each in kept):
            kept.append(name)
    return sorted(kept, key=lambda name: (_rank_of_name(name), names.index(name)))


def _rank_of_name(name: str) -> int:
    return 0 if _LIKE_A_UNIT.search(name) else 1


def _is_sometimes_blank(rows: pd.DataFrame, name: str) -> bool:
    if not rows[name].hasnans:
        return False
    shares = rows[name].isna().groupby(rows[CONDITION], observed=True).mean()
    return bool(shares.between(0, 1, inclusive="neither").any())


def _is_annotation(rows: pd.DataFrame, name: str) -> bool:
    is_words = is_text(rows[name]) and not _LIKE_A_UNIT.search(name)
    return is_words and _is_sometimes_blank(rows, name) and not _looks_like_slot(rows, name)


def _looks_like_slot(rows: pd.DataFrame, name: str) -> bool:
    """Words that recur, and that stand in the sentences: no column of comments."""
    if not is_text(rows[name]) or not rows[name].hasnans:
        return False
    filled = rows[rows[name].notna()]
    if len(filled) < len(rows) / 20 or filled[name].nunique() > len(filled) / 2:
        return False
    if SENTENCE not in rows:  # without this sign of a design, it may annotate the outcome
        return LINEAR_DISTANCE in rows or SQUARED_DISTANCE in rows
    pairs = zip(filled[name].astype(str), filled[SENTENCE].astype(str), strict=True)
    return sum(word in sentence for word, sentence in pairs) >= len(filled) / 2


def _complete(rows: pd.DataFrame, names: Sequence[str]) -> list[str]:
    """The units that go through their levels with each combination of the others."""

    def is_complete(name: str) -> bool:
        others = [CONDITION, *(each for each in names if each != name)]
        met = levels_of(rows, [*others, name]) / levels_of(rows, others)
        offered = levels_of(rows, [CONDITION, name]) / levels_of(rows, [CONDITION])
        return met > 1 and met >= COMPLETE_FROM * offered

    complete = list(filter(is_complete, names)) if len(names) > 2 else []
    return complete if len(complete) < len(names) else []
