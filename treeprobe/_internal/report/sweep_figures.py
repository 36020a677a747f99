"""A sweep's figures: scores by layer or rank, edge recall, and loss curves."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from treeprobe._internal.findings.scores import LayerSearch
from treeprobe._internal.report.style import (
    GOLD,
    HIGHLIGHT,
    PREDICTED,
    legend_above,
    panel_grid,
    series_style,
)

RELATIONS_SHOWN = 20
LONGEST_EDGE_SHOWN = 10
MOST_TICKS = 12


def curve_figure(lines: pd.DataFrame, axis: str, metrics: Mapping[str, str]) -> Figure:
    """One panel per metric. A baseline with a single score is a level line."""
    figure, panels = panel_grid(len(metrics), (4.2, 2.9), (0.2, 0.5), most_in_a_row=2)
    for axes, (metric, title) in zip(panels, metrics.items(), strict=True):
        axes.set(xlabel=axis.capitalize(), ylabel=f"{title} (dev)")
        handles = {}
        for index, (name, line) in enumerate(lines.groupby("title", sort=False)):
            style, line = series_style(index), line.sort_values(axis)
            if len(line) > 1 or not line["baseline"].iloc[0]:
                places = line[axis].cat.codes if axis == "checkpoint" else line[axis]
                (handles[name],) = axes.plot(places, line[metric], **style)
            elif line[metric].notna().all():
                level: dict[str, Any] = style | {"marker": "", "linewidth": 1}
                handles[name] = axes.axhline(line[metric].iloc[0], **level)
        if axis == "rank":
            ranks = sorted(set(lines["rank"]) - {-1})
            axes.set_xscale("log", base=2)
            axes.set_xticks(ranks, map(str, ranks))
        elif axis == "checkpoint":
            label_checkpoints(axes, list(lines[axis].cat.categories))
        else:
            axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    legend_above(figure, list(handles.values()), list(handles))
    return figure


def search_figure(search: LayerSearch) -> Figure:
    figure = Figure(figsize=(5.2, 3))
    axes = figure.add_subplot(xlabel="Layer", ylabel="Edges found in a dev sample (UUAS, %)")
    shares = [100 * uuas for uuas in search.uuas.values()]
    axes.plot(list(search.uuas), shares, label="A quick probe", **series_style(1))
    best = 100 * search.uuas[search.best]
    axes.plot(
        search.best,
        best,
        "o",
        color=HIGHLIGHT,
        fillstyle="none",
        markersize=10,
        label=f"Best: layer {search.best}",
    )
    axes.axhline(100 * (search.chain_uuas or 0), color=GOLD, linestyle=":", label="The chain")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    legend_above(figure, *axes.get_legend_handles_labels())
    return figure


def recall_figure(scores: Mapping[str, Any]) -> Figure:
    figure = Figure(figsize=(8.6, 2.8))
    by_relation, by_length = figure.subplots(1, 2, sharey=True, width_ratios=(2, 1))
    relations = sorted(scores["recall_by_relation"].items(), key=lambda item: -item[1][1])
    lengths = [i for i in scores["recall_by_length"].items() if int(i[0]) <= LONGEST_EDGE_SHOWN]
    for axes, items in ((by_relation, relations[:RELATIONS_SHOWN]), (by_length, lengths)):
        axes.bar(range(len(items)), [found / total for _, (found, total) in items], color=PREDICTED)
        axes.set_xticks(range(len(items)), [name for name, _ in items])
    by_relation.tick_params(axis="x", rotation=90)
    by_relation.set(
        ylabel="Edge recall (dev)",
        xlabel=f"The {min(len(relations), RELATIONS_SHOWN)} commonest relations",
        ylim=(0, 1),
    )
    by_length.set_xlabel("Edge length (words)")
    return figure


def loss_figure(curves: Mapping[str, Sequence[Mapping[str, float]]]) -> Figure:
    figure = Figure(figsize=(4.2 * len(curves), 2.3))
    for position, (task, curve) in enumerate(curves.items(), start=1):
        axes = figure.add_subplot(1, len(curves), position, xlabel="Epoch")
        axes.set_ylabel(f"{task.capitalize()} loss")
        for index, split in enumerate(("train", "dev")):
            losses = [epoch[f"{split}_loss"] for epoch in curve]
            axes.plot(range(1, len(curve) + 1), losses, label=split, **series_style(index))
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
        lowest, highest = axes.dataLim.intervaly
        if highest > 10 * lowest > 0:  # over a narrower range, a log scale has no tick to name
            axes.set_yscale("log")
            axes.yaxis.set_major_formatter("{x:g}")
        axes.legend()
    return figure


def label_checkpoints(axes: Axes, names: Sequence[str]) -> None:
    """They stand evenly, in the order that they were listed in."""
    shown = np.unique(np.linspace(0, len(names) - 1, MOST_TICKS).round().astype(int))
    axes.set_xticks(shown, [names[at] for at in shown], rotation=40, ha="right")
    axes.set(xlabel="", xlim=(-0.4, len(names) - 0.6))
