"""Tests a claim on the items' own contrast scores: for two conditions, the paired t test."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse

from treeprobe._internal.design.contrasts import Weights
from treeprobe._internal.inference.derived_model import CELL
from treeprobe._internal.inference.matching import CellWeights, Counts, Keys, Stratum, cell_weights
from treeprobe._internal.mixed.fit import Estimate
from treeprobe._internal.mixed.model_matrices import Matrix, independent_columns

ENOUGH_MATCHED, ENOUGH_MATCHED_SHARE = 5, 0.25  # with fewer items, the manipulation sets the key
ROUNDING = 1e-9


class ItemCells:
    """Where each item has its rows."""

    def __init__(self, rows: pd.DataFrame, unit: str, cells: Sequence[tuple[str, Stratum]]) -> None:
        self._size = len(rows)
        self._positions: dict[object, dict[tuple[str, Stratum], Matrix]] = {}
        self._counts: dict[object, dict[str, dict[Stratum, int]]] = {}
        for (item, cell), at in rows.groupby([unit, CELL.column], observed=True).indices.items():
            condition, stratum = cells[cell]
            self._positions.setdefault(item, {})[condition, stratum] = at
            self._counts.setdefault(item, {}).setdefault(condition, {})[stratum] = len(at)

    def matched(self, weights: Weights, keys: Keys) -> dict[object, CellWeights]:
        counts: dict[object, Counts] = dict(self._counts)
        spread = {item: cell_weights(weights, own, keys) for item, own in counts.items()}
        return {item: own for item, own in spread.items() if own}

    def suffice(self, weights: Weights, keys: Keys) -> bool:
        enough = min(ENOUGH_MATCHED, ENOUGH_MATCHED_SHARE * len(self.matched(weights, ())))
        return len(self.matched(weights, keys)) >= max(2, enough)

    def scoring(self, weights: Weights, keys: Keys) -> sparse.csr_array:
        """Shaped (matched items, rows): it turns the rows' values into the items' scores."""
        matched = self.matched(weights, keys)
        items, rows, values = [], [], []
        for number, (item, spread) in enumerate(matched.items()):
            for cell, weight in spread.items():
                at = self._positions[item][cell].tolist()
                items += [number] * len(at)
                rows += at
                values += [weight / len(at)] * len(at)
        return sparse.csr_array((values, (items, rows)), (len(matched), self._size), float)


@dataclass
class ScoreTest:
    estimate: Estimate | None = None
    row_weights: Matrix | None = None
    obstacle: str = ""


def score_test(
    scoring: sparse.csr_array, values: Matrix, covariates: Matrix, is_binary: bool
) -> ScoreTest:
    """The mean score, at no difference in the covariates."""
    scores, count = scoring @ values, scoring.shape[0]
    if not count:
        return ScoreTest(obstacle="no rows")
    differences = scoring @ covariates
    differences[np.abs(differences) < ROUNDING * np.abs(covariates).max(axis=0, initial=0)] = 0
    predictors = np.column_stack([differences, np.ones(count)])
    kept = independent_columns(predictors)
    if (df := count - len(kept)) < 1:
        return ScoreTest(obstacle="too few groups")
    if kept[-1] != differences.shape[1]:
        return ScoreTest(obstacle="aliased")
    solver = np.linalg.pinv(predictors[:, kept])
    residuals, mean = scores - predictors[:, kept] @ solver @ scores, solver[-1] @ scores
    squares = residuals @ residuals
    if is_binary:
        # Items that agree would give a variance of 0. Two more, with the scores +1 and -1, bring
        # the t test close to McNemar's exact one.
        padded = squares + 2 + 2 * count * mean**2 / (count + 2)
        squares = padded * (count + 2) * (count - 1) / (count * (count + 1))
    elif squares <= count * (ROUNDING * np.abs(values).max()) ** 2:
        return ScoreTest(obstacle="no variation")
    variance = squares / df * solver[-1] @ solver[-1]
    return ScoreTest(Estimate.of(mean, variance, df), solver[-1] @ scoring)
