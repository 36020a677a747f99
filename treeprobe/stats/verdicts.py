"""The fixed rule by which a claim is supported, contradicted or undecided."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import special

from treeprobe.core._design.formula import Coding, Formula
from treeprobe.core._findings.thresholds import FEW_GROUPS, FEW_ROWS, LEVEL
from treeprobe.core._user_files.sheets import column_name
from treeprobe.stats.contrasts import Comparer, correct
from treeprobe.stats.design import UnfittableError
from treeprobe.stats.fit import Fit
from treeprobe.stats.mixed import fit_mixed

Row = dict[str, Any]


class Claim(NamedTuple):
    condition: str
    baseline: str
    sign: int = 0  # 1: the condition's distance is the larger; 0: only that they differ


def decide(rows: list[Row]) -> list[Row]:
    """Correct a family of tested claims, and give each its verdict.

    `direction` is the sign of a difference that is established, and otherwise 0.
    """
    for row in correct(rows):
        is_sound = "p" in row and not row.get("weakness")
        row["direction"] = (
            int(np.sign(row["estimate"])) if is_sound and row["p_holm"] < LEVEL else 0
        )
        if not row["direction"]:
            row["verdict"] = "undecided"
        elif not row["sign"]:
            row["verdict"] = "differs"
        else:
            row["verdict"] = "supported" if row["direction"] == row["sign"] else "contradicted"
    return rows


@dataclass
class ClaimTest:
    """The claims about one probe and word pair, to be judged under any refit of its model."""

    rows: pd.DataFrame  # before the filter
    formula: Formula
    filter: bool
    coding: Coding
    predictors: Sequence[str]
    claims: Sequence[Claim]
    fit: Fit | None
    distances: list[list[int]] = field(default_factory=list)  # per claim, from the first fit
    common: Sequence[int] = ()

    @property
    def kept(self) -> pd.DataFrame:
        return self.rows[self.rows["in_mst"]] if self.filter else self.rows

    def first_verdicts(self, common: Sequence[int]) -> list[Row]:
        """The verdicts under the study's own model, which also fix the distances compared."""
        self.common, self.distances = common, [[] for _ in self.claims]
        if self.fit:
            comparer = Comparer(self.fit, self.kept, self.predictors)
            if not comparer.columns and not any(claim.sign for claim in self.claims):
                self.claims = []  # the model is not about the conditions
            self.distances = [comparer.usual_distances(a, b, common) for a, b, _ in self.claims]
        return self.judge(self.fit, self.kept)

    def unfiltered_verdicts(self) -> list[Row]:
        """The verdicts on all sentences, at distances that are the same for every probe."""
        return replace(self, filter=False, fit=self.refit(self.rows)).first_verdicts(self.common)

    def refit(
        self, rows: pd.DataFrame, formula: Formula | None = None, **options: Any
    ) -> Fit | None:
        try:
            return fit_mixed(rows, formula or self.formula, coding=self.coding, **options)
        except UnfittableError:
            return None

    def judge(self, fit: Fit | None, rows: pd.DataFrame) -> list[Row]:
        """The verdicts under a fit to `rows`."""
        if fit:
            comparer = Comparer(fit, rows, self.predictors)
            try:
                return decide(
                    [
                        self._evidence(comparer, claim, distances)
                        for claim, distances in zip(self.claims, self.distances, strict=True)
                    ]
                )
            except UnfittableError:
                pass
        return decide([claim._asdict() | {"obstacle": "not fitted"} for claim in self.claims])

    def _evidence(self, comparer: Comparer, claim: Claim, distances: list[int]) -> Row:
        distances = distances or comparer.usual_distances(*claim[:2], self.common)
        row = claim._asdict() | comparer.compare(claim.condition, claim.baseline, distances)
        if "estimate" in row and "weakness" not in row:
            row["effect_size"] = row["estimate"] / comparer.fit.spread()
            row["weakness"] = self._weakness(comparer, claim, distances)
        return row

    def _weakness(self, comparer: Comparer, claim: Claim, distances: list[int]) -> str:
        """Why no p value could settle the claim, if that is so."""
        if not comparer.fit.converged:
            return "the fit did not converge"
        groups = [[column_name(v.column) for v in part.group] for part in self.formula.random]
        largest = max(groups, key=lambda group: _levels(self.rows, group), default=None)
        for name in claim[:2]:
            cell = comparer.cell(str(name), distances)
            if len(cell) < FEW_ROWS:
                return f"{name} has only {len(cell)} row{'s' * (len(cell) > 1)}"
            if largest:
                offered = _levels(self.rows[self.rows["condition"] == name], largest)
                if (found := _levels(cell, largest)) < min(FEW_GROUPS, offered):
                    return f"{name} has only {found} of its {offered} levels of {':'.join(largest)}"
        return ""


def _levels(rows: pd.DataFrame, columns: list[str]) -> int:
    return len(rows[columns].drop_duplicates())


def across_probes(analyses: Sequence[Mapping[str, Any]], claims: str = "claims") -> list[Row]:
    """Every claim under every probe but the nulls, corrected as one family per word pair."""
    families: dict[str, list[Row]] = {}
    for analysis in (each for each in analyses if not each["is_null"]):
        labels = {key: analysis[key] for key in ("probe", "model", "layer", "rank", "seed", "pair")}
        families.setdefault(analysis["pair"], []).extend(
            labels | {key: row[key] for key in row if key not in ("survives", "controls")}
            for row in analysis.get(claims, ())
        )
    for family in families.values():
        tested = [row for row in decide(family) if "p" in row]
        for row in tested:  # Bonferroni's intervals, as Holm's test has none of its own
            margin = row["se"] * float(special.stdtrit(row["df"], 1 - LEVEL / 2 / len(tested)))
            row["joint_lower"], row["joint_upper"] = (
                row["estimate"] + m for m in (-margin, margin)
            )
    return [row for family in families.values() for row in family]
