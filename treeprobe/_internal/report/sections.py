"""What a study's report is made from, and what its templates get for each word pair."""

from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd
import pyarrow as pa

from treeprobe._internal.design.plans import ConditionOutline, Published, StudyOutline
from treeprobe._internal.findings.analyses import Control, Fits, SiteAnalysis
from treeprobe._internal.findings.design_check import DesignCheck
from treeprobe._internal.findings.differences import Evidence
from treeprobe._internal.findings.scores import Scores
from treeprobe._internal.measures.distance.report.attachments import Attachment
from treeprobe._internal.measures.distance.table import Distances, ProbeOrigin
from treeprobe._internal.records import Record


@dataclass
class StudyResults:
    study: StudyOutline
    design: DesignCheck
    table: pd.DataFrame
    fits: Fits
    probes: dict[str, ProbeOrigin]  # none are known of a bare table
    with_trees: Sequence[Distances] = ()  # each condition's own table, under the first probe
    scores: Scores | None = None
    surprisal: pd.DataFrame | None = None  # by region
    other_trees: Sequence[pa.Table] = ()  # under the other probes


class Cell(Record):
    """How many of a condition's sentences, at one linear distance, have the expected path."""

    condition: str
    linear_distance: int
    recovered: int
    total: int
    published_recovered: int | None = None
    published_total: int | None = None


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


class Section(SiteAnalysis):
    suffix: str = ""  # of its files' names
    region: str = ""  # if it is about surprisal
    filter: bool = True
    published: Published | None = None
    findings: list[tuple[str, float | None]] = []  # each with the published difference
    cells: list[Cell] = []
    examples: list[ExampleTrees] = []
    has_distances: bool = True  # linear ones
    plotted: str = ""  # the label of the column that the figure of the rows shows
    has_model_rows: bool = False  # for refit.R
    probe_count: int = 1  # of kinds, each with its seeds
    across: list[dict[str, int]] = []  # for each claim, how many probes give each verdict
    by_kind: dict[str, list[Evidence]] = {}  # the claims, by each kind's first probe
    nulls_by_kind: dict[str, list[Control]] = {}  # likewise
    attachments: list[Attachment] = []
    images: dict[str, str] = {}

    @property
    def is_pooled(self) -> bool:
        """Whether the verdicts rest on several seeds."""
        return self.derived is not None and len(self.derived.probes) > 1
