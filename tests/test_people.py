"""People's data beside a model's: its file, its join, its verdicts and its comparison."""

import base64
import json
import re

import numpy as np
import pandas as pd
import pytest
import yaml
from scipy import stats
from support import ROOT, Project, jobs_in, rscript

from treeprobe import Prober, TreeprobeError, judge
from treeprobe._internal.inference.item_effects import split_half_reliability, wilson_interval
from treeprobe._internal.inputs.sheets import read_sheet
from treeprobe._internal.inputs.stimuli import sentences_of
from treeprobe._internal.measures.people.analysis import PeopleAnalysis
from treeprobe._internal.measures.people.joining import join_people
from treeprobe._internal.measures.people.planning import people_of
from treeprobe._internal.mixed import components
from treeprobe._internal.project.config import load_config
from treeprobe._internal.project.stage_settings import reading_of
from treeprobe._internal.project.study import Study

DATA, SAP = ROOT / "tests/data", ROOT.parent / "shared/stimuli/sap"
NOUNS = "chef nurse pilot judge clerk baker tailor singer farmer lawyer guard poet".split()
ITEMS = pd.DataFrame(
    {"item": item, "condition": name, "sentence": f"The {noun} near us [verb: {verb}] in."}
    for item, noun in enumerate(NOUNS, start=1)
    for name, verb in (("good", "is"), ("bad", "are"))
)


def trials(people=24, items=12, seed=0, spread=30):
    """A Latin square of reading times, and each item's true effect."""
    draw = np.random.default_rng(seed)
    effects = draw.normal(50, spread, items)
    rows = pd.DataFrame(
        {"worker": f"A{person}XSECRET", "item": item + 1, "email": "me@example.org"}
        | {"condition": "bad" if is_bad else "good"}
        | {"rt": round(speed + is_bad * (effects[item] + own) + draw.normal(0, 40))}
        for person, (speed, own) in enumerate(draw.normal([500, 0], [30, 20], (people, 2)))
        for item in range(items)
        for is_bad in [(person + item) % 2]
    )
    return rows, effects


def project_of(folder, rows, study=(), **keys):
    project = Project(folder)
    project.write("config.yaml", "studies: [toy]")
    project.write("studies/toy/items.csv", ITEMS.to_csv(index=False))
    project.write("studies/toy/rt.csv", rows if isinstance(rows, str) else rows.to_csv(index=False))
    people = {"file": "rt.csv", "response": "rt", "participant": "worker"} | keys
    people = {key: value for key, value in people.items() if value is not None}
    content = {"stimuli": "items.csv", "people": people, "hypotheses": ["bad > good"]}
    project.write("studies/toy/study.yaml", yaml.safe_dump(content | dict(study)))
    return project


def joined(folder, rows, study=(), **keys):
    """The planning, the table and its origin."""
    project_of(folder, rows, study, **keys)
    found = Study(folder / "studies/toy/study.yaml", load_config({}))
    conditions = {n: sentences_of(own, reading_of(found), n) for n, own in found.sources.items()}
    people = people_of(found)
    return people, *join_people(people.file, conditions, people.collect_settings())


def claims(folder, rows, study=(), **keys):
    people, table, origin = joined(folder, rows, study, **keys)
    (analysis := PeopleAnalysis(people.plan(), table, origin)).take_claims([])
    return [claim for each in analysis.analyse().main for claim in each.claims]


def test_the_verdict_is_that_of_judge_with_participants_and_items(tmp_path):
    rows, _ = trials()
    [found] = claims(tmp_path, rows, transform="log", keep="rt > 420")
    kept = rows[rows["rt"] > 420].assign(log=lambda own: np.log(own["rt"]))
    expected = judge(kept, "bad > good", ["item", "worker"], "log").verdicts.iloc[0]
    assert len(kept) < len(rows) and found.rests_on == "12 items and 24 participants"
    assert [found.estimate, found.lower] == pytest.approx([*expected[["estimate", "lower"]]], 1e-4)


