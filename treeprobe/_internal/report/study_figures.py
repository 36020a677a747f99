"""A study's figures: its rows, its differences, and its items' effects under two measures."""

from collections.abc import Sequence
from textwrap import fill

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from treeprobe._internal.design import defaults
from treeprobe._internal.design.columns import CONDITION, LINEAR_DISTANCE, label_of
from treeprobe._internal.design.measure import Measure
from treeprobe._internal.findings.analyses import FittedMean
from treeprobe._internal.findings.differences import Decision, Difference
from treeprobe._internal.findings.fits import Agreement
from treeprobe._internal.findings.numbers import number
from treeprobe._internal.report.style import COLOURS, GOLD, PREDICTED, legend_above, series_style
from treeprobe._internal.report.wording import (
    capitalised,
    claim_text,
    difference,
    interval_heading,
    level_of,
)

MOST_PANELS, PANELS_IN_A_ROW = 9, 3
_COLOURS = {"supported": COLOURS[1], "differs": COLOURS[1], "contradicted": COLOURS[2]}
_DISTANCE_AXIS = capitalised(label_of(LINEAR_DISTANCE))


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


def contrast_figure(
    contrasts: Sequence[Difference],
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


def agreement_figure(agreements: Sequence[Agreement], first: Measure, second: Measure) -> Figure:
    shown = agreements[:MOST_PANELS]
    columns = min(len(shown), PANELS_IN_A_ROW)
    rows = -(-len(shown) // columns)
    figure = Figure(figsize=(3.2 * columns + 0.3, 3.2 * rows))
    for place, each in enumerate(shown, start=1):
        axes = figure.add_subplot(rows, columns, place)
        axes.axhline(0, color=GOLD, linewidth=0.6)
        axes.axvline(0, color=GOLD, linewidth=0.6)
        xs, ys = zip(*each.effects.values(), strict=True)
        axes.scatter(xs, ys, s=14, color=PREDICTED, alpha=0.7)
        title = fill(difference(each.first), 42) + f"\nr = {number(each.correlation, 2)}"
        axes.set_title(title, fontsize=8.5)
        axes.set_xlabel(fill(f"In {first.unit or first.name}, at {each.first.site}", 40))
        axes.set_ylabel(fill(f"In {second.unit or second.name}, at {each.second.site}", 35))
    return figure


def verdict_figure(claims: Sequence[Decision], label: str) -> Figure:
    names = [fill(claim_text(row), 32) for row in claims]
    step = 0.24 + 0.14 * max(name.count("\n") + 1 for name in names)
    figure = Figure(figsize=(5.4, 0.8 + step * len(claims)))
    axes = figure.add_subplot()
    axes.axvline(0, color="grey", linewidth=0.7)
    heading = interval_heading(claims)
    if size := next((row.smallest_effect for row in claims if row.smallest_effect), None):
        axes.axvspan(-size, size, color="#ececec", zorder=0)
    for place, row in enumerate(claims):
        colour = _COLOURS.get(row.verdict, GOLD)
        if (
            row.is_testable
            and row.estimate is not None
            and (end := row.shown_interval[2]) is not None
        ):
            axes.errorbar(
                row.estimate, place, xerr=end - row.estimate, color=colour, marker="o",
                markerfacecolor=colour if row.direction else "white", linewidth=1.8,
            )  # fmt: skip
        word = row.reason if row.reason in ("untestable", "negligible") else row.verdict
        if row.is_testable and heading == "Interval":  # the levels differ
            word += f" ({level_of(row)})"
        axes.text(
            1.02, place, word, color=colour, va="center", transform=axes.get_yaxis_transform()
        )
    axes.set_yticks(range(len(claims)), names)
    axes.set(
        ylim=(len(claims) - 0.5, -0.5),
        xlabel=fill(f"Difference in {label}, with its {heading.lower()}", 45),
    )
    axes.use_sticky_edges = False
    axes.xaxis.set_major_locator(MaxNLocator(5))
    return figure
