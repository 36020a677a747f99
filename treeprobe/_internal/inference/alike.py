"""Sentences that are alike up to the end of a region, and so the same to a decoder.

Their surprisals can still differ, as the boundary correction charges a word for a space that
follows it. That says nothing about the model, so a claim takes the difference as 0.
"""

from typing import NamedTuple

import pandas as pd

from treeprobe._internal.design.columns import ALIKE, CONDITION, SURPRISAL
from treeprobe._internal.design.contrasts import Contrast

ALIKE_THROUGHOUT = "alike through the region"  # an obstacle
_ITEM = "its item"  # no column of the user's has a space in its name


class Evened(NamedTuple):
    rows: pd.DataFrame  # in which alike sentences have their mean
    sentences: int  # those that are alike to one of another condition
    is_complete: bool  # whether that leaves nothing to compare

    @property
    def caution(self) -> str:
        return (
            f"{self.sentences:,} of this claim's sentences are the same as one in another "
            "condition, up to the end of the region. The model cannot see further, so their "
            "difference counts as 0. If that is not meant, choose a later region."
        )


def evened(rows: pd.DataFrame, claim: Contrast, items: pd.Series | None = None) -> Evened | None:
    """None if no two of the claim's conditions are ever alike. `items` has each row's item."""
    if ALIKE not in rows:
        return None
    own = rows[rows[CONDITION].isin(claim.weights)]
    keys = [ALIKE]
    if items is not None:  # an item that lacks a condition is not compared
        own, keys = own.assign(**{_ITEM: items}), [ALIKE, _ITEM]
        present = own.groupby(_ITEM, observed=True)[CONDITION].transform("nunique")
        own = own[present == len(claim.weights)]
    groups = own.groupby(keys, observed=True)
    if not (sentences := int((groups[CONDITION].transform("nunique") > 1).sum())):
        return None
    cells = own.drop_duplicates([*keys, CONDITION])
    weights = cells[CONDITION].astype(str).map(claim.weights)
    balance = weights.groupby([cells[key] for key in keys], observed=True).sum()
    values = groups[SURPRISAL].transform("mean").reindex(rows.index).fillna(rows[SURPRISAL])
    return Evened(rows.assign(**{SURPRISAL: values}), sentences, bool(balance.abs().max() < 1e-9))


def with_alike(rows: pd.DataFrame, keys: pd.DataFrame) -> pd.DataFrame:
    """Numbers the sets of rows that have the same `keys`, if some set spans two conditions."""
    sets = keys.groupby(list(keys.columns), sort=False, dropna=False).ngroup().to_numpy()
    spans_conditions = rows[CONDITION].groupby(sets).nunique().max() > 1
    return rows.assign(**{ALIKE: sets}) if spans_conditions else rows