@pytest.mark.parametrize("seed", range(4))
def test_the_fit_for_thousands_of_participants_is_the_usual_one(seed, monkeypatch):
    rows = trials(seed=seed)[0].sample(frac=0.8, random_state=seed)
    rows = rows[(rows["worker"] != "A1XSECRET") | (rows["condition"] == "bad")]
    found = []
    for few_effects in (components.FEW_EFFECTS, 0):
        monkeypatch.setattr(components, "FEW_EFFECTS", few_effects)
        result = judge(rows, "bad > good", ["item", "worker"], "rt")
        found.append([result.verdicts["estimate"][0], *result.power.loc[0, ["se", "df"]]])
    assert found[1] == pytest.approx(found[0], rel=1e-4)


def test_a_latin_square_of_two_thousand_participants_gets_its_verdict():
    found = judge(trials(people=2000)[0], "bad > good", ["item", "worker"], "rt")
    assert found.verdicts["verdict"][0] == "supported" and 10 < found.power["df"][0] < 12


def test_only_what_is_analysed_is_kept_and_no_id(tmp_path):
    _, table, origin = joined(tmp_path, trials()[0], keep="worker != 'A3XSECRET'")
    assert set(table) == {"item", "condition", "region", "response", "participant", "source"}
    assert set(table["participant"]) == set(range(1, 24))
    assert origin.notes[:1] == ["A filter on worker keeps 276 of 288 rows."]


def test_z_scores_are_within_each_participant_and_over_the_fillers_too(tmp_path):
    rows, _ = trials()
    fillers = rows[rows["item"] < 4].assign(condition="filler", rt=900)
    every = pd.concat([rows, fillers])
    _, table, origin = joined(tmp_path, every, transform="z")
    expected = every.groupby("worker")["rt"].transform(lambda own: stats.zscore(own, ddof=1))
    assert np.allclose(table["response"], expected[: len(rows)])
    assert re.search(r"72 rows left out, .* no such condition: filler", origin.warnings[0])


def test_whatever_does_not_match_is_counted_and_listed(tmp_path):
    rows, _ = trials()
    rows = rows.replace({"item": {12: 99}}).astype({"rt": object})
    rows.loc[[0, 1], "rt"], rows.loc[2, "worker"] = "null", None
    _, table, origin = joined(tmp_path, rows, missing="null")
    said = " ".join(origin.notes + origin.warnings)
    assert len(table) == 288 - 24 - 3
    assert "with no response: 2 rows (rows 2 to 3)" in said and "no participant: 1 row" in said
    assert "24 rows left out" in said and "99 in bad (12 rows); 99 in good (12 rows)" in said
    assert "no response to 2 of the 24 stimuli (good: item 12; bad: item 12)" in said


def test_ids_that_differ_in_case_or_type_are_matched_with_a_warning(tmp_path):
    rows, _ = trials()
    odd = rows.assign(item=rows["item"].astype(float), condition=rows["condition"].str.upper())
    _, table, origin = joined(tmp_path, odd)
    pd.testing.assert_frame_equal(table, joined(tmp_path, rows)[1])
    assert "'GOOD' as 'good'" in origin.warnings[0] and "'1.0' as '1'" in origin.warnings[1]


@pytest.mark.parametrize(
    ("change", "keys", "message"),
    [
        ({"condition": "Good"}, {}, "'Good' and 'good' differ only in case"),
        ({"rt": "slow"}, {}, r"row 2, column rt: 'slow' is not a number.*'missing: \[slow\]'"),
        ({"rt": 0}, {"transform": "log"}, "row 2: a response of 0 or less has no log"),
        ({}, {"response": "time"}, "no column is headed 'time'"),
        ({}, {"response": "condition"}, "has words, such as 'good'.*'success: yes'"),
        ({}, {"response": "condition", "success": "bda"}, "nobody's condition is 'bda'"),
        ({}, {"item": "rt"}, "no row matches a sentence"),
        ({}, {"conditions": {"god": "good"}}, "no row has the condition 'god'"),
        ({}, {"conditions": {"good": "fine"}}, "there is no condition 'fine'"),
        ({}, {"participant": None, "transform": "z"}, "name their column as 'participant'"),
        ({}, {"regions": {"1": "verb"}}, "no column is headed 'region'"),
        ({}, {"file": "gone.csv"}, "there is no file"),
        ({}, {"keep": "rt >"}, "key people.keep"),
        ({}, {"participant": None, "effects": "bad - good"}, "the same item and effect"),
    ],
)
def test_a_fault_in_the_file_or_its_keys_is_named(change, keys, message, tmp_path):
    rows = trials()[0].astype(object)
    rows.loc[0, list(change)] = list(change.values())
    with pytest.raises(TreeprobeError, match=message):
        joined(tmp_path, rows, **keys)


