"""The part of a study's report that says whether its claims hold: figures, tables and counts."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import chain
from typing import Any

import pandas as pd

from treeprobe.report import control_figures as figures
from treeprobe.report.page import Page
from treeprobe.report.wording import difference

Record = Mapping[str, Any]


def verdict_section(
    page: Page,
    analysis: Record,
    across: Mapping[str, Sequence[Record]],
    shares: pd.DataFrame,
    conditions: Sequence[str],
    suffix: str,
) -> dict[str, Any]:
    """For one word pair. `across` has every probe's verdicts, and `shares` its recovery."""
    across = {
        name: [row for row in rows if row["pair"] == analysis["pair"]]
        for name, rows in across.items()
    }
    robustness = across["robustness"]
    shares = shares[shares["pair"] == analysis["pair"]]
    has_several = shares["probe"].nunique() > 1
    claims = [
        claim
        | {
            "across": Counter(
                r["verdict"] for r in robustness if difference(r) == difference(claim)
            )
        }
        for claim in analysis.get("claims", ())
    ]
    applied = [control for control in analysis.get("controls", ()) if "rows" in control]
    drawn = {}
    if any(
        "estimate" in row and not row.get("weakness")
        for row in chain(claims, *(c["rows"] for c in applied))
    ):
        drawn["controls"] = figures.control_figure(claims, applied)
    if has_several:
        drawn["recovery"] = figures.recovery_figure(shares.to_dict("records"), conditions)
        drawn |= {name: figures.robustness_figure(rows) for name, rows in across.items() if rows}
    if diagnostics := analysis.get("diagnostics"):
        drawn["residuals"] = figures.residual_figure(diagnostics)
        if diagnostics["random_effects"]:
            drawn["random-effects"] = figures.random_effect_figure(diagnostics["random_effects"])
    return {
        "claims": claims,
        "probe_count": shares["probe"].nunique(),
        "images": {name: page.figure(name + suffix, figure) for name, figure in drawn.items()},
    }


def recovered_shares(distances: pd.DataFrame, analyses: Sequence[Record]) -> pd.DataFrame:
    nulls = [analysis["probe"] for analysis in analyses if analysis.get("is_null")]
    keys = ["probe", "model", "layer", "rank", "pair", "condition"]
    groups = distances[~distances["probe"].isin(nulls)].groupby(keys, sort=False)["in_mst"]
    return groups.mean().rename("share").reset_index()


def export_verdicts(page: Page, analyses: Sequence[Record]) -> None:
    """`analyses` are the main probe's."""
    tables: dict[str, list[Record]] = {}
    for analysis in analyses:
        controls = analysis.get("controls", ())
        parts = {
            "verdicts": analysis.get("claims", ()),
            "controls": [
                {"control": c["name"]} | row for c in controls for row in c.get("rows", ())
            ],
            "left_out": [row for control in controls for row in control.get("refits", ())],
            "explanations": analysis.get("explanations", ()),
            "recovery_contrasts": analysis.get("recovery", {}).get("contrasts", ()),
            "anova": analysis["fit"].get("anova_type3", ()),
        }
        for name, rows in parts.items():
            tables.setdefault(name, []).extend({"pair": analysis["pair"]} | row for row in rows)
    for name, rows in tables.items():
        page.table(name, rows)
