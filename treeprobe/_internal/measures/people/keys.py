"""The keys under `people` in study.yaml."""

from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from treeprobe._internal.design.column_key import ColumnName
from treeprobe._internal.design.contrasts import Weights
from treeprobe._internal.design.expressions import parse_filter
from treeprobe._internal.design.materials import Decimal
from treeprobe._internal.errors import TreeprobeError
from treeprobe._internal.project.study_keys import SmallestEffectText
from treeprobe._internal.records import Record
from treeprobe._internal.settings import OneOrMore, Settings

EVERY_ROW = ""  # in place of a column and of its value, where a table has just one effect


def _filter(text: str) -> str:
    try:
        parse_filter(text)
    except TreeprobeError as error:
        raise ValueError(str(error)) from error
    return text


def _by_column(value: Any) -> Any:
    return {EVERY_ROW: {EVERY_ROW: value}} if isinstance(value, str) else value


# By a column and its value, the difference of conditions that a row holds.
Effects = Annotated[
    dict[ColumnName, Annotated[dict[str, str], Field(min_length=1)]],
    BeforeValidator(_by_column),
    Field(max_length=1),
]


class Reading(Settings):
    """How the file becomes rows."""

    response: ColumnName
    participant: OneOrMore[ColumnName] = []
    item: ColumnName = "item"
    condition: OneOrMore[ColumnName] = []
    conditions: dict[str, str] = {}  # the study's name for each of the file's
    region: ColumnName = ""
    regions: dict[str, ColumnName] = {}  # likewise
    effects: Effects = {}
    keep: OneOrMore[Annotated[str, AfterValidator(_filter)]] = []
    missing: OneOrMore[str] = []
    success: str = ""  # the choice that counts as 1
    transform: OneOrMore[Literal["log", "z"]] = []
    sheet: str = ""
    decimal: Decimal = "auto"

    @model_validator(mode="after")
    def _keys_agree(self) -> Self:
        of_trials = {"participant", "condition", "conditions", "success", "transform"}
        if self.effects and (given := [key for key in sorted(of_trials) if getattr(self, key)]):
            raise ValueError(f"a table of 'effects' has no trials, so leave out '{given[0]}'.")
        if self.success and self.transform:
            raise ValueError("a choice is 0 or 1, and takes no 'transform'.")
        return self


class PeopleOptions(Reading):
    file: str
    label: str = ""
    direction: Literal["same", "opposite"] = "same"
    default_region: ColumnName = ""
    smallest_effect: SmallestEffectText = ""


class PeopleKeys(Settings):
    people: PeopleOptions | None = None


class CollectPeopleSettings(Record):
    conditions: list[str]
    reading: Reading
    factors: list[str]  # the columns that make up the study's conditions
    units: list[str]  # the stimuli's columns of what was sampled
    effects: dict[str, Weights]  # by the value that names it in the file
