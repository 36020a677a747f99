"""`treeprobe.judge`, on tables that no probe made."""

import html

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from scipy import stats
from support import rscript

from treeprobe import TreeprobeError, judge


def ratings(seed=0):
    """40 items in four conditions, with an interaction of 30."""
    draw = np.random.default_rng(seed)
    table = pd.DataFrame(
        [(name, item) for name in "ABCD" for item in range(1, 41)], columns=["condition", "item"]
    )
    means = table["condition"].map({"A": 450, "B": 400, "C": 420, "D": 400})
    return table.assign(rt=means + draw.normal(0, 40, 41)[table["item"]] + draw.normal(0, 20, 160))


@pytest.mark.parametrize("seed", range(3))
def test_contrasts_equal_least_squares_and_holm(seed):
    table = ratings(seed).drop(columns="item")
    found = judge(table, ["A > B < C", "(A - B) > (C - D)"], response="rt").verdicts
    assert list(found)[:8] == "claim verdict reason estimate lower upper p warning".split()
    assert found["warning"].str.contains("rows count as independent").all()
    assert found["claim"].tolist() == ["A > B", "B < C", "(A - B) > (C - D)"]
    weights = [[1, -1, 0, 0], [0, 1, -1, 0], [1, -1, -1, 1]]
    tests = smf.ols("rt ~ 0 + condition", table).fit(cov_type="HC2").t_test(weights)
    assert found["estimate"].to_numpy() == pytest.approx(tests.effect)
    parts = np.square(weights) * table.groupby("condition")["rt"].sem().to_numpy() ** 2
    dfs = parts.sum(axis=1) ** 2 / np.sum(parts**2 / 39, axis=1)
    assert found["upper"].to_numpy() == pytest.approx(
        tests.effect + stats.t.isf(0.025, dfs) * tests.sd
    )
    p = 2 * stats.t.sf(np.abs(tests.tvalue), dfs)
    stepped = np.minimum(1, np.maximum.accumulate(np.sort(p) * [3, 2, 1]))
    assert found["p"].to_numpy()[np.argsort(p)] == pytest.approx(stepped, rel=1e-4)


def test_each_verdict_and_reason():
    table = pd.concat([ratings(), ratings()[:1].assign(condition="E", rt=np.nan)])
    result = judge(table, ["A > B", "C > A", "B > D", "E > B"], "item", "rt")
    assert result.verdicts[["verdict", "reason"]].to_numpy().tolist() == [
        ["supported", ""], ["contradicted", ""], ["undecided", "too uncertain"],
        ["undecided", "untestable"],
    ]  # fmt: skip
    assert "E and B cannot be compared" in result.notes[0]
    assert judge(ratings(), response="rt", reference="B").verdicts["claim"][0] == "A ≠ B"


@pytest.mark.parametrize(
    ("change", "items"),
    [
        (lambda t: t.assign(item=t["item"].map("item {}".format)), "item"),
        (lambda t: t.assign(item=t["item"] / 1, rt=t["rt"].astype("Float64")), ["item"]),
        (lambda t: t.astype(str), "item"),
        (lambda t: t.convert_dtypes(dtype_backend="pyarrow"), "item"),
        (lambda t: t.astype({"condition": "category", "item": "category"}), "item"),
        (lambda t: t.sample(frac=1, random_state=0).set_axis([7] * 160), "item"),
        (lambda t: t.set_index(["item", "condition"]), "item"),
        (lambda t: t.rename(columns={"condition": "Condition", "item": "Item No"}), "Item No"),
        (lambda t: t.rename(columns={"item": "pair"}), "pair"),
        (
            lambda t: t.assign(pair=t["item"], probe=t["item"], layer="x", words=[["a"]] * 160),
            "item",
        ),
        (lambda t: t.assign(condition=t["condition"] + [" ", ""] * 80), "item"),
        (lambda t: t.rename(columns={"item": "it`em"}), "it`em"),
        (
            lambda t: t.assign(
                item=pd.Series([*range(1, 41), *[*np.arange(1.0, 41)] * 3], dtype=object)
            ),
            "item",
        ),
    ],
)
def test_a_table_as_people_have_it_gives_the_same(change, items):
    expected, table = judge(ratings(), "A > B", "item", "rt").verdicts, change(ratings())
    before = table.copy()
    pd.testing.assert_frame_equal(judge(table, "A > B", items, "rt").verdicts, expected, rtol=1e-4)
    pd.testing.assert_frame_equal(table, before)


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        (lambda t: t, {"response": "rts"}, "no column 'rts'. Did you mean 'rt'"),
        (lambda t: t, {"hypotheses": "A > b"}, "'A > b': there is no condition 'b'. Did you"),
        (lambda t: t, {"hypotheses": ["A > B", "B > A"]}, "already compared"),
        (lambda t: t, {"filter": True}, "no column 'in_mst'"),
        (lambda t: t, {"filter": "rt < 500"}, "'filter' is True or False"),
        (lambda t: t, {"formula": "rt ~ condition", "items": "item"}, "no random effect of the"),
        (lambda t: t, {"formula": "rt ~ item"}, "cannot tell the conditions apart"),
        (lambda t: t, {"hypotheses": [("A", "B")]}, "is no hypothesis"),
        (lambda t: t, {"hypotheses": {"claim": "A > B", "pair": "x"}}, "no pair 'x'"),
        (lambda t: t.assign(squared_distance=1, probe=t["condition"]), {}, "drop the column 'pro"),
        (lambda t: t, {"formula": "item ~ condition"}, "response is item, and not rt"),
        (lambda t: t.assign(condition=t["condition"].mask(t.index == 3)), {}, "Row 3, column cond"),
        (lambda t: t.assign(rt=t["rt"].astype(str).mask(t.index == 4, "x")), {}, "Row 4, .*'x' is"),
        (lambda t: t.assign(rt=t["rt"].mask(t.index == 5, np.inf)), {}, "Row 5, .*infinite"),
        (lambda t: t.assign(in_mst="maybe"), {}, "Row 0, .*True or False"),
        (lambda t: t.assign(RT=1), {}, "2 columns called 'rt'"),
        (lambda t: t[:40], {}, "only the condition 'A'"),
    ],
)  # fmt: skip
def test_a_faulty_table_is_named(change, options, message):
    with pytest.raises(TreeprobeError, match=message):
        judge(change(ratings()), **{"hypotheses": "A > B", "response": "rt"} | options)


