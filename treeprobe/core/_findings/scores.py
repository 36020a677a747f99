"""How well a probe recovers a treebank's trees."""

from pathlib import Path
from typing import Any

from treeprobe.core._records import Record
from treeprobe.core._stored.stamps import read_record, write_record


class SplitScores(Record):
    """A distance probe has the first group of scores, and a depth probe the second."""

    sentences: int = 0
    uuas: float | None = None
    edges: list[int] = []  # found, and in all
    distance_spearman: float | None = None
    recall_by_relation: dict[str, list[int]] = {}
    recall_by_length: dict[str, list[int]] = {}

    root_accuracy: float | None = None
    depth_spearman: float | None = None

    uas: float | None = None
    examples: list[dict[str, list[Any]]] = []


class Scores(Record):
    splits: dict[str, SplitScores]
    loss_curves: dict[str, list[dict[str, float]]] = {}  # by task
    precision: str = "float32"
    left_out: list[str] = []

    def save(self, path: Path) -> None:
        write_record(path, "scores", self.plain())

    @classmethod
    def load(cls, path: Path) -> "Scores":
        return cls(**read_record(path, "scores"))


class SweepLabel(Record):
    """Whose scores they are. The Linear baseline has no model, layer, rank or seed."""

    model: str = ""
    baseline: str = ""
    tested: str
    layer: int = -1
    rank: int = -1
    seed: int = -1
