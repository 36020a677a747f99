"""What is found about distance, beside its verdicts."""

from collections.abc import Mapping, Sequence
from itertools import product
from typing import Annotated, Any, Self

from treeprobe._internal.findings.analyses import FittedMean
from treeprobe._internal.findings.differences import Difference, LabelledResult
from treeprobe._internal.findings.fits import MeasureFits
from treeprobe._internal.findings.probes import ProbeGroup
from treeprobe._internal.records import stored_as


class DistanceFits(MeasureFits):
    robustness: list[LabelledResult] = []  # every claim under every group of probes
    robustness_unfiltered: list[LabelledResult] = []
    # The first group comes first, and no null reference is among them.
    probe_groups: Annotated[list[ProbeGroup], stored_as("probe_groups", "kinds")] = []
    probe_warnings: list[str] = []

    def stored(self, name: str) -> dict[str, Any]:
        return self.plain()

    @classmethod
    def from_stored(cls, name: str, content: Mapping[str, Any]) -> Self | None:
        own = {key: value for key, value in content.items() if key in {*cls.model_fields, "kinds"}}
        return cls(**own) if own["analyses"] else None


def published_difference(lines: Sequence[FittedMean], contrast: Difference) -> float | None:
    """The one that published coefficients imply, at the same linear distances."""
    means = {(point.condition, point.linear_distance): point.mean for point in lines}
    weights, distances = contrast.all_weights, contrast.distances
    if not distances or not means.keys() >= {*product(weights, distances)}:
        return None
    return sum(w * means[name, d] for name, w in weights.items() for d in distances) / len(
        distances
    )
