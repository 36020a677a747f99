"""The conditions' means with their intervals, and the items behind them."""

import re
from collections.abc import Sequence
from textwrap import fill

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from treeprobe._internal.design.columns import CONDITION
from treeprobe._internal.design.factors import JOIN, Factors
from treeprobe._internal.design.figures import are_numbers
from treeprobe._internal.findings.verdict_model import ConditionMean, VerdictModel
from treeprobe._internal.report.item_points import mark_items
from treeprobe._internal.report.style import (
    chosen,
    labelled,
    legend_above,
    panel_grid,
    series_style,
    wrapped,
)
from treeprobe._internal.report.wording import capitalised

INCHES_A_LETTER, FEWEST_LETTERS = 0.075, 7  # of a level's name; with less room it is slanted
SLANTED_LETTERS = 20  # of a line


def means_figure(model: VerdictModel, factors: Factors, label: str, site: str = "") -> Figure:
    """The first factor runs along the axis, the second has a colour each, and others a panel each.

    Without factors, the conditions run along the axis.
    """
    factors = factors or {CONDITION: {each.condition: each.condition for each in model.means}}
    (first, along), *others = factors.items()
    second, series = others.pop(0) if others else ("", {})
    ticks, colours = (chosen().in_order(each.values()) or [""] for each in (along, series))
    panels: dict[str, list[ConditionMean]] = {}
    for mean in model.means:
        panels.setdefault(JOIN.join(own[mean.condition] for _, own in others), []).append(mean)
    size = min(9, max(2.8, 0.85 * len(ticks))), 3
    figure, every = panel_grid(len(panels), size, margin=(0.9, 0.2), sharey=True)
    room = (figure.get_figwidth() - 0.9) / every[0].get_gridspec().ncols / len(ticks)  # type: ignore[union-attr]
    is_joined, handles = first in chosen().ordered or are_numbers(ticks), {}
    for axes, title in zip(every, chosen().in_order(panels), strict=True):
        for index, level in enumerate(colours):
            own = [mean for mean in panels[title] if series.get(mean.condition, "") == level]
            own.sort(key=lambda mean: ticks.index(along[mean.condition]))
            shift = 0.5 * (index - (len(colours) - 1) / 2) / len(colours)
            places = [ticks.index(along[mean.condition]) + shift for mean in own]
            _draw_items(axes, places, own, index + 1, model.plotted_unit, site)
            handles[level] = _draw_means(axes, places, own, index + 1, is_joined)
        _name_ticks(axes, list(map(labelled, ticks)), int(room / INCHES_A_LETTER))
        axes.set_xlabel(labelled(first) * (first != CONDITION))
        axes.set_title(labelled(title), fontsize=9)
        if axes.get_subplotspec().is_first_col():  # type: ignore[union-attr]
            axes.set_ylabel(fill(capitalised(label), 34))
    if series:
        legend_above(figure, list(handles.values()), list(map(labelled, colours)), labelled(second))
    return figure


def _draw_items(
    axes: Axes,
    places: Sequence[float],
    means: Sequence[ConditionMean],
    index: int,
    unit: str,
    site: str,
) -> None:
    items = list(dict.fromkeys(item for mean in means for item in mean.items))
    style, jitter = series_style(index), np.random.default_rng(0).uniform(-0.08, 0.08, len(items))
    for place, mean in zip(places, means, strict=True) if items else ():
        values = [mean.items.get(item, np.nan) for item in items]
        axes.plot(
            place + jitter, values, color=style["color"], linestyle="none", marker=style["marker"],
            alpha=0.5 if len(items) < 12 else 0.3, markersize=4, markeredgewidth=0,
        )  # fmt: skip
        mark_items(axes, place + jitter, values, unit, items, site, [mean.condition])


def _draw_means(
    axes: Axes, places: Sequence[float], means: Sequence[ConditionMean], index: int, is_joined: bool
) -> Line2D:
    for place, mean in zip(places, means, strict=True):
        if mean.lower is not None and mean.upper is not None:
            axes.plot([place] * 2, [mean.lower, mean.upper], color="black", marker="_", zorder=3)
    style = series_style(index, markersize=7, linewidth=2, markeredgecolor="white")
    style |= {} if is_joined else {"linestyle": "none"}
    return axes.plot(places, [mean.mean for mean in means], zorder=4, **style)[0]


def _name_ticks(axes: Axes, names: Sequence[str], letters: int) -> None:
    """A long name breaks between its words, also where only a capital or _ parts them."""
    words = [re.sub("(?<=[a-z])(?=[A-Z])|(?<=_)", "\0", name) for name in names]
    longest = max(len(word) for name in words for word in re.split("[\0 ]", name))
    if longest > max(letters, 0) or letters < min(FEWEST_LETTERS, max(map(len, names))):
        slanted = [wrapped(name, SLANTED_LETTERS) for name in names]
        axes.set_xticks(range(len(names)), slanted, rotation=50, ha="right", rotation_mode="anchor")
    else:
        broken = [n if len(n) <= letters else w for n, w in zip(names, words, strict=True)]
        lines = ["\n".join(fill(part, letters) for part in name.split("\0")) for name in broken]
        axes.set_xticks(range(len(names)), lines)
    axes.set_xlim(-0.5, len(names) - 0.5)
