"""Pictures of one sentence: arcs, depths, distance matrices and constituency trees."""

import unicodedata
from collections.abc import Collection, Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Arc

from treeprobe._internal.language.constituency_trees import Node
from treeprobe._internal.report.style import GOLD, HIGHLIGHT, PREDICTED

INCHES_PER_LETTER = 0.075
MOST_INCHES = 60


def _width(word: str) -> float:
    letters = sum(1 + (unicodedata.east_asian_width(letter) in "WF") for letter in word)
    return INCHES_PER_LETTER * letters + 0.18


def _centres(words: Sequence[str]) -> tuple[list[float], float]:
    widths = np.array([_width(word) for word in words])
    return (widths.cumsum() - widths / 2).tolist(), float(widths.sum())


def _canvas(width: float, bottom: float, top: float) -> tuple[Figure, Axes]:
    """Axes measured in inches."""
    figure = Figure(figsize=(min(width, MOST_INCHES), min(top - bottom, MOST_INCHES)))
    figure.set_layout_engine("none")
    axes = figure.add_axes((0, 0, 1, 1), xlim=(0, width), ylim=(bottom, top))
    axes.set_axis_off()
    return figure, axes


def arc_diagram(
    words: Sequence[str],
    above: Sequence[Sequence[int]],
    below: Sequence[Sequence[int]] = (),
    targets: Collection[int] = (),
    directed: bool = False,
    relations: Sequence[str] | None = None,
) -> Figure:
    """Edges as arcs. With `below` too, those above are gold. Directed edges are (head, word).

    Each word's relation stands under it, where no arc can hide it.
    """
    pairs = zip(words, relations or words, strict=True)
    centres, width = _centres([max(pair, key=_width) for pair in pairs])

    def height(edge: Sequence[int]) -> float:
        return float(0.22 * abs(centres[edge[0]] - centres[edge[1]]) ** 0.75)

    top, bottom = (0.16 + max(map(height, edges), default=0) for edges in (above, below))
    figure, axes = _canvas(width, -bottom - 0.14 * bool(relations), top)
    for index, (word, centre) in enumerate(zip(words, centres, strict=True)):
        weight = "bold" if index in targets else "normal"
        axes.text(centre, 0, word, ha="center", va="center", weight=weight)
        if relations:
            style: Any = {"ha": "center", "va": "center", "fontsize": 7.5, "color": PREDICTED}
            axes.text(centre, -0.18, relations[index], **style)
    for side, edges, colour in ((1, above, GOLD if below else PREDICTED), (-1, below, PREDICTED)):
        for edge in edges:
            start, end, joins = centres[edge[0]], centres[edge[1]], set(edge) == set(targets)
            arc = Arc(
                ((start + end) / 2, side * 0.11), abs(end - start), 2 * height(edge),
                theta1=0 if side > 0 else 180, theta2=180 if side > 0 else 360,
                color=HIGHLIGHT if joins else colour, linewidth=2.2 if joins else 1.1,
            )  # fmt: skip
            axes.add_patch(arc)
            if directed:
                marker = "v" if side > 0 else "^"
                axes.plot(end, side * 0.125, marker=marker, color=colour, markersize=3.5)
    return figure


def depth_plot(words: Sequence[str], series: Mapping[str, Any]) -> Figure:
    """The last series is the prediction."""
    centres, width = _centres(words)
    figure = Figure(figsize=(min(width + 0.8, MOST_INCHES), 2.2))
    axes = figure.add_subplot(ylabel="Depth", xlim=(0, width))
    styles = [(GOLD, "o", "--"), (PREDICTED, "s", "-")][-len(series) :]
    for (label, depths), (colour, marker, dashes) in zip(series.items(), styles, strict=True):
        axes.plot(centres, depths, color=colour, marker=marker, linestyle=dashes, label=label)
    axes.set_xticks(centres, words)
    axes.set_ylim(bottom=-0.2)
    figure.legend(loc="outside upper right", ncols=2)
    return figure


def heat_maps(words: Sequence[str], matrices: Mapping[str, Any]) -> Figure:
    side = min(1.4 + 0.17 * len(words), MOST_INCHES / 2)
    figure = Figure(figsize=(side * len(matrices) + 0.6, side))
    largest = max(float(np.max(matrix)) for matrix in matrices.values())
    for position, (title, matrix) in enumerate(matrices.items(), start=1):
        axes = figure.add_subplot(1, len(matrices), position, title=title)
        image = axes.imshow(
            matrix, cmap="magma", vmin=0, vmax=largest, interpolation="none", aspect="auto"
        )
        axes.set_xticks(range(len(words)), words, rotation=90)
        axes.set_yticks(range(len(words)), words)
    figure.colorbar(image, ax=figure.axes, shrink=0.7)
    return figure


def constituency_tree(root: Node, counted: Collection[Node]) -> Figure:
    """The `counted` nodes stand out."""
    step = 0.27
    paths = list(root.paths())
    centres, width = _centres([max((node.label for node in p[-2:]), key=len) for p in paths])
    across = {path[-1]: centre for path, centre in zip(paths, centres, strict=True)}
    figure, axes = _canvas(width, -step * (max(map(len, paths)) - 0.5), step / 2)

    def draw(node: Node, level: int) -> float:
        places = [draw(child, level + 1) for child in node.children]
        x = (places[0] + places[-1]) / 2 if places else across[node]
        for child, place in zip(node.children, places, strict=True):
            on_path = node in counted and (child in counted or bool(child.target))
            axes.plot(
                [x, place], [-step * level - 0.07, -step * (level + 1) + 0.07],
                color=HIGHLIGHT if on_path else GOLD, linewidth=1.6 if on_path else 0.6,
            )  # fmt: skip
        axes.text(
            x, -step * level, node.label, ha="center", va="center", fontsize=8,
            color=HIGHLIGHT if node in counted else "black",
            weight="bold" if node in counted or node.target else "normal",
            style="normal" if node.children else "italic",
        )  # fmt: skip
        return x

    draw(root, 0)
    return figure
