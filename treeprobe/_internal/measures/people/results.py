"""What is found about people's data, beside its verdicts."""

from treeprobe._internal.design.contrasts import Weights
from treeprobe._internal.findings.fits import Agreement, MeasureFits
from treeprobe._internal.records import Record


class PeopleOrigin(Record):
    """What became of their file's rows."""

    notes: list[str] = []
    warnings: list[str] = []
    effects: list[Weights] = []  # all that is known, if the file has only each item's effects


class Comparison(Agreement):
    """One contrast in a model, which is `first`, and in people."""

    measure: str  # the model's, as in "surprisal in bits"
    expected: int = 1  # -1 if a larger effect in the model should go with a smaller one in people
    reliability: float | None = None  # of people's effects by item

    @property
    def people_effect(self) -> float | None:
        """With the sides in the order of the model's claim."""
        estimate = self.second.estimate
        return estimate if self.is_aligned or estimate is None else -estimate

    @property
    def ceiling(self) -> float | None:
        """The correlation that a model would reach if it knew each item's true effect."""
        return None if self.reliability is None else float(self.reliability**0.5)

    @property
    def outcome(self) -> str:
        """Of the two verdicts."""
        product = self.first.direction * self.second.direction * (1 if self.is_aligned else -1)
        return {1: "agree", -1: "disagree", 0: "not both decided"}[product * self.expected]


class PeopleFits(MeasureFits):
    origin: PeopleOrigin = PeopleOrigin()
    participants: int = 0
    rows: int = 0
    item: str = "item"  # the stimuli's column, if they have none of that name
    comparisons: list[Comparison] = []
