"""Studies of surprisal, alone and beside distance, from their files to their reports."""

import json
import re
import sys
from functools import partial
from http.server import SimpleHTTPRequestHandler

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from statsmodels.stats.multitest import multipletests
from suites import minimal_pairs, shared_stimuli, suite
from support import NOUNS, ROOT, Project, jobs_in, rscript, serving

import treeprobe

FORMULAS = "(3;%match%) < (3;%mismatch%)", "(3;%match%) + (5;%match%) > (3;%mismatch%) - 9"
MARKUP = "<b>&"


def fits_of(project, study):
    return json.loads((project.folder / f"results/studies/{study}/fits.json").read_text())


@pytest.fixture(scope="module")
def suites(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("suites"))
    content = json.dumps(suite(FORMULAS)).replace("toy agreement", MARKUP)
    project.write("mine/one.json", content), project.write("mine/two.jsonl", minimal_pairs())
    project.write("config.yaml", "studies: mine\nsurprisal: {models: bert-tiny}")
    project.run()
    return project


def test_a_study_of_surprisal_alone_is_planned_with_no_probe(tmp_path):
    project = Project(tmp_path)
    project.write("mine/two.jsonl", minimal_pairs())
    project.write("config.yaml", "studies: mine\nsurprisal: {models: bert-tiny}")
    rules = {job.split("/")[0] for job in jobs_in(project.run("--dry-run"))}
    assert {"measure_surprisal", "report_study"} <= rules
    assert not {"embed", "train_probe"} & rules


@pytest.mark.slow
@pytest.mark.xdist_group("suites")
def test_a_suites_verdicts_are_paired_tests_and_its_accuracy_counts_items(suites):
    table, fits = suites.table("surprisal", "one"), fits_of(suites, "one")
    bits = table.pivot(index="item", columns=["region", "condition"], values="surprisal")
    sides = [
        (bits["verb", "match"], bits["verb", "mismatch"]),
        (bits["verb", "match"] + bits["end", "match"], bits["verb", "mismatch"] - 9),
    ]
    claims = [claim for each in fits["by_region"] for claim in each["claims"]]
    tests = [stats.ttest_rel(*each).pvalue for each in sides]
    assert [claim["p_holm"] for claim in claims] == pytest.approx(
        multipletests(tests, method="holm")[1]
    )
    right, [accuracy] = sides[0][0] < sides[0][1], fits["surprisal"]["accuracies"]
    assert accuracy["outcomes"] == right.rename(str).to_dict()
    assert accuracy["by_all"] == (right & (sides[1][0] > sides[1][1])).mean()
    regions = bits.drop(columns="sentence", level=0).T.groupby("condition").sum().T
    assert np.allclose(regions, bits["sentence"][regions.columns]) and not bits["adverb"].any(
        axis=None
    )


@pytest.mark.slow
@pytest.mark.xdist_group("suites")
def test_the_workflow_gives_what_prober_gives_and_one_page_sums_up_the_run(suites):
    words = suites.table("word-surprisals/bert-tiny", "two").query("condition == 'bad'")
    direct = treeprobe.Prober("bert-tiny").surprisal([f"The {noun} have left." for noun in NOUNS])
    assert words["surprisal"].tolist() == pytest.approx(direct["surprisal"].tolist(), abs=1e-3)
    summary = (suites.folder / "results/summary/report.html").read_text()
    assert re.findall(r'<h2[^>]*><a href="../studies/(\w+)/report.html"', summary) == ["one", "two"]
    report = (suites.folder / "results/studies/one/report.html").read_text()
    assert "&lt;b&gt;&amp;" in report and MARKUP not in report


@pytest.mark.thorough
@pytest.mark.slow
@pytest.mark.xdist_group("suites")
def test_an_edit_passes_only_its_sentences_through_the_model(suites, tmp_path):
    project = suites.copy(tmp_path / "copy")
    assert not jobs_in(project.run("--dry-run"))
    project.write("mine/two.jsonl", minimal_pairs().replace("dog have", "dog having"))
    output = project.run()
    assert not [job for job in jobs_in(output) if "/one" in job or job.endswith("good")]
    assert re.findall(r"(\d+ of \d+) sentences went through", output) == ["1 of 16"]
    report = (project.folder / "results/studies/one/report.html").read_text()
    assert "t test on one score for each item" in report
    assert "match - mismatch" in rscript(project.folder / "results/studies/one", "paper/refit.R")


