"""What the report on distance is made from, and what its templates get for each word pair."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

import pandas as pd
import pyarrow as pa

from treeprobe._internal.design.columns import PAIR, PROBE
from treeprobe._internal.design.plans import ConditionOutline, Published, StudyOutline
from treeprobe._internal.findings.analyses import NullDistribution, SiteAnalysis
from treeprobe._internal.findings.differences import Difference, LabelledResult
from treeprobe._internal.findings.probes import ProbeOrigin
from treeprobe._internal.findings.scores import Scores
from treeprobe._internal.measures.distance.report.attachments import Attachment
from treeprobe._internal.measures.distance.results import DistanceFits
from treeprobe._internal.measures.distance.table import Distances
from treeprobe._internal.records import Record
from treeprobe._internal.report.sections import Section


@dataclass
class DistanceResults:
    study: StudyOutline
    table: pd.DataFrame
    fits: DistanceFits
    probes: dict[str, ProbeOrigin]  # none are known of a bare table
    with_trees: Sequence[Distances] = ()  # each condition's own table, under the first probe
    scores: Scores | None = None
    other_trees: Sequence[pa.Table] = ()  # under the other probes

    def rows_of(self, analysis: SiteAnalysis) -> pd.DataFrame:
        table = self.table
        return table[(table[PROBE] == analysis.source) & (table[PAIR] == analysis.site)]


class ExampleTree(Record):
    sentence: str
    in_mst: bool
    path_length: int
    squared_distance: float
    image: str


class ExampleTrees(ConditionOutline):
    name: str
    parses: list[ExampleTree]
    theory: str = ""  # the picture of its constituency tree
    nodes: int = 0


class DistanceSection(Section):
    published: Published | None = None
    examples: list[ExampleTrees] = []
    plotted: str = ""  # the label of the column that the figure of the rows shows
    by_group: dict[str, list[LabelledResult]] = {}  # the claims, by each group's first probe
    nulls_by_group: dict[str, list[NullDistribution]] = {}  # likewise
    attachments: list[Attachment] = []

    def published_difference(self, contrast: Difference) -> float | None:
        """The one that the published coefficients imply at the same distances."""
        lines = self.published_lines if self.published else []
        means = {(point.condition, point.linear_distance): point.mean for point in lines}
        weights, distances = contrast.all_weights, contrast.distances
        if not distances or not means.keys() >= {*product(weights, distances)}:
            return None
        total = sum(w * means[name, d] for name, w in weights.items() for d in distances)
        return total / len(distances)
