"""The keys of study.yaml, to which each measure adds. See docs/reference/study-format.md."""

from typing import Annotated, Any, Literal, Self, TypeVar

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from treeprobe._internal.design import defaults
from treeprobe._internal.design.column_key import ColumnName
from treeprobe._internal.design.columns import (
    PAIR,
    REGION,
    REGION_JOIN,
    column_name,
    reserved_names,
)
from treeprobe._internal.design.contrasts import steps_of
from treeprobe._internal.design.figures import FigureSettings
from treeprobe._internal.design.formula import Coding, parse_formula
from treeprobe._internal.design.materials import ByCondition, Decimal, Layout, TargetKeys
from treeprobe._internal.design.plans import SmallestEffect
from treeprobe._internal.design.repeats import ForEach
from treeprobe._internal.errors import TreeprobeError
from treeprobe._internal.language.constituency_trees import parse_brackets
from treeprobe._internal.language.languages import Language, is_written_with_spaces
from treeprobe._internal.settings import Count, OneOrMore, Settings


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


def _as_smallest_effect(text: str) -> str:
    if text:
        SmallestEffect.read(text)
    return text


SmallestEffectText = Annotated[str, AfterValidator(_as_smallest_effect)]
FormulaText = Annotated[str, AfterValidator(_formula)]
Target = Annotated[str, AfterValidator(str.lower)]


def _regions(value: Any) -> Any:
    names = value if isinstance(value, list) else [value]
    if not names or not all(isinstance(name, str) for name in names):
        raise ValueError("expected a region's name or number, or a list of them.")
    return REGION_JOIN.join(dict.fromkeys(map(column_name, names)))


Regions = Annotated[str, BeforeValidator(_regions)]


class Condition(Settings):
    file: str = ""
    description: str = ""
    predictors: Annotated[dict[str, str], AfterValidator(_predictors)] = {}
    tree: Annotated[str, AfterValidator(_tree)] = ""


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
    smallest_effect: SmallestEffectText = ""
    unit_labels: dict[ColumnName, str] = {}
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
    name: str = ""
    pair: str = ""
    measure: str | None = None
    region: Regions = ""
    family: str = ""
    for_each: ForEach = {}

    @property
    def sites(self) -> dict[str, str]:
        """The one that it names, if any, by its key."""
        return {key: site for key, site in ((PAIR, self.pair), (REGION, self.region)) if site}

    @model_validator(mode="after")
    def _an_ordering(self) -> Self:
        steps_of(self.claim)
        if both := self.sites.keys() & self.for_each:
            raise ValueError(f"give the '{min(both)}' by itself or under 'for_each', and not both.")
        return self

    @property
    def steps(self) -> list[tuple[str, str, str]]:
        return steps_of(self.claim)


def _claim(value: Any) -> Any:
    return {"claim": value} if isinstance(value, str) else value


Kind = TypeVar("Kind", bound=Hypothesis)
Hypotheses = OneOrMore[Annotated[Kind, BeforeValidator(_claim)]]


class Quick(Settings):
    per_cell: Count = 20
    cells: OneOrMore[ColumnName] = ["length"]


class StudyKeys(Settings):
    """Those that belong to no one measure."""

    extends: str = ""
    title: str = ""
    description: str = ""
    stimuli: str = ""
    factors: OneOrMore[ColumnName] = []
    conditions: Annotated[dict[str, Condition], BeforeValidator(_conditions)] = {}
    layout: Layout | None = None
    targets: dict[ColumnName, TargetKeys] = {}
    context: ByCondition[ColumnName] = {}
    analysis: AnalysisKeys = AnalysisKeys()
    hypotheses: Hypotheses[Hypothesis] = []
    language: Language | None = None
    spaces: bool = Field(default_factory=lambda keys: is_written_with_spaces(keys.get("language")))
    final_punctuation: bool = True
    remove_notation: bool = False
    decimal: Decimal = "auto"
    quick: Quick = Quick()
    figures: FigureSettings = FigureSettings()
    published: str = ""
    notes: OneOrMore[str] = []
