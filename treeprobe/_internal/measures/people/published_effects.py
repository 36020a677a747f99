"""A table that has only each item's effects, as rows of conditions that give those effects."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np
import pandas as pd

from treeprobe._internal.design.columns import CONDITION
from treeprobe._internal.design.contrasts import Weights


def as_conditions(
    table: pd.DataFrame, keys: Sequence[str], name: str, value: str, effects: Mapping[str, Weights]
) -> pd.DataFrame:
    """The column `name` says which of the `effects` a row's `value` is, once for any `keys`.

    Each value is then relative to a condition that is subtracted, which is 0 for every item.
    """
    wide, parts = table.pivot(index=list(keys), columns=name, values=value), []
    for names in _linked(effects):
        weights = _matrix([effects[each] for each in names])
        known = wide.reindex(columns=names).dropna()
        values = known.to_numpy(float) @ np.linalg.pinv(weights.to_numpy()).T
        values -= values[:, [int(weights.iloc[0].argmin())]]
        frame = pd.DataFrame(values, known.index, weights.columns.rename(CONDITION))
        parts.append(frame.stack().rename(value).reset_index())
    return pd.concat(parts, ignore_index=True)


def follows_from(claim: Weights, effects: Iterable[Weights]) -> bool:
    """Whether the claim is one of the effects, or a sum or difference of some."""
    weights = _matrix([*effects, claim])
    return bool(np.linalg.matrix_rank(weights) == np.linalg.matrix_rank(weights[:-1]))


def _matrix(effects: Sequence[Weights]) -> pd.DataFrame:
    return pd.DataFrame(effects, dtype=float).fillna(0)


def _linked(effects: Mapping[str, Weights]) -> list[list[str]]:
    """In groups, of which no two have a condition in common."""
    groups: list[list[str]] = []
    for name, weights in effects.items():
        met = [own for own in groups if any(weights.keys() & effects[each] for each in own)]
        merged = [*(each for own in met for each in own), name]
        groups = [*(own for own in groups if own not in met), merged]
    return groups
