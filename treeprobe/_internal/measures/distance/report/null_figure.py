"""Each claim's standardised effect among those of a null's draws."""

from collections.abc import Sequence
from textwrap import fill

import numpy as np
from matplotlib.figure import Figure

from treeprobe._internal.findings.analyses import NullDistribution
from treeprobe._internal.report.style import COLOURS
from treeprobe._internal.report.wording import difference


def null_figure(controls: Sequence[NullDistribution]) -> Figure:
    """A panel per null, and a line per claim."""
    claims = controls[0].rows
    figure = Figure(figsize=(2.6 + 3.4 * len(controls), 1.1 + 0.45 * len(claims)))
    panels = figure.subplots(1, len(controls), sharey=True, squeeze=False)[0]
    jitter = np.random.default_rng(0)
    for axes, control in zip(panels, controls, strict=True):
        axes.axvline(0, color="grey", linewidth=0.7)
        for place, (row, draws) in enumerate(zip(control.rows, control.draws, strict=True)):
            if row.effect_size is None or row.null_lower is None or row.null_upper is None:
                continue
            axes.barh(place, row.null_upper - row.null_lower, 0.6, row.null_lower, color="#e6e6e6")
            heights = place + jitter.uniform(-0.22, 0.22, len(draws))
            axes.scatter(draws, heights, 5 if len(draws) > 50 else 14, "#666666", linewidths=0)
            axes.plot(
                row.effect_size, place, "D", color=COLOURS[2], markersize=7, markeredgewidth=1.5,
                markerfacecolor=COLOURS[2] if row.holds else "white",
            )  # fmt: skip
        axes.use_sticky_edges = False
        axes.set_title(f"{len(control.draws[0])} {control.title.removeprefix('Exceeds ')}", size=9)
    panels[0].set_yticks(range(len(claims)), [fill(difference(row), 30) for row in claims])
    panels[0].set_ylim(len(claims) - 0.5, -0.5)
    figure.supxlabel("Difference in standard deviations", fontsize=9)
    return figure
