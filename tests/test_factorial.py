"""Claims about factors, and a 2 x 2 study from its spreadsheet to its report."""

import html
import json

import numpy as np
import pandas as pd
import pytest
from designs import two_by_two
from statsmodels.stats.power import TTestPower
from support import NOUNS, VERBS

from treeprobe import TreeprobeError, judge
from treeprobe._internal.design.contrasts import Stated, read_hypotheses

FACTORS = {
    "gap": {"A": "+gap", "B": "-gap", "C": "+gap", "D": "-gap"},
    "island": {"A": "yes", "B": "yes", "C": "no", "D": "no"},
    "long": {"A": "yes", "B": "no", "C": "no", "D": "yes"},
    "order": {"A": "S > O", "B": "S > O", "C": "O - S", "D": "O - S"},
}


def weights_of(text, conditions="ABCD", factors=FACTORS):
    return read_hypotheses([Stated(text, "", "Here")], list(conditions), factors)[0].weights


@pytest.mark.parametrize(
    ("text", "weights"),
    [
        ("+gap > -gap", {"A": 0.5, "C": 0.5, "B": -0.5, "D": -0.5}),
        ("Island = yes & +gap > island=no&'+gap'", {"A": 1, "C": -1}),
        ('"S > O" & "+gap" > "O - S" & "+gap"', {"A": 1, "C": -1}),
        ('(order="S > O" & +gap - "S > O" & -gap) > (C - D)', {"A": 1, "B": -1, "C": -1, "D": 1}),
        ("A > (B + C)", {"A": 1, "B": -0.5, "C": -0.5}),
    ],
)
def test_a_side_is_any_set_of_conditions(text, weights):
    assert weights_of(text) == weights


@pytest.mark.parametrize("seed", range(20))
def test_any_names_can_be_compared_in_quotes(seed):
    draw = np.random.default_rng(seed)
    names = [f"{n}{''.join(draw.choice([*'ab <>&=+-()é'], 4))}{n}" for n in range(4)]
    text = '("{}" - "{}") > ("{}" - "{}")'.format(*names)
    assert weights_of(text, names, {}) == dict(zip(names, [1, -1, -1, 1], strict=True))
    assert weights_of("X' > Y'", ["X'", "Y'"], {}) == {"X'": 1, "Y'": -1}


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("yes > no", "a level of several factors. Write island=yes or long=yes"),
        ("island=maybe > island=no", "'island' has no level 'maybe'"),
        ("iland=yes > island=no", "no factor 'iland'.* Did you mean 'island'"),
        ("+gap & -gap > A", "no condition is both"),
        ("A - B > C - D", "in brackets"),
        ("+gap > gap=+gap", "both sides .* are the same"),
    ],
)
def test_a_faulty_claim_is_explained(text, said):
    with pytest.raises(TreeprobeError, match=said):
        weights_of(text)


def test_a_main_effect_is_refused_where_a_missing_cell_would_confound_it():
    table = two_by_two().query("condition != 'D'")
    with pytest.raises(TreeprobeError, match=r"levels of 'structure'.*\(A\) against \(B\)"):
        judge(table, "gap > none", "item", "y")
    found = judge(table, ["(A + C) > B", "gap & island != none & island"], "item", "y").verdicts
    assert found["claim"][1] == "gap & island ≠ none & island"


def test_factors_make_up_the_conditions_or_split_them():
    table = two_by_two()
    claims = ["gap > none", "(gap & island - none & island) > (gap & plain - none & plain)"]
    expected = judge(table, claims, "item", "y").verdicts
    bare = table.drop(columns="condition")
    for rows, factors in (
        (bare, ["Filler", "structure"]),
        (bare.set_index(["filler", "structure"]), ["filler", "structure"]),
        (bare.rename(columns={"filler": "Condition"}), "structure"),
    ):
        pd.testing.assert_frame_equal(
            judge(rows, claims, "item", "y", factors=factors).verdicts, expected
        )
    with pytest.raises(TreeprobeError, match="name the columns that make up the conditions"):
        judge(bare, claims, "item", "y")
    with pytest.raises(TreeprobeError, match="Row 3, column filler: it is empty"):
        judge(bare.assign(filler=bare["filler"].mask(bare.index == 3)), factors="filler")


