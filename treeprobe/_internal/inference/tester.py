"""The claims about one site, which can be tested under any refit of its model."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial

import pandas as pd

from treeprobe._internal.design.columns import CONDITION, IN_MST, USUALLY_COMPUTED, column_name
from treeprobe._internal.design.contrasts import Contrast
from treeprobe._internal.design.formula import Coding, Formula
from treeprobe._internal.design.plans import SmallestEffect
from treeprobe._internal.findings.differences import Decision, Difference
from treeprobe._internal.findings.thresholds import FEW_GROUPS
from treeprobe._internal.inference.alike import ALIKE_THROUGHOUT, evened
from treeprobe._internal.inference.formula_contrasts import Comparer, claim_of
from treeprobe._internal.inference.responses import values_of
from treeprobe._internal.inference.seeds import with_seed_variation
from treeprobe._internal.inference.verdicts import decide
from treeprobe._internal.mixed.fit import Fit
from treeprobe._internal.mixed.linear import Family, fit_mixed
from treeprobe._internal.mixed.model_matrices import Matrix, UnfittableError
from treeprobe._internal.mixed.row_weights import row_weights
from treeprobe._internal.records import replace


@dataclass
class Estimated:
    difference: Difference
    # Weights whose sum with the response is the estimate. They are computed only if asked for.
    row_weights: Callable[[], pd.Series] | None = None
    precisions: Matrix | None = None  # of the rows, if a mixed model weighted them


class Estimator(ABC):
    """What some rows say about any contrast, under one model."""

    rows: pd.DataFrame
    formula: Formula
    failure = ""  # why the model could not be fitted

    @property
    @abstractmethod
    def fit(self) -> Fit | None: ...

    @property
    @abstractmethod
    def sd(self) -> float:
        """The unit of effect sizes."""

    @abstractmethod
    def of(self, claim: Contrast, at: int | None = None) -> Estimated:
        """`at` keeps to one linear distance."""

    @abstractmethod
    def distances(self, claim: Contrast) -> list[int]:
        """The linear distances at which its conditions can be compared."""


@dataclass
class ClaimTester:
    """Tests claims under a formula as it is given. A `DerivedTester` derives its own."""

    rows: pd.DataFrame  # before the filter
    formula: Formula
    filter: bool
    coding: Coding
    predictors: Sequence[str]
    claims: Sequence[Contrast]
    fit: Fit | None
    distances: list[list[int]] = field(default_factory=list)  # per claim, from the first fit
    common: Sequence[int] = ()  # the linear distances that the design gives every condition
    seeds: Sequence[pd.DataFrame] = ()  # each one's responses, of which `rows` has the mean
    smallest_effect: SmallestEffect | None = None
    other_tests: Sequence[Difference] = ()  # the study's claims about other sites and measures
    computed: Sequence[str] = USUALLY_COMPUTED  # the columns that a model gave

    @property
    def kept(self) -> pd.DataFrame:
        return self.rows[self.rows[IN_MST]] if self.filter else self.rows

    @cached_property
    def main(self) -> Estimator:
        return _FormulaEstimator(self, self.fit, self.kept)

    @cached_property
    def whole(self) -> Estimator:
        """Of all sentences, whatever the filter."""
        return self.estimator_for(self.rows) if self.filter else self.main

    def spelled(self, formula: Formula) -> str:
        """For a reader."""
        return formula.text

    def estimator_for(self, rows: pd.DataFrame, formula: Formula | None = None) -> Estimator:
        return _FormulaEstimator(self, self.refit(rows, formula), rows)

    def differences(
        self, estimator: Estimator, claims: Sequence[Contrast] | None = None, is_null: bool = False
    ) -> list[Difference]:
        """Before any correction. A null has another response, which the seeds do not bear on."""
        found = []
        for claim in self.claims if claims is None else claims:
            row = (estimated := self.estimated(estimator, claim)).difference
            if self.seeds and estimated.row_weights and not is_null:
                weights = estimated.row_weights()
                own = (values_of(seed.loc[weights.index], self.formula) for seed in self.seeds)
                row = with_seed_variation(row, [weights @ values for values in own])
            if (smallest := self.smallest_effect) and row.estimate is not None and not is_null:
                row = self._with_smallest_effect(row, claim, smallest)
            found.append(row)
        return found

    def _with_smallest_effect(
        self, row: Difference, claim: Contrast, smallest: SmallestEffect
    ) -> Difference:
        if not smallest.in_sds:
            return replace(row, smallest_effect=smallest.size)
        whole = self.estimated(self.whole, claim).difference
        sd, of = (
            (whole.paired_sd, "the items' differences") if whole.paired_sd else (whole.sd, "a row")
        )
        return replace(
            row, smallest_effect=smallest.size * (sd or 0), smallest_effect_is=f"{smallest} of {of}"
        )

    def items_of(self, claim: Contrast) -> pd.Series | None:
        """Each of its rows' item, if the claim is tested on the items' own differences."""
        return None

    def estimated(self, estimator: Estimator, claim: Contrast) -> Estimated:
        if not (alike := evened(estimator.rows, claim, self.items_of(claim))):
            return estimator.of(claim)
        if alike.is_complete:
            return Estimated(replace(claim_of(claim), obstacle=ALIKE_THROUGHOUT))
        found = self.estimator_for(alike.rows, estimator.formula).of(claim)
        found.difference.cautions = [*found.difference.cautions, alike.caution]
        return found

    def decided(self, estimator: Estimator, is_null: bool = False) -> list[Decision]:
        return decide(self.differences(estimator, is_null=is_null), self.other_tests)

    def first_decisions(self) -> list[Decision]:
        """The verdicts under the study's own model, which also fix the distances compared."""
        self.distances = [[] for _ in self.claims]
        if self.fit:
            comparer = Comparer(self.fit, self.kept, self.predictors)
            if not comparer.columns and not any(claim.sign for claim in self.claims):
                self.claims = []  # the model is not about the conditions
            self.distances = [comparer.usual(claim, self.common) for claim in self.claims]
        return self.verdicts(self.fit, self.kept)

    def unfiltered(self) -> list[Decision]:
        """The verdicts on all sentences, at distances that are the same for every probe."""
        return replace(self, filter=False, fit=self.refit(self.rows)).first_decisions()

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

    def verdicts(self, fit: Fit | None, rows: pd.DataFrame) -> list[Decision]:
        """Under a fit to `rows`."""
        return self.decided(_FormulaEstimator(self, fit, rows))

    def checked_difference(
        self, comparer: Comparer, contrast: Contrast, distances: list[int]
    ) -> Difference:
        """The estimate, and whether it rests on enough for a p value to settle anything."""
        row = comparer.difference(contrast, distances)
        if row.estimate is None or row.weakness:
            return row
        weakness = self._weakness(comparer, contrast, distances)
        sd = comparer.fit.spread()
        return replace(row, effect_size=row.estimate / sd, sd=sd, weakness=weakness)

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
            found = _levels(comparer.rows[group].iloc[positions])
            if group and found < min(FEW_GROUPS, offered[name]):
                return f"{name} has only {found} of its {offered[name]} levels of {':'.join(group)}"
        return ""


