"""Tests each claim about one site under the model that its own conditions' rows call for."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd

from treeprobe._internal.design.columns import BUILT_IN, CONDITION, LINEAR_DISTANCE
from treeprobe._internal.design.contrasts import Contrast
from treeprobe._internal.design.formula import Formula
from treeprobe._internal.design.plans import AnalysisPlan
from treeprobe._internal.inference import cautions
from treeprobe._internal.inference.claim_estimator import ClaimEstimator
from treeprobe._internal.inference.claim_model import ClaimModel
from treeprobe._internal.inference.derived_model import CELL, DerivedModel
from treeprobe._internal.inference.formula_contrasts import claim_of
from treeprobe._internal.inference.log_odds import log_odds_caution
from treeprobe._internal.inference.responses import (
    complete_rows,
    is_rounding,
    response_columns,
    rounding_of,
    spread_of,
    values_of,
)
from treeprobe._internal.inference.tester import ClaimTester, Estimated, Estimator
from treeprobe._internal.inference.units import FEWEST_WORDS, find_units
from treeprobe._internal.inference.word_units import shared_words
from treeprobe._internal.mixed.components_fit import fit_components
from treeprobe._internal.mixed.fit import Fit
from treeprobe._internal.mixed.linear import Family
from treeprobe._internal.mixed.model_matrices import UnfittableError
from treeprobe._internal.records import replace

_Key = frozenset[tuple[str, float]]


@dataclass(kw_only=True)
class DerivedTester(ClaimTester):
    """`rows` and `formula` are those of the whole table's `model`, which decides nothing."""

    model: DerivedModel
    given_rows: pd.DataFrame  # without the columns that the model adds
    given_formula: Formula  # the study's own
    plan: AnalysisPlan
    is_binary: bool = False
    is_assumed: bool = False  # no values yet: all variances are taken to be equal
    _models: dict[_Key, ClaimModel] = field(default_factory=dict)

    @cached_property
    def main(self) -> "DerivedEstimator":
        return self.estimator_for(self.kept)

    def refit(
        self,
        rows: pd.DataFrame,
        formula: Formula | None = None,
        *,
        family: Family = "gaussian",
        reml: bool = True,
    ) -> Fit | None:
        formula = formula or self.formula
        fixed = tuple(sorted(formula.fixed, key=lambda term: term != (CELL,)))
        try:
            return fit_components(rows, replace(formula, fixed=fixed), reml)
        except UnfittableError:
            return None

    def spelled(self, formula: Formula) -> str:
        return self.model.shown(formula).spelled()

    def estimator_for(
        self, rows: pd.DataFrame, formula: Formula | None = None
    ) -> "DerivedEstimator":
        return DerivedEstimator(self, rows, formula or self.formula)

    def items_of(self, claim: Contrast) -> pd.Series | None:
        model = self.model_of(claim)
        return model.rows[model.item] if model and model.is_paired else None

    def model_of(self, claim: Contrast) -> ClaimModel | None:
        """From the design before any filter; None if one of its conditions has no rows."""
        if (key := _key(claim)) not in self._models:
            rows = self.given_rows[self.given_rows[CONDITION].isin(claim.weights)]
            if rows[CONDITION].nunique() < len(claim.weights):
                return None
            self._models[key] = self._derive(rows, claim)
        return self._models[key]

    def _derive(self, rows: pd.DataFrame, claim: Contrast) -> ClaimModel:
        units = find_units(rows, self.plan, self.given_formula)
        # A unit with a row for each level changes no number, but the verdict does rest on it.
        units.names = units.names or [n for n in self.model.units.names if rows[n].is_unique][:1]
        settings = self.given_formula, claim.weights, self.plan.unit_labels, not self.is_assumed
        model = ClaimModel(rows, units, *settings)
        is_of_a_probe = not set(response_columns(self.given_formula)).isdisjoint(BUILT_IN)
        if self.plan.slots or is_of_a_probe or not model.is_paired or model.groups[1:]:
            return model
        rows = rows.loc[model.rows.index]
        shared = shared_words(rows.assign(**{model.item: model.rows[model.item]}), model.item)
        words = {name: own for name, own in shared.items() if name not in rows}
        units.too_few = [name for name, own in words.items() if own.nunique() < FEWEST_WORDS]
        if not (words := {name: own for name, own in words.items() if name not in units.too_few}):
            return model
        units = replace(units, names=[*units.names, *words])
        return ClaimModel(rows.assign(**words), units, *settings)


def _key(claim: Contrast) -> _Key:
    """The same for a claim and its opposite."""
    sign = np.sign(claim.weights[min(claim.weights)])
    return frozenset((name, weight * sign) for name, weight in claim.weights.items())


