"""The model that follows from a design: its fitter, its units, its matching and its power."""

import numpy as np
import pandas as pd
import pytest
from designs import crossed, grid, noise, two_by_two
from scipy import stats
from statsmodels.stats.power import TTestPower

from treeprobe import TreeprobeError, judge
from treeprobe._internal.design.formula import parse_formula
from treeprobe._internal.mixed import components
from treeprobe._internal.mixed.components_fit import fit_components
from treeprobe._internal.mixed.linear import fit_mixed
from treeprobe._internal.mixed.model_matrices import Design
from treeprobe._internal.mixed.row_weights import row_weights

INTERACTION = "(A - B) > (C - D)"
NUMBERS = ["estimate", "lower", "upper", "p"]


@pytest.mark.parametrize(
    "seed", [0, *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(1, 8))]
)
def test_newtons_method_finds_what_the_general_fitter_does(seed):
    draw = np.random.default_rng(seed)
    table = crossed(seed).sample(frac=0.7, random_state=seed).assign(x=lambda t: t["item"] % 3)
    table["y"] += noise(table, draw, "subject", "condition", sd=draw.choice([0, 1]))
    formula = parse_formula(
        "y ~ condition + x + (1 | subject) + (1 | condition:subject) + (1 | item) "
        "+ (1 | condition:item) + (0 + x | subject)"
    )
    reml = seed % 2 == 0
    ours, theirs = fit_components(table, formula, reml), fit_mixed(table, formula, reml=reml)
    assert ours.converged and ours.aic == pytest.approx(theirs.aic, abs=1e-5)
    assert ours.fitted() == pytest.approx(theirs.fitted(), abs=1e-3)
    weights = draw.normal(size=5)
    assert vars(ours.test(weights)) == pytest.approx(vars(theirs.test(weights)), rel=2e-3)
    for fit in (ours, theirs):
        assert row_weights(fit, weights) @ table["y"] == pytest.approx(fit.test(weights).estimate)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    ("claim", "weights"),
    [
        ("A > B", [1, -1, 0, 0]),
        ("gap & island > none & island", [1, -1, 0, 0]),
        ("gap > none", [0.5, -0.5, 0.5, -0.5]),
        ("structure=island < structure=plain", [0.5, 0.5, -0.5, -0.5]),
        ("(A + B) > (C + D)", [0.5, 0.5, -0.5, -0.5]),
        (INTERACTION, [1, -1, -1, 1]),
    ],
)
def test_one_row_per_item_and_condition_gives_the_paired_t_test(seed, claim, weights):
    table = two_by_two(seed).assign(linear_distance=lambda t: 2 + t["item"] % 5)
    scores = table.pivot(index="item", columns="condition", values="y") @ weights
    expected, result = stats.ttest_1samp(scores, 0), judge(table, claim, response="y")
    [row] = result.verdicts.itertuples()
    assert (row.lower, row.upper) == pytest.approx(expected.confidence_interval())
    assert (row.p, result.power["df"][0]) == (pytest.approx(expected.pvalue), 23)
    assert result.notes == [
        "The verdicts generalise over 24 items. The units were detected; name the items to change "
        "that."
    ]
    size = TTestPower().solve_power(nobs=24, alpha=0.05, power=0.8) * scores.std()
    assert result.power["detectable"][0] == pytest.approx(size, rel=1e-3)


@pytest.mark.parametrize(
    ("only_a", "only_b"), [(4, 0), (5, 0), (6, 0), (8, 1), (9, 2), (10, 2), (24, 0), (0, 0)]
)
def test_a_paired_outcome_is_decided_as_by_mcnemars_exact_test(only_a, only_b):
    hits = [range(only_a), range(only_a, only_a + only_b)]
    table = grid(condition=["A", "B"], item=range(24))
    table["hit"] = [item in own for own in hits for item in range(24)]
    [row] = judge(table, "A > B", "item", "hit").verdicts.itertuples()
    is_found = only_a > 0 and stats.binomtest(only_b, only_a + only_b).pvalue < 0.05
    assert (row.verdict == "supported") == is_found

    padded = [*[1] * only_a, *[-1] * only_b, *[0] * (24 - only_a - only_b), 1, -1]
    mean, margin = (only_a - only_b) / 24, stats.t.ppf(0.975, 23) * stats.sem(padded) * 26 / 24
    assert (row.estimate, row.lower, row.upper) == pytest.approx(
        (mean, mean - margin, mean + margin)
    )


