"""The part of a study's report that says whether its claims hold: figures, tables and counts."""

from collections import Counter
from collections.abc import Sequence

import pandas as pd
from pydantic import InstanceOf

from treeprobe._internal.design.columns import CONDITION, IN_MST, PAIR, PROBE
from treeprobe._internal.findings.analyses import Control, Fits, SiteAnalysis
from treeprobe._internal.findings.differences import Evidence
from treeprobe._internal.records import plain_rows, takes_plain
from treeprobe._internal.report import control_figures as figures
from treeprobe._internal.report.null_figure import null_figure
from treeprobe._internal.report.page import Page
from treeprobe._internal.report.sections import Section
from treeprobe._internal.report.training_curves import training_figure, training_rows
from treeprobe._internal.report.wording import difference

_SHARE_KEYS = [PROBE, "model", "layer", "rank", PAIR, CONDITION]


def with_verdict_figures(
    page: Page,
    section: Section,
    fits: Fits,
    shares: pd.DataFrame,
    conditions: Sequence[str],
    checkpoints: Sequence[str] = (),
) -> Section:
    """`shares` has every probe's recovery."""
    stages = set(checkpoints) - {section.model}  # they have a figure of their own
    across = {
        name: [r for r in getattr(fits, name) if r.pair == section.pair and r.model not in stages]
        for name in ("robustness", "robustness_unfiltered")
    }
    shares = shares[(shares[PAIR] == section.pair) & ~shares["model"].isin(stages)]
    applied = [_on_own_scale(c, section) for c in section.applied_controls if not c.draws]
    drawn, kinds = {}, len({row.probe for row in across["robustness"]})
    if nulls := [control for control in section.applied_controls if control.draws]:
        drawn["nulls"] = null_figure(nulls)
    rows = [*section.claims, *(row for control in applied for row in control.rows)]
    if any(row.estimate is not None and not row.weakness for row in rows):
        drawn["controls"] = figures.control_figure(section.claims, applied, section.label)
    if len(shares[["model", "layer"]].drop_duplicates()) > 1:
        drawn["recovery"] = figures.recovery_figure(shares.to_dict("records"), conditions)
    if kinds > 1 and all(row.layer is not None for row in across["robustness"]):
        recipes = {kind.probes[0]: kind.recipe for kind in fits.kinds if kind.recipe}
        drawn |= {n: figures.robustness_figure(own, recipes) for n, own in across.items() if own}
    if len(curves := training_rows(fits, checkpoints)) and section.claims:
        page.table("over_training", curves)
        drawn["training"] = training_figure(curves[curves[PAIR] == section.pair], section.label)
    if diagnostics := section.diagnostics:
        drawn["residuals"] = figures.residual_figure(diagnostics)
        if diagnostics.random_effects:
            drawn["random-effects"] = figures.random_effect_figure(diagnostics.random_effects)
    by_kind: dict[str, list[Evidence]] = {}
    for row in across["robustness"]:
        by_kind.setdefault(row.probe, []).append(row)
    return section.but(
        by_kind=by_kind,
        nulls_by_kind={
            each.probe: [control for control in each.controls if control.draws]
            for each in fits.analyses
            if each.pair == section.pair
        },
        across=[
            Counter(r.verdict for r in across["robustness"] if difference(r) == difference(claim))
            for claim in section.claims
        ],
        probe_count=max(1, kinds),
        images=section.images
        | {name: page.figure(name + section.suffix, figure) for name, figure in drawn.items()},
    )


def _on_own_scale(control: Control, section: Section) -> Control:
    """Layer 0's distances have other units, and are compared in standard deviations."""
    if control.name != "layer0" or not section.derived or not (sd := section.derived.sd):
        return control
    rows = []
    for row in control.rows:
        if row.effect_size and row.estimate and row.upper is not None:
            scale = sd * row.effect_size / row.estimate
            row = row.but(estimate=row.estimate * scale, upper=row.upper * scale)
        rows.append(row)
    return control.but(rows=rows)


@takes_plain
def recovered_shares(distances: pd.DataFrame, analyses: Sequence[SiteAnalysis]) -> pd.DataFrame:
    if not {IN_MST, *_SHARE_KEYS} <= set(distances):
        return pd.DataFrame(columns=_SHARE_KEYS)
    nulls = [analysis.probe for analysis in analyses if analysis.is_null]
    groups = distances[~distances[PROBE].isin(nulls)].groupby(_SHARE_KEYS, sort=False)[IN_MST]
    return groups.mean().rename("share").reset_index()


@takes_plain
def export_verdicts(page: InstanceOf[Page], analyses: Sequence[SiteAnalysis]) -> None:
    """`analyses` are the main probe's."""
    tables: dict[str, list[dict[str, object]]] = {}
    for each in analyses:
        means = each.derived.means if each.derived else []
        parts = {
            "verdicts": plain_rows(each.claims),
            "controls": [row for c in each.controls for row in plain_rows(c.rows, control=c.name)],
            "left_out": [row for control in each.controls for row in plain_rows(control.refits)],
            "explanations": plain_rows(each.explanations),
            "recovery_contrasts": plain_rows(each.recovery.contrasts if each.recovery else ()),
            "recovery_shares": plain_rows(each.recovery.shares if each.recovery else ()),
            "means": [mean.model_dump(exclude={"items"}) for mean in means],
            "anova": plain_rows(each.fit.anova_type3),
        }
        for name, rows in parts.items():
            tables.setdefault(name, []).extend({PAIR: each.pair} | row for row in rows)
    for name, rows in tables.items():
        page.table(name, rows)
