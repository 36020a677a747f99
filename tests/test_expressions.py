"""The functions and arithmetic in a formula, against Python's arithmetic and against R."""

import random

import numpy as np
import pandas as pd
import pytest
from support import rscript

from treeprobe._internal.design.formula import parse_formula
from treeprobe._internal.errors import TreeprobeError
from treeprobe._internal.mixed.linear import fit_mixed, likelihood_ratio
from treeprobe._internal.mixed.marginal import marginal_means
from treeprobe._internal.mixed.model_matrices import Design

LINEAR = [
    "y ~ x + I(x^2) + I(-x^3/2) + (1 | g)",
    "y ~ f * poly(x, 3) + (1 | g)",
    "y ~ f + poly(log(x), degree = 2, raw = TRUE) + poly(z, 1) + (1 | g)",
    "y ~ f + poly(x, 2) + (poly(x, 2) | g)",
    "y ~ f + log2(x) + log10(x + z^2) + log1p(x) + exp(z/2) + abs(z) + log(n, base = 3) + (1 | g)",
    "-1000/y ~ f + scale(log(x)) + scale(z, scale = FALSE) + scale(n, center = FALSE) + (1 | g)",
    "log(y + 1) - z ~ as.factor(n > 6) * I(x - mean(x)) + I(z/sd(z)) + (1 | g)",
    'y ~ I(x > 2 & z < 0) + as.numeric(f == "b") + I(n %in% c(4, 5)) + (1 | g)',
    "y ~ f + offset(2 * z) + offset(log(x)) + (1 | g)",
]
BINOMIAL = [
    "cbind(hits, n - hits) ~ f + z + (1 | g)",
    "cbind(hits, n - hits) ~ f + offset(z/2) + (1 | g)",
    "answer ~ f + poly(z, 2) + (1 | g)",
    "y > 10 ~ f + offset(z) + (1 | g)",
]
SCRIPT = """
suppressMessages({library(lmerTest); library(emmeans)})
d <- read.csv("d.csv", stringsAsFactors = TRUE)
jobs <- read.csv("jobs.csv")
for (i in seq_len(nrow(jobs))) {
  f <- as.formula(jobs$formula[i])
  fit <- if (jobs$family[i] == "gaussian") lmer(f, d) else glmer(f, d, binomial,
    control = glmerControl("bobyqa", tolPwrss = 1e-12))
  write.csv(cbind(coef(summary(fit)), criterion = -2 * logLik(fit)[1]), paste0(i, ".csv"))
  if (jobs$family[i] == "gaussian") write.csv(anova(fit), paste0(i, ".anova"))
  if (jobs$means[i]) write.csv(emmeans(fit, "f", lmer.df = "satterthwaite"), paste0(i, ".means"))
}
"""


@pytest.fixture(scope="module")
def rows():
    draw = np.random.default_rng(0)
    g, f = draw.integers(15, size=400), draw.integers(3, size=400)
    x, z, n = draw.uniform(1, 4, 400), draw.normal(size=400), draw.integers(3, 10, 400)
    own = draw.normal(size=(3, 15))[:, g]
    effect = own[0] + 0.4 * f + 0.5 * z
    y = 10 + effect + own[1] * (x - 2.5) + own[2] * (x - 2.5) ** 2 / 2 + draw.normal(size=400)
    hits = draw.binomial(n, 1 / (1 + np.exp(-effect)))
    columns = {"g": g, "f": np.array(list("abc"))[f], "x": x, "z": z, "n": n, "y": y, "hits": hits}
    return pd.DataFrame(columns | {"answer": np.where(2 * hits > n, "yes", "no")})


def random_arithmetic(draw, depth):
    if not depth:
        return draw.choice(["x", "y", "2", "0.5", "1e-1"])
    left, right = (random_arithmetic(draw, draw.randrange(depth)) for _ in range(2))
    forms = "{}+{}", "{} - {}", "{}*{}", "{} / {}", "({})", "-{}", "x^-{1}", "abs({})", "y^0.5^2*{}"
    return draw.choice(forms).format(left, right)


def test_arithmetic_binds_as_in_python_and_survives_respelling(rows):
    draw, compared = random.Random(0), 0
    for _ in range(150):
        text = f"{random_arithmetic(draw, 4)} + x"
        names = {"x": rows["x"].to_numpy(), "y": rows["y"].to_numpy()}
        with np.errstate(all="ignore"):
            try:
                expected = eval(text.replace("^", "**"), names)
            except ZeroDivisionError:
                continue
        formula = parse_formula(f"{text} ~ z")
        assert parse_formula(formula.spelled()).response == formula.response
        if np.isfinite(expected).all():
            assert Design(formula, rows).response == pytest.approx(expected), text
            compared += 1
    assert compared > 100


