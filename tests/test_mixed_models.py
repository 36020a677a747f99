"""The fitter against lme4, statsmodels and the likelihood written out in full."""

import json

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from statsmodels.stats.multitest import multipletests
from support import ROOT
from treeprobe.stats.analysis import analyse

from treeprobe._internal.design.formula import parse_formula
from treeprobe._internal.errors import TreeprobeError
from treeprobe._internal.mixed.binomial import Laplace
from treeprobe._internal.mixed.fit import holm
from treeprobe._internal.mixed.likelihood import Likelihood, cholesky_factors, identity_theta
from treeprobe._internal.mixed.linear import fit_mixed
from treeprobe._internal.mixed.model_matrices import Design
from treeprobe._internal.mixed.optimum import derivatives

DATA = ROOT / "tests/data/mixed-models"
CONDITIONS = ["BareVP", "SingTP", "SingCP", "DoubTP", "DoubCP"]
PAPER = "squared_distance ~ condition * linear_distance + (1 + condition | verb)"


def oracle(name):
    return json.loads((DATA / f"{name}.json").read_text())


def study_rows(name="a_paper"):
    rows = pd.read_csv(DATA / f"{name}.csv").assign(in_mst=True)
    rows.columns = ["verb", "condition", "linear_distance", "squared_distance", "in_mst"]
    return rows.astype({"condition": pd.CategoricalDtype(CONDITIONS)})


def simulated(seed, rows=150):
    draw = np.random.default_rng(seed)
    frame = pd.DataFrame({"x": draw.normal(size=rows), "f": draw.choice(list("abc"), rows)})
    frame["y"] = draw.normal(size=rows) + frame["x"]
    for name, levels in (("g", 12), ("h", 5)):
        frame[name] = codes = draw.integers(levels, size=rows)
        frame["y"] += draw.normal(size=levels)[codes] + draw.normal(size=levels)[codes] * frame["x"]
    return frame


@pytest.mark.parametrize("name", sorted(path.stem for path in DATA.glob("[a-e]_*.csv")))
def test_fit_matches_lme4(cli, name):
    expected = oracle(name)
    formula = expected["formula"].replace("SingTP + SingCP + DoubTP + DoubCP", "EmbedType")
    found = cli(
        "fit",
        DATA / f"{name}.csv",
        "--formula",
        formula,
        "--reference",
        "EmbedType=BareVP",
        "--json",
    )
    assert found["converged"]
    assert found["reml_criterion"] == pytest.approx(expected["reml_criterion"], abs=1e-3)
    for key in ("n_obs", "n_groups", "dropped_columns", "is_singular"):
        assert found[key] == expected[key]
    for ours, theirs in zip(found["fixed_effects"], expected["fixed_effects"], strict=True):
        assert ours["term"] == theirs["term"]
        for key, tolerance in (("estimate", 1e-3), ("se", 1e-3), ("df", 1e-2), ("p", 1e-2)):
            assert ours[key] == pytest.approx(theirs[key], rel=tolerance)
    for table, key in (("variance_components", "sd"), ("correlations", "correlation")):
        ours, theirs = (sorted(row[key] for row in fit[table]) for fit in (found, expected))
        assert ours == pytest.approx(theirs, abs=1e-4)
    assert found["r2"] == pytest.approx({k: expected["r2"][k] for k in found["r2"]}, abs=1e-4)
    assert_same_rows(found["anova_type3"], expected["anova_type3"], 1e-3)


def assert_same_rows(found, expected, tolerance):
    for ours, theirs in zip(found, expected, strict=True):
        for key, value in theirs.items():
            if isinstance(value, str):
                assert ours[key] == value
            elif key == "p":  # far in the tail, a p magnifies its statistic's last digits
                logs = np.log(np.maximum([ours[key], value], 1e-300))
                assert logs[0] == pytest.approx(logs[1], rel=10 * tolerance)
            else:
                assert ours[key] == pytest.approx(value, rel=1e-2 if "df" in key else tolerance)


