"""Each item's own contrast score: for two conditions, its difference between them."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy import sparse

from treeprobe._internal.design.contrasts import Weights
from treeprobe._internal.inference.derived_model import CELL
from treeprobe._internal.inference.matching import CellWeights, Counts, Keys, Stratum, cell_weights
from treeprobe._internal.mixed.model_matrices import Matrix

ENOUGH_MATCHED, ENOUGH_MATCHED_SHARE = 5, 0.25  # with fewer items, the manipulation sets the key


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


def padded_squares(
    squares: Matrix, count: Matrix, mean: Matrix, highest: Matrix, lowest: Matrix, trials: Matrix
) -> Matrix:
    """Each group's sum of squares for a 0/1 response, where scores that all agree would give 0.

    Two more scores lie at the highest and the lowest that one trial could give. That brings the
    paired t test close to McNemar's exact one. With more `trials` a cell, they lie nearer in.
    """
    above, below = (highest - mean) / trials, (lowest - mean) / trials
    padded = squares + above**2 + below**2 - (above + below) ** 2 / (count + 2)
    return np.asarray(padded * (count + 2) * (count - 1) / (count * (count + 1)))
