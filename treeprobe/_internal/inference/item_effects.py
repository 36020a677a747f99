"""Each item's own effect: how often it goes as claimed, and how two sets of them agree."""

from collections.abc import Mapping, Sequence
from typing import TypeVar

import numpy as np
import pandas as pd
from scipy import sparse, special

from treeprobe._internal.design.columns import CONDITION
from treeprobe._internal.design.contrasts import Weights
from treeprobe._internal.findings.fits import Agreement
from treeprobe._internal.findings.thresholds import SPLITS, TIE
from treeprobe._internal.mixed.column_values import as_labels
from treeprobe._internal.mixed.model_matrices import Matrix

Found = TypeVar("Found", bound=Agreement)

FEWEST_ITEMS = 4  # for a correlation with an interval
LEAST_SPREAD = 1e-4  # of the items' effects; less is rounding


def effects_by_item(rows: pd.DataFrame, values: Matrix, item: str, weights: Weights) -> pd.Series:
    """Each item's raw contrast, if it has all the conditions."""
    is_known = rows[item].notna().to_numpy()
    keys = [np.asarray(as_labels(rows[item]))[is_known], rows[CONDITION].to_numpy()[is_known]]
    means = pd.Series(values[is_known]).groupby(keys).mean().unstack()
    effects = means.reindex(columns=list(weights)).dropna() @ pd.Series(weights)
    return effects.reindex([name for name in pd.unique(keys[0]) if name in effects.index])


def without_baselines(rows: pd.DataFrame, values: Matrix, participant: str) -> Matrix:
    """Less what each participant adds to every response.

    In a Latin square, an item's two conditions have different participants, whose baselines would
    otherwise count as its effect.
    """
    own = pd.Series(values)
    residuals = own - own.groupby(rows[CONDITION].to_numpy()).transform("mean")
    baselines = residuals.groupby(rows[participant].to_numpy()).transform("mean").fillna(0)
    return np.asarray(own - baselines, float)


def as_claimed(effects: pd.Series, sign: int) -> pd.Series:
    """A claim with no direction is taken to say that its first side is the larger."""
    return effects * (sign or 1) > TIE


def has_one_row_each(rows: pd.DataFrame, item: str, weights: Mapping[str, float]) -> bool:
    """As minimal pairs do."""
    return not rows[rows[CONDITION].isin(weights)].duplicated([item, CONDITION]).any()


def wilson_interval(right: int, total: int) -> tuple[float, float]:
    z = float(special.ndtri(0.975))
    half = z * (right * (total - right) / total + z**2 / 4) ** 0.5
    lower, upper = ((right + z**2 / 2 + sign * half) / (total + z**2) for sign in (-1, 1))
    return max(lower, 0), min(upper, 1)


def correlated(found: Found) -> Found:
    effects = np.array(list(found.effects.values())).T
    if len(found.effects) < FEWEST_ITEMS or (effects.std(axis=1) < LEAST_SPREAD).any():
        return found
    from scipy import stats  # it is slow to load, and most studies have one measure

    pearson = stats.pearsonr(*effects)
    found.correlation = float(pearson.statistic)
    found.lower, found.upper = map(float, pearson.confidence_interval())
    found.rank_correlation = float(stats.spearmanr(*effects).statistic)
    return found


def split_half_reliability(
    rows: pd.DataFrame,
    values: Matrix,
    item: str,
    items: Sequence[str],
    participant: str,
    weights: Weights,
) -> float | None:
    """Of the `items`' effects: the mean correlation between random halves of the participants,
    raised to the whole sample's size by Spearman and Brown's formula. None if too few have both.
    """
    places = pd.Index(items).get_indexer(as_labels(rows[item]))
    conditions = pd.Index(list(weights)).get_indexer(rows[CONDITION].astype(str))
    used = (places >= 0) & (conditions >= 0) & rows[participant].notna().to_numpy()
    people, names = pd.factorize(rows[participant][used])
    cells, shape = (places * len(weights) + conditions)[used], (len(items), len(weights))
    sums, counts = (
        sparse.csr_array((each, (cells, people)), (shape[0] * shape[1], len(names)))
        for each in (values[used], np.ones(len(cells)))
    )
    draw, found = np.random.default_rng(0), []
    for _ in range(SPLITS):
        half = (draw.permutation(len(names)) < len(names) // 2).astype(float)
        with np.errstate(invalid="ignore", divide="ignore"):
            means = np.array([(sums @ own) / (counts @ own) for own in (half, 1 - half)])
        effects = means.reshape(2, *shape) @ np.array(list(weights.values()))
        effects = effects[:, np.isfinite(effects).all(axis=0)]
        if effects.shape[1] >= FEWEST_ITEMS and (effects.std(axis=1) > 0).all():
            found.append(np.corrcoef(effects)[0, 1])
    if len(found) < SPLITS / 2:
        return None
    between_halves = max(float(np.mean(found)), 0)  # below 0, the formula has no meaning
    return 2 * between_halves / (1 + between_halves)
