"""Real patches, arranged so that a claim about them has no true effect."""

from collections.abc import Callable
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
from null_splits import Draw
from scipy import stats

import treeprobe

LEVEL, PLANTED = 0.05, 2.8
UNITS = {"patch-agreement": "place", "patch-filler-gap": "matrix"}
GRID_LAYERS = [1, 3, 6, 9, 11]  # with four sites, they make 20 cells
# Whether we and the t test decide the null, and whether each finds a planted effect.
Outcome = tuple[float, ...]


@cache
def _table(results: Path, study: str) -> pd.DataFrame:
    return pd.read_parquet(results / "studies" / study / "patching.parquet")


def _cells(results: Path, study: str, part: str, count: int, draw: Draw) -> pd.DataFrame:
    """Some sites at one layer, with the mean of each taken out."""
    table = _table(results, study)
    rows = table[(table["part"] == part) & (table["layer"] == draw.integers(1, 12))]
    rows = rows[rows["site"].isin(draw.permutation(rows["site"].unique())[:count])]
    return rows.assign(effect=rows["effect"] - rows.groupby("site")["effect"].transform("mean"))


def _flipped(rows: pd.DataFrame, by: str, draw: Draw) -> pd.DataFrame:
    signs = draw.choice([-1, 1], rows[by].nunique())[rows[by].factorize()[0]]
    return rows.assign(effect=rows["effect"] * signs)


def _beside_t_test(rows: pd.DataFrame, unit: str, items: list[str]) -> Outcome:
    """The claim is about one site, or about the difference of two."""
    first, *second = rows["site"].unique()
    means = rows.pivot_table("effect", unit, "site")
    scores = means[first] - (means[second[0]] if second else 0)
    result = treeprobe.judge(rows, f"{first} > {[*second, 0][0]}", items)
    row, power = result.verdicts.iloc[0], result.power.iloc[0]

    def is_found(size: float) -> bool:
        return bool(row["estimate"] + size > stats.t.isf(LEVEL / 2, power["df"]) * power["se"])

    size = PLANTED * scores.sem()
    null, planted = (stats.ttest_1samp(scores + each, 0) for each in (0, size))
    theirs = null.pvalue < LEVEL, planted.pvalue < LEVEL and planted.statistic > 0
    ours = row["verdict"] != "undecided", is_found(size)
    return ours[0], theirs[0], ours[1], theirs[1], is_found(power["detectable"])


def resampled(results: Path, study: str, part: str, sites: int, draw: Draw) -> Outcome:
    """Items are drawn again about their mean, which keeps their skew."""
    rows = _cells(results, study, part, sites, draw)
    items = rows["item"].unique()
    drawn = pd.DataFrame({"item": draw.choice(items, len(items))}).reset_index(names="new")
    rows = drawn.merge(rows).drop(columns=["item", UNITS[study]]).rename(columns={"new": "item"})
    return _beside_t_test(rows.loc[:, :"source_sentence"], "item", [])


def by_shared_word(results: Path, study: str, draw: Draw) -> Outcome:
    """All the items that share a word change their sign together."""
    rows = _flipped(_cells(results, study, "whole", 1, draw), UNITS[study], draw)
    return _beside_t_test(rows, UNITS[study], [UNITS[study]])


def whole_grid(results: Path, study: str, draw: Draw) -> Outcome:
    """It counts as false if any cell is decided. An item's cells change their sign together."""
    table = _table(results, study)
    rows = table[(table["part"] == "whole") & table["layer"].isin(GRID_LAYERS)]
    means = rows.groupby(["site", "layer"])["effect"].transform("mean")
    rows = _flipped(rows.assign(effect=rows["effect"] - means), "item", draw)
    return (treeprobe.judge(rows).verdicts["verdict"] != "undecided").any(), *[np.nan] * 4


def stand_in(results: Path, study: str, number: int) -> Outcome:
    """A shaped subspace stands in for the probe's. The t test is against the others' mean."""
    table = _table(results, study)
    rows = table[table["draw"].gt(0) & table["rank"].gt(1)]
    rows = rows[rows["site"] == rows["site"].iloc[-1]]
    is_it = (rows["part"] == "shaped") & (rows["draw"] == number + 1)
    rows = rows.assign(part=rows["part"].mask(is_it, "probe"))
    means = rows.pivot_table("effect", "item", "part")
    verdict = treeprobe.judge(rows, "probe > random").verdicts["verdict"][0]
    plain = stats.ttest_rel(means["probe"], means["shaped"]).pvalue < LEVEL
    return verdict != "undecided", plain, *[np.nan] * 3


def kinds(results: Path) -> dict[str, Callable[[Draw], Outcome]]:
    agreement, filler_gap = ((results, study) for study in UNITS)
    return {
        "agreement, a cell": lambda draw: resampled(*agreement, "whole", 1, draw),
        "agreement, a learnt direction": lambda draw: resampled(*agreement, "direction", 1, draw),
        "filler-gap, two sites": lambda draw: resampled(*filler_gap, "whole", 2, draw),
        "filler-gap, by matrix verb": lambda draw: by_shared_word(*filler_gap, draw),
        "agreement, a grid of 20 cells": lambda draw: whole_grid(*agreement, draw),
    }


def one_split(results: Path, kind: str, seed: int) -> Outcome:
    return kinds(results)[kind](np.random.default_rng([seed, *kind.encode()]))