@pytest.fixture
def factorial(project):
    rows = [
        (item, place, size, f"The [subject: {NOUNS[item % 8]}] {place} the {size}dog "
         f"[verb: {VERBS[item // 4]}] the cat.")
        for item in range(24) for place in ("near", "behind") for size in ("", "old ")
    ]  # fmt: skip
    table = pd.DataFrame(rows, columns=["Item", "Place", "Size", "Sentence"])
    table["Size"] = table["Size"].map({"": "short", "old ": "long"})
    project.write("studies/toy/stimuli.csv", table.to_csv(index=False))
    project.study(
        conditions=[], stimuli="stimuli.csv", factors=["place", "size"],
        analysis={"filter": False, "items": ["item"], "smallest_effect": "0.01 sd"},
        hypotheses=[
            "near > behind", "(near & long - near & short) > (behind & long - behind & short)",
        ],
    )  # fmt: skip
    return project


def test_check_gives_a_plain_two_by_two_its_power_and_no_false_warning(factorial, cli, monkeypatch):
    monkeypatch.chdir(factorial.folder)
    factorial.study(pairs={"p": {"words": ["subject", "verb"]}})
    found = cli("check", "studies/toy", "--json")
    main, interaction = found["forecasts"]["p"]["claims"]
    # With half the variance in the items, a difference of two rows has an SD of 1.
    size = TTestPower().solve_power(nobs=24, alpha=0.025, power=0.8)
    assert main["detectable_sd"] == pytest.approx(size / 2**0.5, rel=1e-3)
    assert interaction["detectable_sd"] == pytest.approx(size * 2**0.5, rel=1e-3)
    assert (main["df"], main["limited_by"]) == (23, "item")
    assert found["problems"] == []
    factorial.study(hypotheses=["long > short"])
    assert "cannot be matched in linear distance" in cli("check", "studies/toy")
    factorial.study(factors=["place", "sizes"])
    assert "key factors: 'sizes' is neither" in cli("check", "studies/toy", fails=True)


@pytest.mark.thorough
@pytest.mark.slow
def test_a_two_by_two_runs_to_the_verdicts_that_judge_gives(factorial):
    factorial.run()
    results = factorial.folder / "results/studies/toy"
    [analysis] = json.loads((results / "fits.json").read_text())["analyses"]
    claims = [f"{claim['condition']} > {claim['baseline']}" for claim in analysis["claims"]]
    expected = judge(factorial.table(), claims, "item").verdicts
    assert [claim["p_holm"] for claim in analysis["claims"]] == pytest.approx(expected["p"])
    assert [len(draws) for draws in analysis["controls"][-2]["draws"]] == [1000, 1000]
    page = html.unescape((results / "report.html").read_text(encoding="utf-8"))
    assert "generalise over 24 items" in page and "Smallest detectable effect" in page
    assert not any(word in page for word in ("aliased", "aliasing", "nested in condition:"))
    assert (results / "figures/means.pdf").is_file()
    assert len(factorial.table("derived_coefficients")) == 4


@pytest.mark.parametrize(("shift", "verdict"), [(1e-6, "undecided"), (0.1, "supported")])
def test_items_that_differ_by_rounding_alone_give_no_verdict(shift, verdict):
    """A decoder's vectors of one beginning, computed in two batches, can all lean one way."""
    table, draw = two_by_two().query("condition < 'C'"), np.random.default_rng(0)
    lean = (table["condition"] == "A") * draw.uniform(1, 2, len(table)) * shift
    table = table.assign(squared_distance=2 + table["item"] / 10 + lean)
    assert judge(table, ["A > B"], items=["item"]).verdicts["verdict"].tolist() == [verdict]