def test_trials_with_no_participant_are_warned_of(tmp_path):
    assert (
        "do not generalise over people"
        in joined(tmp_path, trials()[0], participant=None)[2].warnings[0]
    )


def test_a_code_that_is_not_declared_and_a_repeated_trial_are_warned_of(tmp_path):
    rows, _ = trials()
    assert not joined(tmp_path, rows)[2].warnings
    coded = rows.assign(rt=rows["rt"].mask(rows.index == 4, -99))
    [warning] = joined(tmp_path, coded)[2].warnings
    assert "row 6: the response -99" in warning and "'missing: [-99]'" in warning
    [warning] = joined(tmp_path, pd.concat([rows, rows[:3]]))[2].warnings
    assert "rows 290 to 292: an earlier row has the same participant" in warning


def test_the_check_finds_a_claim_that_no_region_of_theirs_can_test(tmp_path, cli):
    rows = pd.concat(trials()[0].assign(region=name) for name in ("5", "6"))
    study = {"surprisal": "gpt2", "hypotheses": [{"claim": "bad > good", "region": "verb"}]}
    project_of(tmp_path, rows, study)
    assert "no region 'verb', but only 5, 6" in cli("check", tmp_path / "studies/toy", fails=True)


def test_choices_are_shares_and_conditions_may_be_renamed(tmp_path):
    rows, _ = trials()
    rows["answer"] = np.where(rows["rt"] > 520, "No", "Yes")
    rows["label"] = rows.pop("condition").map({"good": "a", "bad": "b"})
    names = {"condition": "label", "conditions": {"a": "good", "b": "bad"}}
    [found] = claims(tmp_path, rows, response="answer", success="no", **names)
    shares = (rows["answer"] == "No").groupby(rows["label"]).mean()
    assert found.estimate == pytest.approx(shares["b"] - shares["a"], abs=1e-3)


def test_item_means_and_item_effects_give_the_paired_t_test(tmp_path):
    means = trials()[0].groupby(["item", "condition"], as_index=False)["rt"].mean()
    wide = means.pivot(index="item", columns="condition", values="rt")
    effects = (wide["good"] - wide["bad"]).rename("rt").reset_index()
    expected = stats.ttest_rel(wide["bad"], wide["good"])
    for rows, keys in ((means, {}), (effects, {"effects": "good - bad"})):
        [found] = claims(tmp_path, rows, participant=None, **keys)
        assert (found.t, found.p) == pytest.approx((expected.statistic, expected.pvalue))
    found = judge(effects, "bad > good", "item", "rt", effects="good - bad")
    assert found.verdicts["p"][0] == pytest.approx(expected.pvalue)
    assert np.allclose(found.item_effects()["effect"], -effects["rt"])
    assert "relative to another" in found._repr_html_()


def test_a_claim_must_follow_from_the_published_effects():
    draw = np.random.default_rng(0)
    rows = pd.DataFrame({"item": [*range(9)] * 3, "coef": np.repeat([*"xyz"], 9)})
    rows["ms"] = draw.normal(size=27)
    x, y, z = rows["ms"].to_numpy().reshape(3, 9)
    options = {"items": "item", "response": "ms"}
    options["effects"] = {"coef": {"x": "A - C", "y": "B - C", "z": "D - E"}}
    found = judge(rows, ["A > B", "(A - C) > (D - E)"], **options).item_effects()["effect"]
    assert np.allclose(found, [*(x - y), *(x - z)])
    with pytest.raises(TreeprobeError, match="A against D does not follow"):
        judge(rows, "A > D", **options)


