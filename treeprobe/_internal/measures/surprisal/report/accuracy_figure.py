"""Each model's accuracy on each suite."""

from collections.abc import Mapping, Sequence

from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from treeprobe._internal.measures.surprisal.results import Accuracy
from treeprobe._internal.report.style import legend_above, series_style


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
