"""Each claim is tested on its own conditions' rows, and each side has its own variance."""

import io
import warnings

import numpy as np
import pandas as pd
import pytest
from designs import between_and_within, crossed, grid, nested_and_crossed, noise, two_by_two
from scipy import special, stats

from treeprobe import TreeprobeError, judge
from treeprobe._internal.design.formula import parse_formula
from treeprobe._internal.mixed.components_fit import fit_components

INTERACTION = "(A - B) > (C - D)"


def numbers(table, claims, *arguments, **options):
    """The first claim's."""
    result = judge(table, claims, *arguments, response="y", **options)
    return [result.verdicts["estimate"][0], *result.power.loc[0, ["se", "df"]]]


def of_t_test(test):
    lower, upper = test.confidence_interval()
    return pytest.approx([(lower + upper) / 2, (lower + upper) / 2 / test.statistic, test.df])


@pytest.mark.parametrize("design", [two_by_two, crossed, nested_and_crossed])
@pytest.mark.parametrize("seed", range(2))
def test_other_conditions_and_claims_change_nothing_but_the_corrected_p(design, seed):
    table, draw = design(seed), np.random.default_rng(seed)
    own = table[table["condition"] < "C"]
    other = own.assign(condition="Z" + own["condition"], y=draw.normal(9, 30, len(own)))
    other["more"] = draw.choice([*"abcde"], len(own))
    whole = pd.concat([table, other.sample(frac=0.7, random_state=seed)]).fillna({"more": "a"})
    assert numbers(whole, ["A > B", "ZA > A", "ZA > ZB"]) == pytest.approx(numbers(own, "A > B"))


@pytest.mark.parametrize("rows_each", [1, 5])
@pytest.mark.parametrize("items", ["subject", None])
def test_two_groups_get_welchs_test(rows_each, items):
    table, draw = grid(subject=range(60), trial=range(rows_each)), np.random.default_rng(0)
    table["condition"] = np.where(table["subject"] < 12, "A", "B")
    y = noise(table, draw, "subject") + draw.normal(size=len(table))
    table = table.assign(y=y * np.where(table["subject"] < 12, 3, 1)).drop(columns="trial")
    means = table.groupby(["condition", "subject"])["y"].mean()
    expected = stats.ttest_ind(means["A"], means["B"], equal_var=False)
    assert numbers(table, "A > B", items) == of_t_test(expected)


def test_a_between_by_within_interaction_has_the_df_of_its_subjects():
    table = between_and_within()
    wide = table.pivot(index="subject", columns="condition", values="y")
    scores = (wide["A"] - wide["B"]).dropna(), (wide["C"] - wide["D"]).dropna()
    expected = stats.ttest_ind(*scores, equal_var=False)
    assert numbers(table, INTERACTION, "subject") == of_t_test(expected) and expected.df <= 16


@pytest.mark.parametrize("seed", range(3))
def test_a_small_noisy_side_keeps_its_variance_when_items_are_crossed(seed):
    table = nested_and_crossed(seed)
    means = table.groupby(["condition", "subject"])["y"].mean()
    expected = stats.ttest_ind(means["A"], means["B"], equal_var=False)
    estimate, se, df = numbers(table, "A > B", ["subject", "item"])
    assert estimate / se == pytest.approx(expected.statistic, rel=0.12)
    assert df == pytest.approx(expected.df, rel=0.4)


def test_each_conditions_residual_variance_is_found():
    table = (
        nested_and_crossed(0).assign(a=lambda t: 1.0 * (t["condition"] == "A")).eval("b = 1 - a")
    )
    formula = parse_formula("y ~ condition + (0 + a | subject) + (0 + b | subject) + (1 | item)")
    fit = fit_components(table, formula, by="condition")
    variances = pd.Series(fit.unit_variance / fit.precisions).groupby(table["condition"]).first()
    assert variances.tolist() == pytest.approx([9, 1], rel=0.25)
    weights = np.array([0.3, 1])
    assert fit.row_weights(weights) @ table["y"] == pytest.approx(fit.test(weights).estimate)


