"""Each item's effect in people, against its effect in the model."""

from collections.abc import Sequence
from textwrap import fill

from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine

from treeprobe._internal.design.columns import WHOLE_SENTENCE
from treeprobe._internal.findings.numbers import interval, number
from treeprobe._internal.measures.people.results import Comparison
from treeprobe._internal.report.style import GOLD, PREDICTED
from treeprobe._internal.report.wording import difference

IN_A_ROW, PANELS = 3, 9  # a page holds no more


def comparison_figures(comparisons: Sequence[Comparison], label: str) -> dict[str, Figure]:
    """By name. `label` is that of people's response."""
    drawn = [each for each in comparisons if each.effects]
    return {
        "model-and-people" + f"-{page}" * (page > 1): _figure(drawn[first : first + PANELS], label)
        for page, first in enumerate(range(0, len(drawn), PANELS), start=1)
    }


def _figure(comparisons: Sequence[Comparison], label: str) -> Figure:
    columns = min(len(comparisons), IN_A_ROW)
    rows = -(-len(comparisons) // columns)
    spaced = ConstrainedLayoutEngine(h_pad=0.1, w_pad=0.1)
    figure = Figure(figsize=(3 * columns + 0.3, 3 * rows), layout=spaced)
    for place, each in enumerate(comparisons, start=1):
        axes = figure.add_subplot(rows, columns, place)
        axes.axhline(0, color=GOLD, linewidth=0.6)
        axes.axvline(0, color=GOLD, linewidth=0.6)
        model, people = zip(*each.effects.values(), strict=True)
        axes.scatter(model, people, s=14, color=PREDICTED, alpha=0.7)
        axes.set_title(f"{fill(difference(each.first), 40)}\n{_correlation(each)}", fontsize=8.5)
        axes.set_xlabel(fill(f"Model: {_at(each.measure, each.first.site)}", 38))
        axes.set_ylabel(fill(f"People: {_at(label, each.second.site)}", 32))
    return figure


def _at(label: str, site: str) -> str:
    return label if site in ("", WHOLE_SENTENCE) else f"{label}, at {site}"


def _correlation(each: Comparison) -> str:
    if each.correlation is None:
        return "no correlation can be given"
    ceiling = "" if each.ceiling is None else f"; ceiling {number(each.ceiling, 2)}"
    return f"r = {number(each.correlation, 2)} ({interval(each, 2)}){ceiling}"
