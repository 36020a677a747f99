"""Verdicts on real rows with no true effect. `benchmarks/run.py splits` does this at length.

The table is the wh-study's SingCP under the shipped probe, with 8 of its 26 verbs.
"""

import numpy as np
import pandas as pd
import pytest
from support import ROOT

from treeprobe import judge

ROWS = pd.read_parquet(ROOT / "tests/data/wh-one-condition.parquet")
SLOTS = ["subject", "matrix", "agent", "adverb", "verb"]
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