def test_linear_distance_and_the_filter_are_used_when_present():
    table = ratings().assign(
        linear_distance=lambda t: t["item"] % 2, in_mst=lambda t: t["item"] > 4
    )
    result = judge(table, "A > B", response="rt", filter=True)
    assert result.formula == "rt ~ 0 + condition:factor(linear_distance) + (1 | item)"
    means = table[table["in_mst"]].groupby("condition")["rt"].mean()
    assert result.verdicts["estimate"][0] == pytest.approx(means["A"] - means["B"])
    fixed = judge(
        table.assign(linear_distance=table.index // 80), ["A > B", "A > C"], response="rt"
    )
    assert [note[:11] for note in fixed.notes if "matched in linear distance" in note] == [
        "A against C"
    ]


def test_the_factors_of_a_design_can_stand_for_its_conditions():
    table = ratings().assign(
        f=lambda t: t["condition"] < "C", g=lambda t: t["condition"].isin(["A", "C"])
    )
    claims = ["A > B", "(A - B) > (C - D)"]
    by_factors = judge(table, claims, formula="rt ~ f * g + (1 | item)").verdicts
    by_condition = judge(table, claims, formula="rt ~ condition + (1 | item)")
    pd.testing.assert_frame_equal(by_factors, by_condition.verdicts, rtol=1e-4)
    assert "given in place of the one derived" in " ".join(by_condition.notes)


def test_a_sentence_that_a_probe_measured_twice_counts_once():
    table = ratings().rename(columns={"rt": "squared_distance"})
    table["sentence"] = table["condition"] + table.pop("item").astype(str)
    repeated = judge(pd.concat([table] * 3), "A > B")
    pd.testing.assert_frame_equal(repeated.verdicts, judge(table, "A > B").verdicts)
    assert "320 rows repeat an earlier row's sentence" in " ".join(repeated.notes)


def test_each_pair_of_a_distance_table_is_judged_apart():
    parts = [ratings(seed).assign(pair=name, probe="p") for seed, name in enumerate(["sv", "vo"])]
    table = pd.concat(parts).rename(columns={"rt": "squared_distance"})
    found = judge(table, "A > B").verdicts.set_index("pair")["estimate"]
    for part in parts:
        assert found[part["pair"][0]] == judge(part, "A > B", response="rt").verdicts["estimate"][0]


def test_the_report_speaks_of_the_response_and_its_text_stays_text(tmp_path):
    table = ratings().replace({"A": "<script>"})
    result = judge(
        table,
        ['"<script>" > B', '("<script>" - B) > (C - D)'],
        "item",
        "rt",
        label="time <i>ms</i>",
    )
    page = result.report(tmp_path / "r.html", files=tmp_path / "more").read_text(encoding="utf-8")
    assert "Time <i>ms</i> is larger in <script> than in B" in html.unescape(page)
    assert page.count("<script") == page.count("</script>")  # only the page's own
    assert "<script" not in result._repr_html_()
    assert "<i>ms" not in page + result._repr_html_()
    assert "config.yaml" not in page
    assert "distance" not in (tmp_path / "more/paper/methods.txt").read_text()
    assert {"distances.pdf", "verdicts.csv", "verdicts.tex"} <= {
        p.name for p in tmp_path.glob("more/*/*")
    }


@pytest.mark.slow
def test_the_exported_script_refits_a_bare_table(tmp_path):
    result = judge(ratings(), "A > B", "item", "rt")
    result.report(tmp_path / "r.html", files=tmp_path)
    rscript(
        tmp_path, "-e", "source('paper/refit-formula.R'); write.csv(coef(summary(fit)), 'r.csv')"
    )
    theirs = pd.read_csv(tmp_path / "r.csv")["Std. Error"].tolist()
    assert result.coefficients["se"].tolist() == pytest.approx(theirs, rel=1e-3)
