"""Reads a wide table, with a column per condition or region, and guesses the keys for one."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from statistics import fmean

from treeprobe.core._design.columns import BUILT_IN, CONDITION, TREE_COLUMNS
from treeprobe.core._design.materials import Layout
from treeprobe.core._design.suites import ITEM
from treeprobe.core._user_files.numbers import holds_numbers
from treeprobe.core._user_files.passages import Passage, as_prose, region_names
from treeprobe.core._user_files.sheets import Sheet

ROWS_FOR_GUESS = 200
LEAST_FILLED = 0.2  # of a column that is part of the sentences
MOST_LEVELS = 12  # of a factor
_ABOUT_THE_ITEM = re.compile(
    r"(^|_)(cond(ition)?|item|id|list|group|type|factor|exp(t|eriment)?|correct|source)s?"
    r"(_|$|\d|no|num)"
)
_ASIDE = re.compile("question|answer|comment|(^|_)note|remark|translation|gloss|context")
_FIRST_WORD = re.compile("Wh.*|How|Th(e|is|at|ese|ose|ey)|An?|S?[Hh]e|I|We|You|It|Some|All|Each|No")
_LEFT_EMPTY = re.compile("[-_∅]+|N/?A")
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
            cells = ["" if _LEFT_EMPTY.fullmatch(cell) else cell for cell in cells]
            names = region_names(layout.regions or columns) if columns[1:] else [""]
            place = f"row {number}" + f", condition {condition}" * bool(layout.conditions)
            yield Passage(condition, place, covariates, as_prose(names, cells))


def guess_keys(sheet: Sheet) -> dict[str, object]:
    """The `layout` of a table that has no `sentence` column, and any `factors`; or nothing."""
    columns = {name: own[:ROWS_FOR_GUESS] for name, own in sheet.columns.items()}
    worded = {
        name: filled
        for name, own in columns.items()
        if len(filled := [cell for cell in own if cell]) >= max(1, LEAST_FILLED * len(own))
        and not holds_numbers(filled)
        and not _ASIDE.search(name)
        and _share(filled, r"\w*[^\W_]_") < 0.5
        and (not _ABOUT_THE_ITEM.search(name) or _is_prose(filled))
    }
    sentences = [name for name, own in worded.items() if _is_prose(own)]
    groups = (
        [n for n in sentences if _overlap(columns[n], columns[each]) > 0.5] for each in sentences
    )
    alike = max(groups, key=len, default=[])
    if alike[1:]:
        return {"layout": {"conditions": alike}}
    names = _regions_among(worded)
    if names[1:]:
        return guess_conditions(sheet, names, {"regions": names})
    names = [name for name in names if name in sentences] or sentences[:1]
    return guess_conditions(sheet, names, {"sentence": names[0]}) if names else {}


def _regions_among(columns: Mapping[str, Sequence[str]]) -> list[str]:
    """From the column that starts the sentences to the one that ends them."""
    names = list(columns)
    starts = [name for name in names if _share(columns[name], r"\W*[^\W\da-z]") > 0.7]
    first = next((name for name in starts if not _is_label(columns[name])), None)
    names = (
        names[names.index(first) :] if first else [n for n in names if not _is_label(columns[n])]
    )
    ends = (at for at, name in enumerate(names) if _share(columns[name], r".*[.?!。]\W*$") > 0.8)
    return names[: next(ends, len(names)) + 1]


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
        and not re.search("correct|list|item", name)
        and not _ASIDE.search(name)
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


def _is_label(cells: Sequence[str]) -> bool:
    """A factor has a few levels of one word each, but so may a sentence's first region."""
    levels = set(cells)
    is_code = _share(cells, r"([A-Z]+|\S*\d\S*|Yes|No)$") == 1
    is_word = _share(cells, r"\S+$") == 1 and not all(map(_FIRST_WORD.fullmatch, levels))
    return len(levels) > 1 and (is_code or (is_word and len(levels) <= min(4, len(cells) / 3)))


def _overlap(first: Sequence[str], second: Sequence[str]) -> float:
    """The share of a row's words that both columns have."""
    rows = [
        (set(re.findall(r"\w+", a.lower())), set(re.findall(r"\w+", b.lower())))
        for a, b in zip(first, second, strict=True)
    ]
    return fmean([len(a & b) / max(len(a), len(b)) for a, b in rows if a and b] or [0])