@pytest.mark.slow
def test_both_measures_are_corrected_together_and_stand_side_by_side(project):
    rows = [f"{n},The old {noun},near it,behind it,sees,the cat." for n, noun in enumerate(NOUNS)]
    project.write("studies/toy/s.csv", "\n".join(["item,np,near,behind,verb,end", *rows]))
    columns = {name: ["np", name.lower(), "verb", "end"] for name in ("Near", "Behind")}
    project.study(
        stimuli="s.csv",
        conditions=["Bare", "Near", "Behind"],
        layout={
            "regions": ["np", "pp", "verb", "end"],
            "conditions": columns | {"Bare": ["np", "", "verb", "end"]},
        },
        targets={"np": {"vector": "mean"}, "p": {"region": 2, "vector": "first"}},
        pairs={
            "p-verb": {"words": ["p", "verb"], "absent": "Bare"},
            "np-verb": {"words": ["np", "verb"], "expected": {"Bare": 1, "Near": 2, "Behind": 1}},
        },
        analysis={"items": "item", "filter": False},
        surprisal={"region": "verb", "covariate": True},
        hypotheses=[
            {"claim": "Near > Behind", "pair": "np-verb"},
            {"claim": "Bare < Near", "region": ["verb", "end"]},
        ],
    )
    project.run()
    table, fits = project.table(), fits_of(project, "toy")
    assert set(table.query("pair == 'p-verb'")["condition"]) == {"Near", "Behind"}
    rows = table.query("pair == 'np-verb'")
    assert (rows["in_mst"] == (rows["path_length"] == 1 + (rows["condition"] == "Near"))).all()

    from treeprobe._internal.models.vectors import VectorFile
    from treeprobe._internal.probes.probe import Probe

    points = VectorFile(
        project.folder / "results/vectors/bert-tiny/studies/toy/Bare/layer-1.safetensors"
    ).read(0, 1)
    points = (
        points @ Probe.load(next(project.folder.glob("results/probes/*.safetensors"))).projection
    )
    assert rows["squared_distance"].iloc[0] == pytest.approx(
        np.square(points[:3].mean(0) - points[3]).sum(), 1e-4
    )

    claims = [claim for each in fits["analyses"] + fits["by_region"] for claim in each["claims"]]
    families = pd.DataFrame(claims).fillna({"family": ""}).groupby("family")
    assert list(families.groups) == ["", "unclaimed"]
    for _, own in families:
        assert own["p_holm"].tolist() == pytest.approx(multipletests(own["p"], method="holm")[1])
    compared = {
        (c["distance"]["pair"], c["distance"]["condition"], c["surprisal"]["pair"]): c
        for c in fits["surprisal"]["comparisons"]
    }
    assert {("np-verb", "Near", "verb"), ("np-verb", "Bare", "verb + end")} <= set(compared)
    bits = project.table("surprisal").query("region == 'verb'")
    effects = [
        own.pivot(index="item", columns="condition", values=name).eval("Near - Behind")
        for own, name in ((rows, "squared_distance"), (bits, "surprisal"))
    ]
    assert compared["np-verb", "Near", "verb"]["correlation"] == pytest.approx(
        np.corrcoef(effects)[0, 1]
    )
    adjusted = next(
        r
        for r in fits["surprisal"]["adjusted"]
        if (r["pair"], r["condition"]) == ("np-verb", "Near")
    )
    assert adjusted["estimate"] == pytest.approx(stats.linregress(effects[1], effects[0]).intercept)
    report = (project.folder / "results/studies/toy/report.html").read_text()
    assert all(text in report for text in ("Distance beside surprisal", "region by region"))
    assert set(re.findall(r'<b title="(\w+)">', report)) == {"np", "p", "verb", "end"}


@pytest.mark.slow
def test_a_listed_suite_is_fetched_and_gpt2_gives_its_published_outcomes(tmp_path):
    published = pd.read_csv(shared_stimuli() / "syntaxgym/gpt2-published.csv")
    project = Project(tmp_path, command=(sys.executable, "-m", "treeprobe", "run"))
    with serving(partial(SimpleHTTPRequestHandler, directory=shared_stimuli())) as address:
        settings = (ROOT / "docs/syntaxgym.yaml").read_text()
        project.write("config.yaml", f"{settings}mirrors: {{syntaxgym: '{address}/syntaxgym'}}")
        project.config(studies=["syntaxgym/cleft", "syntaxgym/npz_ambig"])
        assert "Warning" not in project.run()
    assert not jobs_in(project.run("--dry-run"))
    for name, own in pd.read_csv(tmp_path / "results/summary/tables/outcomes.csv").groupby("study"):
        assert own["correct"].tolist() == published[published["suite"] == name]["correct"].tolist()
