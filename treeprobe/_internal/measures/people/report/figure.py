"""Each item's effect in people, against its effect in the model."""

from collections.abc import Sequence

from matplotlib.figure import Figure

from treeprobe._internal.design.columns import WHOLE_SENTENCE
from treeprobe._internal.findings.numbers import number
from treeprobe._internal.measures.people.results import Comparison
from treeprobe._internal.report.effects_figure import effects_figures


def comparison_figures(comparisons: Sequence[Comparison], label: str) -> dict[str, Figure]:
    """By name. `label` is that of people's response."""
    panels = [
        (
            each,
            f"; ceiling {number(each.ceiling, 2)}" * bool(each.ceiling),
            f"Model's effect on {_at(each.measure, each.first.site)}",
            f"People's effect on {_at(label, each.second.site)}",
        )
        for each in comparisons
    ]
    return effects_figures("model-and-people", panels)


def _at(label: str, site: str) -> str:
    return label if site in ("", WHOLE_SENTENCE) else f"{label}, at {site}"
