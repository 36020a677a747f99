"""A study's figures: its rows, and its differences."""

from collections.abc import Sequence
from textwrap import fill

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from treeprobe._internal.design import defaults
from treeprobe._internal.design.columns import CONDITION, LINEAR_DISTANCE, SENTENCE_ID, label_of
from treeprobe._internal.findings.analyses import FittedMean
from treeprobe._internal.findings.differences import Decision, Difference
from treeprobe._internal.report.item_points import mark_items, sentence_key
from treeprobe._internal.report.style import (
    COLOURS,
    GOLD,
    chosen,
    is_narrow,
    labelled,
    labelled_difference,
    legend_above,
    new_figure,
    note_in,
    panel_grid,
    series_style,
    wrapped,
)
from treeprobe._internal.report.wording import capitalised, interval_heading, level_of

_COLOURS = {"supported": COLOURS[1], "differs": COLOURS[1], "contradicted": COLOURS[2]}
_DISTANCE_AXIS = capitalised(label_of(LINEAR_DISTANCE))


def distance_figure(
    kept: pd.DataFrame,
    conditions: Sequence[str],
    lines: Sequence[FittedMean],
    published: Sequence[FittedMean],
    column: str = defaults.RESPONSE,
    label: str = "",
    site: str = "",
) -> Figure:
    """A column's values by linear distance, or where the table has none, by condition alone."""
    size = (4, 3.6) if published else (5.6, 3.6)
    figure, panels = panel_grid(1 + bool(published), size, (0.6, 0.4), sharex=True, sharey=True)
    conditions = chosen().in_order(conditions)
    jitter = np.random.default_rng(0)
    slot = 0.8 / len(conditions)
    handles, shifts = [], []
    for index, name in enumerate(conditions):
        style, rows = series_style(index), kept[kept[CONDITION] == name]
        shift = slot * (index - (len(conditions) - 1) / 2)
        x = rows.get(LINEAR_DISTANCE, pd.Series(0, rows.index)).to_numpy(float) + shift
        shifts.append(shift)
        x = x + jitter.uniform(-0.4, 0.4, len(rows)) * slot
        panels[0].scatter(
            x, rows[column], s=5, color=style["color"], alpha=0.2 if len(kept) > 1000 else 0.5,
            linewidths=0, rasterized=len(kept) > 1000,
        )  # fmt: skip
        if SENTENCE_ID in rows:
            sentences = (sentence_key(name, number) for number in rows[SENTENCE_ID])
            mark_items(panels[0], x, rows[column], SENTENCE_ID, sentences, site, [name])
        for axes, points in zip(panels, (lines, published), strict=False):
            own = [point for point in points if point.condition == name]
            at = [point.linear_distance + shift * (len(own) == 1) for point in own]
            (line,) = axes.plot(
                at,
                [p.mean for p in own],
                markeredgecolor="white",
                **series_style(index, markersize=6),
            )
        handles.append(line)
    for axes, title in zip(panels, ("This run", "From the published coefficients"), strict=False):
        axes.set(xlabel=_DISTANCE_AXIS, title=title if published else "")
        axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    panels[0].set_ylabel(capitalised(label or label_of(column)))
    if LINEAR_DISTANCE in kept:
        legend_above(figure, handles, list(map(labelled, conditions)))
    else:
        panels[0].set_xticks(shifts, [fill(labelled(name), 14) for name in conditions])
        panels[0].set_xlabel("")
    return figure


def contrast_figure(
    contrasts: Sequence[Difference],
    conditions: Sequence[str],
    label: str = label_of(defaults.RESPONSE),
) -> Figure:
    """One panel per pair of conditions: their difference at each distance."""
    names = list(dict.fromkeys((row.condition, row.baseline) for row in contrasts))
    size = 1.9 if names[1:] else 3.8, 2.3
    figure, panels = panel_grid(len(names), size, (0.8, 0.3), sharex=True, sharey=True)
    for axes, (name, baseline) in zip(panels, names, strict=True):
        index = chosen().in_order(conditions).index(name)
        style = series_style(index, linestyle="none", markersize=5)
        axes.axhline(0, color="grey", linewidth=0.7)
        for row in contrasts:
            is_own = (row.condition, row.baseline) == (name, baseline)
            if is_own and row.estimate is not None and row.upper is not None:
                axes.errorbar(
                    row.distances[0], row.estimate, row.upper - row.estimate, capsize=2,
                    markerfacecolor="white" if row.weakness else style["color"], **style,
                )  # fmt: skip
        if not axes.containers:
            note_in(axes, "cannot be tested")
        axes.set_title(fill(f"{labelled(name)} − {labelled(baseline)}", 24), fontsize=9)
        axes.set_xmargin(0.12)
        axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    figure.supxlabel(_DISTANCE_AXIS, fontsize=9)
    figure.supylabel(fill(f"Difference in {label}", int(12 * figure.get_figheight())), fontsize=9)
    return figure


def verdict_figure(claims: Sequence[Decision], label: str) -> Figure:
    width, heading = chosen().width or 4.8, interval_heading(claims)
    names = [wrapped(labelled_difference(row), int(5 * width)) for row in claims]
    words = [_verdict_in_brief(row, has_level=heading == "Interval") for row in claims]
    if is_narrow():  # there is no room beside the axes
        names = [f"{name}\n{word}" for name, word in zip(names, words, strict=True)]
    step = 0.24 + 0.14 * max(name.count("\n") + 1 for name in names)
    figure = new_figure(width, 0.9 + step * len(claims))
    axes = figure.add_subplot()
    axes.axvline(0, color="grey", linewidth=0.7)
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
        if not is_narrow():
            beside = axes.get_yaxis_transform()
            axes.text(1.02, place, words[place], color=colour, va="center", transform=beside)
    axes.set_yticks(range(len(claims)), names)
    axes.set(
        ylim=(len(claims) - 0.5, -0.5),
        xlabel=fill(f"Difference in {label}, with its {heading.lower()}", int(7 * width)),
    )
    axes.use_sticky_edges = False
    axes.xaxis.set_major_locator(MaxNLocator(3))
    return figure


def _verdict_in_brief(row: Decision, has_level: bool) -> str:
    word = row.reason if row.reason in ("untestable", "negligible") else row.verdict
    word += f" ({level_of(row)})" * (has_level and row.is_testable)
    # Or its interval would seem to decide it.
    return word + ":\nanalyses disagree" * row.reason.startswith("depends")
