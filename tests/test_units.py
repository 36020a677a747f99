"""What a verdict rests on: columns of ids, and the words that a suite's items share."""

import numpy as np
import pandas as pd
import pytest
from designs import grid, minimal_pairs, noise, two_by_two
from scipy import stats

from treeprobe import judge


def raters(seed):
    table, draw = grid(worker=range(40), item=range(24)), np.random.default_rng(seed)
    table["condition"] = np.where(table["worker"] < 20, "A", "B")
    return table.assign(y=noise(table, draw, "worker") + draw.normal(size=len(table)))


def some_rows_missing(table, draw):
    return table.sample(frac=0.9, random_state=draw)


def unequal_work(table, draw):
    return table[draw.random(len(table)) < draw.uniform(0.1, 1, 40)[table["worker"]]]


def unequal_work_within(table, draw):
    table = table.assign(condition=np.where((table["worker"] + table["item"]) % 2, "A", "B"))
    return unequal_work(table, draw)


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("thinned", [some_rows_missing, unequal_work, unequal_work_within])
def test_ids_are_found_whatever_their_heading_and_a_rating_is_not(thinned, seed):
    draw = np.random.default_rng(seed)
    table = thinned(raters(seed), draw).assign(rating=lambda t: draw.integers(1, 8, len(t)))
    table["worker"] = 1000 + 37 * table["worker"]
    found, named = (judge(table, "A > B", items, "y") for items in (None, ["item", "worker"]))
    pd.testing.assert_frame_equal(found.verdicts, named.verdicts, rtol=1e-3)
    assert "Rows also share their rating, which" in found.verdicts["warning"][0]


def test_items_that_are_in_no_claim_are_not_counted():
    table = two_by_two().query("condition > 'B' or item <= 12")
    assert judge(table, "A > B", "item", "y").notes == ["The verdicts generalise over 12 items."]
    assert judge(table, ["A > B", "C > D"], "item", "y").notes == [
        "The verdict on A > B generalises over 12 items.",
        "The verdict on C > D generalises over 24 items.",
    ]


def test_the_word_before_the_critical_one_is_a_unit():
    table = minimal_pairs()
    result = judge(table, "A > B", "item", "surprisal")
    scores = table.pivot(index=["verb", "item"], columns="condition", values="surprisal").eval(
        "A - B"
    )
    expected = stats.ttest_1samp(scores.groupby("verb").mean(), 0)
    assert result.verdicts["p"][0] == pytest.approx(expected.pvalue, rel=1e-3)
    assert "over 96 items, with 8 different words before the critical one." in result.notes[-1]
    assert "warning" not in result.verdicts


def test_the_critical_words_are_a_unit_where_they_recur_and_vary():
    def rests_on(critical):
        table = minimal_pairs().drop(columns="verb")
        rows = zip(table["item"], table["condition"], strict=True)
        table["sentence"] = [f'"Look," word{n} {critical(n)}{"s" * (c == "A")}.' for n, c in rows]
        return " ".join(judge(table, "A > B", "item", "surprisal").notes)

    assert "96 items, with 6 different sets of critical words." in rests_on(lambda n: f"v{n % 6}")
    assert "only 2 different sets of critical words" in rests_on(lambda n: f"v{n % 2}")
    assert (
        rests_on("v{}".format)
        == rests_on(lambda n: "v")
        == "The verdicts generalise over 96 items."
    )
