"""The part of a study's report that says whether its claims hold: figures, tables and counts."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from treeprobe._internal.design.columns import CONDITION, IN_MST, PAIR, PROBE
from treeprobe._internal.findings.analyses import Control, NullDistribution, SiteAnalysis
from treeprobe._internal.findings.differences import LabelledResult
from treeprobe._internal.measures.distance.report.sections import DistanceSection
from treeprobe._internal.measures.distance.report.training_curves import (
    training_figure,
    training_rows,
)
from treeprobe._internal.measures.distance.results import DistanceFits
from treeprobe._internal.records import replace
from treeprobe._internal.report import control_figures as figures
from treeprobe._internal.report.page import Page
from treeprobe._internal.report.style import (
    COLOURS,
    is_narrow,
    labelled_difference,
    panel_grid,
    wrapped,
)
from treeprobe._internal.report.wording import difference

_DRAWN = {"rotations": "random rotations of the probe", "untrained": "untrained models"}
MOST_DOTS = 200
_SHARE_KEYS = [PROBE, "model", "layer", "rank", PAIR, CONDITION]


def with_verdict_figures(
    page: Page,
    section: DistanceSection,
    fits: DistanceFits,
    shares: pd.DataFrame,
    conditions: Sequence[str],
    checkpoints: Sequence[str] = (),
) -> DistanceSection:
    """`shares` has every probe's recovery."""
    stages = set(checkpoints) - {section.model}  # they have a figure of their own
    across = {
        name: [r for r in getattr(fits, name) if r.site == section.site and r.model not in stages]
        for name in ("robustness", "robustness_unfiltered")
    }
    shares = shares[(shares[PAIR] == section.site) & ~shares["model"].isin(stages)]
    applied = [
        _on_own_scale(c, section) for c in section.applied_controls if isinstance(c, Control)
    ]
    drawn, groups = {}, len({row.source for row in across["robustness"]})
    if nulls := section.null_distributions:
        drawn["nulls"] = null_figure(nulls)
    rows = [*section.claims, *(row for control in applied for row in control.rows)]
    if any(row.estimate is not None and not row.weakness for row in rows):
        drawn["controls"] = figures.control_figure(section.claims, applied, section.label)
    if len(shares[["model", "layer"]].drop_duplicates()) > 1:
        drawn["recovery"] = figures.recovery_figure(shares.to_dict("records"), conditions)
    if groups > 1 and all(row.layer is not None for row in across["robustness"]):
        recipes = {group.probes[0]: group.recipe for group in fits.probe_groups if group.recipe}
        drawn |= {n: figures.robustness_figure(own, recipes) for n, own in across.items() if own}
    if len(curves := training_rows(fits, checkpoints)) and section.claims:
        page.table("over_training", curves)
        drawn["training"] = training_figure(curves[curves[PAIR] == section.site], section.label)
    if diagnostics := section.diagnostics:
        drawn["residuals"] = figures.residual_figure(diagnostics)
        if diagnostics.random_effects:
            drawn["random-effects"] = figures.random_effect_figure(diagnostics.random_effects)
    by_group: dict[str, list[LabelledResult]] = {}
    for row in across["robustness"]:
        by_group.setdefault(row.source, []).append(row)
    return replace(
        section,
        by_group=by_group,
        nulls_by_group={
            each.source: each.null_distributions
            for each in fits.analyses
            if each.site == section.site
        },
        across=[
            Counter(r.verdict for r in across["robustness"] if difference(r) == difference(claim))
            for claim in section.claims
        ],
        probe_count=max(1, groups),
        images=section.images
        | {name: page.figure(name + section.suffix, figure) for name, figure in drawn.items()},
    )


def _on_own_scale(control: Control, section: DistanceSection) -> Control:
    """Layer 0's distances have other units, and are compared in standard deviations."""
    if control.name != "layer0":
        return control
    rows = []
    for row, claim in zip(control.rows, section.claims, strict=True):
        if claim.sd and row.sd and row.estimate is not None and row.corrected_upper is not None:
            scale = claim.sd / row.sd
            row = replace(
                row, estimate=row.estimate * scale, corrected_upper=row.corrected_upper * scale
            )
        rows.append(row)
    return replace(control, rows=rows)


def recovered_shares(distances: pd.DataFrame, analyses: Sequence[SiteAnalysis]) -> pd.DataFrame:
    if not {IN_MST, *_SHARE_KEYS} <= set(distances):
        return pd.DataFrame(columns=_SHARE_KEYS)
    nulls = [analysis.source for analysis in analyses if analysis.is_null]
    groups = distances[~distances[PROBE].isin(nulls)].groupby(_SHARE_KEYS, sort=False)[IN_MST]
    return groups.mean().rename("share").reset_index()


def null_figure(controls: Sequence[NullDistribution]) -> Figure:
    """A panel per null, and a line per claim."""
    claims = controls[0].rows
    names = [wrapped(labelled_difference(row), 18 if is_narrow() else 30) for row in claims]
    size = 3.2, 0.7 + len(claims) * max(0.45, *(0.17 * len(n.splitlines()) for n in names))
    figure, panels = panel_grid(len(controls), size, (2.2, 0.4), sharey=True)
    jitter = np.random.default_rng(0)
    for axes, control in zip(panels, controls, strict=True):
        axes.axvline(0, color="grey", linewidth=0.7)
        for place, (row, draws) in enumerate(zip(control.rows, control.draws, strict=True)):
            if row.effect_size is None or row.null_lower is None or row.null_upper is None:
                continue
            axes.barh(place, row.null_upper - row.null_lower, 0.6, row.null_lower, color="#e6e6e6")
            draws = draws[:MOST_DOTS]
            heights = place + jitter.uniform(-0.22, 0.22, len(draws))
            axes.scatter(draws, heights, 5 if len(draws) > 50 else 14, "#666666", linewidths=0)
            axes.plot(
                row.effect_size, place, "D", color=COLOURS[2], markersize=7, markeredgewidth=1.5,
                markerfacecolor=COLOURS[2] if row.holds else "white",
            )  # fmt: skip
        axes.use_sticky_edges = False
        title = f"{len(control.draws[0]):,} {_DRAWN[control.name]}"
        axes.set_title(title, size=9, loc="right" if is_narrow() else "center")
    panels[0].set_yticks(range(len(claims)), names)
    panels[0].set_ylim(len(claims) - 0.5, -0.5)
    figure.supxlabel("Difference in standard deviations", fontsize=9)
    return figure