def test_regions_are_renamed_and_summed_within_a_trial(tmp_path):
    rows, _ = trials()
    both = pd.concat([rows.assign(word=4), rows.assign(word=5, rt=rows["rt"] / 2)])
    stated = [
        {"claim": "bad > good", "measure": "people", "region": region}
        for region in ("verb", ["verb", "next"])
    ]
    names = {"region": "word", "regions": {"4": "verb", "5": "next"}}
    one, two = claims(tmp_path, both, {"hypotheses": stated}, **names)
    assert (two.estimate, two.t) == pytest.approx((1.5 * one.estimate, one.t), rel=1e-3)


def test_the_ceiling_is_the_correlation_that_the_true_effects_reach():
    reached, ceilings = [], []
    for seed in range(12):
        rows, effects = trials(people=20, items=60, seed=seed, spread=20)
        means = rows.pivot_table("rt", "item", "condition")
        reached.append(np.corrcoef(effects, means["bad"] - means["good"])[0, 1])
        items, weights = list(map(str, means.index)), {"bad": 1, "good": -1}
        found = split_half_reliability(
            rows, rows["rt"].to_numpy(), "item", items, "worker", weights
        )
        ceilings.append(found**0.5)
    assert 0.4 < np.mean(reached) < 0.8
    assert np.mean(ceilings) == pytest.approx(np.mean(reached), abs=0.08)


def test_two_analyses_are_compared_item_by_item(capsys):
    rows, effects = trials()
    model = ITEMS.assign(bits=np.ravel([np.zeros(12), effects / 10], "F"))
    of_model = judge(model[model["item"] < 12], "bad > good", "item", "bits")
    rows["rating"] = -rows["rt"]
    of_people = judge(rows, "good > bad", ["worker", "item"], "rating")
    found = of_model.compare(of_people)
    residuals = rows["rating"] - rows.groupby("condition")["rating"].transform("mean")
    rows["rating"] -= residuals.groupby(rows["worker"]).transform("mean")
    means = rows.pivot_table("rating", "item", "condition")[:11]
    expected = stats.pearsonr(effects[:11], means["bad"] - means["good"])
    row = found.table.iloc[0]
    assert [*row[["r", "lower", "upper"]]] == pytest.approx(
        [expected.statistic, *expected.confidence_interval()]
    )
    assert row["outcome"] == "agree" and row["people_effect"] < 0 < row["model_effect"]
    assert row["ceiling"] == pytest.approx(row["reliability"] ** 0.5) and row["reliability"] > 0.3
    assert "only the second table has them: 1 item (12)" in capsys.readouterr().err
    [axes] = found.figures()["model-and-people"].axes
    assert np.allclose(axes.collections[0].get_offsets(), found.item_effects[["model", "people"]])
    assert "<img" in found._repr_html_() and "agree" in repr(found)
    other = judge(model.replace({"good": "fine"}), "bad > fine", "item", "bits")
    with pytest.raises(TreeprobeError, match="no contrast in common"):
        other.compare(of_people)


@pytest.mark.parametrize(("right", "total"), [(0, 7), (5, 6), (617, 618), (40, 40)])
def test_the_interval_of_an_accuracy_is_wilsons(right, total):
    expected = stats.binomtest(right, total).proportion_ci(method="wilson")
    assert wilson_interval(right, total) == pytest.approx(tuple(expected))


def test_the_report_of_a_bare_table_has_no_id_and_no_unused_column(tmp_path):
    found = judge(trials()[0], "bad > good", ["worker", "item"], "rt")
    page = found.report(tmp_path / "report.html").read_text()
    pictures = re.findall(r"base64,([\w+/=]+)", page)
    text = page + "".join(base64.b64decode(each).decode(errors="ignore") for each in pictures)
    assert "SECRET" not in text and "example.org" not in text
    assert f"{found.verdicts['estimate'][0]:.2f}" in page


@pytest.mark.parametrize(
    ("file", "formula", "flags", "expected"),
    [
        ("missing-code.csv", "rt ~ condition + (1|subject) + (1|item)", ["--missing", "null"],
         [61, 49.293, 9.917, 45.15]),
        ("ibex-results.csv", "value ~ label + (1|participant) + (1|item)", [],
         [64, 52.531, 10.968, 48]),
    ],
)  # fmt: skip
def test_fit_reads_result_files_as_lmertest_fits_them(file, formula, flags, expected, cli):
    fit = cli("fit", DATA / file, "--formula", formula, *flags, "--json")
    effect = fit["fixed_effects"][1]
    found = [fit["n_obs"], effect["estimate"], effect["se"], effect["df"]]
    assert found == pytest.approx(expected, abs=0.006)
    if flags:
        [message] = cli("fit", DATA / file, "--formula", formula, fails=True).splitlines()
        assert "add --missing null" in message


