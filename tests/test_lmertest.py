"""The fitter against R's lmerTest and emmeans, run live, and the exported R script."""

import numpy as np
import pandas as pd
import pytest
from designs import between_and_within, crossed, minimal_pairs, nested_and_crossed, two_by_two
from support import ROOT, rscript

from treeprobe import judge
from treeprobe._internal.design.measure import known_measures
from treeprobe._internal.findings.fits import Fits
from treeprobe._internal.mixed.linear import fit_mixed, likelihood_ratio
from treeprobe._internal.mixed.marginal import pairwise

pytestmark = pytest.mark.slow

FIXED = ["f * x", "f * k", "f + k + x", "f * k * x", "f / x", "f * center(x) + k"]
RANDOM = ["(1 | g)", "(x | g)", "(x || g)", "(1 | g) + (1 | h)", "(1 | g / h)", "(k | g) + (1 | h)"]
CODINGS = ["simple", "treatment", "sum"]
DESIGNS = 72

COMPARE = """
suppressMessages({library(lmerTest); library(emmeans)})
center <- function(x) x - mean(x)
contr.simple <- function(n, ...) { m <- contr.treatment(n); m - 1 / nrow(m) }
contr.first <- function(n, ...) { m <- contr.treatment(n); m[1, ] <- -1; m }
codings <- c(simple = "contr.simple", treatment = "contr.treatment", sum = "contr.first")
tight <- lmerControl(optCtrl = list(xtol_abs = 1e-12, ftol_abs = 1e-12, xtol_rel = 1e-12))
jobs <- read.csv("jobs.csv")
for (i in seq_len(nrow(jobs))) {
  job <- jobs[i, ]
  d <- read.csv(job$table, stringsAsFactors = TRUE)
  options(contrasts = c(codings[[job$coding]], "contr.poly"))
  start <- if (!is.null(job$theta)) list(theta = scan(text = job$theta, quiet = TRUE))
  fit <- lmer(as.formula(job$formula), d, REML = job$reml, control = tight, start = start)
  put <- function(name, x) write.csv(x, paste(job$table, name, sep = "."))
  put("effects", coef(summary(fit)))
  put("anova", anova(fit))
  put("whole", data.frame(criterion = -2 * logLik(fit)[1], aic = AIC(fit), first = fitted(fit)[1]))
  if (job$means) put("pairs", pairs(emmeans(fit, "f", lmer.df = "satterthwaite"), adjust = "holm"))
}
"""


def in_r(folder, jobs):
    pd.DataFrame(jobs).to_csv(folder / "jobs.csv", index=False)
    (folder / "compare.R").write_text(COMPARE)
    rscript(folder, "compare.R")
    return lambda job, name: pd.read_csv(folder / f"{job['table']}.{name}", index_col=0)


def random_design(seed):
    """Unbalanced; every fifth has an empty cell, and some variances are zero."""
    draw = np.random.default_rng(seed)
    rows = draw.integers(200, 500)
    frame = pd.DataFrame({"x": draw.normal(2, 1, rows)})
    for name, levels in (
        ("f", draw.integers(3, 5)),
        ("k", 2),
        ("g", draw.integers(8, 20)),
        ("h", 6),
    ):
        codes = draw.choice(levels, rows, p=draw.dirichlet(np.full(levels, 8)))
        frame[name] = [f"{name}{code:02}" for code in codes]
        size = draw.choice([0, 0.5, 1], p=[0.1, 0.45, 0.45])
        effects = draw.normal(0, size, (2, levels))[:, codes]
        frame["y"] = (
            frame.get("y", draw.normal(size=rows)) + effects[0] + effects[1] * frame["x"] / 2
        )
    return frame.query("not (f == 'f01' and k == 'k01')") if seed % 5 == 0 else frame


