"""Reads a wide table, with a column per condition or region, and guesses the keys for one."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import takewhile
from statistics import fmean

from treeprobe.core._design.columns import BUILT_IN, CONDITION, TREE_COLUMNS
from treeprobe.core._design.materials import Layout
from treeprobe.core._design.suites import ITEM
from treeprobe.core._user_files.numbers import holds_numbers
from treeprobe.core._user_files.passages import Passage, as_prose, region_names
from treeprobe.core._user_files.sheets import Sheet

ROWS_FOR_GUESS = 200
MOST_LEVELS = 12  # of a factor
_ABOUT_THE_ITEM = re.compile(
    r"(^|_)(cond(ition)?|item|id|list|group|type|factor|exp(t|eriment)?|question|answer|correct"
    r"|comment|note|source)s?(_|$|\d|no|num)"
)
_LIKE_CONDITION = re.compile(r"(^|_)cond(ition)?s?(_|$)")


def passages_in(sheet: Sheet, layout: Layout, conditions: Sequence[str]) -> Iterator[Passage]:
    """Each row's sentence, or sentences. `conditions` has those of a column, if there is one."""
    taken = {*layout.text_columns, layout.condition or CONDITION}
    others = {
        f"my_{name}" if name in BUILT_IN + TREE_COLUMNS else name: values
        for name, values in sheet.columns.items()
        if name not in taken
    }
    for index, number in enumerate(sheet.row_numbers):
        covariates = {name: values[index] for name, values in others.items() if values[index]}
        if layout.conditions and ITEM not in others:
            covariates[ITEM] = str(index + 1)
        own = layout.conditions or {conditions[index] if conditions else "": layout.text_columns}
        for condition, columns in own.items():
            cells = [sheet.columns[name][index] if name else "" for name in columns]
            names = region_names(layout.regions or columns) if columns[1:] else [""]
            place = f"row {number}" + f", condition {condition}" * bool(layout.conditions)
            yield Passage(condition, place, covariates, as_prose(names, cells))


def guess_keys(sheet: Sheet) -> dict[str, object]:
    """The `layout` of a table that has no `sentence` column, and any `factors`; or nothing."""
    columns = {name: own[:ROWS_FOR_GUESS] for name, own in sheet.columns.items()}
    texts = {
        name: filled
        for name, own in columns.items()
        if (filled := [cell for cell in own if cell]) and not holds_numbers(filled)
    }
    worded = {
        name: own
        for name, own in texts.items()
        if _share(own, r"\S*_") < 0.5 and (not _ABOUT_THE_ITEM.search(name) or _is_prose(own))
    }
    sentences = [name for name, own in worded.items() if _is_prose(own)]
    alike = [name for name in sentences if _overlap(columns[name], columns[sentences[0]]) > 0.5]
    names = list(worded)
    start = next((at for at, name in enumerate(names) if _starts_sentences(worded[name])), 0)
    regions = list(takewhile(lambda name: not re.search("question|comment", name), names[start:]))
    layout: dict[str, object]
    if alike[1:]:
        return {"layout": {"conditions": alike}}
    if sentences and (not regions[1:] or _share(worded[sentences[0]], r".*[.?!。]\W*$") > 0.8):
        is_whole = _starts_sentences(worded[sentences[0]]) or not regions[1:]
        regions = [] if is_whole else regions
    if regions[1:]:
        layout = {"regions": regions}
    elif sentences:
        layout, regions = {"sentence": sentences[0]}, sentences
    else:
        return {}
    return guess_conditions(sheet, regions, layout)


def guess_conditions(
    sheet: Sheet, text_columns: Sequence[str], layout: dict[str, object]
) -> dict[str, object]:
    """The keys for a table with a row for each sentence, given its `layout` so far."""
    others = {name: own for name, own in sheet.columns.items() if name not in text_columns}
    named = [name for name in others if _LIKE_CONDITION.search(name)]
    factors = [
        name
        for name, own in others.items()
        if all(own)
        and 1 < len(set(own)) <= min(MOST_LEVELS, len(own) / 2)
        and (not holds_numbers(own) or set(own) == {"0", "1"})
        and not re.search("answer|correct|list|item|question", name)
        and not named
    ]
    layout = layout | ({CONDITION: named[0]} if named and CONDITION not in named else {})
    return {key: value for key, value in {"layout": layout, "factors": factors}.items() if value}


def spelled_keys(keys: Mapping[str, object], indent: str = "") -> str:
    """As lines of study.yaml."""

    def spelled(value: object) -> str:
        if isinstance(value, list):
            return f"[{', '.join(map(spelled, value))}]"
        is_plain = re.fullmatch(r"\w[\w.-]*", str(value))
        return str(value) if is_plain else json.dumps(value, ensure_ascii=False)

    return "\n".join(
        f"{indent}{spelled(key)}:\n{spelled_keys(value, indent + '  ')}"
        if isinstance(value, Mapping)
        else f"{indent}{spelled(key)}: {spelled(value)}"
        for key, value in keys.items()
    )


def _share(cells: Sequence[str], pattern: str) -> float:
    return fmean(bool(re.match(pattern, cell)) for cell in cells)


def _is_prose(cells: Sequence[str]) -> bool:
    return fmean(len(cell.split()) for cell in cells) >= 3


def _starts_sentences(cells: Sequence[str]) -> bool:
    """A factor's levels may have capitals too, but they are few, and single words."""
    is_label = len(set(cells)) > 1 and _share(cells, r"([A-Z]+|\S*\d\S*)$") == 1
    return fmean(cell.lstrip("\"'[")[:1].isupper() for cell in cells) > 0.7 and not is_label


def _overlap(first: Sequence[str], second: Sequence[str]) -> float:
    """The share of a row's words that both columns have."""
    rows = [
        (set(re.findall(r"\w+", a.lower())), set(re.findall(r"\w+", b.lower())))
        for a, b in zip(first, second, strict=True)
    ]
    return fmean([len(a & b) / max(len(a), len(b)) for a, b in rows if a and b] or [0])
