"""What the jobs that measure distance are told."""

from typing import NamedTuple

from treeprobe._internal.design.pairs import Pair
from treeprobe._internal.design.plans import OwnColumns
from treeprobe._internal.findings.scores import DevScore
from treeprobe._internal.records import Record


class Labels(NamedTuple):
    """What the rows are called by."""

    condition: str | None
    probe: str
    model: str | None


class PairSettings(Record):
    pairs: dict[str, Pair]
    placebo: list[str] = []
    relations: dict[str, str] = {}  # the expected one, by word pair


class ScorePairsSettings(PairSettings):
    labels: Labels
    dev_score: DevScore | None = None  # from the scores that lie beside the probe's file
    rotate: bool = False


class ScoreModelSettings(PairSettings):
    """The lists have an entry for each of the job's probes."""

    labels: list[Labels]
    dev_scores: list[DevScore | None]
    rotate: list[str] = []
    candidates: list[list[str]] = []  # the probes of each layer, of which the best is rotated too


class CollectDistancesSettings(Record):
    columns: OwnColumns
    probes: list[str] = []
    candidates: list[list[str]] = []
