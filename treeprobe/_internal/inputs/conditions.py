"""Loads what a user wrote for a condition, without comments, layout or other conditions.

The planner hashes this to decide what reruns, and the stimulus job expands it.
"""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from treeprobe._internal.design.columns import CONDITION, SENTENCE, column_name
from treeprobe._internal.design.factors import cell_name
from treeprobe._internal.design.materials import Decimal, Layout
from treeprobe._internal.design.suites import ITEM, SuiteOutline
from treeprobe._internal.errors import TreeprobeError, raise_if_any, suggest
from treeprobe._internal.inputs.layouts import (
    laid_out,
    layout_warnings,
    letters_of,
    passages_in,
    text_columns,
)
from treeprobe._internal.inputs.passages import Passage
from treeprobe._internal.inputs.sheets import NoHeadingError, Sheet, read_sheet
from treeprobe._internal.inputs.suites import SUITE_SUFFIXES, read_suite
from treeprobe._internal.inputs.yaml_files import read_yaml
from treeprobe._internal.language.words import look_of
from treeprobe._internal.running.warnings import joined
from treeprobe._internal.storage.hashes import digest_of

TEMPLATE_SUFFIXES = (".yaml", ".yml")
_MOST_CONDITIONS = 500
_FILL_IN = "Fill it in, or see 'fill_down' and 'leave_out' under 'layout' in study.yaml."


@dataclass
class Source:
    path: Path
    templates: dict[str, Any] | None = None  # with its word lists written out
    rows: dict[int, dict[str, str]] = field(default_factory=dict)  # by row number
    problems: list[str] = field(default_factory=list)
    word_lists: Path | None = None
    passages: dict[int, Passage] = field(default_factory=dict)  # of the rows of a suite or layout
    suite: SuiteOutline | None = None
    notes: list[str] = field(default_factory=list)  # on the parts of its file that are not read
    warnings: list[str] = field(default_factory=list)  # on a layout that may not be as meant
    other_text: list[str] = field(default_factory=list)  # the further columns that hold sentences

    def warnings_beside(self, contexts: Collection[str]) -> list[str]:
        """`contexts` are columns that the model does read."""
        unread = joined([f"'{name}'" for name in self.other_text if name not in contexts])
        return [
            f"The model does not read the text under {unread}. If that is a condition, or part of "
            "the sentence, add it to 'layout' in study.yaml. If it comes before the sentence, name "
            "it as the 'context' there."
        ] * bool(unread) + self.warnings

    @property
    def is_download(self) -> bool:
        """Such a file is named by its checksum, which the planner knows before it is there."""
        return self.path.parent.name == "downloads" and len(self.path.stem) == 64

    @property
    def digest(self) -> str:
        if self.is_download:
            return self.path.stem
        regions = [passage.regions for passage in self.passages.values()]
        return digest_of([self.templates, list(self.rows.values()), *regions])


def load_sources(
    path: Path,
    decimal: Decimal = "auto",
    homes: Sequence[Path] = (),
    factors: Sequence[str] = (),
    layout: Layout | None = None,
) -> dict[str | None, Source]:
    """A file's conditions, by name. A file with no condition column has one, under None.

    `homes` are the folders of a study and of those that it extends, the nearest first. The columns
    of a table that are among the `factors` make up its conditions, or split them.
    """
    if path.suffix.lower() in TEMPLATE_SUFFIXES:
        return {None: _with_word_lists(path, homes)}
    if path.suffix.lower() in SUITE_SUFFIXES and not (layout and layout.conditions):
        return _from_suite(path)
    return _from_sheet(path, _sheet_in(path, decimal, layout), factors, layout)


def _sheet_in(path: Path, decimal: Decimal, layout: Layout | None) -> Sheet:
    if layout:
        return laid_out(read_sheet(path, layout.columns, decimal, layout.sheet), layout, path)
    try:
        return read_sheet(path, [SENTENCE], decimal)
    except NoHeadingError as error:
        raise TreeprobeError(
            f"{error} To read the table as it is, run 'treeprobe init DIR --from FILE', which "
            "shows the ways to do so. Or say where the sentences are, under 'layout' in study.yaml."
        ) from error


def _from_sheet(
    path: Path, sheet: Sheet, factors: Sequence[str], layout: Layout | None
) -> dict[str | None, Source]:
    # Where the columns are the conditions, another column splits them only if the layout names it.
    keys = layout or Layout()
    column = keys.condition or CONDITION * (not keys.conditions)
    given = sheet.columns.get(column)
    if given and keys.subitems and column == (keys.item or ITEM):
        given = letters_of(given)
    elif column not in keys.text_columns:
        sheet.columns.pop(column, None)
    names = _with_factors(path, sheet, given, factors)
    warnings, other_text = layout_warnings(sheet, keys, names or ()), text_columns(sheet, keys)
    passages = list(passages_in(sheet, layout, names or (), factors)) if layout else []
    sources: dict[str | None, Source] = {}
    spellings: dict[str, str] = {}

    def source_of(name: str | None) -> Source:
        new = Source(
            path,
            problems=sheet.problems,
            notes=sheet.notes,
            warnings=warnings,
            other_text=other_text,
        )
        return sources.setdefault(name or None, new)

    for index, number in enumerate(sheet.row_numbers):
        name = names[index] if names else None
        if name == "":
            sheet.problems.append(f"{path}, row {number}: the condition is empty. {_FILL_IN}")
        elif name and (first := spellings.setdefault(look_of(name), name)) != name:
            sheet.problems.append(
                f"{path}, row {number}: the condition {name!r} is {first!r} in an earlier row. "
                "Spell them alike."
            )
        elif passages:
            for passage in passages[index]:
                _add(source_of(passage.condition), number, passage)
        else:
            source_of(name).rows[number] = {
                k: v[index] for k, v in sheet.columns.items() if v[index]
            }
    if not sources:
        raise TreeprobeError(*sheet.problems or [f"{path}: the table has no sentences."])
    return sources


