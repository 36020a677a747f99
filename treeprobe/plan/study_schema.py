"""The keys of study.yaml. docs/study-format.md describes each one."""

import re
from typing import Annotated, Any, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from treeprobe.core._design.columns import reserved_names
from treeprobe.core._design.formula import Coding, parse_formula
from treeprobe.core._language.constituency_trees import parse_brackets
from treeprobe.core._user_files.numbers import Decimal
from treeprobe.core._user_files.sheets import column_name
from treeprobe.core._user_files.validation import OneOrMore, Settings
from treeprobe.core.errors import TreeprobeError
from treeprobe.plan.config import Count, Layers, Seeds

_NAME_AND_RELATION = re.compile(
    r"""\s*(?:(?P<quote>["'`])(?P<quoted>.+?)(?P=quote)|(?P<plain>[^<>]*?))\s*(?P<relation>[<>]|$)"""
)
_QUOTING = """Put quotes round a name that has > or < in it: - '"S>O" > "O>S"'"""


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


FormulaText = Annotated[str, AfterValidator(_formula)]
Target = Annotated[str, AfterValidator(str.lower)]
Number = Annotated[float, Field(allow_inf_nan=False)]


class Condition(Settings):
    file: str = ""
    description: str = ""
    predictors: Annotated[dict[str, str], AfterValidator(_predictors)] = {}
    tree: Annotated[str, AfterValidator(_tree)] = ""


class Pair(Settings):
    words: tuple[Target, Target]
    expected: Count = 1

    @model_validator(mode="after")
    def _two_words(self) -> Self:
        if self.words[0] == self.words[1]:
            raise ValueError("a pair needs two different target words.")
        return self


class ProbeChoice(Settings):
    model: str = ""
    layers: Layers = None
    treebank: str = "ewt"
    rank: Count = 128
    seeds: Seeds = [0]
    file: str = ""

    @model_validator(mode="after")
    def _complete(self) -> Self:
        given = self.model_fields_set
        if not ({"file"} <= given <= {"file", "model"} or {"model", "layers"} <= given - {"file"}):
            raise ValueError("give 'model' and 'layers', or the 'file' of a probe.")
        if self.file and given - {"file", "model"}:
            raise ValueError("a probe's file fixes its layer, rank, seed and treebank.")
        return self


class Analysis(Settings):
    formula: Annotated[FormulaText, Field(min_length=1)] = "squared_distance ~ condition"
    follow_up: FormulaText = ""
    reference: str = ""
    filter: bool = True
    compare: list[tuple[str, str]] = []
    coding: Coding = "simple"
    items: Annotated[str, AfterValidator(column_name)] = ""
    placebo: tuple[Target, Target] | None = None

    @model_validator(mode="after")
    def _two_placebo_words(self) -> Self:
        if self.placebo and self.placebo[0] == self.placebo[1]:
            raise ValueError("'placebo' needs two different target words.")
        return self


class Hypothesis(Settings):
    claim: str
    pair: str = ""

    @model_validator(mode="after")
    def _an_ordering(self) -> Self:
        if not self.steps or not all(a and b and a != b for a, _, b in self.steps):
            raise ValueError(
                f"expected two conditions around '>' or '<', found '{self.claim}'. {_QUOTING}"
            )
        return self

    @property
    def steps(self) -> list[tuple[str, str, str]]:
        """`A > B > C` is two claims."""
        parts, rest = [], self.claim
        while match := _NAME_AND_RELATION.match(rest):
            parts += [match["quoted"] or match["plain"], match["relation"]]
            rest = rest[match.end() :]
            if not match["relation"]:
                break
        return list(zip(parts[::2], parts[1::2], parts[2::2], strict=False))


def _claim(value: Any) -> Any:
    return {"claim": value} if isinstance(value, str) else value


class Quick(Settings):
    per_cell: Count = 20
    cells: OneOrMore[Annotated[str, AfterValidator(column_name)]] = ["length"]


class PublishedEffect(Settings):
    estimate: Number
    se: Number | None = None
    df: Number | None = None
    t: Number | None = None
    p: Number | None = None


class Published(Settings):
    source: str
    coefficients: dict[str, PublishedEffect] = {}
    variances: dict[str, Number] = {}
    correlations: dict[str, list[Number]] = {}
    r2: tuple[Number, Number] | None = None
    cells: dict[str, dict[int, tuple[int, Count]]] = {}


class StudyFile(Settings):
    extends: str = ""
    title: str = ""
    description: str = ""
    stimuli: str = ""
    conditions: Annotated[dict[str, Condition], BeforeValidator(_conditions)] = {}
    pairs: Annotated[dict[str, Pair], Field(min_length=1)]
    probes: Annotated[OneOrMore[ProbeChoice], Field(min_length=1)] = [
        ProbeChoice(model="bert-large-cased", layers=[17], rank=1024)
    ]
    analysis: Analysis = Analysis()
    hypotheses: OneOrMore[Annotated[Hypothesis, BeforeValidator(_claim)]] = []
    spaces: bool = True
    final_punctuation: bool = True
    decimal: Decimal = "auto"
    quick: Quick = Quick()
    published: str = ""
    notes: OneOrMore[str] = []
