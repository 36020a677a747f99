"""What is found about a study's surprisal, beside its verdicts."""

from treeprobe._internal.design.suites import SuiteOutline
from treeprobe._internal.findings.differences import Evidence
from treeprobe._internal.measures.surprisal.tables import SurprisalOrigin
from treeprobe._internal.records import Record


class RegionMean(Record):
    condition: str
    region: str
    example: str  # its words in the condition's first sentence
    mean: float


class Accuracy(Record):
    """Of one model on a suite. As in the published results, its first prediction decides."""

    model: str
    outcomes: dict[str, bool]  # by item
    by_prediction: list[float]
    by_all: float  # the share of items for which every prediction holds
    lower: float  # Wilson's 95% interval
    upper: float

    @property
    def right(self) -> int:
        return sum(self.outcomes.values())

    @property
    def share(self) -> float:
        return self.right / len(self.outcomes)


class Agreement(Record):
    """One contrast under both measures. The items' effects have the distance's direction."""

    distance: Evidence
    surprisal: Evidence
    is_aligned: bool = True  # or the second is the first's opposite
    unit: str = ""  # in the plural
    effects: dict[str, tuple[float, float]] = {}  # by item: in distance, and in surprisal
    correlation: float | None = None
    lower: float | None = None
    upper: float | None = None
    rank_correlation: float | None = None


class SurprisalFindings(Record):
    origins: dict[str, SurprisalOrigin]
    suite: SuiteOutline | None = None
    by_model: dict[str, list[Evidence]] = {}  # every claim, with its region as its pair
    means: list[RegionMean] = []  # under the first model, in the sentence's order
    accuracies: list[Accuracy] = []
    comparisons: list[Agreement] = []
    adjusted: list[Evidence] = []  # the distance's claims, with surprisal as a covariate
    covariate: str = ""  # the region of that surprisal