def _from_suite(path: Path) -> dict[str | None, Source]:
    suite, sources = read_suite(path), dict[str | None, Source]()
    for passage in suite.passages:
        new = Source(path, suite=suite.outline, notes=suite.notes)
        source = sources.setdefault(passage.condition, new)
        _add(source, len(source.rows) + 1, passage)
    return sources


def _add(source: Source, number: int, passage: Passage) -> None:
    source.rows[number] = {SENTENCE: passage.text, **passage.covariates}
    source.passages[number] = passage


def _with_factors(
    path: Path, sheet: Sheet, names: list[str] | None, factors: Sequence[str]
) -> list[str] | None:
    columns = {name: sheet.columns[name] for name in factors if name in sheet.columns}
    problems = []
    for factor, levels in columns.items():
        spellings: dict[str, str] = {}
        for number, level in zip(sheet.row_numbers, levels, strict=True):
            place = f"{path}, row {number}, column {factor}"
            if not level:
                problems.append(f"{place}: the factor is empty. {_FILL_IN}")
            elif (first := spellings.setdefault(look_of(level), level)) != level:
                problems.append(
                    f"{place}: {level!r} is {first!r} in an earlier row. Spell them alike."
                )
    raise_if_any(problems)
    old = names or [""] * len(sheet.row_numbers)
    splitting = [
        own for own in columns.values() if len({*zip(old, own, strict=True)}) > len({*old})
    ]
    if not splitting:
        return names
    cells = zip(*filter(None, [names]), *splitting, strict=True)
    return [cell_name(cell) if all(cell) else "" for cell in cells]


def digest_of_files(files: Iterable[Mapping[str | None, Source]]) -> str:
    """Of all that `load_sources` gave, with the row numbers and faults that messages cite."""
    return digest_of(
        [
            (name, source.digest, list(source.rows), len(source.problems), *source.notes)
            + ((source.suite.plain(),) if source.suite else ())
            if not source.is_download
            else (name, source.digest)
            for sources in files
            for name, source in sources.items()
        ]
    )


def pick_source(sources: dict[str | None, Source], condition: str) -> Source:
    if source := sources.get(None) or sources.get(condition):
        return source
    raise TreeprobeError(
        f"{next(iter(sources.values())).path}: no row has the condition '{condition}'. "
        + suggest(condition, map(str, sources))
    )


def slots_of(source: Source) -> tuple[list[str], list[str]]:
    """The columns that its templates' slots give, and those of them that are `complete`.

    What is malformed is passed over: expanding the templates names the fault.
    """

    def names(value: object) -> list[str]:
        listed = value if isinstance(value, list | dict) else [value]
        return [column_name(each.partition(".")[0]) for each in listed if isinstance(each, str)]

    owners = _owners(source.templates or {})
    samples = [own["sample"] for own in owners if isinstance(own.get("sample"), dict)]
    return (
        [name for own in owners for name in names(own.get("slots"))],
        [name for sample in samples for name in names(sample.get("complete"))],
    )


def _owners(content: dict[str, Any]) -> list[dict[str, Any]]:
    """A template file, and each of its templates that has keys of its own."""
    templates = content.get("templates")
    owners = [content, *(templates if isinstance(templates, list) else [templates])]
    return [owner for owner in owners if isinstance(owner, dict)]


def require_few_conditions(names: Collection[object], place: object) -> None:
    if len(names) > _MOST_CONDITIONS:
        raise TreeprobeError(
            f"{place}: there are {len(names):,} conditions, and the limit is {_MOST_CONDITIONS}. "
            "If the column 'condition' holds ids, give it another heading, such as 'item'."
        )


def _nearest(name: str, beside: Path, homes: Sequence[Path]) -> Path:
    """The file that `beside` names, from the nearest study that has one in that place."""
    inside = [beside.parent.relative_to(home) for home in homes if beside.is_relative_to(home)]
    folder = min(inside, key=lambda each: len(each.parts), default=None)
    places = [home / folder / name for home in homes] if folder else []
    return next(filter(Path.is_file, places), beside.parent / name)


def _with_word_lists(path: Path, homes: Sequence[Path]) -> Source:
    """Replace each slot that names a list by the list, so that unused lists do not count."""
    content = read_yaml(path)
    lists, file = content.pop("lists", {}), None
    if isinstance(lists, str):
        if not (file := _nearest(lists, path, homes)).is_file():
            raise TreeprobeError(f"{path}, key lists: there is no file {file}.")
        lists = read_yaml(file)
    if not isinstance(lists, dict):
        raise TreeprobeError(f"{path}, key lists: expected a file name, or lists by name.")
    problems = []
    for owner in _owners(content):
        slots = owner.get("slots")
        for slot, value in slots.items() if isinstance(slots, dict) else ():
            if isinstance(value, str) and value in lists:
                owner["slots"][slot] = lists[value]
            elif isinstance(value, str):
                problems.append(
                    f"{path}, slot {slot}: there is no list '{value}'. {suggest(value, lists)} "
                    f"For the word itself, write [{value}]."
                )
    raise_if_any(problems)
    return Source(path, content, word_lists=file)
