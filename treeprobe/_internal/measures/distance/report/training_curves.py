"""A study's contrasts, and its probes' dev scores, over a model's training."""

from collections.abc import Sequence
from textwrap import fill

import pandas as pd
from matplotlib.figure import Figure

from treeprobe._internal.design.columns import PAIR
from treeprobe._internal.measures.distance.results import DistanceFits
from treeprobe._internal.report.style import labelled, legend_above, panel_grid, series_style
from treeprobe._internal.report.sweep_figures import label_checkpoints
from treeprobe._internal.report.wording import difference
from treeprobe._internal.storage.encoding import split_checkpoint

PANELS_IN_A_ROW = 3
SHOWN = ("estimate", "lower", "upper", "effect_size", "p_holm", "verdict")


def training_rows(fits: DistanceFits, checkpoints: Sequence[str]) -> pd.DataFrame:
    """One per checkpoint, group of probes and claim. They are of all sentences, as the filter
    would keep other ones at each checkpoint."""
    groups, rows = {group.probes[0]: group for group in fits.probe_groups}, []
    for row in fits.robustness_unfiltered or fits.robustness:
        if row.model and row.model in checkpoints:
            group, (model, checkpoint) = groups[row.source], split_checkpoint(row.model)
            rows.append(
                {"model": model, "checkpoint": checkpoint, "order": checkpoints.index(row.model)}
                | {"recipe": group.recipe, "difference": difference(row)}
                | {"layer": row.layer, PAIR: row.site}
                | {name: getattr(row, name) for name in SHOWN}
                | ({} if row.is_testable else {"lower": None, "upper": None})
                | {name: getattr(group.dev_score, name, None) for name in ("uuas", "chain_uuas")}
            )
    table = pd.DataFrame(rows)
    return table.sort_values("order", kind="stable").drop(columns="order") if rows else table


def training_figure(rows: pd.DataFrame, label: str) -> Figure:
    """A panel for the dev UUAS, and one for each claim's difference."""
    names = ["", *dict.fromkeys(rows["difference"])]
    figure, panels = panel_grid(len(names), (2.8, 2.7), (0.2, 0.6), PANELS_IN_A_ROW)
    handles = {}
    places = {name: at for at, name in enumerate(dict.fromkeys(rows["checkpoint"]))}
    series = list(rows.groupby(["model", "layer", "recipe"], sort=False))
    for axes, name in zip(panels, names, strict=True):
        title = " − ".join(map(labelled, name.split(" − ")))
        axes.set_title(fill(title, 28) or "The probe on its treebank", fontsize=9)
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
