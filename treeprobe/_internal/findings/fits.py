"""All that is found about a study, measure by measure: the content of fits.json."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from pydantic import Field

from treeprobe._internal.design.measure import Measure
from treeprobe._internal.findings.analyses import SiteAnalysis
from treeprobe._internal.findings.differences import ContrastLabel, LabelledResult
from treeprobe._internal.records import Record
from treeprobe._internal.storage.stamps import read_record, write_record


class Agreement(Record):
    """One contrast under two measures. The items' effects have the first one's direction."""

    first: LabelledResult
    second: LabelledResult
    is_aligned: bool = True  # or the second is the first's opposite
    unit: str = ""  # in the plural
    column: str = ""  # that unit's
    effects: dict[str, tuple[float, float]] = {}  # by item, under each measure
    correlation: float | None = None
    lower: float | None = None
    upper: float | None = None
    rank_correlation: float | None = None


class ItemEffects(Record):
    """One claim's raw effect in each item. Any sampled unit can stand for the items."""

    source: str
    site: str
    condition: str
    baseline: str
    by_unit: dict[str, dict[str, float]]  # only the units whose levels have all its conditions


class MeasureFits(Record):
    """What is found under one measure. A measure's `results.py` may add to it."""

    analyses: list[SiteAnalysis]
    by_source: dict[str, list[LabelledResult]] = {}  # every claim
    agreements: list[Agreement] = []  # with the study's first measure
    item_effects: list[ItemEffects] = []
    precision: dict[str, str] = {}  # by source, where its table does not say
    model_rows: Any = Field(default=None, exclude=True)  # a DataFrame, with a file of its own

    @property
    def main(self) -> list[SiteAnalysis]:
        """The first source's, which the verdicts rest on."""
        return [each for each in self.analyses if each.source == self.analyses[0].source]

    def effects_of(self, site: str, claim: ContrastLabel) -> list[ItemEffects]:
        """Under each source, the first one first."""
        key = site, claim.condition, claim.baseline
        return [own for own in self.item_effects if (own.site, own.condition, own.baseline) == key]

    def stored(self, name: str) -> dict[str, Any]:
        """The keys that the measure of this name has in fits.json."""
        return {f"{name}_fits": self.plain()}

    @classmethod
    def from_stored(cls, name: str, content: Mapping[str, Any]) -> Self | None:
        """None if the file does not have the measure."""
        return cls(**own) if (own := content.get(f"{name}_fits")) else None


@dataclass
class Fits:
    measures: dict[str, MeasureFits]  # by name, in the study's order

    @property
    def first(self) -> MeasureFits:
        return next(iter(self.measures.values()))

    def site_prefix(self, measure: str) -> str:
        """What tells a further measure's sites from the first one's, in the model's rows."""
        return "" if self.measures[measure] is self.first else f"{measure}: "

    def save(self, path: Path) -> None:
        content: dict[str, Any] = {"analyses": []}  # a key that every such file has
        for name, own in self.measures.items():
            content |= own.stored(name)
        write_record(path, "fits", content)

    @classmethod
    def load(cls, path: Path, measures: Iterable[Measure]) -> "Fits":
        """Those of the `measures` that the file has."""
        content = read_record(path, "fits")
        found = {
            each.name: each.part("results", MeasureFits).from_stored(each.name, content)
            for each in measures
        }
        return cls({name: own for name, own in found.items() if own})
