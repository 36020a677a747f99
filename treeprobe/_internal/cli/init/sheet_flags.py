"""The flags of `treeprobe init` that say how to read a table, and their keys in study.yaml."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Self

from treeprobe._internal.design.columns import CONDITION, SENTENCE, column_name
from treeprobe._internal.design.materials import Decimal, Layout
from treeprobe._internal.design.suites import ITEM
from treeprobe._internal.errors import TreeprobeError
from treeprobe._internal.language.words import clean_text
from treeprobe._internal.settings import validate

_IN_REGIONS = re.compile(r"([^=]+)=(.*\+.*)")


@dataclass(frozen=True)
class Flags:
    sheet: str = ""
    decimal: Decimal = "auto"
    sentence: str = ""
    regions: Sequence[str] = ()
    conditions: Sequence[str] = ()
    condition: str | None = None  # these two are None if not given, and '' for no column
    item: str | None = None
    subitems: bool = False
    factors: Sequence[str] = ()
    fill_down: Sequence[str] = ()
    leave_out: Sequence[str] = ()

    def with_column_names(self) -> Self:
        """With headings as a sheet's columns are called. Those of `conditions` name them too."""
        factors = list(dict.fromkeys(map(column_name, self.factors)))
        condition = CONDITION if CONDITION in factors else self.condition
        return replace(
            self,
            sentence=column_name(self.sentence),
            regions=list(map(column_name, self.regions)),
            fill_down=list(map(column_name, self.fill_down)),
            condition=condition and column_name(condition),
            item=self.item and column_name(self.item),
            factors=[name for name in factors if name != CONDITION],
        )

    @property
    def names_sentences(self) -> bool:
        return bool(self.sentence or self.regions or self.conditions)

    @property
    def names_design(self) -> bool:
        """Whoever names both the items and the conditions has settled which rows are meant."""
        return self.item is not None and bool(self.condition or self.factors or self.conditions)

    @property
    def columns(self) -> list[str]:
        """Those that the flags name."""
        layout = self.layout()
        own = [n for n in layout.columns if self.names_sentences or n not in layout.text_columns]
        return [*own, *filter(None, [self.item, self.condition]), *self.factors]

    def layout(self) -> Layout:
        return validate(Layout, self.layout_keys(), "The flags")

    def layout_keys(self) -> dict[str, object]:
        """Only those that differ from what the headings say by themselves."""
        left_out: dict[str, list[str]] = {}
        for entry in self.leave_out:
            column, sign, value = entry.partition("=")
            if not (column and sign):
                raise TreeprobeError(
                    f"--leave-out {entry}: expected COLUMN=VALUE, as in condition=filler."
                )
            left_out.setdefault(column_name(column), []).append(clean_text(value))
        keys = {
            "sheet": self.sheet,
            "item": self.item != ITEM and self.item,
            "subitems": "true" * self.subitems,
            "condition": (self.conditions or self.condition != CONDITION) and self.condition,
            "sentence": self.sentence != SENTENCE and self.sentence,
            "conditions": self._conditions(),
            "regions": list(self.regions),
            "fill_down": list(self.fill_down),
            "leave_out": left_out,
        }
        return {key: value for key, value in keys.items() if value}

    def _conditions(self) -> list[str] | dict[str, list[str]]:
        named = {}
        for entry in map(clean_text, self.conditions):
            parts = _IN_REGIONS.fullmatch(entry)
            named[parts[1].strip() if parts else entry] = parts[2].split("+") if parts else [entry]
        if len(set(map(column_name, named))) < len(self.conditions):
            raise TreeprobeError("--conditions: one is given twice. Give each its own name.")
        return named if any(own[1:] for own in named.values()) else list(named)

    def words(self) -> Iterator[str]:
        """As on a command line."""
        for name, value in vars(self).items():
            flag = "--" + name.replace("_", "-")
            if value == getattr(Flags, name):
                continue
            if value is True:
                yield flag
                continue
            values = [value] if isinstance(value, str) else value
            if any(each.startswith("-") for each in values):  # as the heading -wh does
                yield from (f"{flag}={each}" for each in values)
            elif name == "leave_out":
                yield from (word for each in values for word in (flag, each))
            elif values:
                yield from (flag, *values)