def test_counts_equal_their_rows_written_out(rows):
    long = rows.loc[rows.index.repeat(rows["n"])]
    long = long.assign(hit=long.groupby(level=0).cumcount() < long["hits"])
    short, written = (
        fit_mixed(frame, f"{response} ~ f + offset(z) + (1 | g)", family="binomial")
        for frame, response in ((rows, "cbind(hits, n - hits)"), (long, "hit"))
    )
    assert short.coefficients == pytest.approx(written.coefficients, rel=1e-4)
    assert short.covariance == pytest.approx(written.covariance, rel=1e-3)


def test_an_offset_is_a_fixed_slope(rows):
    offset, moved, free = (
        fit_mixed(rows, f"{text} + (1 | g)", reml=False)
        for text in ("y ~ f + offset(z)", "y - z ~ f", "y ~ f + z")
    )
    assert offset.coefficients == pytest.approx(moved.coefficients)
    assert offset.fitted() == pytest.approx(moved.fitted() + rows["z"].to_numpy())
    assert likelihood_ratio(offset, free)["nested"]
    assert not likelihood_ratio(offset, fit_mixed(rows, "y ~ f + x + (1 | g)", reml=False))[
        "nested"
    ]


def test_a_column_may_be_named_in_any_script(rows):
    named = fit_mixed(rows.rename(columns={"x": "लंबाई"}), "y ~ I(लंबाई^2)")
    assert named.coefficients == pytest.approx(fit_mixed(rows, "y ~ I(x^2)").coefficients)


@pytest.mark.parametrize(
    ("formula", "cause"),
    [
        ("y ~ x - (1 | g)", "cannot remove a random effect"),
        ("y ~ x * offset(z)", "can only be joined"),
        ("y ~ (offset(z) | g)", "must be added to the fixed effects"),
        ("y ~ I(poly(x, 2))", "a predictor of its own"),
        ("y ~ poly(x, z)", "a degree from 1 to 9"),
        ("y ~ cbind(x, z)", "the whole response"),
        ("y ~ log(x, bse = 2)", "takes the arguments x, base"),
        ("y ~ I(is.na(x))", "is for row filters"),
        ("y ~ (1 | I(x + z))", "must be a column"),
        ("y ~ I(1)", "names no column"),
        ("y ~ I(x$z)", "expected '[)]'"),
        ("y ~ I(" + "-" * 500 + "x)", "over 100 operations"),
        ('y ~ I(f == "a\\"); system("ls")")', "backslash"),
    ],
)
def test_what_cannot_be_meant_is_refused(formula, cause):
    with pytest.raises(TreeprobeError, match=cause):
        parse_formula(formula)


@pytest.mark.slow
def test_names_and_numbers_are_those_of_lmertest_and_glmer(rows, tmp_path):
    families = dict.fromkeys(LINEAR, "gaussian") | dict.fromkeys(BINOMIAL, "binomial")
    with_means = LINEAR[1], LINEAR[8], BINOMIAL[1]
    jobs = [{"formula": f, "family": k, "means": f in with_means} for f, k in families.items()]
    rows.to_csv(tmp_path / "d.csv", index=False)
    pd.DataFrame(jobs).to_csv(tmp_path / "jobs.csv", index=False)
    (tmp_path / "compare.R").write_text(SCRIPT)
    rscript(tmp_path, "compare.R")
    for number, (formula, family) in enumerate(families.items(), start=1):
        fit = fit_mixed(rows, formula, family=family, coding="treatment")
        summary, theirs = fit.summary(), pd.read_csv(tmp_path / f"{number}.csv", index_col=0)
        ours = pd.DataFrame(summary["fixed_effects"]).set_index("term")
        assert sorted(ours.index) == sorted(theirs.index)
        ours = ours.loc[theirs.index]
        assert ((ours["estimate"] - theirs["Estimate"]).abs() < 2e-3 * ours["se"]).all(), formula
        assert list(ours["se"]) == pytest.approx(list(theirs["Std. Error"]), rel=3e-3), formula
        criterion = summary.get("reml_criterion", fit.minus_2_loglik)
        assert criterion == pytest.approx(theirs["criterion"].iloc[0], abs=1e-3), formula
        if family == "gaussian":
            anova = pd.read_csv(tmp_path / f"{number}.anova")["F value"].tolist()
            assert [row["F"] for row in fit.anova()] == pytest.approx(anova, rel=5e-3), formula
        if formula in with_means:
            means = pd.read_csv(tmp_path / f"{number}.means")["emmean"].tolist()
            found = [row["estimate"] for row in sorted(marginal_means(fit, "f"), key=str)]
            assert found == pytest.approx(means, abs=1e-3), formula