@pytest.mark.parametrize("coding", ["simple", "treatment", "sum"])
def test_means_slopes_and_type_3_tests_match_under_every_coding(cli, coding):
    expected = oracle("a_paper")
    arguments = [
        "fit", DATA / "a_paper.csv", "--formula", expected["formula"], "--coding", coding,
        "--means", "EmbedType", "--at", "LinDist=8", "--slopes", "lindist",
    ]  # fmt: skip
    found = cli(*arguments, "--json")
    for name in ("means", "pairwise", "slopes", "slopes_pairwise"):
        assert_same_rows(found["emmeans"][name], expected["emmeans"][name], 1e-3)
    assert_same_rows(found["anova_type3"], expected["anova_type3"], 1e-3)
    means, slopes = (
        np.array([row["estimate"] for row in expected["emmeans"][name]])
        for name in ("means", "slopes")
    )
    at_0 = means - 8 * slopes
    intercept = at_0[0] if coding == "treatment" else at_0.mean()
    effects = at_0[1:] - (at_0.mean() if coding == "sum" else at_0[0])
    estimates = [row["estimate"] for row in found["fixed_effects"][:5]]
    assert estimates == pytest.approx([intercept, *effects], rel=1e-3)


def test_ml_fits_and_their_comparison_match_statsmodels(tmp_path, cli):
    (frame := simulated(0, rows=400)).loc[5, "f"] = None
    frame.to_csv(table := tmp_path / "t.csv")
    arguments = ["fit", table, "--formula", "y ~ x + (1 | g)", "--against", "y ~ x + f + (1 | g)"]
    found = cli(*arguments, "--json")
    small, large = (
        smf.mixedlm(formula, frame.dropna(), groups="g").fit(reml=False, method="bfgs", gtol=1e-8)
        for formula in ("y ~ x", "y ~ x + f")
    )
    test = found["comparison"]
    assert [model["aic"] for model in test["models"]] == pytest.approx([small.aic, large.aic])
    assert [test["chisq"], test["df"]] == pytest.approx([2 * (large.llf - small.llf), 2], abs=1e-4)
    assert "Likelihood ratio: chi-square" in cli(*arguments)
    assert "compare them by AIC" in cli(*arguments[:-1], "y ~ f + (1 | g)")
    modes = fit_mixed(frame.dropna(), "y ~ x + (1 | g)", reml=False).modes["g"][:, 0]
    assert modes == pytest.approx([each.item() for each in small.random_effects.values()], abs=1e-4)


@pytest.mark.parametrize(
    ("options", "said"),
    [
        (["--means", "x"], "'x' is a number"),
        (["--means", "g"], "'g' is not among the fixed effects"),
        (["--means", "f", "--slopes", "f"], "only a number has a slope"),
        (["--means", "f", "--at", "x=high"], "'x' takes a number"),
        (["--means", "f", "--at", "x=nan"], "undefined"),
        (["--at", "x=1"], "need --means"),
        (["--against", "x ~ f"], "differ in their response"),
    ],
)
def test_a_question_that_the_model_cannot_answer_is_refused(tmp_path, cli, options, said):
    simulated(0).to_csv(table := tmp_path / "t.csv")
    assert said in cli("fit", table, "--formula", "y ~ f * x + (1 | g)", *options, fails=True)


def test_differences_and_means_match_emmeans():
    found, expected = analyse(study_rows(), CONDITIONS, PAPER), oracle("a_paper")["emmeans"]
    at_8 = [row for row in found["contrasts_by_distance"] if row["distances"] == [8]]
    for ours, theirs in zip(at_8, expected["pairwise"], strict=True):
        assert f"{ours['baseline']} - {ours['condition']}" == theirs["contrast"]
        assert [-ours["estimate"], ours["se"], ours["df"]] == pytest.approx(
            [theirs["estimate"], theirs["se"], theirs["df"]], rel=1e-3
        )
    means = [point["mean"] for point in found["lines"] if point["linear_distance"] == 8]
    assert means == pytest.approx([row["estimate"] for row in expected["means"]], rel=1e-5)
    assert found["contrasts"][0]["distances"] == [8, 9, 10]


@pytest.mark.parametrize("seed", range(3))
def test_fit_matches_statsmodels(seed):
    frame = simulated(seed, rows=400)
    theirs = smf.mixedlm("y ~ x", frame, groups="g", re_formula="~x").fit(method="bfgs", gtol=1e-8)
    ours = fit_mixed(frame, "y ~ x + (x | g)")
    assert ours.reml_criterion == pytest.approx(-2 * theirs.llf, abs=1e-4)
    assert np.allclose(ours.coefficients, theirs.fe_params, atol=1e-4)
    assert np.allclose(ours.random_covariance("g"), theirs.cov_re, atol=1e-3)


