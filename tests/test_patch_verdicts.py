"""Verdicts on tables of patches, against SciPy's tests on the items' scores."""

import numpy as np
import pandas as pd
import pytest
from designs import grid
from scipy import optimize, stats
from support import rscript

from treeprobe import Analysis, TreeprobeError, judge

ITEMS = 16


def patches(seed=0, outcome="odds of next", **places):
    """Only the subject has an effect, which is 3 at layer 1 and 1 at layer 2."""
    usual = {"layer": [1, 2], "site": ["subject", "noun"], "part": ["whole"], "draw": [0]}
    table = grid(item=range(ITEMS), base=["one", "many"], **usual | places)
    draw = np.random.default_rng(seed)
    sign = 1 if outcome.startswith("odds") else table["base"].map({"one": 1, "many": -1})
    effect = (table["site"] == "subject") * (5 - 2 * table["layer"]) + draw.normal(size=len(table))
    return table.assign(
        source=table["base"].map({"one": "many", "many": "one"}),
        reversed=table["base"] == "many",
        effect=sign * (effect + draw.normal(size=ITEMS)[table["item"]] / 2),
        total=sign * (4 + draw.normal(size=ITEMS)[table["item"]]),
        unpatched=np.where(table["item"] < 12, -1.0, 1.0), rank=8, model="a model", outcome=outcome,
    )  # fmt: skip


def at(site, layer):
    return f"site == {site!r} and layer == {layer}"


def scores(table, query, column="effect"):
    return table.query(query).groupby("item")[column].mean()


def assert_as_t_test(result, values, number=0):
    test = stats.ttest_1samp(values, 0)
    row = result.verdicts.iloc[number]
    assert (row.estimate, row.lower, row.upper) == pytest.approx(
        (values.mean(), *test.confidence_interval())
    )


@pytest.mark.parametrize(
    ("hypothesis", "first", "second"),
    [
        ({"claim": "effect > 0", "site": "subject", "layer": 1}, at("subject", 1), ""),
        ({"claim": "0 < subject & layer=1"}, at("subject", 1), ""),
        ({"claim": "subject > noun", "layer": 2}, at("subject", 2), at("noun", 2)),
        ({"claim": "layer 1 > layer 2", "site": "Subject"}, at("subject", 1), at("subject", 2)),
        ("subject & layer 1 > noun & layer 2", at("subject", 1), at("noun", 2)),
        (
            {"claim": "many into one > one into many", "site": "noun", "layer": 1},
            at("noun", 1) + " and base == 'one'",
            at("noun", 1) + " and base == 'many'",
        ),
    ],
)
def test_a_claim_is_a_t_test_on_one_score_for_each_item(hypothesis, first, second):
    result = judge(table := patches(), hypothesis)
    assert isinstance(result, Analysis) and len(result.verdicts) == 1
    assert_as_t_test(result, scores(table, first) - (scores(table, second) if second else 0))


def test_a_reversed_swap_counts_with_the_other_sign_unless_the_outcome_is_odds():
    claim = {"claim": "effect > 0", "site": "subject", "layer": 1}
    odds, bits = (judge(patches(outcome=o), claim) for o in ("odds of next", "surprisal of verb"))
    pd.testing.assert_frame_equal(odds.verdicts, bits.verdicts)
    assert "shifts the output to a higher surprisal of verb" in bits.notes[0]
    table = patches(outcome="surprisal of verb")
    assert_as_t_test(judge(table[::-1], claim), scores(patches(), at("subject", 1)))
    one_way = scores(table, at("subject", 1) + " and base == 'many'")
    assert_as_t_test(judge(table, claim | {"swap": ("many", "one")}), one_way)
    asymmetry = claim | {"claim": "one into many > many into one"}
    pd.testing.assert_frame_equal(*(judge(each, asymmetry).verdicts for each in (table, patches())))
    with pytest.raises(TreeprobeError, match="does not say which way"):
        judge(table.assign(reversed=False), claim)


def test_a_grid_is_one_family_without_its_cells_that_cannot_move():
    table = patches()
    table.loc[table.eval(at("noun", 2)), "effect"] = 0
    named = {"claim": "subject > noun", "layer": 2}
    found = judge(table, ["effect > 0", named]).verdicts
    cells = found[found["family"] == "grid"].set_index(["site", "layer"])
    p = {key: stats.ttest_1samp(own.groupby("item")["effect"].mean(), 0).pvalue
         for key, own in table[table["effect"] != 0].groupby(["site", "layer"])}  # fmt: skip
    for factor, key in zip((3, 2, 1), sorted(p, key=p.get), strict=True):
        assert cells["p"][key] == pytest.approx(factor * p[key])
    assert cells["reason"]["noun", 2] == "untestable"
    assert found["p"].iloc[-1] == judge(table, named).verdicts["p"][0]
    assert "2 such effects in the grid's 3 tested cells" in judge(table).notes[0]


def test_items_that_share_their_manipulated_words_are_not_independent():
    table, claim = patches(), {"claim": "effect > 0", "site": "noun", "layer": 1}
    table["manipulated_words"] = "noun" + (table["item"] % 4).astype(str)
    table["effect"] += 3 * (table["item"] % 4)
    result = judge(table, claim)
    assert_as_t_test(result, scores(table, at("noun", 1)).groupby(lambda n: n % 4).mean())
    assert "4 different sets of manipulated words" in " ".join(result.notes)


def with_random(effect, shaped=0.0):
    """Subspaces differ far more from each other than a mean over items does from its own truth."""
    place = {"layer": [1], "site": ["noun"]}
    own = patches(part=["probe"], **place)
    random = patches(1, part=["isotropic", "shaped"], draw=range(1, 201), **place)
    random["effect"] += 2 * stats.norm.ppf(random["draw"] / 201) + shaped * (
        random["part"] == "shaped"
    )
    return pd.concat([own.assign(effect=own["effect"] + effect), random])


