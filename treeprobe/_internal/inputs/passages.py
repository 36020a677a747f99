"""Stimuli whose sentences come in regions, as every reader of published materials gives them."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from treeprobe._internal.design.columns import WHOLE_SENTENCE, column_name

Regions = list[tuple[str, str]]  # each one's name, and its text with any space before it

_CLINGS = re.compile(r"[,;:!?)\]]|\.(?!\d)|('s|n't)\b")


@dataclass
class Passage:
    condition: str
    place: str  # within its file
    covariates: dict[str, str]
    regions: Regions

    @property
    def text(self) -> str:
        return "".join(text for _, text in self.regions).strip()


def as_prose(names: Iterable[str], cells: Iterable[str]) -> Regions:
    """With a space between the regions, but before a comma and the like."""
    return [
        (name, " " * (bool(text) and not _CLINGS.match(text)) + text)
        for name, text in zip(names, cells, strict=True)
    ]


def region_names(labels: Iterable[str]) -> list[str]:
    """Names that a study can use. One that is empty, taken or a number gets its place added."""
    names: list[str] = []
    for number, label in enumerate(labels, start=1):
        name = column_name(label)
        is_taken = name in (*names, WHOLE_SENTENCE) or (name.isdigit() and name != str(number))
        names.append(f"{name or 'region'}_{number}" if is_taken or not name else name)
    return names
