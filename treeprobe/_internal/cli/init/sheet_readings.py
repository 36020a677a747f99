"""Finds the ways in which a table can be read, given the flags so far.

A table is certain if it has just one reading, and nothing casts doubt on that. Nothing here ranks
the readings, or chooses among them: whatever is only likely must come with a doubt.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from functools import cached_property
from itertools import chain, combinations, islice
from math import prod
from statistics import fmean
from typing import Any

from treeprobe._internal.cli.init.sheet_flags import Flags
from treeprobe._internal.design.columns import CONDITION, SENTENCE
from treeprobe._internal.design.factors import MOST_TRIED, cell_name
from treeprobe._internal.design.suites import ITEM
from treeprobe._internal.inputs.layouts import (
    FULL_STOP,
    holds_sentences,
    items_of,
    laid_out,
    letters_of,
)
from treeprobe._internal.inputs.numbers import holds_numbers
from treeprobe._internal.inputs.sheets import Sheet, spelled_rows
from treeprobe._internal.running.warnings import counted, joined, listed

MOST_READINGS = 12
MOST_LEVELS = 12  # of a factor
ROWS_COMPARED = 100
NEARLY_ALL = 0.75  # of a design's cells, and of the letters that a sentence's versions share

_ASIDE = re.compile(r"(fillers?|practi[cs]e)([\W_\d].*)?", re.IGNORECASE)


@dataclass(frozen=True)
class Reading:
    whole: Sheet
    given: Flags  # by the user
    flags: Flags
    doubts: tuple[str, ...] = ()

    def then(self, doubt: str = "", **flags: Any) -> "Reading":
        doubts = (*self.doubts, doubt) if doubt else self.doubts
        return replace(self, flags=replace(self.flags, **flags), doubts=doubts)

    def leaving_out(self, doubt: str, entries: Sequence[str]) -> "Reading":
        return self.then(doubt, leave_out=[*self.flags.leave_out, *entries])

    @cached_property
    def sheet(self) -> Sheet:
        return laid_out(self.whole, self.flags.layout(), "The flags")

    @cached_property
    def unused(self) -> dict[str, list[str]]:
        """The columns that have something in them, and no part yet."""
        taken = replace(self.flags, fill_down=(), leave_out=()).columns
        return {n: own for n, own in self.sheet.columns.items() if n not in taken and any(own)}

    @cached_property
    def items(self) -> list[str]:
        labels = self.sheet.columns[self.flags.item] if self.flags.item else []
        return items_of(labels) if self.flags.subitems else labels

    @property
    def splitting(self) -> list[str]:
        """The columns that make up the rows' conditions."""
        return [*filter(None, [self.flags.condition]), *self.flags.factors]

    def cells(self, names: Sequence[str]) -> list[tuple[str, ...]]:
        columns = (
            letters_of(own) if self.flags.subitems and name == self.flags.item else own
            for name in names
            for own in [self.sheet.columns[name]]
        )
        return list(zip(*columns, strict=True)) or [()] * len(self.sheet.row_numbers)


def readings_of(sheet: Sheet, flags: Flags) -> list[Reading]:
    readings: Iterator[Reading] = iter([Reading(sheet, flags, flags)])
    steps = _sentences, _fillers, _said_once, _items, _conditions, _empty_cells, _odd_ones, _rest
    for step in steps:
        readings = chain.from_iterable(map(step, readings))
    return list(islice(readings, MOST_READINGS))


def _sentences(reading: Reading) -> Iterator[Reading]:
    """In one column, in a column for each condition, or in a column for each region."""
    if reading.flags.names_sentences:
        yield reading
        return
    worded = {name: own for name, own in reading.unused.items() if not holds_numbers(own)}
    whole = [name for name, own in worded.items() if holds_sentences(list(filter(None, own)))]
    if SENTENCE in worded:
        yield reading.then(sentence=SENTENCE)
        if others := [
            n for n in whole if n != SENTENCE and _are_versions(worded[SENTENCE], worded[n])
        ]:
            doubt = f"The sentences under {_quoted(others)} may be conditions too."
            yield reading.then(doubt, conditions=[SENTENCE, *others])
        return
    groups = [tuple(n for n in whole if _are_versions(worded[each], worded[n])) for each in whole]
    doubt = f"There is text under {_quoted(whole)}. Each may be a condition, or something else."
    for group in dict.fromkeys([*groups, tuple(whole)]):
        if group[1:]:
            is_plain = set(groups) == {group} and all(all(worded[name]) for name in group)
            yield reading.then("" if is_plain else doubt, conditions=list(group))
    if not any(group[1:] for group in groups):
        yield from (reading.then(doubt * bool(whole[1:]), sentence=name) for name in whole)
    names = [name for name in worded if name not in (ITEM, CONDITION)]
    ends = [at for at, name in enumerate(names) if _mostly(worded[name], FULL_STOP.search)]
    for start, name in enumerate(names):
        stop = next((at for at in ends if at >= start), len(names) - 1)
        if stop > start and _mostly(worded[name], lambda cell: not cell[0].islower()):
            doubt = "No column is headed 'sentence'. Each sentence may be spread over several."
            yield reading.then(doubt, regions=names[start : stop + 1])


