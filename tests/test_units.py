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
    assert "Rows also share their 'rating', which" in found.verdicts["warning"][0]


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


def latin_square(seed):
    table, draw = grid(subject=range(24), item=range(16)), np.random.default_rng(seed)
    table["condition"] = np.where((table["subject"] + table["item"]) % 2, "A", "B")
    return table.assign(y=draw.normal(size=len(table)) + 0.5 * (table["condition"] == "A"))


def with_log_of_time(table):
    times = np.exp(6 + table["y"] / 4).round()
    return table.assign(rt=times, y=np.log(times))


def with_z_of_rating(table):
    ratings = pd.qcut(table["y"], 7, labels=False)
    return table.assign(rating=ratings, y=ratings.groupby(table["subject"]).transform(stats.zscore))


def with_accuracy_of_answer(table):
    answers = pd.qcut(table["y"], 3, labels=["no", "maybe", "yes"]).astype(str)
    return table.assign(answer=answers, y=answers == "yes")


def with_another_measure(table):
    return table.assign(rt=np.random.default_rng(1).lognormal(6, 0.25, len(table)).round())


@pytest.mark.parametrize(
    "extend", [with_log_of_time, with_z_of_rating, with_accuracy_of_answer, with_another_measure]
)
def test_what_was_measured_is_no_unit(extend):
    table = extend(latin_square(0))
    found, named = (judge(table, "A > B", own, "y") for own in (None, ["subject", "item"]))
    pd.testing.assert_frame_equal(found.power, named.power)


@pytest.mark.parametrize(
    ("heading", "spell"),
    [("sentence", "Sentence no{}".format), ("sentence_id", int), ("Satz", lambda n: 1 + n / 100)],
)
def test_the_sentences_that_people_read_are_a_unit(heading, spell):
    table, draw = grid(subject=range(20), item=range(16)), np.random.default_rng(0)
    table["condition"] = np.where(table["item"] < 8, "A", "B")
    table["y"] = noise(table, draw, "item") + draw.normal(size=len(table))
    renamed = table.assign(**{heading: table["item"].map(spell)}).drop(columns="item")
    expected = judge(table, "A > B", ["subject", "item"], "y").power["se"][0]
    assert judge(renamed, "A > B", response="y").power["se"][0] == pytest.approx(expected, 1e-3)
    assert heading.lower() in judge(renamed, "A > B", "subject", "y").verdicts["warning"][0]


def test_a_sentence_adds_nothing_to_its_item_and_condition():
    table = latin_square(0)
    worded = table.assign(sentence="Item" + table["item"].astype(str) + table["condition"])
    for items in (None, ["subject", "item"]):
        found, plain = (judge(each, "A > B", items, "y") for each in (worded, table))
        pd.testing.assert_frame_equal(found.verdicts, plain.verdicts)


def test_crossed_words_with_sentences_of_which_one_is_missing():
    table = grid(noun="dog cat boy girl king".split(), verb="run sing walk jump".split())
    table = pd.concat([table.assign(condition=name) for name in "AB"], ignore_index=True)
    table["y"] = np.random.default_rng(0).normal(size=len(table))
    endings = table["condition"].map({"A": "s", "B": ""})
    texts = ("The " + table["noun"] + " [verb: " + table["verb"] + endings + "]").drop(3)
    found = judge(table.assign(sentence=texts), "A > B", ["noun", "verb"], "y")
    assert "5 levels of noun" in found.notes[-1] and found.power["df"][0] < 20


def test_one_shared_item_does_not_pool_the_df_of_two_groups():
    draw = np.random.default_rng(1)
    small, large = draw.normal(size=4) * 4, draw.normal(size=40)
    table = pd.DataFrame({"item": [*range(4), *range(3, 43)], "y": [*small, *large]})
    table["condition"] = ["A"] * 4 + ["B"] * 40
    welch = stats.ttest_ind(small, large, equal_var=False)
    assert judge(table, "A > B", "item", "y").power["df"][0] < 1.5 * welch.df


def test_the_controls_know_items_that_only_one_claim_has():
    """A and B are compared within each noun and verb. No such pair recurs in C."""
    table = grid(noun=range(5), verb=range(4), condition=[*"ABC"])
    table = table[(table["condition"] != "C") | (table["verb"] == 0)]
    extra = grid(noun=range(5, 40), verb=range(4, 8), condition=["C"])
    table, draw = pd.concat([table, extra], ignore_index=True), np.random.default_rng(0)
    table = table.assign(
        squared_distance=draw.normal(5, 1, len(table)),
        placebo_squared_distance=draw.normal(5, 1, len(table)),
        placebo_words="the … " + table["noun"].astype(str) + table["condition"],
    )
    controls = judge(table, "A > B", ["noun", "verb"]).controls.set_index("control")
    assert "The placebo's words differ" in controls["warning"]["placebo"]
