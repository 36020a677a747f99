"""The map of layers by words, and a subspace among random ones."""

import math
from textwrap import fill, shorten

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import CenteredNorm
from matplotlib.figure import Figure
from matplotlib.image import AxesImage
from matplotlib.patches import Rectangle

from treeprobe._internal.findings.numbers import number
from treeprobe._internal.measures.patching.claims import ZERO
from treeprobe._internal.measures.patching.request import DIRECTION, PROBE, REST, WHOLE
from treeprobe._internal.measures.patching.results import PatchingFits, RandomRank
from treeprobe._internal.measures.patching.sentences import KINDS
from treeprobe._internal.report.style import (
    COLOURS,
    HIGHLIGHT,
    chosen,
    is_narrow,
    legend_above,
    new_figure,
)

TITLES = {
    WHOLE: "The whole vector",
    PROBE: "The probe's subspace",
    REST: "All but that subspace",
    DIRECTION: "The learnt direction",
}
INCHES_A_SITE, INCHES_A_LAYER, WIDEST = 0.68, 0.2, 9.8


def map_figure(found: PatchingFits, swap: str) -> Figure:
    """A panel for each part, all on one scale, which reaches at least to the total."""
    means = {(m.part, m.layer, m.site): m.effect for m in found.means if m.swap == swap}
    parts, layers, sites = (list(dict.fromkeys(each)) for each in zip(*means, strict=True))
    layers = sorted(layers)
    [total] = (each.total.estimate or 0 for each in found.totals if each.swap == swap)
    limit = max(abs(total), *map(abs, means.values())) or 1
    width = max(1.8, INCHES_A_SITE * len(sites))
    room = chosen().width or WIDEST
    rows = math.ceil(len(parts) / max(1, int((room - 1.4) / width)))
    columns = math.ceil(len(parts) / rows)
    size = 1.4 + columns * width, rows * (1.1 + max(0.8, INCHES_A_LAYER * len(layers)))
    figure = new_figure(*size)
    panels = figure.subplots(rows, columns, squeeze=False, sharey=True).ravel()
    decided = {
        (each.part, each.layer, each.site)
        for each in found.claims
        if each.swap == swap and each.result.baseline == ZERO and each.result.direction
    }
    words = found.examples.get(swap, {})
    labels = [
        fill(site, 12) + f"\n“{shorten(words[site], 12, placeholder='…')}”"
        if site in words
        else site
        for site in sites
    ]
    for axes, part in zip(panels, parts, strict=False):
        cells = [[(part, layer, site) for site in sites] for layer in layers]
        values = np.array([[means.get(cell, np.nan) for cell in row] for row in cells])
        image = _draw_cells(
            axes, values, np.array([[c in decided for c in r] for r in cells]), limit
        )
        axes.set_xticks(range(len(sites)), labels, fontsize=7)
        axes.set_yticks(range(len(layers)), list(map(str, layers)))
        axes.set_title(TITLES.get(part, part), fontsize=9)
    for axes in panels[len(parts) :]:
        axes.set_visible(False)
    for axes in panels[::columns]:
        axes.set_ylabel("Layer")
    label, edge = f"Effect, in {found.unit}", "axes fraction"
    if is_narrow():
        bar = figure.colorbar(image, ax=panels[-columns:], location="bottom", label=label)
        bar.ax.annotate(
            "total\n▾", (total, 1), xycoords=("data", edge), ha="center", va="bottom", fontsize=8
        )
    else:
        bar = figure.colorbar(image, ax=panels, pad=0.08, label=fill(label, 18))
        bar.ax.annotate(
            "total ▸", (0, total), xycoords=(edge, "data"), ha="right", va="center", fontsize=8
        )
    return figure


def _draw_cells(axes: Axes, values: np.ndarray, is_decided: np.ndarray, limit: float) -> AxesImage:
    scale = CenteredNorm(halfrange=1.05 * limit)
    image = axes.imshow(
        values, "PuOr_r", scale, origin="lower", aspect="auto", interpolation="none"
    )
    for (row, column), value in np.ndenumerate(values):
        colour = "white" if abs(value) > 0.65 * limit else "black"
        text = "0" if value == 0 else number(float(value), 1 if limit >= 5 else 2)
        axes.text(column, row, text, ha="center", va="center", fontsize=7, color=colour)
        if is_decided[row, column]:
            corner = column - 0.44, row - 0.42
            axes.add_patch(Rectangle(corner, 0.88, 0.84, fill=False, color=colour, linewidth=0.6))
    return image


def ranks_figure(found: PatchingFits) -> Figure:
    by_claim: dict[tuple[str, str], list[RandomRank]] = {}
    for each in found.ranks:
        by_claim.setdefault((each.patch, each.part), []).append(each)
    figure = new_figure(6.4, 0.5 + 1.6 * len(by_claim))
    panels = figure.subplots(len(by_claim), squeeze=False)[:, 0]
    for axes, ((patch, part), ranks) in zip(panels, by_claim.items(), strict=True):
        bins = np.histogram_bin_edges([v for r in ranks for v in (*r.draws, r.effect)], 80).tolist()
        handles = [
            axes.hist(own.draws, bins, color=colour, histtype=kind)[2][0]
            for own, colour, kind in zip(
                ranks, COLOURS[1::-1], ("stepfilled", "step"), strict=False
            )
        ]
        line = axes.axvline(ranks[0].effect, color=HIGHLIGHT, linestyle="--")
        axes.set_title(f"{TITLES[part]}, at {patch}", fontsize=9, loc="left")
        axes.set_ylabel("Subspaces")
    panels[-1].set_xlabel(f"Mean effect, in {found.unit}")
    names = [f"Random, {KINDS[each.kind]}" for each in ranks]
    legend_above(figure, [line, *handles], ["The subspace itself", *names])
    return figure
