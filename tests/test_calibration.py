"""Verdicts on real rows with no true effect. `benchmarks/run.py splits` does this at length.

The table is the wh-study's SingCP under the shipped probe, with 8 of its 26 verbs.
"""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from support import ROOT

from treeprobe import judge

ROWS = pd.read_parquet(ROOT / "tests/data/wh-one-condition.parquet")
SLOTS = ["subject", "matrix", "agent", "adverb", "verb"]
FRAMES = (
    ROWS.groupby(SLOTS[:-1], dropna=False)["squared_distance"].mean().reset_index(drop=True)
    .pipe(lambda means: means - means.mean()).rename("y").rename_axis("item").reset_index()
)  # fmt: skip
SPLITS = [["subject"], ["agent"], ["verb"], ["subject", "matrix", "agent", "adverb"]] * 9 + [
    ["matrix"]
] * 2


def splits():
    draw = np.random.default_rng(0)
    for by in SPLITS:
        codes = ROWS.groupby(by, dropna=False).ngroup()
        yield ROWS.assign(
            condition=np.where(draw.permutation(codes.max() + 1)[codes] % 2, "A", "B")
        )


def is_decided(result):
    [row] = result.verdicts.itertuples()
    assert row.reason != "untestable"
    return row.verdict != "undecided"


@pytest.mark.slow
@pytest.mark.parametrize("response", ["squared_distance", "in_mst"])
def test_null_splits_are_seldom_decided_where_a_plain_model_often_decides_them(response):
    derived = [is_decided(judge(rows, "A > B", SLOTS, response)) for rows in splits()]
    plain = [
        is_decided(judge(rows, "A > B", formula=f"{response} ~ condition")) for rows in splits()
    ]
    assert np.mean(derived) <= 0.1 and np.mean(plain) > 0.35


@pytest.mark.slow
def test_an_effect_of_the_stated_size_is_mostly_found():
    found = []
    for rows in list(splits())[::2]:
        size = judge(rows, "A > B", SLOTS).power["detectable"][0]
        rows["squared_distance"] += size * (rows["condition"] == "A")
        found.append(judge(rows, "A > B", SLOTS).verdicts["verdict"][0] == "supported")
    assert 0.65 <= np.mean(found) < 1


def whole_table(kind, draw):
    """Two sides with no true difference, beside quieter conditions. A is small and noisy."""
    chosen = FRAMES.sample(frac=1, random_state=draw).reset_index(drop=True)
    if kind == "between":
        names = np.repeat([*"ABC"], [10, 40, len(chosen) - 50])
        scale = pd.Series(names).map({"A": 3, "B": 1, "C": 0.3})
        return chosen.assign(condition=names, y=chosen["y"] * scale), "A > B"
    names = np.tile([*"ABCDEF"], 18)
    rows = chosen[: len(names)].assign(item=np.repeat(range(18), 6), condition=names)
    rows["y"] *= np.where(rows["condition"] == "A", 4, 1)
    rows["condition"] = np.where(rows["item"] < 6, "G", "H") + rows["condition"]
    return rows, "(GA - GB) > (HA - HB)"


def is_calibrated(p):
    """The spread of all the z values is a sharper check than the count of the few under .05."""
    return np.mean(p < 0.05) < 0.1 and 0.7 < np.mean(stats.norm.isf(p / 2) ** 2) < 1.2


def test_whole_tables_are_decided_at_the_nominal_rate():
    draw = np.random.default_rng(0)
    tables = [whole_table(kind, draw) for kind in ["between", "between by within"] * 60]
    p = np.array([judge(*each, "item", "y").verdicts["p"][0] for each in tables])
    assert is_calibrated(p)
    # Standard errors that are this much too small make 10% of verdicts false.
    too_small = stats.norm.isf(0.05) / stats.norm.isf(0.025)
    assert not is_calibrated(2 * stats.norm.sf(stats.norm.isf(p / 2) / too_small))