class _FormulaEstimator(Estimator):
    def __init__(self, tester: ClaimTester, fit: Fit | None, rows: pd.DataFrame) -> None:
        self._tester, self._fit, self.rows = tester, fit, rows
        self.formula = fit.design.formula if fit else tester.formula
        self._comparer = Comparer(fit, rows, tester.predictors, tester.computed) if fit else None

    @property
    def fit(self) -> Fit | None:
        return self._fit

    @property
    def sd(self) -> float:
        return self._fit.spread() if self._fit else 0.0

    def distances(self, claim: Contrast) -> list[int]:
        return self._comparer.shared(claim) if self._comparer else []

    def of(self, claim: Contrast, at: int | None = None) -> Estimated:
        tester, unfitted = self._tester, Estimated(replace(claim_of(claim), obstacle="not fitted"))
        if not (comparer := self._comparer):
            return unfitted
        fixed = dict(zip(tester.claims, tester.distances, strict=False)).get(claim)
        distances = [at] if at is not None else fixed or comparer.usual(claim, tester.common)
        try:
            row = tester.checked_difference(comparer, claim, distances)
        except UnfittableError as error:
            self.failure = str(error)
            return unfitted
        if row.estimate is None or (weights := comparer.weights(claim, distances)) is None:
            return Estimated(row)
        return Estimated(row, partial(row_weights, comparer.fit, weights))


def _levels(columns: pd.DataFrame) -> int:
    return len(columns.drop_duplicates())
