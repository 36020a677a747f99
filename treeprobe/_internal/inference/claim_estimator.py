"""Estimates one claim on some rows: by its items' scores if it can, or else by a mixed model."""

from dataclasses import asdict
from functools import cached_property
from typing import Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse

from treeprobe._internal.design.columns import CONDITION, LINEAR_DISTANCE
from treeprobe._internal.design.contrasts import Contrast
from treeprobe._internal.design.formula import Formula, RandomTerm, Variable
from treeprobe._internal.findings.differences import Difference
from treeprobe._internal.inference import cautions
from treeprobe._internal.inference.claim_model import ClaimModel
from treeprobe._internal.inference.derived_model import CELL
from treeprobe._internal.inference.formula_contrasts import claim_of
from treeprobe._internal.inference.item_scores import ItemCells, padded_squares
from treeprobe._internal.inference.matching import cell_weights, counts_by_cell
from treeprobe._internal.inference.responses import spread_of, values_of
from treeprobe._internal.inference.tester import Estimated
from treeprobe._internal.inference.units import levels_of
from treeprobe._internal.mixed.components_fit import (
    RESIDUAL,
    ComponentsFit,
    fit_components,
    supported_by,
)
from treeprobe._internal.mixed.fit import Estimate
from treeprobe._internal.mixed.model_matrices import Design, Matrix, independent_columns
from treeprobe._internal.mixed.tables import select_columns
from treeprobe._internal.mixed.welch import WelchTest
from treeprobe._internal.records import replace
from treeprobe._internal.running.warnings import counted

Method = Literal["scores", "rows", "model"]
ZERO = 1e-9  # of the largest value


class _NoEstimateError(Exception):
    """Why there is no estimate, in the words of `Difference.obstacle`."""