def test_many_claims_are_all_tested():
    table = grid(subject=range(16), item=range(16))
    table["condition"] = "c" + ((table["subject"] + table["item"]) % 8).astype(str)
    table["y"] = np.random.default_rng(0).normal(size=len(table)) + 3 * (table["condition"] == "c1")
    claims = [f"c{a} > c{b}" for a in range(8) for b in range(a)]
    with warnings.catch_warnings(action="error"):
        found = judge(table, claims, ["subject", "item"], "y").verdicts
    assert found["verdict"][0] == "supported" and found["p"].notna().all()


def trials(odds, seed=0, subjects=24, each=20):
    table, draw = grid(subject=range(subjects), condition=[*odds]), np.random.default_rng(seed)
    table = table.loc[table.index.repeat(each)].reset_index(drop=True)
    chance = special.expit(table["condition"].map(odds) + noise(table, draw, "subject", sd=0.7))
    return table.assign(y=draw.random(len(table)) < chance)


@pytest.mark.parametrize("seed", range(3))
def test_many_trials_of_a_binary_response_have_the_t_tests_standard_error(seed):
    table = trials({"A": 1.6, "B": 1}, seed)
    shares = table.pivot_table("y", "subject", "condition")
    expected = stats.sem(shares["A"] - shares["B"])
    assert expected < numbers(table, "A > B", "subject")[1] < 1.05 * expected


def test_an_interaction_near_the_ceiling_is_also_given_in_log_odds():
    table = trials({"A": 3.5, "B": 2, "C": 1.5, "D": 0}, each=60)
    [row] = judge(table, INTERACTION, "subject", "y").verdicts.itertuples()
    odds = special.logit(table.groupby("condition")["y"].mean()) @ [1, -1, -1, 1]
    assert row.verdict == "contradicted" and abs(odds) < 0.4
    assert "near the ceiling" in row.warning and f"In log-odds it is {odds:z.2f} (" in row.warning
    middling = trials({"A": 0.6, "B": 0, "C": 0, "D": -0.6})
    assert "warning" not in judge(middling, INTERACTION, "subject", "y").verdicts
    assert "warning" not in judge(table, ["A > B", "(A + B) > (C + D)"], "subject", "y").verdicts


def test_true_and_false_with_a_blank_are_a_binary_response():
    table = trials({"A": 2, "B": 0})
    blank = pd.read_csv(io.StringIO(table.assign(y=[None, *table["y"][1:]]).to_csv(index=False)))
    assert numbers(blank, "A > B", "subject") == numbers(table[1:], "A > B", "subject")


def test_a_three_way_interaction_is_the_t_test_of_its_scores():
    table = grid(item=range(12), f=[*"ab"], g=[*"cd"], h=[*"pq"])
    table["y"] = np.random.default_rng(0).normal(size=len(table))
    side = "((a & c & {0} - b & c & {0}) - (a & d & {0} - b & d & {0}))".format
    scores = table["y"].to_numpy().reshape(12, 8) @ [1, -1, -1, 1, -1, 1, 1, -1]
    found = numbers(table, f"{side('p')} > {side('q')}", "item", factors=[*"fgh"])
    assert found == of_t_test(stats.ttest_1samp(scores, 0))
    with pytest.raises(TreeprobeError, match="no condition 'x'"):
        numbers(table, f"{side('p')} > {side('x')}", "item", factors=[*"fgh"])
    with pytest.raises(TreeprobeError, match="brackets round each difference"):
        numbers(table, f"{side('p')[1:-1]} > {side('q')[1:-1]}", "item", factors=[*"fgh"])


def test_rounding_gives_no_verdict_in_a_column_of_any_name():
    table = two_by_two().eval("y = 5 + 2e-6 * (condition == 'A') + 3e-7 * y")
    assert judge(table, "A > B", "item", "y").verdicts["reason"][0] == "untestable"


def test_a_table_with_several_regions_is_refused():
    table = pd.concat([two_by_two(n).assign(region=name) for n, name in enumerate(["verb", "end"])])
    with pytest.raises(TreeprobeError, match="several regions: verb; end"):
        judge(table, "A > B", "item", "y")
    of_people = crossed().assign(region=lambda t: np.where(t["subject"] < 9, "north", "south"))
    assert "region" in judge(of_people, "A > B", "item", "y").verdicts["warning"][0]