def assert_agree(fit, job, result):
    """Whether R found our optimum; it may stop short of it, but never pass it."""
    whole = result(job, "whole").iloc[0]
    ours = fit.reml_criterion if job["reml"] else fit.minus_2_loglik
    assert fit.converged
    assert ours < whole["criterion"] + 1e-6, job
    if ours < whole["criterion"] - 1e-5:
        return False
    assert fit.fitted()[0] == pytest.approx(whole["first"], abs=1e-3)
    assert job["reml"] or fit.aic == pytest.approx(whole["aic"])
    theirs, effects = result(job, "effects"), pd.DataFrame(fit.summary()["fixed_effects"])
    assert effects["term"].tolist() == theirs.index.tolist()
    tests, expected = pd.DataFrame(fit.anova()), result(job, "anova")
    assert tests["term"].tolist() == expected.index.tolist()
    if not (determined := (effects["df"] >= 1).to_numpy()).all():
        # The likelihood is flat along a ridge, and only what it determines can agree.
        effects, theirs, tests, expected = (
            effects[determined],
            theirs[determined],
            tests[:0],
            expected[:0],
        )
    checks = [
        (effects["estimate"], theirs["Estimate"], 1e-3),
        (effects["se"], theirs["Std. Error"], 1e-3),
        (effects["df"], theirs["df"], 1e-2), (tests["F"], expected["F value"], 1e-3),
        (tests["num_df"], expected["NumDF"], 0), (tests["den_df"], expected["DenDF"], 1e-2),
    ]  # fmt: skip
    if job["means"]:
        pairs, expected = pd.DataFrame(pairwise(fit, "f")), result(job, "pairs")
        estimable = expected["estimate"].notna().to_numpy()
        assert (
            pairs.reindex(columns=["estimate"])["estimate"].notna().tolist() == estimable.tolist()
        )
        if estimable.all():
            checks += [
                (pairs["se"], expected["SE"], 1e-3),
                (pairs["p_holm"], expected["p.value"], 1e-2),
            ]
    for found, wanted, tolerance in checks:
        assert found.tolist() == pytest.approx(wanted.tolist(), rel=tolerance, abs=1e-5), job
    return True


