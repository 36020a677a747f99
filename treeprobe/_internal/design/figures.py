"""How a study wants its figures: their width, their files, and the conditions' labels and order."""

import re
from collections.abc import Iterable, Mapping
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator

from treeprobe._internal.design.column_key import ColumnName
from treeprobe._internal.design.factors import Factors
from treeprobe._internal.settings import OneOrMore, Settings

NARROWEST, WIDEST = 2.6, 20  # inches
_IN_AN_INCH = {"in": 1, "cm": 2.54, "mm": 25.4, "pt": 72.27}


def _inches(given: Any) -> float:
    match = re.fullmatch(r"(\d*\.?\d+)\s*(in|cm|mm|pt)?", str(given).strip().lower())
    inches = float(match[1]) / _IN_AN_INCH[match[2] or "in"] if match else 0
    if not NARROWEST <= inches <= WIDEST:
        raise ValueError(
            f"expected a width of {NARROWEST} to {WIDEST} inches, written as in 3.3 in, 8.5 cm or "
            f"85 mm; found '{given}'."
        )
    return inches


_Format = Annotated[
    Literal["pdf", "svg", "png", "tiff"], BeforeValidator(lambda name: str(name).lower())
]


class FigureSettings(Settings):
    width: Annotated[float, BeforeValidator(_inches)] | None = None
    format: OneOrMore[_Format] = ["pdf"]
    labels: dict[str, str] = {}  # of conditions, factors and their levels
    order: OneOrMore[str] = []  # of conditions and levels; any others follow
    ordered: OneOrMore[ColumnName] = []  # the factors whose levels a line may join
    panels: ColumnName = ""  # the factor whose levels split the figure by region

    def label(self, name: str) -> str:
        """Also of a claim's side, such as (A - B), in which each name gets its label."""
        if name in self.labels or not self.labels:
            return self.labels.get(name, name)
        names = "|".join(map(re.escape, sorted(self.labels, key=len, reverse=True)))
        whole = rf"(?:^|(?<=\()|(?<= [-+&×] )|(?<= in ))(?:{names})(?=$|\)| [-+&] | in )"
        return re.sub(whole, lambda found: self.labels[found[0]], name)

    def in_order(self, names: Iterable[str]) -> list[str]:
        """Each once. Those that `order` lacks follow, by their size if they are numbers."""
        places, own = {name: at for at, name in enumerate(self.order)}, list(dict.fromkeys(names))
        if are_numbers(own):
            own.sort(key=float)
        return sorted(own, key=lambda name: places.get(name, len(places)))

    def for_design(self, conditions: Iterable[str], factors: Factors) -> "FigureSettings":
        """With the conditions in `order` too, where that names only their levels."""
        places = {name: at for at, name in enumerate(self.order)}

        def first_place(levels: Mapping[str, str]) -> int:
            return min(places.get(level, len(places)) for level in levels.values())

        named = sorted(
            (f for f in factors.values() if first_place(f) < len(places)), key=first_place
        )
        by_level = sorted(
            conditions, key=lambda n: [places.get(f.get(n, ""), len(places)) for f in named]
        )
        return (
            self.model_copy(update={"order": list(dict.fromkeys([*self.order, *by_level]))})
            if named
            else self
        )


def are_numbers(names: Iterable[str]) -> bool:
    return all(re.fullmatch(r"-?\d+(\.\d+)?", name) for name in names)
