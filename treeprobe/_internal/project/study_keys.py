"""The keys of study.yaml. docs/study-format.md describes each one."""

from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, TypeAdapter, model_validator

from treeprobe._internal.design import defaults
from treeprobe._internal.design.columns import column_name, reserved_names
from treeprobe._internal.design.contrasts import steps_of
from treeprobe._internal.design.formula import Coding, parse_formula
from treeprobe._internal.design.materials import Layout, TargetKeys
from treeprobe._internal.design.objectives import Loss, Objective
from treeprobe._internal.design.pairs import Pair
from treeprobe._internal.design.plans import SmallestEffect
from treeprobe._internal.design.regions import JOIN, WHOLE_SENTENCE
from treeprobe._internal.errors import TreeprobeError
from treeprobe._internal.inputs.numbers import Decimal
from treeprobe._internal.language.constituency_trees import parse_brackets
from treeprobe._internal.project.config import (
    Count,
    HeadWeight,
    Layers,
    OverTraining,
    Seeds,
    SurprisalConfig,
)
from treeprobe._internal.settings import OneOrMore, Settings


def _formula(text: str) -> str:
    try:
        return parse_formula(text).text if text else text
    except TreeprobeError as error:
        raise ValueError(str(error)) from error


def _tree(text: str) -> str:
    if text:
        parse_brackets(text)
    return text


def _predictors(values: dict[str, str]) -> dict[str, str]:
    named = {column_name(name): value for name, value in values.items()}
    if problems := reserved_names(named):
        raise ValueError(" ".join(problems))
    return named


def _conditions(value: Any) -> Any:
    """Accept a list of names, and a name with nothing after it."""
    if isinstance(value, list) and all(isinstance(name, str) for name in value):
        value = dict.fromkeys(value)
    return (
        {name: entry or {} for name, entry in value.items()} if isinstance(value, dict) else value
    )


def _items(value: Any) -> Any:
    names = value if isinstance(value, list) else [value]
    if not all(isinstance(name, str) for name in names):
        raise ValueError("expected the name of a column, or a list of them.")
    return list(map(column_name, value)) if isinstance(value, list) else column_name(value)


def _smallest_effect(text: str) -> str:
    if text:
        SmallestEffect.read(text)
    return text


_Column = Annotated[str, AfterValidator(column_name)]
FormulaText = Annotated[str, AfterValidator(_formula)]
Target = Annotated[str, AfterValidator(str.lower)]


_COUNT: TypeAdapter[int] = TypeAdapter(Count)
_COUNTS = TypeAdapter(dict[str, Count])


def _count_or_counts(value: Any) -> Any:
    """A plain union would report a fault once for each of its branches."""
    return (_COUNTS if isinstance(value, dict) else _COUNT).validate_python(value)


def _regions(value: Any) -> Any:
    names = value if isinstance(value, list) else [value]
    if not names or not all(isinstance(name, str) for name in names):
        raise ValueError("expected a region's name or number, or a list of them.")
    return JOIN.join(dict.fromkeys(map(column_name, names)))


_Regions = Annotated[str, BeforeValidator(_regions)]


class Condition(Settings):
    file: str = ""
    description: str = ""
    predictors: Annotated[dict[str, str], AfterValidator(_predictors)] = {}
    tree: Annotated[str, AfterValidator(_tree)] = ""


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
    layers: Layers = None
    treebank: str = defaults.TREEBANK
    rank: Count = defaults.RANK
    seeds: Seeds = [0]
    file: str = ""
    loss: Loss = "l1"
    head_weight: HeadWeight = defaults.HEAD_WEIGHT

    @property
    def task(self) -> str:
        return str(Objective("distance", self.head_weight if self.loss == "head" else 0))

    @model_validator(mode="after")
    def _complete(self) -> Self:
        given = self.model_fields_set
        if not ({"file"} <= given <= {"file", "model"} or {"model", "layers"} <= given - {"file"}):
            raise ValueError("give 'model' and 'layers', or the 'file' of a probe.")
        if self.file and given - {"file", "model"}:
            raise ValueError("a probe's file fixes its layer, rank, seed, loss and treebank.")
        if "head_weight" in given and self.loss != "head":
            raise ValueError("'head_weight' is that of the head loss. Add 'loss: head'.")
        return self


