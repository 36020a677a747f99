"""What a probe is trained for, and the word for that in its name."""

import re
from dataclasses import dataclass
from typing import Annotated, Any, Literal, cast, get_args

from pydantic import BeforeValidator, Field

from treeprobe._internal.design import defaults
from treeprobe._internal.records import Record
from treeprobe._internal.settings import Count, Settings

Task = Literal["distance", "depth", "labels"]
Loss = Literal["l1", "head"]
TrueFalseOrAuto = Annotated[bool | None, BeforeValidator(lambda v: None if v == "auto" else v)]

OTHER_TASKS = get_args(Task)[1:]  # a distance probe's name also says its loss and any control
PATTERN = rf"(?:(?:distance|head[\d.]*)(?:_control)?|{'|'.join(OTHER_TASKS)})"


def has_rank(task: str) -> bool:
    """A classifier has a column for each class, so one serves every rank."""
    return task != "labels"


@dataclass(frozen=True)
class Objective:
    task: Task = "distance"
    head_weight: float = 0
    is_control: bool = False

    def __str__(self) -> str:
        weight = f"{self.head_weight:f}".rstrip("0").rstrip(".")
        head = "head" if self.head_weight == defaults.HEAD_WEIGHT else f"head{weight}"
        return (head if self.head_weight else self.task) + "_control" * self.is_control

    @classmethod
    def named(cls, name: str) -> "Objective":
        if name in OTHER_TASKS:
            return cls(cast(Task, name))
        head = re.match(r"head([\d.]*)", name)
        weight = float(head[1] or defaults.HEAD_WEIGHT) if head else 0
        return cls("distance", weight, name.endswith("_control"))


def loss_label(head_weight: float) -> str:
    """Nothing for the paper's loss."""
    if head_weight == defaults.HEAD_WEIGHT:
        return "head loss"
    return f"head loss × {head_weight:g}" if head_weight else ""


class Training(Settings):
    epochs: Count = defaults.EPOCHS
    batch_sentences: Count = defaults.BATCH_SENTENCES
    learning_rate: float = Field(default=defaults.LEARNING_RATE, gt=0)
    whiten: TrueFalseOrAuto = None


class TrainSettings(Record):
    task: str
    rank: int
    seed: int
    recipe: Training
    treebank: dict[str, Any]  # what the probe records of it
    dev_languages: list[str] = []  # of each dev set, if there are several

    @property
    def dev_sets(self) -> int:
        return len(self.dev_languages) or 1


@dataclass(frozen=True)
class Recipe:
    epochs: int = defaults.EPOCHS
    batch_sentences: int = defaults.BATCH_SENTENCES
    learning_rate: float = defaults.LEARNING_RATE
    whiten: bool | None = None  # None: rescale the vectors if they need it
    head_weight: float = 0