@pytest.mark.parametrize("kind", ["csv", "xlsx", "parquet"])
def test_a_numeric_code_is_missing_in_any_kind_of_file(kind, cli, tmp_path):
    rows = trials()[0].astype({"rt": float})
    rows.loc[:4, "rt"] = -99
    getattr(rows, f"to_{kind.replace('xlsx', 'excel')}")(file := tmp_path / f"t.{kind}")
    fit = cli("fit", file, "--formula", "rt ~ condition + (1|item)", "--missing", "-99", "--json")
    assert fit["n_obs"] == 283 and any("5 in rt" in each for each in fit["messages"])


def test_ibex_lines_take_the_headings_of_their_own_kind(tmp_path):
    (file := tmp_path / "results").write_bytes(
        b"#\r\n# Results on Monday.\r\n# USER AGENT: Mozilla/5.0 (X11; Linux, x86)\r\n#\r\n"
        b"# Columns below this comment are as follows:\r\n"
        b"# 1. Time.\r\n# 2. Item number.\r\n# 3. Word.\r\n# 4. Reading time.\r\n"
        b'10,1,"Well%2C,310\r\n10,1,go,NULL\r\n'
        b"# The lines below this comment are in groups of 2.\r\n#\r\n"
        b"# Line 1:\r\n#     Col. 1: Time.\r\n#     Col. 2: Item number.\r\n#     Col. 3: Word.\r\n"
        b"# Line 2:\r\n#     Col. 1: Time.\r\n#     Col. 2: Item number.\r\n"
        b"#     Col. 3: Answer.\r\n"
        b"11,2,a\r\n11,2,7\r\n11,3,b\r\n11,3,5\r\n"
    )
    sheet = read_sheet(file, ["reading time", "answer"])
    assert sheet.row_numbers == [10, 11, 22, 23, 24, 25]
    assert sheet.columns["word"] == ['"Well,', "go", "a", "", "b", ""]
    assert sheet.columns["answer"] == ["", "", "", "7", "", "5"]
    assert sheet.columns["reading_time"] == ["310"] + [""] * 5


@pytest.mark.slow
def test_a_study_sets_people_beside_the_model_as_lmertest_would_test_them(tmp_path):
    rows, _ = trials(people=40)
    rows["rating"] = (900 - rows["rt"]) / 100
    study = {"surprisal": {"models": "pythia-70m", "region": "verb"}, "analysis": {"items": "item"}}
    project = project_of(tmp_path, rows, study, response="rating", direction="opposite")
    project.environment["COLUMNS"] = "200"
    assert re.search(r"bad < good \(people\)\n.*People's .*\n +Supported", project.run())
    folder = tmp_path / "results/studies/toy"
    fits = json.loads((folder / "fits.json").read_text())["people_fits"]
    [comparison], [claim] = fits["comparisons"], fits["analyses"][0]["claims"]
    assert comparison["expected"] == -1 and len(comparison["effects"]) == 12
    for file in (each for each in folder.rglob("*") if each.is_file()):
        assert b"SECRET" not in file.read_bytes() and b"example.org" not in file.read_bytes()
    page = (folder / "report.html").read_text()
    assert "The model beside people" in page and f"{comparison['reliability'] ** 0.5:.2f}" in page

    rows["bad"] = (rows["condition"] == "bad") * 1
    rows.to_csv(tmp_path / "r.csv")
    maximal = "rating ~ bad + (1 + bad | worker) + (1 + bad | item)"
    call = f"cat(coef(summary(lmerTest::lmer({maximal}, read.csv('r.csv'))))[2, 1:3])"
    expected = list(map(float, rscript(tmp_path, "-e", call).split()))
    assert [claim["estimate"], claim["se"]] == pytest.approx(expected[:2], rel=0.05)
    rscript(folder, "-e", "source('paper/refit-people.R'); write.csv(claims, 'claims.csv')")
    [theirs] = pd.read_csv(folder / "claims.csv").to_dict("records")
    for name in ("estimate", "se", "df"):
        assert claim[name] == pytest.approx(theirs[name], rel=0.01)

    project.write("studies/toy/rt.csv", rows[1:].to_csv(index=False))
    assert jobs_in(project.run()) == {
        f"{n}/toy" for n in ("collect_people", "fit_models", "report_study")
    }


