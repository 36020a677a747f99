"""The CSV tables of the report on distance."""

from collections.abc import Sequence

import pandas as pd

from treeprobe._internal.design.columns import PAIR, PROBE
from treeprobe._internal.findings.analyses import Control, SiteAnalysis
from treeprobe._internal.measures.distance.report.sections import DistanceResults
from treeprobe._internal.records import Record, plain_rows
from treeprobe._internal.report.page import Page


def export_tables(page: Page, results: DistanceResults, shares: pd.DataFrame) -> None:
    fits, table = results.fits, results.table
    page.table("distances", table[table[PROBE] == fits.main[0].source])
    tables: dict[str, list[dict[str, object]]] = {}
    for each in fits.analyses:
        labels = {PROBE: each.source, PAIR: each.site}
        derived = each.derived.fits if each.derived else []
        parts: dict[str, Sequence[Record]] = {
            "contrasts": each.contrasts,
            "contrasts_by_distance": each.contrasts_by_distance,
            "formula_contrasts": each.formula_contrasts,
            "coefficients": each.fit.fixed_effects,
            "derived_coefficients": [e for fit in derived for e in fit.fixed_effects],
            "derived_variances": [v for fit in derived for v in fit.variance_components],
            "variances": each.fit.variance_components,
            "correlations": each.fit.correlations,
        }
        for name, records in parts.items():
            tables.setdefault(name, []).extend(plain_rows(records, **labels))
        for condition, fit in each.follow_ups.items():
            rows = plain_rows(fit.fixed_effects, **labels, condition=condition)
            tables.setdefault("follow_ups", []).extend(rows)
    tables["robustness"] = plain_rows(fits.robustness)
    tables["robustness_unfiltered"] = plain_rows(fits.robustness_unfiltered)
    tables["nulls"] = [
        row
        for each in fits.analyses
        for control in each.null_distributions
        for row in plain_rows(control.rows, probe=each.source, pair=each.site, null=control.name)
    ]
    for name, rows in tables.items():
        page.table(name, rows)
    page.table("recovery_by_probe", shares)
    export_verdicts(page, fits.main)


def export_verdicts(page: Page, analyses: Sequence[SiteAnalysis]) -> None:
    """`analyses` are the main probe's."""
    tables: dict[str, list[dict[str, object]]] = {}
    for each in analyses:
        means = each.derived.means if each.derived else []
        parts = {
            "verdicts": plain_rows(each.claims),
            "controls": [row for c in each.controls for row in plain_rows(c.rows, control=c.name)],
            "left_out": [
                row for c in each.controls if isinstance(c, Control) for row in plain_rows(c.refits)
            ],
            "explanations": plain_rows(each.explanations),
            "recovery_contrasts": plain_rows(each.recovery.contrasts if each.recovery else ()),
            "recovery_shares": plain_rows(each.recovery.shares if each.recovery else ()),
            "means": [mean.model_dump(exclude={"items"}) for mean in means],
            "anova": plain_rows(each.fit.anova_type3),
        }
        for name, rows in parts.items():
            tables.setdefault(name, []).extend({PAIR: each.site} | row for row in rows)
    for name, rows in tables.items():
        page.table(name, rows)
