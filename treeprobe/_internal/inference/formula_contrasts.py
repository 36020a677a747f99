"""Estimates contrasts under one fit, at the linear distances where all their cells have rows."""

from collections.abc import Collection, Sequence
from dataclasses import asdict

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from treeprobe._internal.design.columns import (
    CONDITION,
    LINEAR_DISTANCE,
    SENTENCE,
    USUALLY_COMPUTED,
)
from treeprobe._internal.design.contrasts import Contrast
from treeprobe._internal.findings.differences import Difference
from treeprobe._internal.findings.thresholds import FEW_ROWS
from treeprobe._internal.inference.responses import ROUNDING, is_computed
from treeprobe._internal.mixed.fit import Fit
from treeprobe._internal.mixed.marginal_weights import is_fixed_effect, marginal_weights_at
from treeprobe._internal.mixed.model_matrices import Matrix
from treeprobe._internal.records import replace
from treeprobe._internal.running.warnings import counted


def claim_of(contrast: Contrast) -> Difference:
    """The contrast, with no estimate yet."""
    claim = Difference(condition=contrast.condition, baseline=contrast.baseline, sign=contrast.sign)
    claim = replace(claim, family=contrast.family) if contrast.family else claim
    claim = replace(claim, name=contrast.name) if contrast.name else claim
    return replace(claim, weights=contrast.weights) if contrast.is_interaction else claim


class Comparer:
    """A model without `condition` may still tell conditions apart by the study's `predictors`."""

    def __init__(
        self,
        fit: Fit,
        rows: pd.DataFrame,
        predictors: Collection[str] = (),
        computed: Collection[str] = USUALLY_COMPUTED,
    ) -> None:
        self._computed = computed
        self.fit, self.rows = fit, rows.loc[fit.design.frame.index]
        self.columns = [CONDITION]
        if not is_fixed_effect(fit.design, CONDITION):
            self.columns = [name for name in predictors if is_fixed_effect(fit.design, name)]
        self.by_distance = is_fixed_effect(fit.design, LINEAR_DISTANCE)
        distances = self.rows.get(LINEAR_DISTANCE, np.zeros(len(self.rows), int))
        self._cells = self.rows.groupby([CONDITION, distances], observed=True).indices
        firsts = self.rows.drop_duplicates(CONDITION)
        self._settings = dict(zip(firsts[CONDITION], firsts.to_dict("records"), strict=True))

    def positions(self, condition: str, distances: Sequence[int]) -> NDArray[np.intp]:
        """Those of a condition's rows at these distances, or at all if there are none."""
        parts = [
            positions
            for (name, distance), positions in self._cells.items()
            if name == condition and (distance in distances or not distances)
        ]
        return np.concatenate([np.empty(0, np.intp), *parts])

    def shared(self, contrast: Contrast) -> list[int]:
        """The linear distances at which each of its conditions has rows."""
        spans = ({d for name, d in self._cells if name == cell} for cell in contrast.weights)
        return sorted(map(int, set.intersection(*spans))) if self.by_distance else []

    def usual(self, contrast: Contrast, common: Sequence[int]) -> list[int]:
        """Of those, the ones in `common`, which the design gives every condition; or else all."""
        shared = self.shared(contrast)
        return [distance for distance in shared if distance in common] or shared

    def weights(self, contrast: Contrast, distances: list[int]) -> Matrix | None:
        """On the coefficients; None if aliasing hides the contrast."""
        points = [
            {key: self._settings[name][key] for key in self.columns} | {LINEAR_DISTANCE: distance}
            for name in contrast.weights
            for distance in distances or [0]
        ]
        means = np.split(marginal_weights_at(self.fit.design, points), len(contrast.weights))
        weighted = [w * mean for w, mean in zip(contrast.weights.values(), means, strict=True)]
        return self.fit.design.estimable(np.sum(weighted, axis=0).mean(axis=0))

    def difference(self, contrast: Contrast, distances: list[int]) -> Difference:
        def fewest_rows(side: int) -> int:
            cells = [name for name, weight in contrast.weights.items() if weight * side > 0]
            counts = [len(self.positions(name, distances)) for name in cells]
            return 0 if self.by_distance and not distances else min(counts, default=1)

        found = replace(
            claim_of(contrast),
            distances=distances,
            condition_rows=fewest_rows(1),
            baseline_rows=fewest_rows(-1),
        )
        if not found.condition_rows or not found.baseline_rows:
            return replace(found, obstacle="no rows")
        weights = self.weights(contrast, distances)
        if weights is None or not weights.any():
            return replace(found, obstacle="aliased")
        test = self.fit.test(weights)
        if not test.is_informative:
            return replace(found, obstacle="too few groups")
        if sameness := self._sameness(list(contrast.weights), distances):
            found.weakness = sameness
        found = replace(found, **asdict(test))
        return found if np.isfinite(test.df) else replace(found, df=None)

    def _sameness(self, names: Sequence[str], distances: Sequence[int]) -> str:
        """Why the rows are not separate observations, so that a standard error is noise."""
        positions = [self.positions(name, distances) for name in names]
        design = self.fit.design
        is_fixed = is_computed(design.formula, self._computed)
        for name, own in (
            zip(names, positions, strict=True) if is_fixed and SENTENCE in self.rows else ()
        ):
            distinct = self.rows[SENTENCE].iloc[own].nunique()
            if distinct < min(FEW_ROWS, len(own) / 2):
                return f"{name} has only {counted(distinct, 'distinct sentence')}"
        measured = (
            design.frame[design.formula.response.columns].select_dtypes("floating").to_numpy()
        )
        cells = [
            measured[own]
            for (name, distance), own in self._cells.items()
            if name in names and (distance in distances or not distances) and len(own) > 1
        ]
        if (
            measured.size
            and cells
            and all((c.std(0) <= ROUNDING * np.abs(c).max(0)).all() for c in cells)
        ):
            return "the sentences of each condition give one value, but for rounding"
        return ""
