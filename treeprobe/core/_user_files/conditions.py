"""Loads what a user wrote for a condition, without comments, layout or other conditions.

The planner hashes this to decide what reruns, and the stimulus job expands it.
"""

from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from treeprobe.core._design.columns import CONDITION, SENTENCE, column_name
from treeprobe.core._design.factors import cell_name
from treeprobe.core._design.materials import Layout
from treeprobe.core._design.suites import SuiteOutline
from treeprobe.core._language.words import look_of
from treeprobe.core._stored.hashes import digest_of
from treeprobe.core._user_files.layouts import guess_keys, passages_in, spelled_keys
from treeprobe.core._user_files.numbers import Decimal
from treeprobe.core._user_files.passages import Passage
from treeprobe.core._user_files.sheets import Sheet, read_sheet
from treeprobe.core._user_files.suites import SUITE_SUFFIXES, read_suite
from treeprobe.core._user_files.yaml_files import read_yaml
from treeprobe.core.errors import TreeprobeError, raise_if_any, suggest

TEMPLATE_SUFFIXES = (".yaml", ".yml")
_MOST_CONDITIONS = 500


@dataclass
class Source:
    path: Path
    templates: dict[str, Any] | None = None  # with its word lists written out
    rows: dict[int, dict[str, str]] = field(default_factory=dict)  # by row number
    problems: list[str] = field(default_factory=list)
    word_lists: Path | None = None
    passages: dict[int, Passage] = field(default_factory=dict)  # of the rows of a suite or layout
    suite: SuiteOutline | None = None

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
    if path.suffix.lower() in SUITE_SUFFIXES:
        suite = read_suite(path)
        return _from_passages(path, suite.passages, [], suite.outline)
    if layout and layout.conditions:
        sheet = read_sheet(path, layout.text_columns, decimal)
        if taken := [name for name in factors if name in sheet.columns]:
            raise TreeprobeError(
                f"{path}: the columns are the conditions, so '{taken[0]}' cannot make them up. "
                "Give each condition its 'predictors'."
            )
        return _from_passages(path, passages_in(sheet, layout, ()), sheet.problems)
    sheet = _long_sheet(path, decimal, layout)
    given = sheet.columns.pop((layout and layout.condition) or CONDITION, None)
    names = _with_factors(path, sheet, given, factors)
    passages = list(passages_in(sheet, layout, names or ())) if layout else []
    sources: dict[str | None, Source] = {}
    spellings: dict[str, str] = {}
    for index, number in enumerate(sheet.row_numbers):
        name = names[index] if names else None
        if name == "":
            sheet.problems.append(f"{path}, row {number}: the condition is empty. Fill it in.")
        elif name and (first := spellings.setdefault(look_of(name), name)) != name:
            sheet.problems.append(
                f"{path}, row {number}: the condition {name!r} is {first!r} in an earlier row. "
                "Spell them alike."
            )
        else:
            source = sources.setdefault(name, Source(path, problems=sheet.problems))
            if passages:
                _add(source, number, passages[index])
            else:
                source.rows[number] = {k: v[index] for k, v in sheet.columns.items() if v[index]}
    if not sources:
        raise TreeprobeError(*sheet.problems or [f"{path}: the table has no sentences."])
    return sources


def _long_sheet(path: Path, decimal: Decimal, layout: Layout | None) -> Sheet:
    """One with a row for each sentence. If it seems to be another kind, the error has its keys."""
    if layout:
        return read_sheet(path, [*layout.text_columns, *filter(None, [layout.condition])], decimal)
    try:
        return read_sheet(path, [SENTENCE], decimal)
    except TreeprobeError as error:
        if not (keys := guessed_keys(path, decimal)):
            raise
        raise TreeprobeError(
            f"{error} To read it as it is, run 'treeprobe init DIR --from FILE', or put this into "
            f"study.yaml and mend what is guessed wrongly:\n\n"
            + spelled_keys({"stimuli": path.name, **keys})
        ) from error


def guessed_keys(path: Path, decimal: Decimal = "auto") -> dict[str, object]:
    """Those of study.yaml that a table with no `sentence` column seems to need."""
    with suppress(TreeprobeError):
        sheet = read_sheet(path, [], decimal)
        return {} if SENTENCE in sheet.columns else guess_keys(sheet)
    return {}


def _from_passages(
    path: Path, passages: Iterable[Passage], problems: list[str], suite: SuiteOutline | None = None
) -> dict[str | None, Source]:
    sources: dict[str | None, Source] = {}
    for passage in passages:
        source = sources.setdefault(passage.condition, Source(path, problems=problems, suite=suite))
        _add(source, len(source.rows) + 1, passage)
    if not sources:
        raise TreeprobeError(*problems or [f"{path}: the table has no sentences."])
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
                problems.append(f"{place}: the factor is empty. Fill it in.")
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
            (name, source.digest, list(source.rows), len(source.problems))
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