class DerivedEstimator(Estimator):
    """Of any contrast, on some rows. `formula` may differ from the tester's as a control needs."""

    def __init__(self, tester: DerivedTester, rows: pd.DataFrame, formula: Formula) -> None:
        self._tester, self.rows, self.formula = tester, rows, formula
        self._found: dict[tuple[Contrast, int | None], Estimated] = {}
        self._last: ClaimEstimator | None = None  # they are large, so only their results are kept

    @cached_property
    def fit(self) -> Fit | None:
        return self._tester.refit(complete_rows(self.rows, self.formula), self.formula)

    @cached_property
    def sd(self) -> float:
        rows = complete_rows(self.rows, self.formula)
        return float(spread_of(values_of(rows, self.formula), rows[CELL.column].to_numpy(int)))

    def for_claim(self, claim: Contrast) -> ClaimEstimator | None:
        """None if the claim has no rows. Raises UnfittableError."""
        if self._last and self._last.claim == claim:
            return self._last
        tester = self._tester
        if not (model := tester.model_of(claim)):
            return None
        formula, rows = self._formula_for(model), self._own_rows(model)
        rows = complete_rows(rows.assign(**model.rows.loc[rows.index, model.own_columns]), formula)
        if rows.empty:
            return None
        is_binary = not tester.plan.is_continuous and (
            tester.is_binary or bool(np.isin(values_of(rows, formula), (0, 1)).all())
        )
        self._last = ClaimEstimator(
            claim, model, rows, formula, is_binary=is_binary, is_assumed=tester.is_assumed
        )
        return self._last

    def _own_rows(self, model: ClaimModel) -> pd.DataFrame:
        return self.rows[self.rows.index.isin(model.rows.index)]

    def _formula_for(self, model: ClaimModel) -> Formula:
        """The claim's own, with whatever this one has changed of the whole table's."""
        usual, formula = self._tester.formula, self.formula
        fixed = [*model.formula.fixed, *(t for t in formula.fixed if t not in usual.fixed)]
        random = [*model.formula.random, *(p for p in formula.random if p not in usual.random)]
        is_plain = usual.random and not formula.random
        return replace(
            formula, fixed=tuple(dict.fromkeys(fixed)), random=() if is_plain else tuple(random)
        )

    def of(self, claim: Contrast, at: int | None = None) -> Estimated:
        if (claim, at) not in self._found:
            is_usual = self._is_as_in_main(claim)
            try:
                found = self._tester.main.of(claim, at) if is_usual else self._estimate(claim, at)
            except UnfittableError as error:
                self.failure = str(error)
                found = Estimated(replace(claim_of(claim), obstacle="not fitted"))
            self._found[claim, at] = found
        found = self._found[claim, at]
        return Estimated(replace(found.difference), found.row_weights, found.precisions)

    def _is_as_in_main(self, claim: Contrast) -> bool:
        """As when an item of another condition is left out."""
        main, model = self._tester.main, self._tester.model_of(claim)
        if self is main or self.formula != main.formula or not model:
            return False
        names = response_columns(self.formula)
        return bool(self._own_rows(model)[names].equals(main._own_rows(model)[names]))

    def _estimate(self, claim: Contrast, at: int | None) -> Estimated:
        if not (own := self.for_claim(claim)):
            return Estimated(replace(claim_of(claim), obstacle="no rows"))
        row = (found := own.estimated(at)).difference
        if row.estimate is not None:
            if weakness := self._weakness(own):
                row.weakness = weakness
            elif own.sd > 0 and not own.has_one_outcome:
                row.effect_size = row.estimate / own.sd
        if at is None and claim in self._tester.claims:
            row.cautions = list(cautions.cautions(own.model, claim))
            if row.is_testable and own.is_binary and claim.is_of_differences:
                row.cautions = [*row.cautions, *log_odds_caution(own)]
        return found

    def _weakness(self, own: ClaimEstimator) -> str:
        for name in cautions.single_levels(own.model, own.claim):
            if name in self._tester.plan.units:
                return f"'{name}' has only one level on each side"
        if own.is_binary or own.is_assumed:
            return ""
        rounding = rounding_of(self.formula, self._tester.computed)
        if is_rounding(own.rows, self.formula, own.cells, rounding):
            return "the sentences of each condition give one value, but for rounding"
        # As in a decoder, when the conditions part after the targets but fall in other batches.
        tiny = rounding / 10 * np.abs(own.values).mean()
        is_paired = own.method == "scores" and own.model.is_paired
        if is_paired and np.abs(own.scoring @ own.values).max() <= tiny:
            return (
                "each item gives one value on both sides, but for rounding (a decoder does if "
                "the conditions differ only later)"
            )
        return ""

    def distances(self, claim: Contrast) -> list[int]:
        own = self.for_claim(claim) if self.of(claim).difference.distances else None
        if not own:
            return []
        return sorted(set(own.rows.loc[own.cell_shares() != 0, LINEAR_DISTANCE]))
