"""Corrects p values for the other tests in their family."""

from collections.abc import Sequence
from typing import Any

from statsmodels.stats.multitest import multipletests


def holm(p_values: Sequence[float]) -> list[float]:
    if len(p_values) < 2:  # each call costs a garbage collection
        return list(p_values)
    return list(multipletests(p_values, method="holm")[1].tolist())


def correct(rows: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Give each of a table's rows that has a p its `p_holm`, corrected over all such rows."""
    tested = [row for row in rows if "p" in row]
    for row, corrected in zip(tested, holm([row["p"] for row in tested]), strict=True):
        row["p_holm"] = corrected
    return rows
