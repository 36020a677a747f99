"""Loads what a user wrote for a condition, without comments, layout or other conditions.

The planner hashes this to decide what reruns, and the stimulus job expands it.
"""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from treeprobe.core.errors import TreeprobeError, raise_if_any, suggest
from treeprobe.core.files import digest_of
from treeprobe.core.numbers import Decimal
from treeprobe.core.sheets import read_sheet
from treeprobe.core.text_files import read_yaml

TEMPLATE_SUFFIXES = (".yaml", ".yml")


@dataclass
class Source:
    path: Path
    templates: dict[str, Any] | None = None  # with its word lists written out
    rows: dict[int, dict[str, str]] = field(default_factory=dict)  # by row number
    problems: list[str] = field(default_factory=list)

    @property
    def digest(self) -> str:
        return digest_of([self.templates, list(self.rows.values())])


def load_sources(path: Path, decimal: Decimal = "auto") -> dict[str | None, Source]:
    """A file's conditions, by name. A file with no condition column has one, under None."""
    if path.suffix.lower() in TEMPLATE_SUFFIXES:
        return {None: Source(path, _with_word_lists(path))}
    sheet = read_sheet(path, ["sentence"], decimal)
    names = sheet.columns.pop("condition", None)
    sources: dict[str | None, Source] = {}
    spellings: dict[str, str] = {}
    for index, number in enumerate(sheet.row_numbers):
        name = names[index] if names else None
        if name == "":
            sheet.problems.append(f"{path}, row {number}: the condition is empty. Fill it in.")
        elif name and (first := spellings.setdefault(name.lower(), name)) != name:
            sheet.problems.append(
                f"{path}, row {number}: the condition '{name}' is '{first}' in an earlier row. "
                "Spell them alike."
            )
        else:
            row = {key: values[index] for key, values in sheet.columns.items() if values[index]}
            sources.setdefault(name, Source(path, problems=sheet.problems)).rows[number] = row
    if not sources:
        raise TreeprobeError(*sheet.problems or [f"{path}: the table has no sentences."])
    return sources


def pick_source(sources: dict[str | None, Source], condition: str) -> Source:
    if source := sources.get(None) or sources.get(condition):
        return source
    raise TreeprobeError(
        f"{next(iter(sources.values())).path}: no row has the condition '{condition}'. "
        + suggest(condition, map(str, sources))
    )


def _with_word_lists(path: Path) -> dict[str, Any]:
    """Replace each slot that names a list by the list, so that unused lists do not count."""
    content = read_yaml(path)
    lists = content.pop("lists", {})
    if isinstance(lists, str):
        if not (path.parent / lists).is_file():
            raise TreeprobeError(f"{path}, key lists: there is no file {path.parent / lists}.")
        lists = read_yaml(path.parent / lists)
    if not isinstance(lists, dict):
        raise TreeprobeError(f"{path}, key lists: expected a file name, or lists by name.")
    templates = content.get("templates")
    problems = []
    for owner in [content, *(templates if isinstance(templates, list) else [templates])]:
        slots = owner.get("slots") if isinstance(owner, dict) else None
        for slot, value in slots.items() if isinstance(slots, dict) else ():
            if isinstance(value, str) and value in lists:
                owner["slots"][slot] = lists[value]
            elif isinstance(value, str):
                problems.append(
                    f"{path}, slot {slot}: there is no list '{value}'. {suggest(value, lists)} "
                    f"For the word itself, write [{value}]."
                )
    raise_if_any(problems)
    return content
