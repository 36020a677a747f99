"""A study's contrasts, and its probes' dev scores, over a model's training."""

from collections.abc import Sequence
from textwrap import fill

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from treeprobe._internal.findings.analyses import Fits
from treeprobe._internal.report.style import legend_above, series_style
from treeprobe._internal.report.wording import difference
from treeprobe._internal.storage.encoding import split_checkpoint

MOST_TICKS = 12
PANELS_IN_A_ROW = 3
EVIDENCE = ("layer", "pair", "estimate", "lower", "upper", "effect_size", "p_holm", "verdict")


def training_rows(fits: Fits, checkpoints: Sequence[str]) -> pd.DataFrame:
    """One per checkpoint, kind of probe and claim. They are of all sentences, as the filter would
    keep other ones at each checkpoint."""
    kinds, rows = {kind.probes[0]: kind for kind in fits.kinds}, []
    for row in fits.robustness_unfiltered or fits.robustness:
        if row.model and row.model in checkpoints:
            kind, (model, checkpoint) = kinds[row.probe], split_checkpoint(row.model)
            rows.append(
                {"model": model, "checkpoint": checkpoint, "order": checkpoints.index(row.model)}
                | {"recipe": kind.recipe, "difference": difference(row)}
                | {name: getattr(row, name) for name in EVIDENCE}
                | ({} if row.is_testable else {"lower": None, "upper": None})
                | {name: getattr(kind.dev_score, name, None) for name in ("uuas", "chain_uuas")}
            )
    table = pd.DataFrame(rows)
    return table.sort_values("order", kind="stable").drop(columns="order") if rows else table


def training_figure(rows: pd.DataFrame, label: str) -> Figure:
    """A panel for the dev UUAS, and one for each claim's difference."""
    names = ["", *dict.fromkeys(rows["difference"])]
    columns, lines = min(len(names), PANELS_IN_A_ROW), -(-len(names) // PANELS_IN_A_ROW)
    figure, handles = Figure(figsize=(8.6, 0.6 + 2.7 * lines)), {}
    places = {name: at for at, name in enumerate(dict.fromkeys(rows["checkpoint"]))}
    series = list(rows.groupby(["model", "layer", "recipe"], sort=False))
    for position, name in enumerate(names, start=1):
        axes = figure.add_subplot(lines, columns, position)
        axes.set_title(fill(name, 28) or "The probe on its treebank", fontsize=9)
        axes.set_ylabel(fill(f"Difference in {label}", 24) if name else "UUAS (dev)")
        for index, ((model, layer, recipe), own) in enumerate(series):
            own, style = own[own["difference"] == (name or names[1])], series_style(index)
            steps, values = own["checkpoint"].map(places), own["estimate" if name else "uuas"]
            steps = steps + (index - (len(series) - 1) / 2) * 0.3 / len(series) * bool(name)
            [line] = axes.plot(steps, values.astype(float), **style)
            handles[f"{model}, layer {layer}, {recipe}"] = line
            if name:
                bounds = own[["lower", "upper"]].to_numpy(float).T
                axes.vlines(steps, bounds[0], bounds[1], style["color"], linewidth=1)
        if name:
            axes.axhline(0, color="grey", linewidth=0.7)
        else:
            axes.yaxis.set_major_formatter(lambda share, _: f"{100 * share:g}")
        for chain in () if name else rows["chain_uuas"].dropna().round(3).unique():
            handles["Chain baseline"] = axes.axhline(chain, color="grey", linestyle=":")
        label_checkpoints(axes, [*places])
    legend_above(figure, list(handles.values()), list(handles))
    return figure


def label_checkpoints(axes: Axes, names: Sequence[str]) -> None:
    """They stand evenly, in the order that they were listed in."""
    shown = np.unique(np.linspace(0, len(names) - 1, MOST_TICKS).round().astype(int))
    axes.set_xticks(shown, [names[at] for at in shown], rotation=40, ha="right")
    axes.set(xlabel="", xlim=(-0.4, len(names) - 0.6))
