"""A layer as the planner knows it: by its number, or by the search that will find it."""

from typing import Final, TypeAlias

Layer: TypeAlias = int | str

BEST: Final = "best"
PATTERN = rf"\d+|{BEST}-[\w-]+"


def best_for(treebank: str) -> Layer:
    return f"{BEST}-{treebank}"


def layer_called(wildcard: str) -> Layer:
    return int(wildcard) if wildcard.isdecimal() else wildcard


def searched_treebank(layer: Layer) -> str:
    """Nothing for a layer that has a number."""
    return layer.removeprefix(f"{BEST}-") if isinstance(layer, str) else ""


def at_most(layer: Layer, depth: int) -> int:
    """For an estimate of cost, before the search has run."""
    return depth if isinstance(layer, str) else layer