def _fillers(reading: Reading) -> Iterator[Reading]:
    text_columns = reading.flags.layout().text_columns
    entries = [
        f"{name}={value}"
        for name, own in reading.sheet.columns.items()
        for value in dict.fromkeys(own)
        if name not in text_columns and len(value) < 30 and _ASIDE.fullmatch(value)
    ]
    if entries and not reading.given.names_design:
        first = entries[0].partition("=")[0]
        named = [entry for entry in entries if entry.startswith(f"{first}=")][:MOST_LEVELS]
        doubt = f"The rows with {_quoted(named)} may be no part of the design."
        rows = zip(*reading.sheet.columns.values(), strict=True)
        if any(
            len(own := list(filter(None, row))) == 1 and _ASIDE.fullmatch(own[0]) for row in rows
        ):
            doubt += (
                " One is a heading. The rows under it stay, unless --leave-out names each item."
            )
        yield reading.leaving_out(doubt, named)
    yield reading


def _said_once(reading: Reading) -> Iterator[Reading]:
    """Many sheets give an item's number, or its frame, only in the item's first row."""
    flags, names = reading.flags, []
    for name, own in reading.sheet.columns.items():
        step = next((at for at, cell in enumerate(own) if at and cell), 0)
        is_regular = step > 1 and all(bool(cell) == (at % step == 0) for at, cell in enumerate(own))
        names += [name] * (is_regular and name != flags.sentence)
    labels = [name for name in names if name not in flags.layout().text_columns]
    may_be_item = flags.item in labels if flags.item is not None else bool(labels)
    may_be_text = names != labels and not reading.given.names_sentences
    if (may_be_item or may_be_text) and not flags.fill_down:
        doubt = f"Under {_quoted(names)}, an empty cell may mean the one above it."
        for choice in dict.fromkeys([tuple(names), tuple(labels or names)]):
            yield reading.then(doubt, fill_down=list(choice))
    yield reading


def _items(reading: Reading) -> Iterator[Reading]:
    flags, unused = reading.flags, reading.unused
    if not reading.sheet.row_numbers:
        return
    if flags.item is not None or flags.subitems:
        yield reading.then(item=ITEM) if flags.item is None else reading
        return
    labels = unused.get(ITEM, [])
    if len(set(labels)) == len(labels):  # so nothing says yet which rows belong together
        for name, own in unused.items():
            if name == CONDITION or holds_sentences(own):
                continue
            if _groups_rows(own):
                yield reading.then(f"The column '{name}' may name the items.", item=name)
            elif len(set(own)) == len(own) and _groups_rows(items_of(own)):
                doubt = f"Labels such as {_quoted(own[:2])}, under '{name}', may mean one item."
                yield reading.then(doubt, item=name, subitems=True)
    yield reading.then(item=ITEM if labels else "")


def _conditions(reading: Reading) -> Iterator[Reading]:
    flags = reading.flags
    if flags.condition is None and len(set(reading.unused.get(CONDITION, ()))) > 1:
        reading = reading.then(condition=CONDITION)
    if flags.condition or flags.factors or reading.given.names_design:
        yield reading
        return
    labels = [name for name, own in reading.unused.items() if _has_levels(own, reading.items)]
    crossing = list(_crossing(reading, labels[:MOST_TRIED]))
    if reading.flags.condition or flags.conditions:
        for names in filter(None, crossing):
            doubt = f"Each item has a row for each level of {_quoted(names)}, as for a factor."
            yield reading.then(doubt, factors=names)
        yield reading
        return
    if flags.subitems and not any(crossing):
        doubt = f"The letters under '{flags.item}' may name the conditions."
        yield reading.then(doubt, condition=flags.item)
    worded = [name for name in labels if not holds_numbers(reading.unused[name])]
    between = [name for name in worded if _is_per_item(reading.unused[name], reading.items)]
    choices = [*crossing, *(names + between for names in crossing)]
    if not any(crossing):
        choices = [worded, *([name] for name in labels)]
    doubt = f"No column is headed 'condition'. The factors may be any of {_quoted(labels)}."
    for choice in dict.fromkeys(tuple(dict.fromkeys(names)) for names in choices if names):
        yield reading.then("" if set(worded) <= set(choice) else doubt, factors=list(choice))


