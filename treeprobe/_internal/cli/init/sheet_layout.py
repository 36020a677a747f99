"""Settles how `treeprobe init` reads a table, or else shows the flags that would."""

import shlex
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from tabulate import tabulate

from treeprobe._internal.cli.init.sheet_flags import Flags
from treeprobe._internal.cli.init.sheet_readings import Reading, readings_of
from treeprobe._internal.design.columns import CONDITION, SENTENCE, reserved_names
from treeprobe._internal.design.suites import ITEM
from treeprobe._internal.errors import TreeprobeError, raise_if_any
from treeprobe._internal.inputs.conditions import Source, load_sources, require_few_conditions
from treeprobe._internal.inputs.json_files import JSON_SUFFIXES
from treeprobe._internal.inputs.layouts import laid_out
from treeprobe._internal.inputs.sheets import NoHeadingError, Sheet, read_sheet
from treeprobe._internal.inputs.stimuli import Stimuli
from treeprobe._internal.inputs.workbooks import SeveralSheetsError
from treeprobe._internal.language.sentences import Sentence
from treeprobe._internal.running.warnings import counted, listed

MOST_OFFERED = 4
MOST_COLUMNS_SHOWN = 40
VALUES_SHOWN = 3
FLAGS = """\
These flags say how to read it:

  --sentence COLUMN         the column that holds each row's sentence
  --regions COLUMN ...      or the columns that make up that sentence, in order
  --conditions COLUMN ...   or the columns that each hold one condition's sentence
                            (NAME=COLUMN+COLUMN puts a sentence together from several)
  --condition COLUMN        the column that names each row's condition
  --factors COLUMN ...      or the columns whose combinations are the conditions
  --item COLUMN             the column that says which rows belong together ('' if none does)
  --subitems                take 1a and 1b as item 1 (with that column as --condition too,
                            a and b are the conditions)
  --fill-down COLUMN ...    the columns in which an empty cell means the one above it
  --leave-out COLUMN=VALUE  rows that are no part of the study, such as fillers"""


def settled(source: Path, given: Flags, command: Sequence[str]) -> Flags:
    """All the flags that read a table. `command` is the start of those that a refusal offers."""
    given = given.with_column_names()
    try:
        sheet = _sheet_in(source, given)
    except SeveralSheetsError as error:
        lines = (shlex.join([*command, *replace(given, sheet=n).words()]) for n in error.names)
        raise TreeprobeError(
            f"{source}: {len(error.names)} sheets hold a table, so nothing was written. Choose "
            "the one with the study's sentences:\n\n  " + "\n  ".join(lines)
        ) from error
    raise_if_any(sheet.problems + reserved_names(given.factors))
    if not laid_out(sheet, given.layout(), source).row_numbers:
        raise TreeprobeError(f"{source}: the table has no sentences.")
    readings = readings_of(sheet, replace(given, sheet=sheet.name))
    if source.suffix.lower() in JSON_SUFFIXES:
        readings = [each for each in readings if each.flags.conditions and not each.flags.factors]
        if not readings and given.names_sentences:
            raise TreeprobeError(
                f"{source}: in JSON, each line must hold an item, with --conditions for the keys "
                "of its sentences. For any other layout, save the table as CSV."
            )
    if len(readings) == 1 and not readings[0].doubts:
        return readings[0].flags
    doubts = next((each.doubts for each in readings if each.doubts), ())
    usual = "It can be read in several ways." if readings else _lack(sheet, given)
    parts = [
        f"{source}: the layout is in doubt, so nothing was written.",
        "\n".join(f"  {doubt}" for doubt in doubts or [usual]),
        f"Its columns, over {counted(len(sheet.row_numbers), 'row')}:\n\n{_columns(sheet)}",
    ]
    if offers := list(_offers(source, readings, command))[:MOST_OFFERED]:
        parts += ["If one of these commands gives your design, run it:", *offers]
    elif readings:  # a fault in the cells keeps each from working, so name that
        conditions_in(source, readings[0].flags)
    raise TreeprobeError("\n\n".join([*parts, FLAGS]))


