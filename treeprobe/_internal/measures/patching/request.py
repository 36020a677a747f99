"""What is to be patched. A study's `patching` key and `Prober.patch` say it in the same words."""

from collections.abc import Collection
from itertools import chain, product
from typing import Annotated, Any, Literal, NamedTuple, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from treeprobe._internal.design.columns import column_name
from treeprobe._internal.errors import TreeprobeError, suggest
from treeprobe._internal.language.words import clean_text
from treeprobe._internal.project.config import Layers
from treeprobe._internal.records import Record
from treeprobe._internal.settings import Count, OneOrMore, Settings

PARTS = WHOLE, PROBE, REST, DIRECTION, RANDOM = "whole", "probe", "rest", "direction", "random"
RANDOM_KINDS = ISOTROPIC, SHAPED = "isotropic", "shaped"
DRAWS = 200  # of each kind of random subspace
CONTINUATION, REGION, PAIR = "continuation", "region", "pair"

Swap = tuple[str, str]  # the base's condition, and the source's


def _part(name: str) -> str:
    if name.lower() not in PARTS:
        raise ValueError(f"there is no part '{name}'. {suggest(name, PARTS)}")
    return name.lower()


def _swap(value: Any) -> Any:
    if not isinstance(value, list | tuple) or len(value) != 2:
        raise ValueError(f"expected two conditions, the base and then the source, found {value!r}.")
    return value


def _swaps(value: Any) -> Any:
    """Accept a single swap."""
    is_list = isinstance(value, list | tuple)
    return value if is_list and all(isinstance(v, list | tuple) for v in value) else [value]


def _once(values: list[Any]) -> list[Any]:
    return list(dict.fromkeys(values))


Name = Annotated[str, AfterValidator(column_name), Field(min_length=1)]
Part = Annotated[str, AfterValidator(_part)]
_Condition = Annotated[str, AfterValidator(clean_text)]
SwapKey = Annotated[tuple[_Condition, _Condition], BeforeValidator(_swap)]
_Some = Field(min_length=1), AfterValidator(_once)


class RequestKeys(Settings):
    swaps: Annotated[list[SwapKey], BeforeValidator(_swaps), *_Some]
    sites: Annotated[OneOrMore[Name], *_Some]
    layers: Layers = None
    parts: Annotated[OneOrMore[Part], *_Some] = [WHOLE]
    continuation: Name | None = None
    region: Name | None = None
    pair: tuple[Name, Name] | None = None
    rank: Count | None = None
    learn_from: SwapKey | None = None
    items: OneOrMore[Name] = []

    @model_validator(mode="after")
    def _one_outcome(self) -> Self:
        if sum(each is not None for each in (self.continuation, self.region, self.pair)) != 1:
            raise ValueError(
                "give one outcome: 'continuation' for the odds of two next words, 'region' for "
                "the surprisal of later words, or 'pair' for the probe's distance of two words."
            )
        if self.pair and self.pair[0] == self.pair[1]:
            raise ValueError("a pair needs two different marks.")
        if self.learn_from and DIRECTION not in self.parts:
            raise ValueError("'learn_from' says where a direction is learnt. Ask for that part.")
        return self

    @property
    def needs_probe(self) -> bool:
        is_sized_by_probe = RANDOM in self.parts and DIRECTION not in self.parts and not self.rank
        return bool(self.pair or {PROBE, REST} & set(self.parts) or is_sized_by_probe)


class Outcome(Record):
    kind: Literal["continuation", "region", "pair"]
    names: list[str]  # a column or a region; or two marks

    def __str__(self) -> str:
        what = {CONTINUATION: "odds", REGION: "surprisal", PAIR: "distance"}[self.kind]
        return f"{what} of {'region ' * self.names[0].isdecimal()}{'-'.join(self.names)}"


class Cell(NamedTuple):
    """One way to patch every item."""

    layer: int
    site: str
    part: str  # of a random subspace, its kind
    rank: int = 0  # of the subspace that it takes, or leaves out
    draw: int = 0  # of a random subspace, from 1


class Shape(NamedTuple):
    """What a request must know of its model and probe."""

    depth: int
    width: int
    is_decoder: bool
    probe_layer: int | None = None
    probe_rank: int = 0


