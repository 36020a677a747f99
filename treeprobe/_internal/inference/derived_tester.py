"""Tests the claims about one site, under the model that its design gives."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from functools import cache, cached_property, partial

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from treeprobe._internal.design.columns import CONDITION, LINEAR_DISTANCE
from treeprobe._internal.design.contrasts import Contrast
from treeprobe._internal.design.formula import Formula, RandomTerm
from treeprobe._internal.findings.differences import Difference
from treeprobe._internal.inference import cautions
from treeprobe._internal.inference.derived_model import CELL, DerivedModel
from treeprobe._internal.inference.formula_contrasts import claim_of
from treeprobe._internal.inference.item_scores import ItemCells, score_test
from treeprobe._internal.inference.matching import Counts, Keys, Stratum, cell_weights, matched_keys
from treeprobe._internal.inference.responses import (
    ROUNDING,
    complete_rows,
    is_computed,
    is_rounding,
    spread_of,
    values_of,
)
from treeprobe._internal.inference.tester import ClaimTester, Estimated, Estimator
from treeprobe._internal.inference.units import levels_of
from treeprobe._internal.mixed.components_fit import RESIDUAL, ComponentsFit, fit_components
from treeprobe._internal.mixed.fit import Estimate, Fit
from treeprobe._internal.mixed.linear import Family
from treeprobe._internal.mixed.model_matrices import Design, Matrix, UnfittableError
from treeprobe._internal.mixed.row_weights import row_weights
from treeprobe._internal.mixed.tables import select_columns
from treeprobe._internal.records import replace
from treeprobe._internal.running.warnings import counted


@dataclass(kw_only=True)
class DerivedTester(ClaimTester):
    model: DerivedModel
    is_binary: bool = False
    is_assumed: bool = False  # no values yet: all variances are taken to be equal
    named: Sequence[str] = ()  # the units that the user wants the verdicts to generalise over
    _keys: dict[Contrast, Keys] = field(default_factory=dict)

    @cached_property
    def main(self) -> Estimator:
        return self.estimator_for(self.kept)

    def refit(
        self,
        rows: pd.DataFrame,
        formula: Formula | None = None,
        *,
        family: Family = "gaussian",
        reml: bool = True,
    ) -> Fit | None:
        try:
            return self._fit(rows, formula or self.formula, reml)
        except UnfittableError:
            return None

    def _fit(self, rows: pd.DataFrame, formula: Formula, reml: bool = True) -> Fit:
        """A subset of the rows may leave a term one level, or one for each row."""

        def is_supported(part: RandomTerm) -> bool:
            return 1 < levels_of(rows, [each.column for each in part.group]) < len(rows) and all(
                rows[each.column].any() for term in part.terms for each in term
            )

        fixed = tuple(sorted(formula.fixed, key=lambda term: term != (CELL,)))
        usable = replace(formula, fixed=fixed, random=tuple(filter(is_supported, formula.random)))
        return fit_components(rows, usable, reml, self.is_assumed)

    def spelled(self, formula: Formula) -> str:
        return self.model.shown(formula).spelled()

    def estimator_for(self, rows: pd.DataFrame, formula: Formula | None = None) -> Estimator:
        return DerivedEstimator(self, complete_rows(rows, formula or self.formula), formula)

    def is_paired(self, claim: Contrast) -> bool:
        return self.model.is_paired(claim)

    def item_of(self, claim: Contrast) -> str:
        return next(iter(self.model.levels)) if self.is_paired(claim) else ""

    @cached_property
    def _whole(self) -> "DerivedEstimator":
        assert isinstance(self.whole, DerivedEstimator)
        return self.whole

    def keys(self, claim: Contrast) -> Keys:
        """What the design, before any filter, lets a claim match in. Optional slots come first:
        padding that evens out the distances would itself be compared."""
        if claim not in self._keys:
            strata, whole = self.model.strata, self._whole
            order = sorted(range(len(strata)), key=lambda at: strata[at] == LINEAR_DISTANCE)
            self._keys[claim] = matched_keys(
                order,
                partial(whole.items.suffice, claim.weights)
                if self.is_paired(claim)
                else lambda keys: bool(cell_weights(claim.weights, whole.counts, keys)),
            )
        return self._keys[claim]


class DerivedEstimator(Estimator):
    """Of any contrast, on some rows. A model is fitted only when a contrast needs it."""

    def __init__(self, tester: DerivedTester, rows: pd.DataFrame, formula: Formula | None) -> None:
        self._tester, self._model, self.rows = tester, tester.model, rows
        self.formula = formula or tester.formula
        self._codes = rows[CELL.column].to_numpy(int)
        self._sizes = np.bincount(self._codes, minlength=len(self._model.cells))
        self._numbers = {cell: number for number, cell in enumerate(self._model.cells)}
        self._fitted = cache(self._fit_to)

    @cached_property
    def counts(self) -> Counts:
        counts: dict[str, dict[Stratum, int]] = {}
        for (condition, stratum), size in zip(self._model.cells, self._sizes, strict=True):
            if size:
                counts.setdefault(condition, {})[stratum] = int(size)
        return counts

    @cached_property
    def items(self) -> ItemCells:
        return ItemCells(self.rows, next(iter(self._model.levels)), self._model.cells)

    @cached_property
    def sd(self) -> float:
        if self._tester.is_assumed and self.formula.random:  # each term has the variance 1
            return float(np.sqrt(1 + sum(np.mean(each**2) for each, _ in self._loadings)))
        return float(spread_of(values_of(self.rows, self.formula), self._codes))

    @property
    def _loadings(self) -> list[tuple[pd.Series, list[pd.Series]]]:
        """Each random term's effect on the rows, and its grouping columns."""
        ones = pd.Series(1.0, self.rows.index)
        return [
            (self.rows[term[0].column] if term else ones, [self.rows[v.column] for v in part.group])
            for part in self.formula.random
            for term in part.terms
        ]

    @cached_property
    def fit(self) -> Fit | None:
        return self._fitted(())

    def conditions_for(self, claim: Contrast) -> list[str]:
        """A 0/1 response varies less in a condition that nearly always has one outcome, so such
        a claim borrows nothing from the other conditions."""
        is_apart = self._tester.is_binary and len(claim.weights) > 1
        return [name for name in self.counts if name in claim.weights or not is_apart]

    def fit_for(self, claim: Contrast) -> Fit | None:
        conditions = self.conditions_for(claim)
        return self._fitted(tuple(conditions) if len(conditions) < len(self.counts) else ())

    def _fit_to(self, conditions: tuple[str, ...]) -> Fit | None:
        rows = self.rows[self.rows[CONDITION].isin(conditions)] if conditions else self.rows
        try:
            return self._tester._fit(rows, self.formula)
        except UnfittableError as error:
            self.failure = str(error)
            return None

    def of(self, claim: Contrast, at: int | None = None) -> Estimated:
        tester, model = self._tester, self._model
        keys = tester.keys(claim)
        is_paired = tester.is_paired(claim) and self.formula.random == tester.formula.random
        is_paired &= at is None
        try:
            found = self._by_scores(claim, keys) if is_paired else self._by_model(claim, keys, at)
        except UnfittableError as error:
            self.failure, found = (
                str(error),
                Estimated(replace(claim_of(claim), obstacle="not fitted")),
            )
        row = found.difference
        if at is None and claim in tester.claims:
            row.cautions = list(cautions.cautions(model, claim, keys, tester.is_paired(claim)))
        if row.estimate is not None:
            if single := [n for n in cautions.single_levels(model, claim) if n in tester.named]:
                row.weakness = f"'{single[0]}' has only one level on each side"
            elif self._is_rounding:
                row.weakness = "the sentences of each condition give one value, but for rounding"
            elif self.sd > 0:
                row.effect_size = row.estimate / self.sd
        return found

    @property
    def _may_be_rounding(self) -> bool:
        return is_computed(self.formula, self._tester.computed) and not self._tester.is_binary

    @cached_property
    def _is_rounding(self) -> bool:
        return self._may_be_rounding and is_rounding(self.rows, self.formula, self._codes)

    def distances(self, claim: Contrast) -> list[int]:
        keys = self._tester.keys(claim)
        is_matched = LINEAR_DISTANCE in self._model.strata and 0 in keys
        used = cell_weights(claim.weights, self.counts, keys) if is_matched else {}
        return sorted({stratum[0] for _, stratum in used})

    def _described(self, claim: Contrast, keys: Keys, used: NDArray[np.intp]) -> Difference:
        """`used` counts the rows of each cell that are compared."""
        model = self._model
        own = [n for n, (condition, _) in enumerate(model.cells) if condition in claim.weights]
        rows = dict.fromkeys(claim.weights, 0)
        for number in own:
            rows[model.cells[number][0]] += int(used[number])
        is_matched = LINEAR_DISTANCE in model.strata and 0 in keys
        return replace(
            claim_of(claim),
            distances=sorted({model.cells[n][1][0] for n in own if used[n]}) if is_matched else [],
            condition_rows=sum(rows[c] for c, weight in claim.weights.items() if weight > 0),
            baseline_rows=sum(rows[c] for c, weight in claim.weights.items() if weight < 0),
            left_aside=cautions.left_aside(
                model, [n for n in own if self._sizes[n] and not used[n]]
            ),
        )

    @cached_property
    def _plain(self) -> Design:
        """The response and the covariates, after an intercept."""
        fixed = ((), *(term for term in self.formula.fixed if term != (CELL,)))
        formula = replace(self.formula, fixed=fixed, random=())
        return Design(formula, select_columns(self.rows, formula.columns, "The table"))

    def scoring(self, claim: Contrast) -> Matrix:
        """Each row's weight in its own item's score."""
        return np.asarray(self.items.scoring(claim.weights, self._tester.keys(claim)).sum(axis=0))

    def _by_scores(self, claim: Contrast, keys: Keys) -> Estimated:
        scoring, design = self.items.scoring(claim.weights, keys), self._plain
        used = np.bincount(self._codes[scoring.indices], minlength=len(self._sizes))
        row, unit = self._described(claim, keys, used), next(iter(self._model.levels))
        count = scoring.shape[0]
        lacking = self.rows.loc[self.rows[CONDITION].isin(claim.weights), unit].nunique() - count
        if lacking:
            row.left_aside = f"{counted(lacking, 'level')} of {unit}"
        values = design.response - design.offset
        test = score_test(scoring, values, design.fixed[:, 1:], self._tester.is_binary)
        if not test.estimate:
            return Estimated(replace(row, obstacle=test.obstacle))
        weights, estimate = pd.Series(test.row_weights, self.rows.index), test.estimate
        if self._tester.is_assumed:
            sums = ((weights * z).groupby(by, observed=True).sum() for z, by in self._loadings)
            variance = weights @ weights + sum(each @ each for each in sums)
            estimate = Estimate.of(estimate.estimate, variance, estimate.df)
        row = replace(row, **asdict(estimate), scored_items=count, limited_by=unit)
        # As in a decoder, when the conditions part after the targets but fall in other batches.
        is_tiny = np.abs(scoring @ values).max() <= ROUNDING / 10 * np.abs(values).mean()
        if is_tiny and self._may_be_rounding:
            row.weakness = (
                "each item gives one value on both sides, but for rounding (a decoder does if "
                "the conditions differ only later)"
            )
        return Estimated(row, lambda: weights)

    def cell_shares(self, claim: Contrast, at: int | None = None) -> Matrix:
        """The claim's weight on each cell; with `at`, on those at that linear distance."""
        counts = self.counts
        if at is not None:
            counts = {c: {s: n for s, n in counts[c].items() if s[0] == at} for c in counts}
        shares = np.zeros(len(self._sizes))
        for cell, weight in cell_weights(claim.weights, counts, self._tester.keys(claim)).items():
            shares[self._numbers[cell]] = weight
        return shares

    def row_shares(self, claim: Contrast) -> Matrix:
        return np.asarray((self.cell_shares(claim) / self._sizes.clip(1))[self._codes])

    def _by_model(self, claim: Contrast, keys: Keys, at: int | None) -> Estimated:
        shares = self.cell_shares(claim, at)
        row = self._described(claim, keys, self._sizes * (shares != 0))
        if not shares.any():
            return Estimated(replace(row, obstacle="no rows"))
        if not (fit := self.fit_for(claim)):
            return self._without_variation(row, claim, shares)
        design = fit.design
        cells = shares[list(map(int, design.levels[CELL]))]
        covariates = design.all_fixed[:, len(cells) :].mean(axis=0) * round(shares.sum(), 9)
        if (weights := design.estimable(np.append(cells, covariates))) is None:
            return Estimated(replace(row, obstacle="aliased"))
        test, limit = fit.test(weights), ""
        if isinstance(fit, ComponentsFit):
            unit_of, nested = self._model.unit_of, self._model.nested_in(claim)
            test = fit.test(weights, [group for group, unit in unit_of.items() if unit in nested])
            by_group = pd.Series(fit.shares(weights))
            limit = by_group.groupby(lambda group: unit_of.get(group, group)).sum().idxmax()
        if test.df < 0.99:
            return Estimated(replace(row, obstacle="too few groups"))
        row = replace(row, **asdict(test), limited_by=self._limit(limit))
        if not fit.converged:
            row.weakness = "the fit did not converge"
        return Estimated(row, partial(row_weights, fit, weights))

    def _limit(self, name: str) -> str:
        """Where the residual dominates, more of the only unit still means more rows."""
        sampled = self._model.sampled
        if name and name != RESIDUAL:
            return name
        return sampled[0].name if len(sampled) == 1 else "row"

    def _without_variation(self, row: Difference, claim: Contrast, shares: Matrix) -> Estimated:
        """A 0/1 response with one outcome in each cell has Agresti and Caffo's interval, on as
        many trials as the scarcest unit has levels."""
        if not self._tester.is_binary:
            return Estimated(replace(row, obstacle="not fitted"))
        rows = self.rows.assign(**{" value": values_of(self.rows, self.formula)})
        rows = rows[shares[self._codes] != 0].groupby(CONDITION, observed=True)
        if rows[" value"].nunique().max() > 1:
            return Estimated(replace(row, obstacle="not fitted"))
        trials = pd.concat([rows.size(), rows[list(self._model.levels)].nunique()], axis=1).min(
            axis=1
        )
        weights = pd.Series(claim.weights)[trials.index.astype(str)].to_numpy()
        variance = weights**2 @ ((trials + 1) / (trials**2 * (trials + 2)))
        if (df := int(trials.sum()) - len(trials)) < 1:
            return Estimated(replace(row, obstacle="too few groups"))
        return Estimated(
            replace(row, **asdict(Estimate.of(weights @ rows[" value"].first(), variance, df)))
        )
