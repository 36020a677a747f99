"""What is found about a study's surprisal, beside its verdicts."""

from collections.abc import Mapping
from typing import Any, Self

from treeprobe._internal.design.suites import SuiteOutline
from treeprobe._internal.findings.differences import LabelledResult
from treeprobe._internal.findings.fits import MeasureFits
from treeprobe._internal.models.piece_surprisals import SurprisalOrigin
from treeprobe._internal.records import Record


class RegionMean(Record):
    condition: str
    region: str
    example: str  # its words in the condition's first sentence
    mean: float
    # The mean under the verdicts' model, with its 95% interval. In a balanced design it is `mean`.
    estimate: float | None = None
    lower: float | None = None
    upper: float | None = None

    @property
    def shown(self) -> float:
        return self.mean if self.estimate is None else self.estimate


class Accuracy(Record):
    """Of one model on one claim, or on a suite. As published, its first prediction decides."""

    model: str
    claim: str = ""  # these two, for a table that is no suite
    region: str = ""
    failing: dict[str, list[str]] = {}  # the first few items that are wrong, with their sentences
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


class SurprisalFits(MeasureFits):
    origins: dict[str, SurprisalOrigin]
    suite: SuiteOutline | None = None
    means: list[RegionMean] = []  # under the first model, in the sentence's order
    accuracies: list[Accuracy] = []
    adjusted: list[LabelledResult] = []  # the distance's claims, with surprisal as a covariate
    covariate: str = ""  # the region of that surprisal

    def stored(self, name: str) -> dict[str, Any]:
        own = _renamed(self.plain(), _KEYS)
        if "comparisons" in own:
            own["comparisons"] = [_renamed(each, _KEYS) for each in own["comparisons"]]
        return {"by_region": own.pop("analyses"), name: own}

    @classmethod
    def from_stored(cls, name: str, content: Mapping[str, Any]) -> Self | None:
        if not content.get(name):
            return None
        names = {key: field for field, key in _KEYS.items()}
        own = _renamed(content[name], names)
        if "agreements" in own:
            own["agreements"] = [_renamed(each, names) for each in own["agreements"]]
        return cls(analyses=content["by_region"], **own)


# What fits.json calls these fields.
_KEYS = {
    "by_source": "by_model", "agreements": "comparisons",
    "first": "distance", "second": "surprisal",
}  # fmt: skip


def _renamed(values: Mapping[str, Any], names: Mapping[str, str]) -> dict[str, Any]:
    return {names.get(key, key): value for key, value in values.items()}


def outcome_rows(found: SurprisalFits) -> list[dict[str, object]]:
    return [
        {
            "model": each.model,
            "suite": found.suite and found.suite.name,
            "item": item,
            "correct": is_right,
            **({"claim": each.claim, "region": each.region} if each.claim else {}),
        }
        for each in found.accuracies
        for item, is_right in each.outcomes.items()
    ]
