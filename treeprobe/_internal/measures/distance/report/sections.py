"""What the report on distance is made from, and what its templates get for each word pair."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import pandas as pd
import pyarrow as pa

from treeprobe._internal.design.columns import (
    BUILT_IN,
    CONDITION,
    IN_MST,
    PAIR,
    PROBE,
    SENTENCE,
    SENTENCE_ID,
    TREE_COLUMNS,
)
from treeprobe._internal.design.plans import ConditionOutline, Published, StudyOutline
from treeprobe._internal.findings.analyses import NullDistribution, SiteAnalysis
from treeprobe._internal.findings.differences import Difference, LabelledResult
from treeprobe._internal.findings.probes import ProbeOrigin
from treeprobe._internal.findings.scores import Scores
from treeprobe._internal.language.dependency_trees import path_length
from treeprobe._internal.measures.distance.results import DistanceFits, published_difference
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

    @cached_property
    def numbered(self) -> pd.DataFrame:
        """With a `sentence_id` that a sentence has under every probe and word pair."""
        if self.with_trees:
            return self.table
        table, texts = self.table, [SENTENCE] * (SENTENCE in self.table)
        groups: dict[str, Any] = {"observed": True, "dropna": False, "sort": False}
        repeat = table.groupby([PROBE, PAIR, CONDITION, *texts], **groups).cumcount()
        numbers = table.groupby([*(table[name] for name in texts), repeat], **groups).ngroup()
        return table.assign(**{SENTENCE_ID: numbers})

    def rows_of(self, analysis: SiteAnalysis) -> pd.DataFrame:
        table = self.numbered
        return table[(table[PROBE] == analysis.source) & (table[PAIR] == analysis.site)]


class Attachment(Record):
    """In the sentences that lack the expected path: what the first word attached to instead."""

    condition: str
    word: str
    slot: str  # the slot or column that has this word, if any
    sentences: int
    share: float  # of the condition's sentences that lack the path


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
        return published_difference(self.published_lines if self.published else [], contrast)


def attachments(rows: pd.DataFrame, conditions: Sequence[str]) -> list[Attachment]:
    """`rows` have their trees. Each condition's most frequent come first."""
    slots = [name for name in rows if name not in BUILT_IN + TREE_COLUMNS]
    found = []
    for condition in conditions:
        missed = rows[(rows[CONDITION] == condition) & ~rows[IN_MST]]
        counts = Counter(_attached_to(row, slots) for row in missed.to_dict("records"))
        found += [
            Attachment(
                condition=condition, word=word, slot=slot, sentences=n, share=n / len(missed)
            )
            for (word, slot), n in counts.most_common()
        ]
    return found


def _attached_to(row: Mapping[str, Any], slots: Sequence[str]) -> tuple[str, str]:
    """The first word's neighbour on the way to the second."""
    tree, first = row["tree"].tolist(), row["first_position"]
    neighbours = [word for word, head in enumerate(tree) if head == first or tree[first] == word]
    nearest = min(neighbours, key=lambda word: path_length(tree, word, row["second_position"]))
    word = row["words"][nearest]
    return word, next((name for name in slots if row[name] == word), "")
