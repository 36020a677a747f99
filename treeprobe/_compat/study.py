"""What a `Study` had while distance was its only measure, and the former names of its keys.

Importing this adds them to the class. `distance_of(study)` and `stage_settings` replace them.
"""

from collections.abc import Callable
from typing import Any

from treeprobe._internal.design import defaults
from treeprobe._internal.design.measure import known_measures
from treeprobe._internal.measures.distance.keys import PairKeys
from treeprobe._internal.measures.distance.planning import distance_of
from treeprobe._internal.project.stage_settings import design_of, reading_of
from treeprobe._internal.project.study import Study, study_file_keys
from treeprobe._internal.project.study_keys import AnalysisKeys

Pair, Analysis, StudyFile = PairKeys, AnalysisKeys, study_file_keys(known_measures())
NULL_RANK = defaults.RANK


def hypotheses_of(study: Study) -> list[dict[str, Any]]:
    return [
        {"pair": each.site, "condition": each.condition, "baseline": each.baseline}
        | {"sign": each.sign, **({"weights": each.weights} if each.is_interaction else {})}
        for each in distance_of(study).plan().analysis.hypotheses
    ]


def _published(study: Study) -> dict[str, Any] | None:
    published = distance_of(study).published_results
    return published.model_dump() if published else None


_PROPERTIES: dict[str, Callable[[Study], object]] = {
    "reading": lambda study: reading_of(study).plain(),
    "design": lambda study: design_of(study).plain(),
    "hypotheses": hypotheses_of,
    "published": _published,
    "pairs": lambda study: distance_of(study).pairs,
    "probes": lambda study: distance_of(study).probes.by_name,
    "node_counts": lambda study: distance_of(study).node_counts,
}
for _name, _getter in _PROPERTIES.items():
    setattr(Study, _name, property(_getter))
