"""The model behind the verdicts, and what they generalise over."""

from typing import Literal

from treeprobe._internal.findings.fitted_models import FitSummary, RefitInR
from treeprobe._internal.records import Record
from treeprobe._internal.running.warnings import joined

# The templates' slots; the `items`; columns that look like units; or a formula of the user's.
UnitSource = Literal["slots", "named", "detected", "formula"]
Relation = Literal["crossed", "partly nested", "nested", ""]  # to condition


class Unit(Record):
    """Something that was sampled, and of which another study would have other levels."""

    name: str
    levels: int
    label: str = ""  # in the plural
    relation: Relation = ""

    def __str__(self) -> str:
        return f"{self.levels:,} {self.plural}"

    @property
    def plural(self) -> str:
        is_noun = self.name in ("item", "frame", "sentence", "participant", "subject", "verb")
        return self.label or (f"{self.name}s" if is_noun else f"levels of {self.name}")


class ConditionMean(Record):
    condition: str
    mean: float
    lower: float | None = None
    upper: float | None = None
    items: dict[str, float] = {}  # the mean of each level of `VerdictModel.plotted_unit`


class VerdictModel(Record):
    formula: str
    units: list[Unit] = []
    source: UnitSource = "slots"
    rows: int = 0
    sd: float | None = None  # of a row about the mean of its cell: the unit of effect sizes
    is_binary: bool = False
    probes: list[str] = []  # the seeds that are pooled
    notes: list[str] = []
    means: list[ConditionMean] = []
    plotted_unit: str = ""
    fits: list[FitSummary] = []  # one, or for a 0/1 response one for each set of conditions
    for_r: RefitInR | None = None

    @property
    def is_override(self) -> bool:
        return self.source == "formula"

    @property
    def generalises_over(self) -> str:
        return joined(list(map(str, self.units)))