@pytest.mark.slow
def test_gpt2_gives_the_published_garden_path_results():
    if not SAP.is_dir():
        pytest.skip("needs ../shared/stimuli/sap")
    items = pd.read_csv(SAP / "items_ClassicGP.pivot.csv", index_col=0).reset_index(drop=True)
    targets = {"0": {"position": "disambPosition_0idx", "counts_from": 0}}
    words = Prober("gpt2").surprisal(items, False, leading_space=True, targets=targets)
    # There, a punctuation mark is part of its word.
    is_new = words["word"].str.contains(r"\w")
    ours = words.groupby(is_new.cumsum().to_numpy())["surprisal"].sum()
    published = pd.read_csv(SAP / "items_ClassicGP.gpt2.csv")
    assert np.abs(ours.to_numpy() - published["sum_surprisal_base2"]).max() < 0.01

    kinds = "NPS", "NPZ", "MVRR"
    stated = [{"claim": f"{kind}_AMB > {kind}_UAMB", "for_each": "region"} for kind in kinds]
    model = judge(words, stated, "item", "surprisal")
    assert model.verdicts["estimate"].tolist() == pytest.approx([2.352, 6.910, 2.828], abs=1e-3)
    effects = {"coef": {f"GPE_{kind}": f"{kind}_AMB - {kind}_UAMB" for kind in kinds}}
    times = pd.read_csv(SAP / "human-effects-by-item.csv").rename(columns={"ROI": "region"})
    found = model.compare(judge(times, stated, "item", "mean", effects=effects)).table
    assert found[found["people_at"] != "2"]["r"].tolist() == pytest.approx(
        [0.05, 0.57, 0.50, 0.36, -0.11, -0.08], abs=0.005
    )


def test_participants_baselines_are_no_part_of_an_items_effect():
    """In a Latin square, where each of an item's conditions has other readers."""
    draw = np.random.default_rng(0)
    effects, baselines = draw.normal(60, 30, 16), draw.normal(0, 150, 40)
    trials = pd.DataFrame([(i, p) for i in range(16) for p in range(40)], columns=["item", "who"])
    trials["condition"] = np.where((trials["item"] + trials["who"]) % 2, "a", "b")
    is_first = trials["condition"] == "a"
    trials["rt"] = 800 + effects[trials["item"]] * is_first + draw.normal(0, 40, len(trials))
    perfect = trials.assign(bits=effects[trials["item"]] * is_first + 1)
    model = judge(
        perfect.drop_duplicates(["item", "condition"])[["item", "condition", "bits"]],
        "a > b",
        "item",
        "bits",
    )
    alike, unlike = (
        model.compare(judge(own, "a > b", ["item", "who"], "rt")).table.iloc[0]
        for own in (trials, trials.assign(rt=trials["rt"] + baselines[trials["who"]]))
    )
    assert [unlike["r"], unlike["ceiling"]] == pytest.approx([alike["r"], alike["ceiling"]])
    assert unlike["r"] == pytest.approx(unlike["ceiling"], abs=0.1)


def test_a_comparison_says_when_its_outcome_or_its_r_means_little():
    rows, effects = trials()
    model = ITEMS.assign(bits=np.ravel([np.zeros(12), effects / 10], "F"))
    of_model, rows["rating"] = judge(model, "bad > good", "item", "bits"), -rows["rt"]

    def notes(table, claim):
        return " ".join(of_model.compare(judge(table, claim, ["worker", "item"], "rating")).notes)

    assert "give both claims a direction" in notes(rows, "bad != good")
    assert notes(rows, "bad < good") == ""
    by_cell = rows.groupby(["item", "condition"])["rating"].transform("mean")
    alike = rows.assign(rating=rows["rating"] - by_cell - 50 * (rows["condition"] == "bad"))
    assert "r says nothing about the model" in notes(alike, "bad < good")
