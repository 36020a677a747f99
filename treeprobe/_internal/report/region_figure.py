"""A measure region by region, with a panel for each construction."""

from collections.abc import Collection, Mapping, Sequence
from textwrap import fill, shorten
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from treeprobe._internal.design.factors import JOIN
from treeprobe._internal.design.plans import StudyOutline
from treeprobe._internal.findings.differences import ContrastLabel
from treeprobe._internal.report.style import (
    WIDEST,
    chosen,
    labelled,
    new_figure,
    series_style,
    wrapped,
)
from treeprobe._internal.report.wording import capitalised

INCHES_A_LETTER = 0.07
SHADE = "#e8eef2"


class RegionPoint(NamedTuple):
    condition: str
    region: str
    mean: float
    lower: float | None
    upper: float | None
    example: str = ""  # its words in one sentence


def constructions(study: StudyOutline, claims: Sequence[ContrastLabel]) -> dict[str, list[str]]:
    """Each panel's conditions, by its title.

    They are the levels of the study's chosen factor, or of any factors beyond two. Failing those,
    conditions share a panel if claims connect them.
    """
    names, further = chosen().in_order(study.conditions), list(study.factors.values())[2:]
    panels: dict[str, list[str]] = {}
    if study.panels or further:
        for name in names:
            title = (
                study.panels.get(name, "") if study.panels else JOIN.join(f[name] for f in further)
            )
            panels.setdefault(title, []).append(name)
        return {title: panels[title] for title in chosen().in_order(panels)}
    groups: list[set[str]] = []
    for own in ({*claim.all_weights} & {*names} for claim in claims):
        touched = [group for group in groups if group & own]
        groups = [group for group in groups if not group & own] + [own.union(*touched)] * bool(own)
    if len(groups) < 2:
        return {"": names}
    for name in names:
        group = next((group for group in groups if name in group), None)
        title = " and ".join(labelled(n) for n in names if n in group) if group else "In no claim"
        panels.setdefault(title, []).append(name)
    return panels


def region_figure(
    points: Sequence[RegionPoint],
    panels: Mapping[str, Sequence[str]],
    tested: Mapping[str, Collection[str]],
    label: str,
) -> Figure:
    """The `points` are in the sentence's order. `tested` has each condition's shaded regions."""
    by_panel = {title: [p for p in points if p.condition in own] for title, own in panels.items()}
    by_panel = {title: own for title, own in by_panel.items() if own}
    most = max(len({each.region for each in own}) for own in by_panel.values())
    inches = max(0.9, INCHES_A_LETTER * (1 + max(len(each.region) for each in points)))
    figure = new_figure(min(WIDEST, max(4.6, 0.8 + inches * most)), 0.2)
    every = figure.subplots(len(by_panel), sharey=True, squeeze=False)[:, 0]
    for axes, (title, own) in zip(every, by_panel.items(), strict=True):
        conditions = [name for name in panels[title] if any(p.condition == name for p in own)]
        regions = list(dict.fromkeys(each.region for each in own))
        for index, name in enumerate(conditions):
            shift = 0.3 * (index - (len(conditions) - 1) / 2) / len(conditions)
            _draw_line(axes, [p for p in own if p.condition == name], regions, shift, index)
        for place, region in enumerate(regions):
            if any(region in tested.get(name, ()) for name in conditions):
                axes.axvspan(place - 0.4, place + 0.4, color=SHADE, zorder=0)
        _name_regions(axes, own, regions, figure.get_figwidth() - 0.8)
        axes.set_ylabel(fill(capitalised(label), 28))
        rows = _add_legend(axes, labelled(title), conditions, figure.get_figwidth() - 0.8)
        figure.set_figheight(figure.get_figheight() + 2.4 + 0.18 * rows)
    return figure


def _draw_line(
    axes: Axes, points: Sequence[RegionPoint], regions: Sequence[str], shift: float, index: int
) -> None:
    places, style = [regions.index(each.region) + shift for each in points], series_style(index)
    axes.plot(places, [each.mean for each in points], label=points[0].condition, **style)
    ends = np.array([(each.lower, each.upper) for each in points], float)
    axes.vlines(places, ends[:, 0], ends[:, 1], style["color"], linewidth=1)


def _name_regions(
    axes: Axes, points: Sequence[RegionPoint], regions: Sequence[str], inches: float
) -> None:
    letters = int(inches / len(regions) / INCHES_A_LETTER)
    axes.set_xlim(-0.5, len(regions) - 0.5)
    if letters < max(map(len, regions)):
        axes.set_xticks(range(len(regions)), regions, rotation=40, ha="right", fontsize=8)
        return
    labels, width = [], min(18, letters - 2)
    for region in regions:
        words = next(
            (each.example for each in points if each.region == region and each.example), ""
        )
        example = wrapped(shorten(words, max(2, 2 * width), placeholder="…"), max(1, width))
        fits = 0 < max(map(len, example.splitlines()), default=0) <= letters + 1
        labels.append(region + f"\n“{example}”" * fits)
    axes.set_xticks(range(len(regions)), labels, fontsize=8)


def _add_legend(axes: Axes, title: str, conditions: Sequence[str], inches: float) -> int:
    """Gives its number of rows."""
    names = list(map(labelled, conditions))
    columns = max(1, int(inches / (0.55 + INCHES_A_LETTER * max(map(len, names)))))
    rows = -(-len(names) // columns)
    axes.legend(
        axes.lines, names, title=title or None, loc="lower left", bbox_to_anchor=(0, 1),
        ncols=-(-len(names) // rows), alignment="left", borderaxespad=0, columnspacing=1,
        title_fontproperties={"weight": "bold"},
    )  # fmt: skip
    return rows + bool(title)