class ClaimEstimator:
    """`rows` are those of the claim's conditions, with the columns that its `model` adds."""

    def __init__(
        self,
        claim: Contrast,
        model: ClaimModel,
        rows: pd.DataFrame,
        formula: Formula,
        *,
        is_binary: bool = False,
        is_assumed: bool = False,
    ) -> None:
        """If `is_assumed`, there are no values yet, and each variance is taken to be 1."""
        self.claim, self.model, self.rows = claim, model, rows
        self._has_scores = formula.random == model.formula.random and bool(model.item)
        self._has_scores &= not (is_assumed and model.outer_units)
        self.formula, self.is_assumed = supported_by(rows, formula), is_assumed
        self.values, self.is_binary = values_of(rows, formula), is_binary
        self._converged = True
        self.cells = rows[CELL.column].to_numpy(int)
        self._sizes = np.bincount(self.cells, minlength=len(model.cells))

    @property
    def method(self) -> Method:
        return "scores" if self._has_scores else "model" if self.formula.random else "rows"

    def estimated(self, at: int | None = None) -> Estimated:
        """`at` keeps to one linear distance. Raises UnfittableError."""
        by_scores = self._has_scores and at is None
        shares = self.row_shares() if at is None else self.cell_shares(at)
        row = self._described(shares != 0, by_scores)
        try:
            if not shares.any():
                raise _NoEstimateError("no rows")
            if by_scores:
                test, weights, limit = self._by_scores()
            elif self.formula.random:
                test, weights, limit = self._by_model(shares)
            else:
                test, weights, limit = self._by_rows(shares)
            if test.df < 0.99:
                raise _NoEstimateError("too few groups")
        except _NoEstimateError as obstacle:
            return Estimated(replace(row, obstacle=str(obstacle)))
        row = replace(row, **asdict(test), limited_by=self._limit(limit), sd=self.sd)
        if by_scores:
            row.scored_items = self.scoring.shape[0]
            if self.model.is_paired and not self.is_assumed:
                row.paired_sd = float(spread_of(self.scoring @ self.values, self.score_groups))
        if not self._converged:
            row.weakness = "the fit did not converge"
        is_weighted = not by_scores and self.formula.random and not self.has_one_outcome
        precisions = self.fit.precisions if is_weighted else None
        return Estimated(row, pd.Series(weights, self.rows.index).copy, precisions)

    @cached_property
    def sd(self) -> float:
        """Of a row about its cell's mean."""
        if self.is_assumed:
            return float(np.sqrt(1 + sum(np.mean(each**2) for each, _ in self._loadings)))
        return float(spread_of(self.values, self.cells))

    @property
    def has_one_outcome(self) -> bool:
        """Whether a 0/1 response never varies within a cell."""
        return self.is_binary and self.sd < ZERO

    def row_shares(self) -> Matrix:
        """Each row's weight in its item's score, or else in the contrast of the cells' means."""
        return np.asarray(self.scoring.sum(axis=0)) if self._has_scores else self.cell_shares()

    def cell_shares(self, at: int | None = None) -> Matrix:
        counts = counts_by_cell(self.model.cells, self.cells)
        if at is not None:
            counts = {c: {s: n for s, n in counts[c].items() if s[0] == at} for c in counts}
        weights = cell_weights(self.claim.weights, counts, self.model.keys)
        shares = np.array([weights.get(cell, 0.0) for cell in self.model.cells])
        return np.asarray((shares / self._sizes.clip(1))[self.cells])

    @property
    def is_matched_in_distance(self) -> bool:
        return LINEAR_DISTANCE in self.model.strata and 0 in self.model.keys

    def _described(self, is_used: NDArray[np.bool_], by_scores: bool) -> Difference:
        model, used = self.model, self.rows[is_used]
        signs = used[CONDITION].astype(str).map(self.claim.weights)
        unused = set(self.cells.tolist()) - set(self.cells[is_used].tolist())
        row = replace(
            claim_of(self.claim),
            distances=sorted(set(used[LINEAR_DISTANCE])) if self.is_matched_in_distance else [],
            condition_rows=int((signs > 0).sum()),
            baseline_rows=int((signs < 0).sum()),
            left_aside=cautions.left_aside(model, unused),
            rests_on=model.described_units(used),
        )
        if by_scores and (lacking := levels_of(self.rows, [model.item]) - self.scoring.shape[0]):
            row.left_aside = f"{counted(lacking, 'level')} of {model.item}, for lack of a condition"
        return row

    def _limit(self, name: str) -> str:
        """Where the residual dominates, more of the only unit still means more rows."""
        sampled = self.model.sampled
        return name if name != RESIDUAL else sampled[0].name if len(sampled) == 1 else "row"

    @cached_property
    def _plain(self) -> Design:
        """The response and the covariates, after an intercept."""
        fixed = ((), *(term for term in self.formula.fixed if term != (CELL,)))
        formula = replace(self.formula, fixed=fixed, random=())
        return Design(formula, select_columns(self.rows, formula.columns, "The table"))

    @cached_property
    def _scorings(self) -> list[sparse.csr_array]:
        items, weights = ItemCells(self.rows, self.model.item, self.model.cells), self.claim.weights
        by_group = ({name: weights[name] for name in own} for own in self.model.groups)
        scorings = [items.scoring(own, self.model.keys) for own in by_group]
        return scorings if all(each.shape[0] for each in scorings) else [scorings[0][:0]]

    @cached_property
    def scoring(self) -> sparse.csr_array:
        """Shaped (items, rows): it turns the rows' values into the items' scores."""
        return sparse.vstack(self._scorings, format="csr")

    @property
    def score_groups(self) -> NDArray[np.intp]:
        return np.repeat(range(len(self._scorings)), [each.shape[0] for each in self._scorings])

    def score_padding(self) -> list[tuple[float, float, float]]:
        """For each group: the highest and lowest score of one 0/1 trial, and the trials a cell."""
        padding = []
        for names, scoring in zip(self.model.groups, self._scorings, strict=True):
            weights = np.array([self.claim.weights[name] for name in names])
            step, total = float(np.abs(weights).max()), float(weights.sum())
            extremes = (step, -step) if self.model.is_balanced(names) else (total, 0.0)
            padding.append((*extremes, scoring.nnz / scoring.shape[0] / len(names)))
        return padding

    def _by_scores(self) -> tuple[Estimate, Matrix, str]:
        """The mean score at no difference in the covariates, summed over the groups."""
        design, groups = self._plain, self.score_groups
        scores, covariates = self.scoring @ (design.response - design.offset), design.fixed[:, 1:]
        differences = self.scoring @ (covariates - covariates.mean(axis=0))
        differences[np.abs(differences) < ZERO * np.abs(covariates).max(axis=0, initial=0)] = 0
        means = np.eye(groups.max() + 1)[groups]
        welch = self._welch(means, np.ones(means.shape[1]), differences, scores, groups)
        needs_fit = self.model.outer_units and welch.squares.sum() > self._no_variation
        if needs_fit and (fit := self._fit_of_scores(scores, differences)):
            weights, self._converged = np.eye(len(fit.coefficients))[0], fit.converged
            limit = max(shares := fit.shares(weights), key=shares.__getitem__)
            limit = self.model.item if limit == RESIDUAL else limit
            return fit.test(weights), fit.row_weights(weights) @ self.scoring, limit
        weights = welch.row_weights @ self.scoring
        test = self._result(welch, weights, scores, groups, self.score_padding())
        return test, weights, self.model.item

    def _fit_of_scores(self, scores: Matrix, differences: Matrix) -> ComponentsFit | None:
        """With a random intercept for each unit that the items share."""
        first_rows = self.scoring.indices[self.scoring.indptr[:-1]]
        table = self.rows[self.model.outer_units].iloc[first_rows].reset_index(drop=True)
        covariates = {f"covariate {n}": own for n, own in enumerate(differences.T) if own.any()}
        table = table.assign(**covariates, **{"the score": scores})
        formula = Formula(
            text="",
            response=Variable("the score"),
            fixed=((), *((Variable(name),) for name in covariates)),
            random=tuple(RandomTerm(((),), (Variable(n),), True) for n in self.model.outer_units),
        )
        fit = fit_components(table, formula)
        return fit if isinstance(fit, ComponentsFit) else None

    def _by_rows(self, shares: Matrix) -> tuple[Estimate, Matrix, str]:
        """Where no rows share a level of any unit."""
        design, (cells, _) = self._plain, pd.factorize(self.cells)
        values, groups = design.response - design.offset, pd.factorize(self.rows[CONDITION])[0]
        covariates = design.fixed[:, 1:] - design.fixed[:, 1:].mean(axis=0)
        means = np.eye(cells.max() + 1)[cells]
        welch = self._welch(means, shares @ means, covariates, values, groups)
        padding = [(1.0, 0.0, 1.0)] * len(welch.dfs)
        return (
            self._result(welch, welch.row_weights, values, groups, padding),
            welch.row_weights,
            RESIDUAL,
        )

    def _welch(
        self, means: Matrix, weights: Matrix, covariates: Matrix, values: Matrix,
        groups: NDArray[np.intp],
    ) -> WelchTest:  # fmt: skip
        """Of the weighted sum of the `means`, which are 0/1 columns."""
        predictors = np.column_stack([means, covariates])
        weights, kept = np.pad(weights, (0, covariates.shape[1])), independent_columns(predictors)
        aliases = np.linalg.lstsq(predictors[:, kept], predictors)[0]
        welch = WelchTest(predictors[:, kept], values, weights[kept], groups)
        if welch.dfs.min() < 0.5:
            raise _NoEstimateError("too few groups")
        if not np.allclose(weights[kept] @ aliases, weights, atol=1e-6):
            raise _NoEstimateError("aliased")
        return welch

    @property
    def _no_variation(self) -> float:
        """The sum of squares that rounding alone could give."""
        return float(len(self.values) * (ZERO * np.abs(self.values).max()) ** 2)

    def _result(
        self, welch: WelchTest, row_weights: Matrix, values: Matrix, groups: NDArray[np.intp],
        padding: list[tuple[float, float, float]],
    ) -> Estimate:  # fmt: skip
        if self.is_assumed:
            weights = pd.Series(row_weights, self.rows.index)
            sums = ((weights * z).groupby(by, observed=True).sum() for z, by in self._loadings)
            variance = weights @ weights + sum(each @ each for each in sums)
            return Estimate.of(welch.estimate, variance, welch.result(welch.dfs).df)
        if not self.is_binary:
            if welch.squares.sum() <= self._no_variation:
                raise _NoEstimateError("no variation")
            return welch.result(welch.squares)
        counts = np.bincount(groups)
        each_group = (
            welch.squares,
            counts,
            np.bincount(groups, values) / counts,
            *zip(*padding, strict=True),
        )
        return welch.result(padded_squares(*map(np.array, each_group)))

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
    def fit(self) -> ComponentsFit:
        by = CONDITION if len(self.claim.weights) > 1 else ""
        fit = fit_components(self.rows, self.formula, assumed=self.is_assumed, by=by)
        assert isinstance(fit, ComponentsFit)
        return fit

    def _by_model(self, shares: Matrix) -> tuple[Estimate, Matrix, str]:
        if self.has_one_outcome:
            return self._without_variation(shares), shares, RESIDUAL
        fit, design, self._converged = self.fit, self.fit.design, self.fit.converged
        cells = np.bincount(self.cells, shares)[list(map(int, design.levels[CELL]))]
        covariates = design.all_fixed[:, len(cells) :].mean(axis=0) * round(shares.sum(), 9)
        if (weights := design.estimable(np.append(cells, covariates))) is None:
            raise _NoEstimateError("aliased")
        unit_of = {b.group: b.group.removeprefix(f"{CONDITION}:") for b in design.blocks}
        by_unit = pd.Series(fit.shares(weights)).groupby(lambda g: unit_of.get(g, g)).sum()
        uncertain = [group for group, unit in unit_of.items() if unit in self.model.nested]
        test = fit.test(weights, uncertain)
        if not self.is_assumed and (df := self._df_of_residuals(shares, test.se**2)) < test.df:
            test = Estimate.of(test.estimate, test.se**2, df)
        return test, fit.row_weights(weights), by_unit.idxmax()

    def _df_of_residuals(self, shares: Matrix, variance: float) -> float:
        """Welch's, had only the conditions' residual variances been estimated.

        The fit takes their ratios as known, which would give a small, noisy side too many df.
        """
        codes = pd.factorize(self.rows[CONDITION])[0]
        parts = np.bincount(codes, shares**2 / self.fit.precisions) * self.fit.unit_variance
        dfs = (np.bincount(codes, shares != 0) - 1).clip(1)
        return float(max(variance, parts.sum()) ** 2 / np.sum(parts**2 / dfs))

    def _without_variation(self, shares: Matrix) -> Estimate:
        """A 0/1 response with one outcome in each cell has Agresti and Caffo's interval, on as
        many trials as the scarcest unit has levels."""
        by_condition = self.rows[shares != 0].groupby(CONDITION, observed=True)
        trials = by_condition[list(self.model.levels)].nunique().min(axis=1)
        weights = pd.Series(self.claim.weights)[trials.index.astype(str)].to_numpy()
        if (df := int(trials.sum()) - len(trials)) < 1:
            raise _NoEstimateError("too few groups")
        variance = weights**2 @ ((trials + 1) / (trials**2 * (trials + 2)))
        return Estimate.of(shares @ self.values, variance, df)