class Request(Record):
    swaps: list[Swap]
    sites: list[str]
    layers: list[int]
    parts: list[str]  # all but the random ones
    outcome: Outcome
    last_layer: int  # at which the outcome is read
    is_decoder: bool
    rank: int = 0  # of the probe's subspace
    probe_layer: int | None = None
    random_at: list[tuple[int, str, int]] = []  # a layer, a site, and the subspaces' rank
    learn_from: Swap | None = None
    items: list[str] = []  # the columns that say which rows are one item

    def rank_of(self, part: str) -> int:
        return {PROBE: self.rank, REST: self.rank, DIRECTION: 1}.get(part, 0)

    @property
    def cells(self) -> list[Cell]:
        usual = product(self.layers, self.sites, self.parts)
        return [Cell(layer, site, part, self.rank_of(part)) for layer, site, part in usual] + [
            Cell(layer, site, kind, rank, draw)
            for layer, site, rank in self.random_at
            for kind, draw in product(RANDOM_KINDS, range(1, DRAWS + 1))
        ]


def request_of(keys: RequestKeys, shape: Shape, conditions: Collection[str], place: str) -> Request:
    """`place` begins a message."""
    try:
        return _request_of(keys, shape, conditions)
    except ValueError as error:
        raise TreeprobeError(f"{place}: {error}") from error


def _request_of(keys: RequestKeys, shape: Shape, conditions: Collection[str]) -> Request:
    for name in chain(*keys.swaps, keys.learn_from or ()):
        if name not in conditions:
            raise ValueError(f"there is no condition '{name}'. {suggest(name, conditions)}")
    if beyond := [layer for layer in keys.layers or () if layer > shape.depth]:
        raise ValueError(f"the model has no layer {beyond[0]}: its layers are 0 to {shape.depth}.")
    if keys.pair:
        outcome, last = Outcome(kind="pair", names=list(keys.pair)), shape.probe_layer or 0
    elif not shape.is_decoder:
        raise ValueError(
            "the model does not read from left to right, so it predicts no later word. Take the "
            "distance of a 'pair' as the outcome, or use a decoder such as gpt2."
        )
    elif keys.region:
        outcome, last = Outcome(kind="region", names=[keys.region]), shape.depth
    else:
        outcome, last = Outcome(kind="continuation", names=[str(keys.continuation)]), shape.depth
    layers = _once(keys.layers or list(range(max(1, last) if keys.pair else last + 1)))
    if keys.pair and last in layers and (parts := [n for n in keys.parts if n != WHOLE]):
        raise ValueError(
            f"patching the part '{parts[0]}' at layer {last} is circular. The outcome is the "
            "probe's distance at that same layer, so it would only show what was put in. Patch "
            "an earlier layer."
        )
    parts = [name for name in keys.parts if name != RANDOM]
    request = Request(
        swaps=keys.swaps, sites=keys.sites, layers=layers, parts=parts, outcome=outcome,
        last_layer=last, is_decoder=shape.is_decoder, rank=_rank(keys, shape),
        probe_layer=shape.probe_layer, learn_from=keys.learn_from, items=keys.items,
    )  # fmt: skip
    if RANDOM in keys.parts:
        ranks = _once([*filter(None, map(request.rank_of, parts))]) or [request.rank]
        request.random_at = list(product(layers, keys.sites, ranks))
    return request


def _rank(keys: RequestKeys, shape: Shape) -> int:
    if not {PROBE, REST} & set(keys.parts):
        if keys.rank and (RANDOM not in keys.parts or DIRECTION in keys.parts):
            raise ValueError("'rank' is that of the probe's subspace. Ask for the part 'probe'.")
        if RANDOM not in keys.parts or DIRECTION in keys.parts:
            return 0
    elif (keys.rank or 0) > shape.probe_rank:
        raise ValueError(f"'rank' is {keys.rank}, and the probe has only {shape.probe_rank}.")
    if (rank := keys.rank or shape.probe_rank) >= shape.width:
        raise ValueError(
            f"a subspace of rank {rank} would be the whole vector, which has {shape.width} "
            "dimensions. Choose a lower 'rank' before you see any result, such as 128. It takes "
            "the directions that count most in the probe."
        )
    return rank
