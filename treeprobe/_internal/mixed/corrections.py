"""Corrects p values for the other tests in their family."""

from collections.abc import Sequence
from typing import Any

import numpy as np


def holm(p_values: Sequence[float]) -> list[float]:
    """As statsmodels' and R's. The former takes most of a second to import."""
    order, corrected = np.argsort(p_values), np.empty(len(p_values))
    steps = np.asarray(p_values)[order] * np.arange(len(order), 0, -1)
    corrected[order] = np.minimum(1, np.maximum.accumulate(steps))
    return list(corrected.tolist())


def correct(rows: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Give each of a table's rows that has a p its `p_holm`, corrected over all such rows."""
    tested = [row for row in rows if "p" in row]
    for row, corrected in zip(tested, holm([row["p"] for row in tested]), strict=True):
        row["p_holm"] = corrected
    return rows
