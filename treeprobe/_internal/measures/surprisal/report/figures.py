"""Surprisal region by region, and accuracy by suite."""

from collections.abc import Mapping, Sequence
from textwrap import fill, shorten

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from treeprobe._internal.measures.surprisal.results import Accuracy, RegionMean
from treeprobe._internal.report.style import legend_above, series_style


def region_figure(
    means: Sequence[RegionMean], conditions: Sequence[str], tested: set[str]
) -> Figure:
    """The `tested` regions are shaded. Under each region stand its words in one sentence."""
    regions = list(dict.fromkeys(each.region for each in means))
    cells = {(each.region, each.condition): each for each in means}
    figure = Figure(figsize=(min(10, max(6, 1.2 + 0.95 * len(regions))), 3.4))
    axes = figure.add_subplot(ylabel="Mean surprisal in bits", xlim=(-0.5, len(regions) - 0.5))
    for index, name in enumerate(conditions):
        values = [cells[at, name].mean if (at, name) in cells else np.nan for at in regions]
        shift = 0.24 * (index - (len(conditions) - 1) / 2) / len(conditions)
        axes.plot(np.arange(len(regions)) + shift, values, **series_style(index))
    legend_above(figure, list(axes.lines), conditions)
    labels, width = [], max(6, min(16, 110 // len(regions)))
    for place, region in enumerate(regions):
        words = next((each.example for each in means if each.region == region and each.example), "")
        example = fill(shorten(words, 2 * width, placeholder="…"), width)
        labels.append(fill(region, width) + f"\n“{example}”" * bool(words))
        if region in tested:
            axes.axvspan(place - 0.4, place + 0.4, color="#e8eef2", zorder=0)
    axes.set_xticks(range(len(regions)), labels, fontsize=8)
    axes.set_ylim(bottom=0)
    return figure


def accuracy_figure(suites: Mapping[str, Sequence[Accuracy]], models: Sequence[str]) -> Figure:
    figure = Figure(figsize=(7, 1.1 + len(suites) * (0.12 + 0.1 * len(models))))
    axes = figure.add_subplot(xlim=(-0.02, 1.02), ylim=(len(suites) - 0.5, -0.5), xlabel="Accuracy")
    for index, model in enumerate(models):
        style = series_style(index + 1)
        style["linestyle"] = "none"
        shift = 0.7 * (index - (len(models) - 1) / 2) / len(models)
        own = [
            (at + shift, a)
            for at, each in enumerate(suites.values())
            for a in each
            if a.model == model
        ]
        places = [place for place, _ in own]
        bounds = [a.lower for _, a in own], [a.upper for _, a in own]
        axes.hlines(places, *bounds, color=style["color"], linewidth=0.8)
        axes.plot([a.share for _, a in own], places, **style)
    legend_above(figure, list(axes.lines), models)
    axes.set_yticks(range(len(suites)), [name[:45] for name in suites])
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    return figure
