"""What is likely amiss in a table's rows, though a model could be fitted to them."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from treeprobe._internal.design.columns import (
    IN_MST,
    PAIR,
    PATH_LENGTH,
    PROBE,
    PROBE_COLUMNS,
    SQUARED_DISTANCE,
)
from treeprobe._internal.errors import raise_if_any
from treeprobe._internal.inputs.numbers import confused_labels, describe_merged
from treeprobe._internal.language.words import look_of
from treeprobe._internal.mixed.column_values import is_number, is_text
from treeprobe._internal.running.warnings import MOST_NAMED, counted, listed

SUMMARY_LABEL = re.compile(
    r"(.* )?(sub ?)?(totals?|totale?|totaal|sum|summe|somme|suma|gesamt|(gesamt)?ergebnis|итого|"
    r"合計|合计|总计|all|mean|average|avg|mittelwert|moyenne|media|median|sd|st\.? ?dev)[:.]?",
    re.IGNORECASE,
)
FEWEST_SUMMED = 6
USUAL_LEVEL = 5  # rows, beside which a level with one row stands out


def summary_rows(path: Path, table: pd.DataFrame, used: pd.DataFrame) -> list[str]:
    """Warnings of rows that have a total's label or its sum. One with both is an error.

    `used` has the model's columns in the complete rows, and `table` every column.
    """
    labels: dict[int, str] = {}
    for _, values in table.loc[used.index].items():
        labels |= _labelled(values) if is_text(values) else {}
    numbers = used[[name for name in used if is_number(used[name])]].astype(float)
    errors, warnings = [], []
    ends = used.index[[0, -1]] if len(used) > FEWEST_SUMMED else []
    for row in list(dict.fromkeys([*labels, *ends]))[: 2 * MOST_NAMED]:
        own, others = numbers.loc[row], numbers.drop(index=list({*labels, row}))
        sums = own[
            np.isclose(own, others.sum(), rtol=1e-3, atol=0) & (own.abs() > 2 * others.abs().max())
        ]
        means = own[np.isclose(own, others.mean(), rtol=3e-3, atol=0) & (others != own).all()]
        if row in labels and (len(sums) or len(means)):
            kind, name = ("sum", sums.index[0]) if len(sums) else ("mean", means.index[0])
            errors.append(
                f"{path}, row {row}: '{labels[row]}' is no observation, as its {name} is the "
                f"{kind} of the other rows. Remove the row, or leave it out with --where."
            )
        elif len(sums):
            warnings.append(
                f"Row {row} was fitted, but its {sums.index[0]} is the sum of the other rows."
            )
    if labels:
        places = listed([f"row {row}, '{label}'" for row, label in labels.items()])
        warnings.append(f"These were fitted, but are labelled like totals or averages: {places}.")
    raise_if_any(errors)
    return warnings


def _labelled(values: "pd.Series[Any]") -> dict[int, str]:
    """By row, labels such as Total. Among words in the same case, "mean" is just a word."""
    counts = values.value_counts().loc[lambda counts: counts > 0]
    if len(counts) == len(values) and values.astype(str).str.count(" ").median() > 1:
        return {}  # sentences

    def style(level: object) -> tuple[bool, ...]:
        return tuple(test(str(level)) for test in (str.isalpha, str.islower, str.isupper))

    named = [level for level in counts.index if SUMMARY_LABEL.fullmatch(str(level))]
    others = Counter(style(level) for level in counts.index if level not in named)
    odd = [
        level
        for level in named
        if 2 * others[style(level)] < others.total()
        or (counts[level] == 1 and level in values.iloc[-3:].tolist())
    ]
    return dict(values[values.isin(odd)].items())


def merged_labels(table: pd.DataFrame, slopes: Iterable[str]) -> Iterator[str]:
    for name in (name for name in slopes if name in table and is_text(table[name])):
        if pair := confused_labels(table[name].dropna().astype(str).unique().tolist()):
            yield describe_merged(name, pair)


def odd_levels(used: pd.DataFrame, groups: Collection[str]) -> Iterator[str]:
    """Levels that look like slips of typing, or like signs for a missing value."""
    for name, values in used.items():
        if not is_text(values):
            continue
        counts = values.value_counts().loc[lambda counts: counts > 0]
        looks: dict[str, str] = {}
        odd: dict[str, str] = {}
        for level, count in counts.items():
            is_sign = not any(map(str.isalnum, str(level)))
            is_scarce = 2 * count < counts.iloc[0] + 2 * (name in groups)
            if (first := looks.setdefault(look_of(str(level)), level)) != level:
                odd[level] = f"beside '{first}'"
            elif is_sign and is_scarce:
                odd[level] = "perhaps for a missing value"
            elif (
                count == 1
                and name not in groups
                and counts.iloc[0] >= USUAL_LEVEL
                and (counts == 1).sum() <= 2
            ):
                odd[level] = "its only row"
        if odd:
            firsts = values[values.isin(odd)].drop_duplicates()
            places = [f"'{level}' in row {row} ({odd[level]})" for row, level in firsts.items()]
            yield f"In '{name}', each of these is a level of its own: {listed(places)}."


def pooling(table: pd.DataFrame, used: Collection[str]) -> Iterator[str]:
    """In a distance table, the word pairs or probes that the formula does not tell apart."""
    if not {SQUARED_DISTANCE, PATH_LENGTH, IN_MST} & set(table.columns):
        return
    for name, telling in ((PAIR, (PAIR,)), (PROBE, PROBE_COLUMNS)):
        keys = [table[key] for key in telling if key in used] or np.zeros(len(table))
        if name in table and table[name].groupby(keys).nunique().max() > 1:
            yield (
                f"The table pools {counted(table[name].nunique(), name)}, so each sentence counts "
                f"several times. Choose one, as with --where '{name}={table[name].iloc[0]}'."
            )


def missing_values(used: pd.DataFrame) -> Iterator[str]:
    for name, gaps in used.isna().items():
        if rows := list(map(str, gaps.index[gaps])):
            places = listed(rows).replace(";", ",")
            yield f"'{name}' is missing in row{'s' * (len(rows) > 1)} {places}."


def numbered_levels(used: pd.DataFrame, slopes: Collection[str]) -> Iterator[str]:
    """`slopes` are the plain predictors. Numbers 1, 2, 3 there may well be names."""
    for name in slopes:
        if is_text(used[name]) and used[name].astype(str).str.fullmatch(r"[\d.,]+ ?%?").all():
            yield f"'{name}' is text, and so a factor. For a slope, store plain numbers."
        found = sorted(used[name].unique()) if is_number(used[name]) else []
        is_numbering = any(found == list(range(start, start + len(found))) for start in (0, 1))
        if is_numbering and 2 < len(found) <= MOST_NAMED:
            yield f"'{name}' is fitted as a number. If it names levels, write factor({name})."