def _empty_cells(reading: Reading) -> Iterator[Reading]:
    """A row that lacks its condition or its sentence cannot be read."""
    layout, columns = reading.flags.layout(), reading.sheet.columns
    texts = [
        own[0] for own in (layout.conditions or {"": layout.text_columns}).values() if not own[1:]
    ]
    optional = [] if reading.given.names_design else [reading.flags.item]
    for name in filter(None, [*reading.splitting, *texts, *optional]):
        cells = zip(reading.sheet.row_numbers, columns[name], strict=True)
        if numbers := [number for number, cell in cells if not cell]:
            doubt = (
                f"The column '{name}' is empty in {spelled_rows(numbers)}. If a value is missing "
                "there, fill it in. If the one above is meant, use --fill-down."
            )
            if any(columns[name]):
                yield from _empty_cells(reading.leaving_out(doubt, [f"{name}="]))
            if name not in optional:
                return
    yield reading


def _odd_ones(reading: Reading) -> Iterator[Reading]:
    """Conditions that have other items than the rest may be fillers, under any name."""
    cells, items = reading.cells(reading.splitting), dict[tuple[str, ...], set[str]]()
    for cell, item in zip(cells, reading.items, strict=False):
        items.setdefault(cell, set()).add(item)
    groups = (
        {cell for cell, own in items.items() if len(own & each) >= NEARLY_ALL * len(own | each)}
        for each in islice(items.values(), MOST_LEVELS**2)
    )
    main = max(groups, key=len, default=set())
    odd = [cell for cell in items if cell not in main]
    if odd and len(main) > 1 and not reading.given.names_design:
        doubt = f"These have other items than the rest: {listed([cell_name(c) for c in odd])}."
        for at, name in enumerate(reading.splitting):
            if not {cell[at] for cell in odd} & {cell[at] for cell in main}:
                values = dict.fromkeys(cell[at] for cell in odd)
                yield reading.leaving_out(doubt, [f"{name}={value}" for value in values])
                break
        reading = reading.then(doubt)
    yield reading


def _rest(reading: Reading) -> Iterator[Reading]:
    """Where only their look says which columns have the sentences, no other text may be left."""
    if len(set(reading.cells(reading.splitting))) * max(len(reading.flags.conditions), 1) < 2:
        return
    if reading.given.names_sentences or reading.flags.sentence == SENTENCE:
        yield reading
    elif any(FULL_STOP.search(name) for name in reading.flags.layout().text_columns):
        yield reading.then("The first row may hold sentences. If so, add a row of headings.")
    elif left := [name for name, own in reading.unused.items() if not holds_numbers(own)]:
        yield reading.then(
            f"No column is headed 'sentence', and {counted(len(left), 'column')} would have no "
            f"part in the design: {_quoted(left)}."
        )
    else:
        yield reading


def _crossing(reading: Reading, labels: Sequence[str]) -> Iterator[list[str]]:
    """The sets of further columns with which each item has each combination of levels once."""
    columns, items = reading.sheet.columns, reading.items
    levels = {name: len(set(columns[name])) for name in (*reading.splitting, *labels)}
    usual = len(items) / max(len(set(items)), 1)
    for names in chain(*(combinations(labels, count) for count in range(5))) if items else ():
        every = [*reading.splitting, *names]
        is_full = NEARLY_ALL <= usual / prod(levels[name] for name in every) <= 1
        if is_full and len(set(zip(items, reading.cells(every), strict=True))) == len(items):
            yield list(names)


def _has_levels(cells: Sequence[str], items: Sequence[str]) -> bool:
    """As a factor has: a few values that recur, and not just one for each item."""
    count = len(set(cells))
    is_items_own = _is_per_item(cells, items) and count == len(set(items))
    is_filled = 2 * sum(map(bool, cells)) >= len(cells)
    return 1 < count <= min(MOST_LEVELS, max(len(cells) / 2, 2)) and is_filled and not is_items_own


def _is_per_item(cells: Sequence[str], items: Sequence[str]) -> bool:
    return bool(items) and len(set(zip(items, cells, strict=True))) == len(set(items))


def _groups_rows(cells: Sequence[str]) -> bool:
    """As items do: most rows are in small groups of one size."""
    sizes = Counter(filter(None, cells))
    [(size, count)] = Counter(sizes.values()).most_common(1)
    return size > 1 and 2 * size * count > len(cells) and count >= min(size, 3)


def _are_versions(first: Sequence[str], second: Sequence[str]) -> bool:
    """Whether two columns have the same sentences, but for small changes."""

    def likeness(one: str, other: str) -> float:
        stops = {stop and stop[1] for stop in map(FULL_STOP.search, (one, other))}
        return SequenceMatcher(None, one[:300], other[:300], False).ratio() * (len(stops) == 1)

    rows = islice(filter(all, zip(first, second, strict=True)), ROWS_COMPARED)
    return fmean([likeness(*row) for row in rows] or [0]) >= NEARLY_ALL


def _mostly(cells: Sequence[str], test: Any) -> bool:
    filled = list(filter(None, cells))
    return 2 * sum(bool(test(cell)) for cell in filled) > len(filled)


def _quoted(names: Sequence[str]) -> str:
    return joined([f"'{name}'" for name in names])