@pytest.mark.parametrize(
    ("effect", "shaped", "verdict", "reason"),
    [
        (6, 0, "supported", ""),
        (2, 0, "undecided", "like random subspaces"),
        (6, 4, "undecided", "like random subspaces"),
        (6, 14, "contradicted", ""),
        (0, 0, "undecided", "too uncertain"),
    ],
)
def test_a_special_subspace_needs_the_test_over_items_and_both_ranks(
    effect, shaped, verdict, reason
):
    result = judge(with_random(effect, shaped), "probe > random")
    [row] = result.verdicts.itertuples()
    assert (row.verdict, row.reason) == (verdict, reason) and (row.p < 0.05) == bool(effect)
    assert result.controls["control"].tolist() == ["isotropic", "shaped"]
    assert judge(with_random(effect, shaped), "random < probe").verdicts["verdict"][0] == verdict


@pytest.mark.parametrize(("whole", "is_warned"), [(5, True), (10, False)])
def test_shaped_subspaces_that_carry_everything_get_a_warning(whole, is_warned):
    own = patches(part=["whole"], layer=[1], site=["noun"])
    table = pd.concat([with_random(1, 5), own.assign(effect=own["effect"] + whole)])
    assert (
        "nearly all of the whole" in " ".join(judge(table, "probe > random").notes)
    ) == is_warned


def test_a_part_that_is_tested_against_zero_gets_a_warning():
    assert "probe > random" in judge(with_random(2), "probe > 0").verdicts["warning"][0]


@pytest.mark.parametrize(
    ("hypothesis", "message"),
    [
        ("subjct > noun", "'subjct' is no site, layer, part or swap .* Did you mean 'subject'"),
        ({"claim": "effect > 0", "layer": 9}, "the layer 9 is not patched. Choose from: 1, 2"),
        ({"claim": "subject > noun", "site": "noun"}, "so does the key 'site'"),
        ({"claim": "effect > 0", "sit": "noun"}, "unknown key. Did you mean 'site'"),
        ("effect > 1", "compare the effect with 0"),
        ("probe > random", "needs one 'site' and one 'layer'"),
        ({"claim": "whole > random", "site": "noun", "layer": 1}, "Write 'probe > random'"),
        ({"claim": "probe > random", "site": "noun", "layer": 1}, "has no random subspaces"),
    ],
)
def test_a_faulty_claim_is_explained(hypothesis, message):
    with pytest.raises(TreeprobeError, match=message):
        judge(patches(part=["whole", "probe"]), hypothesis)


def test_two_tables_of_the_same_patches_are_refused():
    with pytest.raises(TreeprobeError, match="an earlier row has the same patch"):
        judge(pd.concat([patches(), patches(1)]))


def test_the_report_has_the_map_the_accuracy_and_fiellers_interval(tmp_path):
    table = patches().replace({"site": {"noun": "<b>"}})
    result = judge(table, {"claim": "effect > 0", "site": "subject", "layer": 1})
    page = result.report(tmp_path / "report.html", tmp_path).read_text()
    assert "the output shifts towards the other condition" in page and "model uses" not in page
    assert "right continuation in 75%" in page and "<b>," not in page
    assert (tmp_path / "figures/patching-map.pdf").is_file() and "<img" in result._repr_html_()

    effects, totals = (scores(table, at("subject", 1), c) for c in ("effect", "total"))
    [share] = pd.read_csv(tmp_path / "tables/patching_shares.csv").itertuples()
    ends = [
        optimize.brentq(
            lambda r: stats.ttest_1samp(effects - r * totals, 0).pvalue - 0.05, share.share, end
        )
        for end in (-5, 5)
    ]
    assert [share.share, share.lower, share.upper] == pytest.approx(
        [effects.mean() / totals.mean(), *ends]
    )


def test_there_is_no_share_of_a_total_that_is_not_decided(tmp_path):
    table = patches()
    result = judge(table.assign(total=table["total"] - table["total"].mean() + 0.01))
    result.report(tmp_path / "report.html", tmp_path)
    assert pd.read_csv(tmp_path / "tables/patching_shares.csv")["share"].isna().tolist() == [True]


@pytest.mark.slow
def test_r_repeats_a_claim(tmp_path):
    table = patches().assign(verb=lambda rows: "verb" + (rows["item"] % 4).astype(str))
    table["effect"] += table["item"] % 4
    result = judge(table, ["subject & layer 1 > 0", "subject & layer 2 > noun & layer 2"], "verb")
    result.report(tmp_path / "report.html", tmp_path)
    lines = rscript(tmp_path, "paper/refit.R").splitlines()[-2:]
    for line, ours in zip(lines, result.power.itertuples(), strict=True):
        assert list(map(float, line.split()[-3:-1])) == pytest.approx([ours.se, ours.df], 1e-3)


def test_a_result_can_be_printed():
    assert "supported" in repr(judge(patches(), ["effect > 0"], items="item"))


@pytest.mark.parametrize("sign", [1, -1])
def test_a_swap_that_lowers_the_outcome_is_warned_of(sign, tmp_path):
    table = patches(outcome="surprisal of verb")
    table[["effect", "total"]] *= sign
    judge(table, {"claim": "subject > noun", "layer": 1}, items="item").report(tmp_path / "r.html")
    page = (tmp_path / "r.html").read_text(encoding="utf-8")
    assert ("first swap lowers the surprisal of verb" in page) == (sign < 0)
    assert f"the first has a {'higher' if sign > 0 else 'lower'} effect" in page
