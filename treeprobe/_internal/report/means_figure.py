"""The conditions' means with their intervals, and the items behind them."""

import re
from collections.abc import Sequence
from textwrap import fill

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from treeprobe._internal.design.factors import JOIN, Factors
from treeprobe._internal.findings.verdict_model import ConditionMean, VerdictModel
from treeprobe._internal.report.style import legend_above, series_style
from treeprobe._internal.report.wording import capitalised

MOST_LEVEL_LABELS = 8  # side by side; more are turned upright


def means_figure(model: VerdictModel, factors: Factors, label: str) -> Figure:
    """The first factor runs along the axis, the second has a line each, and others a panel each.

    Without factors, the conditions run along the axis.
    """
    levels = list(factors.values()) or [{each.condition: each.condition for each in model.means}]
    along, series, others = levels[0], levels[1] if len(levels) > 1 else {}, levels[2:]
    ticks, lines = (list(dict.fromkeys(each.values())) or [""] for each in (along, series))
    panels: dict[str, list[ConditionMean]] = {}
    for mean in model.means:
        panels.setdefault(JOIN.join(own[mean.condition] for own in others), []).append(mean)
    width = min(10, 1.6 + max(2.8, 1.1 * len(ticks)) * len(panels))
    figure = Figure(figsize=(width, 3.8))
    handles = {}
    every = figure.subplots(1, len(panels), sharey=True, squeeze=False)[0]
    for axes, (title, means) in zip(every, panels.items(), strict=True):
        for index, line in enumerate(lines):
            own = [mean for mean in means if series.get(mean.condition, "") == line]
            own.sort(key=lambda mean: ticks.index(along[mean.condition]))
            shift = 0.3 * (index - (len(lines) - 1) / 2) / len(lines)
            places = [ticks.index(along[mean.condition]) + shift for mean in own]
            handles[line] = _draw(axes, places, own, index + 1, is_joined=bool(factors))
        is_crowded = len(ticks) > MOST_LEVEL_LABELS
        names = [tick[:30] if is_crowded else _wrapped(tick) for tick in ticks]
        axes.set_xticks(range(len(ticks)), names, rotation=90 * is_crowded)
        axes.set(xlim=(-0.5, len(ticks) - 0.5), xlabel=next(iter(factors), ""), title=title)
    every[0].set_ylabel(fill(capitalised(label), 45))
    if series:
        legend_above(figure, list(handles.values()), lines, title=list(factors)[1])
    return figure


def _draw(
    axes: Axes, places: Sequence[float], means: Sequence[ConditionMean], index: int, is_joined: bool
) -> Line2D:
    style = series_style(index)
    items = list(dict.fromkeys(item for mean in means for item in mean.items))
    values = np.array([[mean.items.get(item, np.nan) for item in items] for mean in means])
    if values.size:
        jitter = np.random.default_rng(0).uniform(-0.04, 0.04, len(items))
        axes.plot(
            np.add.outer(places, jitter), values, color=style["color"], linewidth=0.6,
            alpha=0.5 if len(items) < 12 else 0.25,
            marker=style["marker"], markersize=4, markeredgewidth=0,
        )  # fmt: skip
    for place, mean in zip(places, means, strict=True):
        if mean.lower is not None and mean.upper is not None:
            axes.plot([place] * 2, [mean.lower, mean.upper], color="black", marker="_", zorder=3)
    style |= {"markersize": 8, "linewidth": 2.2 * is_joined, "markeredgecolor": "white"}
    return axes.plot(places, [mean.mean for mean in means], zorder=4, **style)[0]


def _wrapped(name: str) -> str:
    """A long name breaks between its words, also where only a capital parts them."""
    return fill(re.sub("(?<=[a-z])(?=[A-Z])", " ", name) if len(name) > 13 else name, 13)