@pytest.mark.parametrize("formula", ["y ~ x", "y ~ 0 + f + x", "y ~ 0 + f / x"])
def test_without_random_effects_it_is_least_squares(formula):
    theirs, ours = smf.ols(formula, simulated(0)).fit(), fit_mixed(simulated(0), formula).summary()
    for key, expected in (("estimate", theirs.params), ("p", theirs.pvalues)):
        assert sorted(row[key] for row in ours["fixed_effects"]) == pytest.approx(sorted(expected))


@pytest.mark.parametrize("random", ["(x | g) + (x | h)", "(f || g) + (1 | h)", "(1 | h / g)"])
@pytest.mark.parametrize("reml", [True, False])
def test_criterion_and_gradient_equal_the_dense_likelihood(random, reml):
    design = Design(parse_formula(f"y ~ x * f + {random}"), simulated(1))
    likelihood, fixed, y = Likelihood(design, reml), design.fixed, design.response
    theta = np.random.default_rng(0).normal(size=len(identity_theta(design.blocks)))
    covariance = np.eye(len(y))
    for block, factor in zip(
        likelihood.blocks, cholesky_factors(likelihood.blocks, theta), strict=True
    ):
        effects = block.values / block.scale @ factor
        covariance += effects @ effects.T * (block.codes[:, None] == block.codes)
    weights = np.linalg.inv(covariance)
    information = fixed.T @ weights @ fixed
    residuals = y - fixed @ np.linalg.solve(information, fixed.T @ weights @ y)
    df = len(y) - fixed.shape[1] * reml
    expected = np.linalg.slogdet(covariance)[1] + np.linalg.slogdet(information)[1] * reml
    expected += df * (1 + np.log(2 * np.pi * (residuals @ weights @ residuals) / df))

    value, gradient = likelihood.criterion(theta)
    assert value == pytest.approx(expected)
    assert np.allclose(
        gradient, derivatives(lambda t: likelihood.criterion(t)[0], theta), atol=1e-5
    )


def test_the_binomial_fit_matches_lme4(cli):
    expected = oracle("f_binomial")
    found = cli(
        "fit",
        DATA / "f_binomial.csv",
        "--formula",
        expected["formula"],
        "--family",
        "binomial",
        "--json",
    )
    assert found["converged"]
    assert found["minus_2_loglik"] == pytest.approx(expected["minus_2_loglik"], abs=1e-3)
    for table, keys in (
        ("fixed_effects", ["estimate", "se", "z"]),
        ("variance_components", ["sd"]),
    ):
        for ours, theirs in zip(found[table], expected[table], strict=True):
            assert [ours[k] for k in keys] == pytest.approx([theirs[k] for k in keys], rel=5e-3)
    assert found["r2"] == pytest.approx({k: expected["r2"][k] for k in found["r2"]}, abs=1e-3)
    assert_same_rows(found["anova_type3"], expected["anova_type3"], 5e-3)


def test_the_binomial_gradient_and_the_case_without_random_effects():
    frame = simulated(3).assign(y=lambda rows: (rows["y"] > 0).astype(int))
    laplace = Laplace(Design(parse_formula("y ~ x + (x | g) + (1 | h)"), frame))
    point = np.random.default_rng(0).normal(size=6)
    numeric = derivatives(lambda near: laplace.criterion(near)[0], point)
    assert np.allclose(laplace.criterion(point)[1], numeric, atol=1e-5)

    theirs = smf.logit("y ~ x", frame).fit(disp=False)
    ours = fit_mixed(frame, "y ~ x", family="binomial").summary()["fixed_effects"]
    for key, expected in (("estimate", theirs.params), ("se", theirs.bse), ("p", theirs.pvalues)):
        assert [row[key] for row in ours] == pytest.approx(expected.tolist(), rel=1e-4)


def test_a_level_with_one_outcome_is_refused():
    frame = simulated(3).assign(y=lambda rows: (rows["y"] > 0) & (rows["f"] != "c"))
    with pytest.raises(TreeprobeError, match="separation"):
        fit_mixed(frame, "y ~ f + (1 | g)", family="binomial")


def test_units_do_not_change_the_tests():
    frame = simulated(2)
    rescaled = frame.assign(x=frame["x"] * 1e4, y=frame["y"] * 1e-3 + 1e3)
    plain, odd = (
        fit_mixed(f, "y ~ x + (x | g)").summary()["fixed_effects"][1] for f in (frame, rescaled)
    )
    assert [odd["t"], odd["df"]] == pytest.approx([plain["t"], plain["df"]], rel=1e-4)


