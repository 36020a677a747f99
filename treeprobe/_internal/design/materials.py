"""The keys that say how to read materials that were not typed for treeprobe, treebanks too."""

from typing import Annotated, Any, Literal, Self, TypeVar

from pydantic import BeforeValidator, Field, model_validator

from treeprobe._internal.design.column_key import ColumnName
from treeprobe._internal.records import Record
from treeprobe._internal.settings import Count, OneOrMore, Settings

Item = TypeVar("Item")
Decimal = Literal["auto", "point", "comma"]

EVERY = ""  # in place of a condition's name

ByCondition = Annotated[
    dict[str, Item], BeforeValidator(lambda v: v if isinstance(v, dict) else {EVERY: v})
]


def in_condition(values: dict[str, Item], condition: str) -> Item | None:
    return values.get(condition, values.get(EVERY))


def _named_by_heading(value: Any) -> Any:
    is_list = isinstance(value, list) and all(isinstance(each, str) for each in value)
    return {heading: heading for heading in value} if is_list else value


class Layout(Settings):
    """Where a table has its sentences, and which of them are the study's."""

    sheet: str = ""  # of a workbook
    item: ColumnName = ""
    subitems: bool = False  # whether 1a and 1b are both item 1
    sentence: ColumnName = ""
    condition: ColumnName = ""
    conditions: Annotated[dict[str, OneOrMore[ColumnName]], BeforeValidator(_named_by_heading)] = {}
    regions: list[ColumnName] = []
    fill_down: OneOrMore[ColumnName] = []  # where an empty cell means the one above it
    leave_out: dict[ColumnName, OneOrMore[str]] = {}  # the rows that have any of these values

    @model_validator(mode="after")
    def _one_way(self) -> Self:
        if self.sentence and (self.conditions or self.regions):
            raise ValueError("give 'sentence', or else 'conditions' or 'regions'.")
        others = [*self.text_columns, "" if self.subitems else self.condition]
        if (item := self._item) and item in others:
            raise ValueError(f"'{item}' names the items, and so cannot hold anything else.")
        for name, own in self.conditions.items():
            if self.regions and len(own) != len(self.regions):
                raise ValueError(
                    f"{name} has {len(own)} columns for {len(self.regions)} regions. Write '' for "
                    "a region that it leaves empty."
                )
        for names in [self.regions] if self.regions else self.conditions.values():
            if twice := [name for name in names if name and names.count(name) > 1]:
                raise ValueError(f"the region '{twice[0]}' is listed twice.")
        return self

    @property
    def text_columns(self) -> list[str]:
        own = [name for columns in self.conditions.values() for name in columns if name]
        return list(dict.fromkeys(own or self.regions or [self.sentence or "sentence"]))

    @property
    def columns(self) -> list[str]:
        """All that the table must have."""
        labels = filter(None, [self._item, self.condition])
        return [*self.text_columns, *labels, *self.fill_down, *self.leave_out]

    @property
    def _item(self) -> str:
        return self.item or "item" * self.subitems


class TargetKeys(Settings):
    """Where a target is, if no mark says so; and what stands for it, if it is several words."""

    region: ByCondition[ColumnName] = {}
    column: ByCondition[ColumnName] = {}
    text: ByCondition[str] = {}  # the word or words themselves
    position: ByCondition[ColumnName] = {}  # a number, or a column of them
    counts_from: Annotated[int, Field(ge=0, le=1)] = 1  # the first word's position
    offset: int = 0  # so many words after the place that those keys give, or before it
    words: Count | None = None  # how many there are, from that place on
    vector: Literal["first", "last", "mean"] | None = None

    @model_validator(mode="after")
    def _one_way(self) -> Self:
        ways = [set(own) for own in self._ways if own]
        if ways[1:] and (EVERY in set.union(*ways) or sum(map(len, ways)) > len(set.union(*ways))):
            raise ValueError("give a condition one of 'region', 'column', 'text' and 'position'.")
        if self.counts_from != 1 and not self.position:
            raise ValueError("'counts_from' is about a 'position', so give that too.")
        return self

    @property
    def _ways(self) -> list[dict[str, str]]:
        return [self.region, self.column, self.text, self.position]

    @property
    def conditions(self) -> list[str]:
        return [name for own in self._ways for name in own if name != EVERY]


class Selection(Settings):
    """A sentence must meet every key. Punctuation marks count as words, and case is ignored."""

    min_words: Count | None = None
    max_words: Count | None = None
    has_word: OneOrMore[str] = []
    among_first: Count | None = None
    last_word: OneOrMore[str] = []
    has_relation: OneOrMore[str] = []
    unique: bool = False

    @model_validator(mode="after")
    def _places_a_word(self) -> Self:
        if self.among_first and not self.has_word:
            raise ValueError("'among_first' says where 'has_word' must stand, so give that too.")
        return self


class Share(Settings):
    """Of a treebank whose dev set is held out of its training files: that set, or the rest."""

    dev_share: float
    is_dev: bool


class Choosing(Settings):
    """A source's selections, then the most sentences to keep. `place` is its key in the config."""

    selections: list[Selection] = []
    cap: int | None = None
    place: str = ""


class TreebankSettings(Record):
    """How one split of a treebank is read from its files."""

    sha256: list[str]
    punctuation: list[str]
    choosing: Choosing = Choosing()
    share: Share | None = None
