"""Figures of how claims fare under the controls and across probes, and of a fit's diagnostics."""

from collections.abc import Mapping, Sequence
from textwrap import fill
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from treeprobe._internal.design import defaults
from treeprobe._internal.design.columns import label_of
from treeprobe._internal.findings.analyses import Control, Diagnostics, RandomEffects
from treeprobe._internal.findings.differences import ControlResult, Decision, LabelledResult
from treeprobe._internal.records import plain_rows
from treeprobe._internal.report.item_points import mark_items
from treeprobe._internal.report.style import (
    COLOURS,
    MARKERS,
    chosen,
    is_narrow,
    labelled,
    labelled_difference,
    legend_above,
    new_figure,
    panel_grid,
    series_style,
    wrapped,
)
from treeprobe._internal.report.wording import difference

Rows = Sequence[Mapping[str, Any]]  # of a table

MOST_NAMED_LEVELS = 30
MOST_EFFECT_PANELS = 12
MOST_LAYER_TICKS = 13


def control_figure(
    claims: Sequence[Decision],
    controls: Sequence[Control],
    label: str = label_of(defaults.RESPONSE),
) -> Figure:
    """One panel per claim, with a line for the study's model and for each control."""
    own = [ControlResult(**claim.given(Decision), holds=bool(claim.direction)) for claim in claims]
    lines = [Control(title="The claim's own test", rows=own), *controls]
    size = (
        1.4 if claims[2:] else 3.5 / len(claims),
        0.8 + (0.36 if is_narrow() else 0.28) * len(lines),
    )
    figure, panels = panel_grid(len(claims), size, (2.4, 0.3), 5, sharey=True)
    for index, axes in enumerate(panels):
        axes.axvline(0, color="grey", linewidth=0.7)
        for place, line in enumerate(lines):
            row = line.rows[index]
            upper = row.shown_interval[2]
            if row.estimate is not None and upper is not None and not row.weakness:
                colour = COLOURS[2 if line.is_null else 1 if place else 0]
                axes.errorbar(
                    row.estimate, place, xerr=upper - row.estimate, color=colour,
                    marker="s" if line.is_null else "o", markersize=5, linewidth=1.2,
                    markerfacecolor=colour if row.holds else "white",
                )  # fmt: skip
            else:
                axes.text(
                    0.5, place, "cannot be tested", transform=axes.get_yaxis_transform(),
                    ha="center", va="center", fontsize=7, color="grey",
                )  # fmt: skip
        labels = [line.title.replace("Exceeds ", "Null: ") for line in lines]
        axes.set_yticks(
            range(len(lines)), [fill(text, 16 if is_narrow() else 36) for text in labels]
        )
        axes.set_ylim(len(lines) - 0.5, -0.5)
        axes.xaxis.set_major_locator(MaxNLocator(3))
        title = wrapped(labelled_difference(claims[index]), 40 if is_narrow() else 18)
        axes.set_title(title, fontsize=9, loc="right" if is_narrow() else "center")
    figure.supxlabel(f"Difference in {label}", fontsize=9)
    return figure