def test_holm_matches_statsmodels():
    p = np.random.default_rng(0).random(12) ** 3
    assert holm(p.tolist()) == pytest.approx(multipletests(p, method="holm")[1])


def test_a_fit_that_stops_short_says_so():
    summary = fit_mixed(study_rows(), PAPER, iterations=2).summary()
    assert not summary["converged"]
    assert "did not converge" in summary["messages"][-1]


def test_a_condition_with_one_verb_gets_no_interval_and_no_line():
    rows = study_rows().query("condition != 'DoubTP' or verb == 'v01'")
    found = analyse(rows, CONDITIONS, PAPER)
    for row in found["contrasts"]:
        assert ("obstacle" in row) == ("DoubTP" in (row["condition"], row["baseline"]))
    assert {point["condition"] for point in found["lines"]} == set(CONDITIONS) - {"DoubTP"}
    assert "conditionDoubTP, with under 1 degree of freedom" in found["fit"]["messages"][0]


@pytest.mark.parametrize("reference", ["BareVP", "SingCP"])
def test_an_effect_on_a_flat_ridge_is_flagged_wherever_the_fit_stops(reference):
    rows = pd.read_parquet(ROOT / "tests/data/wh-complements-recovered.parquet")
    effects = fit_mixed(rows, PAPER, {"condition": reference}).effects()
    vague = {name for name, test in effects.items() if not test.is_informative}
    assert vague == {"(Intercept)", "conditionDoubTP"}  # DoubTP has one verb


def test_an_aliased_condition_is_compared_only_where_it_has_rows():
    found = analyse(study_rows("e_rank_deficient"), CONDITIONS, PAPER)
    [row] = [
        r for r in found["contrasts"] if (r["condition"], r["baseline"]) == ("DoubTP", "BareVP")
    ]
    assert row["distances"] == [8]
    assert row["se"] > 0


@pytest.mark.parametrize(
    ("formula", "terms"),
    [
        ("y ~ a * b", ["", "a", "b", "a:b"]),
        ("y ~ b:a + a - 1", ["a", "b:a"]),
        ("y ~ (a + b + c)^2 - a:c", ["", "a", "b", "c", "a:b", "b:c"]),
        ("y ~ a / b + log(`c d`)", ["", "a", "log(c d)", "a:b"]),
        ("y ~ (1 | g)", [""]),
    ],
)
def test_formulas_expand_as_in_r(formula, terms):
    assert [":".join(map(str, term)) for term in parse_formula(formula).fixed] == terms


@pytest.mark.parametrize(
    "formula",
    ["y", "y ~", "y ~ x +", "y ~ (1 | g", "y ~ x | g", "y ~ x * (1 | g)", "y ~ {x}", "y ~ I()",
     "y ~ __import__('os').getcwd()", "y ~ " + "*".join("abcdefghij"), "y ~ " + "(" * 500],
)  # fmt: skip
def test_anything_else_is_refused(formula):
    with pytest.raises(TreeprobeError, match="cannot be read"):
        parse_formula(formula)


def test_fit_reads_spreadsheets_and_parquet_alike(tmp_path, cli):
    frame = simulated(0)
    frame.loc[3, "x"] = np.nan
    frame.to_parquet(tmp_path / "t.parquet")
    frame.rename(columns=str.upper).to_csv(tmp_path / "t.csv", sep=";", decimal=",", na_rep="NA")
    first, second = (
        cli("fit", tmp_path / name, "--formula", "y ~ x + f + (1 | g)", "--json")
        for name in ("t.parquet", "t.csv")
    )
    assert first["n_obs"] == second["n_obs"] == 149
    assert first["reml_criterion"] == pytest.approx(second["reml_criterion"])
    assert "Fixed effects" in cli("fit", tmp_path / "t.csv", "--formula", "y ~ x")
    assert "no column" in cli("fit", tmp_path / "t.parquet", "--formula", "y ~ z", fails=True)


@pytest.mark.parametrize("seed", range(5))
def test_holms_correction_equals_statsmodels(seed):
    draw = np.random.default_rng(seed)
    values = draw.choice(draw.random(8) ** 4, draw.integers(1, 12)).tolist()  # with ties
    assert holm(values) == multipletests(values, method="holm")[1].tolist()
    assert holm([]) == []
