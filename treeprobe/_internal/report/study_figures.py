"""A study's figures: distances with their fitted lines, and differences between conditions."""

from collections.abc import Sequence
from textwrap import fill

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from treeprobe._internal.design import defaults
from treeprobe._internal.design.columns import CONDITION, LINEAR_DISTANCE, label_of
from treeprobe._internal.findings.analyses import FittedMean
from treeprobe._internal.findings.differences import Evidence
from treeprobe._internal.records import takes_plain
from treeprobe._internal.report.style import legend_above, series_style
from treeprobe._internal.report.wording import capitalised

_DISTANCE_AXIS = capitalised(label_of(LINEAR_DISTANCE))


@takes_plain
def distance_figure(
    kept: pd.DataFrame,
    conditions: Sequence[str],
    lines: Sequence[FittedMean],
    published: Sequence[FittedMean],
    column: str = defaults.RESPONSE,
    label: str = "",
) -> Figure:
    """A column's values by linear distance, or where the table has none, by condition alone."""
    figure = Figure(figsize=(8.6 if published else 6.4, 4))
    panels = figure.subplots(1, 1 + bool(published), sharex=True, sharey=True, squeeze=False)[0]
    jitter = np.random.default_rng(0)
    slot = 0.8 / len(conditions)
    handles, shifts = [], []
    for index, name in enumerate(conditions):
        style, rows = series_style(index), kept[kept[CONDITION] == name]
        shift = slot * (index - (len(conditions) - 1) / 2)
        x = rows.get(LINEAR_DISTANCE, pd.Series(0, rows.index)).to_numpy(float) + shift
        shifts.append(shift)
        panels[0].scatter(
            x + jitter.uniform(-0.4, 0.4, len(rows)) * slot, rows[column], s=5,
            color=style["color"], alpha=0.2 if len(kept) > 1000 else 0.5, linewidths=0,
            rasterized=len(kept) > 1000,
        )  # fmt: skip
        for axes, points in zip(panels, (lines, published), strict=False):
            own = [point for point in points if point.condition == name]
            at = [point.linear_distance + shift * (len(own) == 1) for point in own]
            (line,) = axes.plot(
                at, [p.mean for p in own], markeredgecolor="white", **style | {"markersize": 6}
            )
        handles.append(line)
    for axes, title in zip(panels, ("This run", "From the published coefficients"), strict=False):
        axes.set(xlabel=_DISTANCE_AXIS, title=title if published else "")
        axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    panels[0].set_ylabel(capitalised(label or label_of(column)))
    if LINEAR_DISTANCE in kept:
        legend_above(figure, handles, conditions)
    else:
        panels[0].set_xticks(shifts, [fill(name, 14) for name in conditions])
        panels[0].set_xlabel("")
    return figure


@takes_plain
def contrast_figure(
    contrasts: Sequence[Evidence],
    conditions: Sequence[str],
    label: str = label_of(defaults.RESPONSE),
) -> Figure:
    """One panel per pair of conditions: their difference at each distance."""
    names = list(dict.fromkeys((row.condition, row.baseline) for row in contrasts))
    columns = min(len(names), 4)
    rows = -(-len(names) // columns)
    figure = Figure(figsize=(1 + 1.9 * max(columns, 2), 2.5 * rows))
    panels = figure.subplots(rows, columns, sharex=True, sharey=True, squeeze=False).ravel()
    for axes, (name, baseline) in zip(panels, names, strict=False):
        style = series_style(conditions.index(name)) | {"linestyle": "none", "markersize": 5}
        axes.axhline(0, color="grey", linewidth=0.7)
        for row in contrasts:
            is_own = (row.condition, row.baseline) == (name, baseline)
            if is_own and row.estimate is not None and row.upper is not None:
                axes.errorbar(
                    row.distances[0], row.estimate, row.upper - row.estimate, capsize=2,
                    markerfacecolor="white" if row.weakness else style["color"], **style,
                )  # fmt: skip
        axes.set_title(fill(f"{name} − {baseline}", 28), fontsize=9)
        axes.set_xmargin(0.12)
        axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    for unused in panels[len(names) :]:
        unused.set_axis_off()
    figure.supxlabel(_DISTANCE_AXIS, fontsize=9)
    figure.supylabel(fill(f"Difference in {label}", 30 * rows), fontsize=9)
    return figure
