"""The model behind the verdicts, and what they generalise over."""

from collections.abc import Sequence
from typing import Literal

from treeprobe._internal.findings.fitted_models import FitSummary, RefitInR
from treeprobe._internal.records import Record
from treeprobe._internal.running.warnings import joined

# The templates' slots; the `items`; columns that look like units; or a formula of the user's.
UnitSource = Literal["slots", "named", "detected", "formula"]
Relation = Literal["crossed", "partly nested", "nested", ""]  # to condition
# The words that a suite's items share.
WORD_UNITS = {
    "word_before": "different words before the critical one",
    "critical_words": "different sets of critical words",
}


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
        usual = f"{self.name}s" if is_noun else WORD_UNITS.get(self.name, f"levels of {self.name}")
        return self.label or usual


def in_words(units: Sequence[Unit]) -> str:
    """As in '1,000 items, with 38 different words before the critical one'."""
    own, words = (
        joined([str(unit) for unit in units if (unit.name in WORD_UNITS) == is_word])
        for is_word in (False, True)
    )
    return ", with ".join(filter(None, [own, words]))


class ConditionMean(Record):
    condition: str
    mean: float
    lower: float | None = None
    upper: float | None = None
    items: dict[str, float] = {}  # the mean of each level of `VerdictModel.plotted_unit`


class VerdictModel(Record):
    """The whole table's. Each claim is tested under a model of its own conditions' rows."""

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
    fits: list[FitSummary] = []  # of the whole table; earlier releases could have several
    claim_models: list[str] = []  # for each claim, its test in words or as a formula
    for_r: RefitInR | None = None

    @property
    def is_override(self) -> bool:
        return self.source == "formula"

    @property
    def generalises_over(self) -> str:
        return in_words(self.units)