@pytest.mark.thorough
def test_random_designs(tmp_path):
    jobs = []
    for seed in range(DESIGNS):
        random_design(seed).to_csv(tmp_path / f"{seed}.csv", index=False)
        fixed = FIXED[seed % 6]
        jobs.append(
            {"table": f"{seed}.csv", "formula": f"y ~ {fixed} + {RANDOM[seed // 6 % 6]}",
             "coding": CODINGS[seed // 2 % 3 if seed < 36 else seed % 3], "reml": seed < 36,
             "means": fixed in ("f * x", "f * k")}
        )  # fmt: skip
    result = in_r(tmp_path, jobs)
    agreed = []
    for job in jobs:
        frame = pd.read_csv(tmp_path / job["table"]).astype({"f": "category"})
        fit = fit_mixed(frame, job["formula"], coding=job["coding"], reml=job["reml"])
        agreed.append(assert_agree(fit, job, result))
    print(f"lmerTest reached the same optimum in {sum(agreed)} of {DESIGNS} designs")
    assert np.mean(agreed) > 0.85


def theta_of(fit):
    """lme4's parameters for a model with one random term."""
    summary = fit.summary()
    *terms, residual = summary["variance_components"]
    place = {each["term"]: at for at, each in enumerate(terms)}
    covariance = np.diag([each["variance"] + 1e-12 for each in terms])
    for each in summary["correlations"]:
        first, second = place[each["term1"]], place[each["term2"]]
        covariance[first, second] = covariance[second, first] = each["covariance"]
    return np.linalg.cholesky(covariance).T[np.triu_indices(len(terms))] / residual["sd"]


@pytest.mark.thorough
def test_the_wh_studys_own_rows(tmp_path):
    rows = pd.read_parquet(ROOT / "tests/data/wh-complements-recovered.parquet")
    for random, own in (
        ("(1 + condition | verb)", rows),
        ("(1 + condition | verb)", rows.query("condition != 'DoubTP'")),  # it has only one verb
        ("(1 | verb) + (1 | condition:matrix)", rows),
    ):
        own.to_csv(tmp_path / "wh.csv", index=False)
        frame = own.astype({"condition": str}).astype({"condition": "category"})
        formula = f"squared_distance ~ condition * linear_distance + {random}"
        job = {
            "table": "wh.csv",
            "formula": formula,
            "coding": "simple",
            "reml": True,
            "means": False,
        }
        fit = fit_mixed(frame, formula)
        if own is not rows:  # from its own start lme4 stops short, so it must confirm ours
            assert not assert_agree(fit, job, in_r(tmp_path, [job]))
            job["theta"] = " ".join(map(str, theta_of(fit)))
        assert assert_agree(fit, job, in_r(tmp_path, [job]))


def test_likelihood_ratio(tmp_path):
    (frame := random_design(1)).to_csv(tmp_path / "d.csv")
    formulas = "y ~ x + (1 | g)", "y ~ f + x + (x | g)"
    fits = ", ".join(f"lme4::lmer({formula}, d)" for formula in formulas)
    printed = rscript(tmp_path, "-e", f"d <- read.csv('d.csv'); cat(unlist(anova({fits})[2, 6:8]))")
    test = likelihood_ratio(*(fit_mixed(frame, formula, reml=False) for formula in formulas))
    expected = list(map(float, printed.split()))
    assert [test["chisq"], test["df"], test["p"]] == pytest.approx(expected, rel=1e-3)


def test_the_exported_script_refits_the_reports_model(project):
    odd = '=é"); file.create("ran'
    project.study(
        conditions={"Near": {}, odd: {"file": "Behind.yaml"}},
        analysis={"formula": "log(Squared_Distance) ~ condition + (1 | verb) + (1 | noun)",
                  "filter": False, "coding": "sum"},
    )  # fmt: skip
    project.run()
    results = project.folder / "results/studies/toy"
    script = "source('paper/refit-formula.R'); write.csv(coef(summary(fit)), 'r.csv')"
    rscript(results, "-e", script)
    theirs, ours = pd.read_csv(results / "r.csv"), project.table("coefficients")
    assert ours["estimate"].tolist() == pytest.approx(theirs["Estimate"].tolist(), rel=1e-4)
    assert ours["se"].tolist() == pytest.approx(theirs["Std. Error"].tolist(), rel=1e-3)
    [claim] = Fits.load(results / "fits.json", known_measures()).first.main[0].claims
    [theirs] = refitted_claims(results).itertuples()
    assert (theirs.estimate, theirs.se) == pytest.approx((claim.estimate, claim.se), rel=1e-3)
    assert not (results / "ran").exists()


def refitted_claims(folder):
    rscript(folder, "-e", "source('paper/refit.R'); write.csv(claims, 'claims.csv')")
    return pd.read_csv(folder / "claims.csv")


def real_split(**more):
    rows = pd.read_parquet(ROOT / "tests/data/wh-one-condition.parquet")
    return rows.assign(condition=np.where(rows["verb"] < "d", "A", "B"), **more)


def without_subject_effects():
    table = nested_and_crossed()
    means = table.groupby("subject")["y"].transform("mean")
    return table.assign(y=table["y"] - 0.9 * means)


DERIVED = {
    "real rows, with an optional slot": (real_split, ["A > B"], {}),
    "real rows, 0/1": (real_split, ["A > B"], {"response": "in_mst"}),
    "real rows, filtered": (real_split, ["A > B"], {"filter": True}),
    "people and items": (lambda: crossed(1), ["A > B", "(A - B) > (C - D)"], {"response": "y"}),
    "people and items, 0/1": (
        lambda: crossed(2).eval("y = y > 0"), ["A > B", "C > D"], {"response": "y"},
    ),
    "items' scores": (two_by_two, ["gap > none", "(A - B) > (C - D)"], {"response": "y"}),
    "items' scores, 0/1": (lambda: two_by_two().eval("y = y > 0"), ["A > B"], {"response": "y"}),
    "between and within": (between_and_within, ["(A - B) > (C - D)", "A > C"], {"response": "y"}),
    "nested and crossed": (nested_and_crossed, ["A > B"], {"response": "y"}),
    "a nested variance of 0": (without_subject_effects, ["A > B"], {"response": "y"}),
    "shared words": (minimal_pairs, ["A > B"], {"response": "surprisal", "items": "item"}),
    "two groups, 0/1": (
        lambda: nested_and_crossed().eval("y = y > 0"), ["A > B"],
        {"response": "y", "items": "subject"},
    ),
    "no units, 0/1": (
        lambda: two_by_two().eval("y = y > 0").drop(columns="item"), ["A > B"], {"response": "y"},
    ),
    "one outcome in each cell": (
        lambda: crossed().eval("y = condition == 'A'"), ["A > B"], {"response": "y"},
    ),
    "no units": (lambda: two_by_two().drop(columns="item"), ["A > B"], {"response": "y"}),
}  # fmt: skip


@pytest.mark.parametrize(
    "case",
    [pytest.param(name, marks=[pytest.mark.thorough] * ("real" in name)) for name in DERIVED],
)
def test_the_exported_script_refits_the_model_behind_the_verdicts(tmp_path, case):
    table, claims, options = DERIVED[case]
    result = judge(table(), claims, **options)
    result.report(tmp_path / "r.html", files=tmp_path)
    theirs = refitted_claims(tmp_path)
    assert result.verdicts["estimate"].tolist() == pytest.approx(theirs["estimate"], rel=2e-3)
    assert result.power["se"].tolist() == pytest.approx(theirs["se"], rel=2e-3)
    assert result.power["df"].tolist() == pytest.approx(theirs["df"], rel=2e-2)
