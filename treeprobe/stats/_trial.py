"""The claims about one probe and word pair, to be judged under any refit of its model."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import pandas as pd

from treeprobe.core._design.columns import CONDITION, IN_MST, column_name
from treeprobe.core._design.contrasts import Contrast
from treeprobe.core._design.formula import Coding, Formula
from treeprobe.core._findings.evidence import Evidence
from treeprobe.core._findings.thresholds import FEW_GROUPS, FEW_ROWS
from treeprobe.core._running.warnings import counted
from treeprobe.stats._comparisons import Comparer, claim_of
from treeprobe.stats._verdicts import decide
from treeprobe.stats.design import UnfittableError
from treeprobe.stats.fit import Fit
from treeprobe.stats.mixed import Family, fit_mixed


@dataclass
class Trial:
    rows: pd.DataFrame  # before the filter
    formula: Formula
    filter: bool
    coding: Coding
    predictors: Sequence[str]
    claims: Sequence[Contrast]
    fit: Fit | None
    distances: list[list[int]] = field(default_factory=list)  # per claim, from the first fit
    common: Sequence[int] = ()  # the linear distances that the design gives every condition

    @property
    def kept(self) -> pd.DataFrame:
        return self.rows[self.rows[IN_MST]] if self.filter else self.rows

    def open(self) -> list[Evidence]:
        """The verdicts under the study's own model, which also fix the distances compared."""
        self.distances = [[] for _ in self.claims]
        if self.fit:
            comparer = Comparer(self.fit, self.kept, self.predictors)
            if not comparer.columns and not any(claim.sign for claim in self.claims):
                self.claims = []  # the model is not about the conditions
            self.distances = [comparer.usual(claim, self.common) for claim in self.claims]
        return self.verdicts(self.fit, self.kept)

    def unfiltered(self) -> list[Evidence]:
        """The verdicts on all sentences, at distances that are the same for every probe."""
        return replace(self, filter=False, fit=self.refit(self.rows)).open()

    def refit(
        self,
        rows: pd.DataFrame,
        formula: Formula | None = None,
        *,
        family: Family = "gaussian",
        reml: bool = True,
    ) -> Fit | None:
        try:
            formula = formula or self.formula
            return fit_mixed(rows, formula, coding=self.coding, family=family, reml=reml)
        except UnfittableError:
            return None

    def verdicts(self, fit: Fit | None, rows: pd.DataFrame) -> list[Evidence]:
        """Under a fit to `rows`."""
        if fit:
            comparer = Comparer(fit, rows, self.predictors)
            try:
                return decide(
                    [
                        self.weigh(comparer, claim, at or comparer.usual(claim, self.common))
                        for claim, at in zip(self.claims, self.distances, strict=True)
                    ]
                )
            except UnfittableError:
                pass
        return decide([claim_of(claim).but(obstacle="not fitted") for claim in self.claims])

    def weigh(self, comparer: Comparer, contrast: Contrast, distances: list[int]) -> Evidence:
        """The estimate, and whether it rests on enough for a p value to settle anything."""
        row = comparer.evidence(contrast, distances)
        if row.estimate is None or row.weakness:
            return row
        weakness = self._weakness(comparer, contrast, distances)
        return row.but(effect_size=row.estimate / comparer.fit.spread(), weakness=weakness)

    @cached_property
    def _largest_group(self) -> tuple[list[str], dict[str, int]]:
        """The grouping factor with the most levels, and how many each condition has."""
        groups = [[column_name(v.column) for v in part.group] for part in self.formula.random]
        largest = max(groups, key=lambda group: _levels(self.rows[group]), default=[])
        by_condition = self.rows[largest].groupby(self.rows[CONDITION], observed=True)
        return largest, {name: _levels(own) for name, own in by_condition if largest}

    def _weakness(self, comparer: Comparer, contrast: Contrast, distances: list[int]) -> str:
        if not comparer.fit.converged:
            return "the fit did not converge"
        group, offered = self._largest_group
        for name in contrast.weights:
            positions = comparer.positions(name, distances)
            if len(positions) < FEW_ROWS:
                return f"{name} has only {counted(len(positions), 'row')}"
            found = _levels(comparer.rows[group].iloc[positions])
            if group and found < min(FEW_GROUPS, offered[name]):
                return f"{name} has only {found} of its {offered[name]} levels of {':'.join(group)}"
        return ""


def _levels(columns: pd.DataFrame) -> int:
    return len(columns.drop_duplicates())
