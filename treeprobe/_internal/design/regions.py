"""What a study asks about surprisal."""

from collections.abc import Mapping

from treeprobe._internal.design.plans import AnalysisPlan
from treeprobe._internal.records import Record

WHOLE_SENTENCE = "sentence"
JOIN = " + "


class SurprisalPlan(Record):
    """A claim's `pair` is its region, or several with JOIN between them."""

    analysis: AnalysisPlan
    region: str = WHOLE_SENTENCE  # of a claim that names none
    models: list[str] = []  # the first gives the verdicts
    is_covariate: bool = False  # of distance, in a second analysis
    decoder: str = ""  # the first model, if it is one

    @property
    def regions_needed(self) -> dict[str, list[str]]:
        """The conditions that must have each."""
        needed: dict[str, dict[str, None]] = {name: {} for name in self.region.split(JOIN)}
        for claim in self.analysis.hypotheses:
            for name in claim.pair.split(JOIN):
                needed.setdefault(name, {}).update(dict.fromkeys(claim.weights))
        return {name: list(own) for name, own in needed.items()}


def is_same_contrast(first: Mapping[str, float], second: Mapping[str, float]) -> bool:
    return first == second or first == {cell: -weight for cell, weight in second.items()}
