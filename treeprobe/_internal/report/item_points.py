"""Remembers which item each point of a figure stands for, so that a page can lead to it."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

GRID = 2000  # a place is a whole number of these parts of the figure's width or height


class ItemPoint(NamedTuple):
    unit: str
    level: str
    x: int  # these two from the figure's top left
    y: int
    site: str  # these two choose the claim that it leads to
    conditions: frozenset[str]


# The axes are known by their number, as they would keep their figure alive.
_marked: WeakKeyDictionary[Any, list[tuple[int, Any, list[ItemPoint]]]] = WeakKeyDictionary()


def sentence_key(condition: str, number: object) -> str:
    """The level of a point that stands for one sentence. Its unit is `sentence_id`."""
    return f"{number} of {condition}"


def mark_items(
    axes: Axes,
    xs: Any,
    ys: Any,
    unit: str,
    levels: Iterable[str],
    site: str = "",
    conditions: Iterable[str] = (),
) -> None:
    places, about = np.column_stack([xs, ys]).astype(float), frozenset(conditions)
    points = [ItemPoint(unit, level, 0, 0, site, about) for level in levels]
    _marked.setdefault(axes.figure, []).append((axes.figure.axes.index(axes), places, points))


def item_points(figure: Figure) -> Iterator[ItemPoint]:
    """Once the figure is laid out."""
    for number, places, points in _marked.get(figure, ()):
        to_figure = figure.axes[number].transData + figure.transFigure.inverted()
        for point, (x, y) in zip(points, to_figure.transform(places).tolist(), strict=True):
            if np.isfinite(x + y):
                yield point._replace(x=round(GRID * x), y=round(GRID * (1 - y)))
