"""A study's figures: distances with their fitted lines, and differences between conditions."""

from collections.abc import Mapping, Sequence
from textwrap import fill
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from treeprobe.report.style import series_style
from treeprobe.report.wording import FEW_ROWS

Rows = Sequence[Mapping[str, Any]]


def distance_figure(
    kept: pd.DataFrame, conditions: Sequence[str], lines: Rows, published: Rows
) -> Figure:
    figure = Figure(figsize=(8.6 if published else 6.4, 4))
    panels = figure.subplots(1, 1 + bool(published), sharex=True, sharey=True, squeeze=False)[0]
    jitter = np.random.default_rng(0)
    slot = 0.8 / len(conditions)
    handles = []
    for index, name in enumerate(conditions):
        style, rows = series_style(index), kept[kept["condition"] == name]
        shift = slot * (index - (len(conditions) - 1) / 2)
        x = rows["linear_distance"].to_numpy(float) + shift
        panels[0].scatter(
            x + jitter.uniform(-0.4, 0.4, len(rows)) * slot, rows["squared_distance"], s=5,
            color=style["color"], alpha=0.2 if len(kept) > 1000 else 0.5, linewidths=0,
            rasterized=len(kept) > 1000,
        )  # fmt: skip
        for axes, points in zip(panels, (lines, published), strict=False):
            own = [point for point in points if point["condition"] == name]
            at = [point["linear_distance"] + shift * (len(own) == 1) for point in own]
            (line,) = axes.plot(
                at, [p["mean"] for p in own], markeredgecolor="white", **style | {"markersize": 6}
            )
        handles.append(line)
    for axes, title in zip(panels, ("This run", "From the published coefficients"), strict=False):
        axes.set(xlabel="Linear distance (words between)", title=title if published else "")
        axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    panels[0].set_ylabel("Squared probe distance")
    figure.legend(handles, conditions, loc="outside upper center", ncols=min(len(conditions), 5))
    return figure


def contrast_figure(contrasts: Rows, conditions: Sequence[str]) -> Figure:
    """One panel per pair of conditions: their difference at each distance."""
    names = list(dict.fromkeys((row["condition"], row["baseline"]) for row in contrasts))
    columns = min(len(names), 4)
    rows = -(-len(names) // columns)
    figure = Figure(figsize=(1 + 1.9 * max(columns, 2), 2.5 * rows))
    panels = figure.subplots(rows, columns, sharex=True, sharey=True, squeeze=False).ravel()
    for axes, (name, baseline) in zip(panels, names, strict=False):
        style = series_style(conditions.index(name)) | {"linestyle": "none", "markersize": 5}
        axes.axhline(0, color="grey", linewidth=0.7)
        for row in (
            row for row in contrasts if (row["condition"], row["baseline"]) == (name, baseline)
        ):
            few = min(row["condition_rows"], row["baseline_rows"]) < FEW_ROWS
            axes.errorbar(
                row["distances"][0], row["estimate"], row["upper"] - row["estimate"], capsize=2,
                markerfacecolor="white" if few else style["color"], **style,
            )  # fmt: skip
        axes.set_title(fill(f"{name} − {baseline}", 28), fontsize=9)
        axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    for unused in panels[len(names) :]:
        unused.set_axis_off()
    figure.supxlabel("Linear distance (words between)", fontsize=9)
    figure.supylabel("Difference in squared distance", fontsize=9)
    return figure
