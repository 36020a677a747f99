"""The keys of study.yaml that are about distance."""

from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, TypeAdapter, model_validator

from treeprobe._internal.design import defaults
from treeprobe._internal.design.objectives import Loss, Objective
from treeprobe._internal.design.pairs import Pair
from treeprobe._internal.project.config import HeadWeight, Layers, OverTraining, Seeds
from treeprobe._internal.project.layers import BEST
from treeprobe._internal.project.study_keys import Target
from treeprobe._internal.settings import Count, OneOrMore, Settings

_COUNT: TypeAdapter[int] = TypeAdapter(Count)
_COUNTS = TypeAdapter(dict[str, Count])
_LAYERS: TypeAdapter[list[int] | None] = TypeAdapter(Layers)


def _count_or_counts(value: Any) -> Any:
    """A plain union would report a fault once for each of its branches."""
    return (_COUNTS if isinstance(value, dict) else _COUNT).validate_python(value)


def _layers_or_best(value: Any) -> Any:
    return value if value == BEST else _LAYERS.validate_python(value)


class PairKeys(Settings):
    words: tuple[Target, Target]
    expected: Annotated[Count | dict[str, Count], BeforeValidator(_count_or_counts)] = 1
    relation: str = ""
    absent: OneOrMore[str] = []  # the conditions that lack it

    def in_condition(self, condition: str) -> Pair:
        expected = self.expected
        return Pair(*self.words, expected if isinstance(expected, int) else expected[condition])

    @model_validator(mode="after")
    def _two_words(self) -> Self:
        if self.words[0] == self.words[1]:
            raise ValueError("a pair needs two different target words.")
        if self.relation and self.expected != 1:
            raise ValueError("a 'relation' is the label of one edge, so 'expected' must be 1.")
        return self


class ProbeChoice(OverTraining):
    model: str = ""
    layers: Annotated[list[int] | Literal["best"] | None, BeforeValidator(_layers_or_best)] = None
    treebank: str = defaults.TREEBANK
    rank: Count = defaults.RANK
    seeds: Seeds = [0]
    file: str = ""
    loss: Loss = "l1"
    head_weight: HeadWeight = defaults.HEAD_WEIGHT

    @property
    def task(self) -> str:
        return str(Objective("distance", self.head_weight if self.loss == "head" else 0))

    @property
    def is_usual(self) -> bool:
        """With no layers, it stands for the probe that ships for its model."""
        return not self.model_fields_set & {"file", "layers"}

    @model_validator(mode="after")
    def _complete(self) -> Self:
        given = self.model_fields_set
        if not given & {"file", "model"}:
            raise ValueError("give a 'model', or the 'file' of a probe.")
        if self.file and given - {"file", "model"}:
            raise ValueError("a probe's file fixes its layer, rank, seed, loss and treebank.")
        if self.is_usual and (own := given - {"model", "loss", "treebank"}):
            raise ValueError(
                f"with '{min(own)}', give 'layers' too: a number, a list, all or best."
            )
        if "head_weight" in given and self.loss != "head":
            raise ValueError("'head_weight' is that of the head loss. Add 'loss: head'.")
        return self


class DistanceKeys(Settings):
    pairs: dict[str, PairKeys] = {}
    probes: Annotated[OneOrMore[ProbeChoice], Field(min_length=1)] = [
        ProbeChoice(model=defaults.MODEL, layers=[defaults.LAYER], rank=defaults.SHIPPED_RANK)
    ]