def test_an_outcome_that_the_conditions_settle_is_decided():
    table = crossed().assign(hit=lambda t: t["condition"] == "A")
    verdicts = judge(table, ["A > B", "C > D"], ["subject", "item"], "hit").verdicts
    assert verdicts["verdict"].tolist() == ["supported", "undecided"]


@pytest.mark.parametrize("conditions", ["AB", "ABCD"])
def test_people_whose_two_sides_move_apart_widen_the_interval(conditions):
    table = crossed(slope=2).loc[lambda t: t["condition"].isin([*conditions])]
    [ours] = judge(table, "A > B", ["subject", "item"], "y").power["se"]
    terms = "(1 | subject) + (1 | condition:subject) + (1 | item) + (1 | condition:item)"
    [pooled] = judge(table, "A > B", formula=f"y ~ condition + {terms}").power["se"]
    means = table.pivot_table("y", "subject", "condition")
    assert ours == pytest.approx(stats.sem(means["A"] - means["B"]), rel=0.1)
    assert pooled < 0.85 * ours


def test_a_nested_unit_keeps_its_few_df_when_its_variance_comes_out_as_zero():
    table, draw = (
        grid(condition=["A", "B"], matrix=range(3), verb=range(20)),
        np.random.default_rng(0),
    )
    table["y"] = draw.normal(size=len(table)) + 5 * noise(table, draw, "verb")
    table["y"] -= table.groupby(["condition", "matrix"])["y"].transform("mean")
    table["matrix"] = table["condition"] + table["matrix"].astype(str)
    assert 2 <= judge(table, "A > B", ["matrix", "verb"], "y").power["df"][0] <= 4.1


def padded(seed=0):
    """Distance and an adverb each add 1. Only A reaches distance 4 by the adverb."""
    table = grid(
        condition=["A", "B"], verb=[*"abcdefgh"], noun=[*"ijklmn"], linear_distance=[2, 3, 4]
    )
    is_padded = (table["condition"] == "A") & (table["linear_distance"] == 4)
    table["adverb"] = table["noun"].map(dict(zip("ijklmn", "xyzxyz", strict=True))).where(is_padded)
    draw = np.random.default_rng(seed)
    y = table["linear_distance"] + is_padded + noise(table, draw, "verb")
    return table.assign(y=y + draw.normal(0, 0.1, len(table)))


@pytest.mark.parametrize("items", [None, "verb", ["verb", "noun"], ["verb", "noun", "adverb"]])
def test_neither_distance_nor_an_adverb_is_taken_for_syntax(items):
    table = padded().query("condition == 'A' or linear_distance > 2")
    result = judge(table, "A > B", items, "y")
    [row] = result.verdicts.itertuples()
    assert (row.verdict, row.estimate) == ("undecided", pytest.approx(0, abs=0.05))
    assert "A at distance 2; A with adverb at distance 4; B at distance 4" in " ".join(result.notes)


@pytest.mark.parametrize("items", ["item", ["item", "noun"]])
def test_where_a_factor_sets_the_distance_only_its_own_effect_is_warned_of(items):
    table = two_by_two().assign(noun=lambda t: t["item"] % 6)
    table["linear_distance"] = np.where(table["structure"] == "island", 7, 3)
    claims = ["island > plain", "gap > none", INTERACTION]
    found = judge(table, claims, items, "y").verdicts
    assert found["warning"].str.contains("matched in linear distance").tolist() == [
        True,
        False,
        False,
    ]
    unknown = judge(table.drop(columns="linear_distance"), claims, items, "y").verdicts
    pd.testing.assert_frame_equal(found[NUMBERS], unknown[NUMBERS], rtol=1e-4)


def test_items_are_compared_with_themselves_where_the_manipulation_adds_a_word():
    table = two_by_two().assign(linear_distance=lambda t: t["item"] % 4 + (t["condition"] == "A"))
    result = judge(table, "A > B", "item", "y")
    assert result.power["df"][0] == 23
    assert "compared within items all the same" in result.verdicts["warning"][0]


