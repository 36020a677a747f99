"""Remembers which item each point of a figure stands for, so that a page can lead to it."""

from collections.abc import Iterable, Iterator
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

GRID = 2000  # a place is a whole number of these parts of the figure's width or height

# The axes are known by their number, as they would keep their figure alive.
_marked: WeakKeyDictionary[Any, list[tuple[int, Any, str, list[str]]]] = WeakKeyDictionary()


def sentence_key(condition: str, number: object) -> str:
    """The level of a point that stands for one sentence. Its unit is `sentence_id`."""
    return f"{number} of {condition}"


def mark_items(axes: Axes, xs: Any, ys: Any, unit: str, levels: Iterable[str]) -> None:
    points = np.column_stack([np.asarray(xs, float), np.asarray(ys, float)])
    marks = _marked.setdefault(axes.figure, [])
    marks.append((axes.figure.axes.index(axes), points, unit, list(levels)))


def item_points(figure: Figure) -> Iterator[tuple[str, str, int, int]]:
    """Each one's unit and level, and its place from the top left, once the figure is laid out."""
    for number, points, unit, levels in _marked.get(figure, ()):
        to_figure = figure.axes[number].transData + figure.transFigure.inverted()
        for level, (x, y) in zip(levels, to_figure.transform(points).tolist(), strict=True):
            if np.isfinite(x + y):
                yield unit, level, round(GRID * x), round(GRID * (1 - y))