class AnalysisKeys(Settings):
    formula: Annotated[FormulaText, Field(min_length=1)] = defaults.FORMULA
    label: str = ""
    follow_up: FormulaText = ""
    reference: str = ""
    filter: bool = True
    compare: list[tuple[str, str]] = []
    coding: Coding = defaults.CODING
    items: Annotated[str | list[str], BeforeValidator(_items)] = ""
    placebo: tuple[Target, Target] | None = None
    model: FormulaText = ""
    smallest_effect: Annotated[str, AfterValidator(_smallest_effect)] = ""
    unit_labels: dict[_Column, str] = {}
    rotations: Literal["first", "all"] = "first"

    @property
    def units(self) -> list[str]:
        return [self.items] * bool(self.items) if isinstance(self.items, str) else self.items

    @model_validator(mode="after")
    def _one_response(self) -> Self:
        if self.model and "formula" in self.model_fields_set:
            own, other = (str(parse_formula(each).response) for each in (self.formula, self.model))
            if own.lower() != other.lower():
                raise ValueError(f"'formula' is of {own}, and 'model' of {other}. Make them agree.")
        return self

    @model_validator(mode="after")
    def _two_placebo_words(self) -> Self:
        if self.placebo and self.placebo[0] == self.placebo[1]:
            raise ValueError("'placebo' needs two different target words.")
        return self


class Hypothesis(Settings):
    claim: str
    pair: str = ""
    measure: Literal["distance", "surprisal"] | None = None
    region: _Regions = ""

    @property
    def is_of_surprisal(self) -> bool:
        return self.measure == "surprisal" or bool(self.region)

    @model_validator(mode="after")
    def _an_ordering(self) -> Self:
        steps_of(self.claim)
        if self.is_of_surprisal and (self.pair or self.measure == "distance"):
            raise ValueError("a 'pair' is for distance, and a 'region' for surprisal.")
        return self

    @property
    def steps(self) -> list[tuple[str, str, str]]:
        return steps_of(self.claim)


def _claim(value: Any) -> Any:
    return {"claim": value} if isinstance(value, str) else value


class Quick(Settings):
    per_cell: Count = 20
    cells: OneOrMore[_Column] = ["length"]


class SurprisalKeys(SurprisalConfig):
    region: _Regions = WHOLE_SENTENCE
    covariate: bool = False
    smallest_effect: Annotated[str, AfterValidator(_smallest_effect)] = ""


def _switch_or_keys(value: Any) -> Any:
    """Accept `true`, `false`, or just the models."""
    if isinstance(value, str) and value.lower() in ("true", "yes", "", "false", "no"):
        return None if value.lower() in ("false", "no") else {}
    return {"models": value} if isinstance(value, str | list) else value


class StudyFile(Settings):
    extends: str = ""
    title: str = ""
    description: str = ""
    stimuli: str = ""
    factors: OneOrMore[_Column] = []
    conditions: Annotated[dict[str, Condition], BeforeValidator(_conditions)] = {}
    layout: Layout | None = None
    targets: dict[_Column, TargetKeys] = {}
    pairs: dict[str, PairKeys] = {}
    surprisal: Annotated[SurprisalKeys | None, BeforeValidator(_switch_or_keys)] = None
    probes: Annotated[OneOrMore[ProbeChoice], Field(min_length=1)] = [
        ProbeChoice(model=defaults.MODEL, layers=[defaults.LAYER], rank=defaults.SHIPPED_RANK)
    ]
    analysis: AnalysisKeys = AnalysisKeys()
    hypotheses: OneOrMore[Annotated[Hypothesis, BeforeValidator(_claim)]] = []
    spaces: bool = True
    final_punctuation: bool = True
    remove_notation: bool = False
    decimal: Decimal = "auto"
    quick: Quick = Quick()
    published: str = ""
    notes: OneOrMore[str] = []