def test_units_are_detected_and_measures_and_comments_are_not():
    draw = np.random.default_rng(0)
    table = crossed().assign(
        verb=lambda t: "v" + (t["item"] // 2).astype(str), verb_past=lambda t: t["verb"] + "ed",
        label=lambda t: "number " + t["item"].astype(str), hand=lambda t: t["subject"] % 2,
        rating=draw.integers(1, 8, 384), comment=lambda t: t["verb"].where(t.index < 4),
    )  # fmt: skip
    result = judge(table, "A > B", response="y")
    assert "generalise over 24 subjects, 16 items and 8 verbs." in result.notes[1]
    assert "Rows also share their 'hand' and 'rating', which" in result.verdicts["warning"][0]
    [warning] = judge(table, "A > B", "item", "y").verdicts["warning"]
    assert "Rows also share their 'subject', 'verb', 'hand' and 'rating', which" in warning


def test_a_note_on_the_outcome_is_no_slot_and_an_empty_id_no_level():
    table = crossed().eval("y = y + (condition == 'A')")
    noted = table.assign(note=np.where(table["y"] > 1, "slow", None))
    expected = judge(table, "A > B", response="y").verdicts
    pd.testing.assert_frame_equal(judge(noted, "A > B", response="y").verdicts, expected)
    table = two_by_two().assign(item=lambda t: t["item"].mask(t.index.isin([0, 5])))
    result = judge(table, "A > B", "item", "y")
    assert result.power["df"][0] == 21 and "Left out, with no item: 2 rows." in result.notes


def test_a_named_unit_with_one_level_on_each_side_cannot_be_generalised_over():
    table = two_by_two().assign(matrix=lambda t: t["condition"].str.lower())
    result = judge(table, "A > B", ["item", "matrix"], "y")
    assert result.verdicts["reason"][0] == "untestable"


def test_an_interval_inside_the_smallest_effect_of_interest_is_negligible():
    table = two_by_two(items=400).eval("y = y + 0.3 * (condition == 'A')")

    def outcome(size):
        return (
            judge(table, "A > B", "item", "y", smallest_effect=size).verdicts.iloc[0, 1:3].tolist()
        )

    assert outcome(0.1) == ["supported", ""]
    assert outcome(1) == outcome("0.5 sd") == ["undecided", "negligible"]
    means = table.pivot(index="item", columns="condition", values="y")
    size = 0.5 * (means["A"] - means["B"]).std()
    [note, _] = judge(table, "A > B", "item", "y", smallest_effect="0.5 sd").notes
    assert f"interest, {size:.3f}, is 0.5 SD of the items' differences" in note
    for size in (0, -1, "small", np.nan):
        with pytest.raises(TreeprobeError, match="expected a positive number"):
            outcome(size)


def test_a_reports_claims_are_one_family_over_its_word_pairs():
    parts = [two_by_two(n).assign(pair=f"p{n}").eval("y = y + (condition == 'A')") for n in (1, 2)]
    parts = [part.rename(columns={"y": "squared_distance"}) for part in parts]
    alone = [judge(part, "A > B").verdicts["p"][0] for part in parts]
    assert judge(pd.concat(parts), "A > B").verdicts["p"].min() == pytest.approx(2 * min(alone))


def test_a_table_that_has_seeds_and_no_probes_is_pooled():
    table = two_by_two().rename(columns={"y": "squared_distance"})
    seeds = pd.concat([table.assign(seed=seed) for seed in range(3)])
    pd.testing.assert_frame_equal(judge(seeds, "A > B").verdicts, judge(table, "A > B").verdicts)


@pytest.mark.parametrize("few_effects", [0, 1000])
@pytest.mark.parametrize("reml", [True, False])
@pytest.mark.parametrize("seed", range(3))
def test_the_curvature_is_that_of_the_covariance_in_full(seed, reml, few_effects, monkeypatch):
    monkeypatch.setattr(components, "FEW_EFFECTS", few_effects)
    draw = np.random.default_rng(seed)
    rows = pd.DataFrame({"y": draw.normal(size=90), "a": draw.integers(2, size=90)})
    for unit, levels in {"item": 20, "verb": 6, "name": 5}.items():
        rows[unit] = pd.Categorical(draw.integers(levels, size=90))
    terms = (f"(1 | {u}) + (0 + a | {u}) + (0 + b | {u})" for u in ("item", "verb", "name"))
    design = Design(parse_formula(f"y ~ a + {' + '.join(terms)}"), rows.assign(b=1 - rows["a"]))
    sums = components.CrossProducts(design, reml, np.ones(90))
    ratios = draw.permutation([0, 0, 1e-9, 2e-5, 1e-3, 0.1, 0.5, 2, 40])
    kernels = [(z := each.indicators().toarray()) @ z.T for each in sums.components]
    p, x = np.linalg.inv(np.eye(90) + np.tensordot(ratios, kernels, 1)), design.fixed
    p = p - p @ x @ np.linalg.solve(x.T @ p @ x, x.T @ p) * reml
    kernels.append(np.eye(90))
    expected = [[np.trace(p @ a @ p @ b) for a in kernels] for b in kernels]
    assert components.Point(sums, ratios).derivatives[1] == pytest.approx(np.array(expected), 1e-6)