def conditions_in(
    source: Path, flags: Flags, remove_notation: bool = False, spaces: bool = True
) -> tuple[dict[str, list[Sentence]], list[Source]]:
    """The sentences as a run will read them."""
    layout = flags.layout() if flags.layout_keys() else None
    sources = load_sources(source, flags.decimal, (), flags.factors, layout)
    require_few_conditions(sources, source)
    stimuli = {
        str(n): Stimuli(own, spaces, _remove_notation=remove_notation) for n, own in sources.items()
    }
    conditions = {name: each.expand() for name, each in stimuli.items()}
    raise_if_any(list(dict.fromkeys(p for each in stimuli.values() for p in each.problems)))
    return conditions, list(sources.values())


def _sheet_in(source: Path, given: Flags) -> Sheet:
    """Its headings are those that the flags name, or else those that treeprobe knows."""
    if given.columns:
        return read_sheet(source, given.columns, given.decimal, given.sheet)
    sheet = read_sheet(source, [], given.decimal, given.sheet)
    for heading in (SENTENCE, CONDITION, ITEM):
        with suppress(NoHeadingError):
            is_there = heading in sheet.columns
            return sheet if is_there else read_sheet(source, [heading], given.decimal, sheet.name)
    return sheet


def _lack(sheet: Sheet, given: Flags) -> str:
    if given.names_sentences or SENTENCE in sheet.columns:
        return "A study needs two or more conditions, and no column is known to name them."
    return "No column is headed 'sentence', and no others plainly hold two or more conditions."


def _columns(sheet: Sheet) -> str:
    rows = []
    for name, cells in list(sheet.columns.items())[:MOST_COLUMNS_SHOWN]:
        values = [_short(cell, 32) or "(empty)" for cell in dict.fromkeys(cells)]
        shown = " | ".join(values[:VALUES_SHOWN] + ["..."] * (len(values) > VALUES_SHOWN))
        rows.append([shlex.quote(name), counted(len(values), "value"), shown])
    lines = tabulate(rows, tablefmt="plain", disable_numparse=True).splitlines()
    if more := list(sheet.columns)[MOST_COLUMNS_SHOWN:]:
        lines.append(f"and {listed(more)}")
    return "\n".join(f"  {line}" for line in lines)


def _offers(source: Path, readings: Iterable[Reading], command: Sequence[str]) -> Iterator[str]:
    """A command for each reading that works and gives a design of its own, with that design."""
    seen = set()
    for reading in readings:
        with suppress(TreeprobeError):
            conditions, _ = conditions_in(source, reading.flags)
            design = _design(conditions, reading)
            if design not in seen:
                seen.add(design)
                yield f"  {shlex.join([*command, *_needed(reading).words()])}\n{design}"


def _needed(reading: Reading) -> Flags:
    """Its flags, but for an empty --item that settles nothing."""
    if not reading.flags.item:
        shorter = replace(reading.flags, item=None)
        same, *others = readings_of(reading.whole, shorter)
        if same.flags == reading.flags and not (same.doubts or others):
            return shorter
    return reading.flags


def _design(conditions: dict[str, list[Sentence]], reading: Reading) -> str:
    everything = [each for own in conditions.values() for each in own]
    items = {each.covariates[ITEM] for each in everything if ITEM in each.covariates}
    left_out = len(reading.whole.row_numbers) - len(reading.sheet.row_numbers)
    counts = [
        counted(len(everything), "sentence"),
        counted(len(items), "item") if items else "no items",
        f"{counted(left_out, 'row')} left out" * bool(left_out),
    ]
    lines = [
        f"{counted(len(conditions), 'condition')}: {listed(list(conditions))}",
        ", ".join(filter(None, counts)),
        *(f"{name}: {_short(own[0].text, 80)}" for name, own in [*conditions.items()][:2]),
    ]
    return "\n".join(f"      {line}" for line in lines)


def _short(text: str, most: int) -> str:
    return text if len(text) <= most else f"{text[: most - 3]}..."
