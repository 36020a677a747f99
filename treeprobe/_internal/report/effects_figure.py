"""Each item's effect under one measure, against its effect under another."""

from collections.abc import Sequence
from textwrap import fill

import numpy as np
from matplotlib.figure import Figure

from treeprobe._internal.findings.fits import Agreement
from treeprobe._internal.findings.numbers import interval, number
from treeprobe._internal.report.item_points import mark_items
from treeprobe._internal.report.style import (
    GOLD,
    PREDICTED,
    labelled_difference,
    note_in,
    panel_grid,
    panels_in_a_row,
)

PANEL_INCHES = 3
ROWS = 3  # a page holds no more, so further panels go into further figures


def effects_figures(
    name: str, panels: Sequence[tuple[Agreement, str, str, str]]
) -> dict[str, Figure]:
    """By name. Each panel comes with what to add to its r, and with its two axes' labels."""
    if not any(panel[0].effects for panel in panels):
        return {}
    size = ROWS * panels_in_a_row(PANEL_INCHES, most=3)
    return {
        name + f"-{page}" * (page > 1): _figure(panels[first : first + size])
        for page, first in enumerate(range(0, len(panels), size), start=1)
    }


def _figure(panels: Sequence[tuple[Agreement, str, str, str]]) -> Figure:
    figure, every = panel_grid(len(panels), (PANEL_INCHES, 2.9), most_in_a_row=3)
    for axes, (each, remark, across, upward) in zip(every, panels, strict=True):
        axes.axhline(0, color=GOLD, linewidth=0.6)
        axes.axvline(0, color=GOLD, linewidth=0.6)
        xs, ys = np.reshape(list(each.effects.values()), (-1, 2)).T
        if not each.effects:
            note_in(axes, "too few items have both effects")
        axes.scatter(xs, ys, s=14, color=PREDICTED, alpha=0.7)
        mark_items(
            axes, xs, ys, each.column, each.effects, each.second.site, each.first.all_weights
        )
        r = f"r = {number(each.correlation, 2)} ({interval(each, 2)}){remark}"
        r = "no correlation can be given" if each.correlation is None else r
        axes.set_title(f"{fill(labelled_difference(each.first), 36)}\n{r}", fontsize=8.5)
        axes.set(xlabel=fill(across, 32), ylabel=fill(upward, 30))
        axes.locator_params(nbins=5)
    return figure