class _Layout:
    """A column per model, in which each probe has a place near its layer."""

    def __init__(self, rows: Rows, recipes: Mapping[str, str] | None = None) -> None:
        probes = list({row["probe"]: row for row in rows}.values())
        self.layers = {
            model: sorted({row["layer"] for row in probes if row["model"] == model})
            for model in dict.fromkeys(row["model"] for row in probes)
        }
        self.places, self.markers = {}, {}
        labels = {r["probe"]: (recipes or {}).get(r["probe"], f"rank {r['rank']}") for r in probes}
        self.recipes = list(dict.fromkeys(labels.values()))
        for row in probes:
            where = row["model"], row["layer"]
            peers = [each["probe"] for each in probes if (each["model"], each["layer"]) == where]
            shift = (peers.index(row["probe"]) - (len(peers) - 1) / 2) * min(0.18, 0.7 / len(peers))
            self.places[row["probe"]] = self.layers[where[0]].index(where[1]) + shift
            marker = self.recipes.index(labels[row["probe"]]) % len(MARKERS)
            self.markers[row["probe"]] = MARKERS[marker]

    def panels(self, rows: int, row_height: float) -> tuple[Figure, Any]:
        widths = [max(len(layers), 1.2) for layers in self.layers.values()]
        figure = new_figure(min(9, 3 + 0.8 * sum(widths)), 0.9 + row_height * rows)
        panels = figure.subplots(
            rows, len(widths), sharex="col", sharey="row", squeeze=False, width_ratios=widths
        )
        for column, (model, layers) in zip(panels.T, self.layers.items(), strict=True):
            column[0].set_title(fill(model, 18), fontsize=9)
            step = -(-len(layers) // MOST_LAYER_TICKS)
            column[-1].set_xticks(range(0, len(layers), step), map(str, layers[::step]))
            column[-1].set_xlim(-0.5, len(layers) - 0.5)
        figure.supxlabel("Layer", fontsize=9)
        return figure, panels

    def column(self, model: str | None) -> int:
        return list(self.layers).index(model)


def robustness_figure(
    rows: Sequence[LabelledResult], recipes: Mapping[str, str] | None = None
) -> Figure:
    """A row per claim: its difference under every probe. `recipes` say how each was trained."""
    layout, names = _Layout(plain_rows(rows), recipes), list(dict.fromkeys(map(difference, rows)))
    figure, panels = layout.panels(len(names), 1.35 if len(names) > 1 else 2.2)
    for name, of_claim in zip(names, panels, strict=True):
        own = [row for row in rows if difference(row) == name]
        of_claim[0].set_ylabel(fill(labelled_difference(own[0]), 18))
        for axes in of_claim:
            axes.axhline(0, color="grey", linewidth=0.7)
        for row in own:
            axes, place = of_claim[layout.column(row.model)], layout.places[row.source]
            if not row.is_testable:
                axes.text(  # a point would read as an estimate
                    place, 0.5, "cannot be tested", transform=axes.get_xaxis_transform(),
                    rotation=90, ha="center", va="center", fontsize=7, color="grey",
                )  # fmt: skip
                continue
            colour = COLOURS[1]
            axes.vlines(place, *row.shown_interval[1:], colour, linewidth=2)
            axes.plot(
                place, row.estimate, marker=layout.markers[row.source], markersize=5,
                color="black", markerfacecolor="black" if row.direction else "white",
            )  # fmt: skip
    if len(layout.recipes) > 1:
        handles = [
            panels[0, 0].plot([], [], MARKERS[index % len(MARKERS)], color="black", markersize=5)[0]
            for index in range(len(layout.recipes))
        ]
        legend_above(figure, handles, layout.recipes)
    return figure


def recovery_figure(rows: Rows, conditions: Sequence[str]) -> Figure:
    """Each condition's share of recovered paths under every probe. Lines join a layer's means."""
    layout = _Layout(rows)
    figure, (panels,) = layout.panels(1, 2.8)
    conditions, handles = chosen().in_order(conditions), []
    for index, name in enumerate(conditions):
        style = series_style(index)
        for axes, (model, layers) in zip(panels, layout.layers.items(), strict=True):
            own = [row for row in rows if (row["condition"], row["model"]) == (name, model)]
            means = [np.mean([r["share"] for r in own if r["layer"] == n]) for n in layers]
            axes.plot(range(len(layers)), means, **style | {"marker": None})
            places, shares = [layout.places[r["probe"]] for r in own], [r["share"] for r in own]
            axes.plot(places, shares, clip_on=False, **style | {"linestyle": "none"})
        handles += panels[0].plot([], [], **style)
    panels[0].set_ylabel("Sentences with the expected path")
    panels[0].set_ylim(bottom=0)
    panels[0].yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    legend_above(figure, handles, list(map(labelled, conditions)))
    return figure


def residual_figure(diagnostics: Diagnostics) -> Figure:
    figure, (left, right) = panel_grid(2, (3.6, 3))
    dots: Any = {"s": 6, "color": COLOURS[1], "alpha": 0.5, "linewidths": 0}
    left.axhline(0, color="grey", linewidth=0.7)
    left.scatter(diagnostics.fitted, diagnostics.residuals, **dots)
    left.set(xlabel="Fitted value", ylabel="Residual")
    right.axline((0, 0), slope=1, color="grey", linewidth=0.7)
    right.scatter(diagnostics.normal_quantiles, diagnostics.residual_quantiles, **dots)
    right.set(xlabel="Normal quantile", ylabel="Standardised residual")
    return figure


def random_effect_figure(effects: Sequence[RandomEffects]) -> Figure:
    """Each level's predicted effect, in order of size, for the terms that vary the most."""
    shown = sorted(effects, key=lambda effect: -np.std(effect.values))[:MOST_EFFECT_PANELS]
    named = min(max(len(effect.levels) for effect in shown), MOST_NAMED_LEVELS)
    figure, panels = panel_grid(len(shown), (1.8 if is_narrow() else 2.3, 1.2 + 0.12 * named))
    if len(shown) < len(effects):
        figure.suptitle(f"The {len(shown)} of {len(effects)} terms that vary most", fontsize=9)
    for axes, effect in zip(panels, shown, strict=True):
        values, levels = zip(*sorted(zip(effect.values, effect.levels, strict=True)), strict=True)
        axes.axvline(0, color="grey", linewidth=0.7)
        axes.plot(values, range(len(values)), "o", color=COLOURS[1], markersize=3)
        mark_items(axes, values, range(len(values)), effect.group, levels)
        labels = [level[:20] for level in levels] if len(levels) <= MOST_NAMED_LEVELS else []
        axes.set_yticks(range(len(labels)), labels, fontsize=7)
        reach = float(f"{max(map(abs, values)):.1g}")
        axes.set_xticks(sorted({-reach, 0, reach}))  # as more, or longer ones, would overlap
        axes.xaxis.set_major_formatter(lambda value, _: f"{value:zg}".replace("-", "−"))
        axes.tick_params(axis="x", labelsize=7)
        axes.set_title(f"{effect.group}\n{fill(effect.term, 24)}", fontsize=8)
    return figure
