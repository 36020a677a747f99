"""Each claim's difference, with its interval and verdict."""

from collections.abc import Sequence
from textwrap import fill

from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from treeprobe._internal.findings.differences import Evidence
from treeprobe._internal.report.style import COLOURS, GOLD
from treeprobe._internal.report.wording import claim_text

_COLOURS = {"supported": COLOURS[1], "differs": COLOURS[1], "contradicted": COLOURS[2]}


def verdict_figure(claims: Sequence[Evidence], label: str) -> Figure:
    names = [fill(claim_text(row), 32) for row in claims]
    step = 0.24 + 0.14 * max(name.count("\n") + 1 for name in names)
    figure = Figure(figsize=(5.4, 0.8 + step * len(claims)))
    axes = figure.add_subplot()
    axes.axvline(0, color="grey", linewidth=0.7)
    if size := next((row.smallest_effect for row in claims if row.smallest_effect), None):
        axes.axvspan(-size, size, color="#ececec", zorder=0)
    for place, row in enumerate(claims):
        colour = _COLOURS.get(row.verdict, GOLD)
        if row.is_testable and row.estimate is not None and row.upper is not None:
            axes.errorbar(
                row.estimate, place, xerr=row.upper - row.estimate, color=colour, marker="o",
                markerfacecolor=colour if row.direction else "white", linewidth=1.8,
            )  # fmt: skip
        word = row.reason if row.reason in ("untestable", "negligible") else row.verdict
        axes.text(
            1.02, place, word, color=colour, va="center", transform=axes.get_yaxis_transform()
        )
    axes.set_yticks(range(len(claims)), names)
    axes.set(ylim=(len(claims) - 0.5, -0.5), xlabel=fill(f"Difference in {label}", 45))
    axes.use_sticky_edges = False
    axes.xaxis.set_major_locator(MaxNLocator(5))
    return figure
