"""What a probe is trained for, and the word for that in its name."""

import re
from dataclasses import dataclass
from typing import Literal

from treeprobe._internal.design import defaults

Task = Literal["distance", "depth", "labels"]
Loss = Literal["l1", "head"]

PATTERN = r"(?:(?:distance|head[\d.]*)(?:_control)?|depth|labels)"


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
        if name == "depth" or name == "labels":
            return cls("depth" if name == "depth" else "labels")
        head = re.match(r"head([\d.]*)", name)
        weight = float(head[1] or defaults.HEAD_WEIGHT) if head else 0
        return cls("distance", weight, name.endswith("_control"))


def loss_label(head_weight: float) -> str:
    """Nothing for the paper's loss."""
    if head_weight == defaults.HEAD_WEIGHT:
        return "head loss"
    return f"head loss × {head_weight:g}" if head_weight else ""
