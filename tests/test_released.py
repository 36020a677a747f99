"""Programs that were written against an earlier release."""

import fcntl
import inspect
import json
import pkgutil
import sys
from pathlib import Path

import pandas as pd
import pytest
from designs import probed_rows
from support import ROOT, assert_same_tables
from treeprobe.core.files import read_record
from treeprobe.core.formula import parse_formula
from treeprobe.core.locks import take_lock
from treeprobe.core.parquet import read_table
from treeprobe.core.sentences import read_sentences
from treeprobe.core.vectors import VectorFile
from treeprobe.plan import steps
from treeprobe.plan.config import local_config
from treeprobe.plan.project import Project
from treeprobe.report import verdicts
from treeprobe.report.control_figures import control_figure
from treeprobe.report.page import Page
from treeprobe.report.paper import methods_paragraph, write_paper
from treeprobe.report.study import write_study_report
from treeprobe.report.study_figures import distance_figure
from treeprobe.report.wording import claim_text, contrast_sentence
from treeprobe.scoring.pairs import Pair, score_condition
from treeprobe.stats.analysis import analyse, analyse_study
from treeprobe.stats.collect import collect_distances
from treeprobe.stats.contrasts import compare_conditions
from treeprobe.stats.mixed import fit_mixed
from treeprobe.stats.scrutiny import scrutinise
from treeprobe.stats.verdicts import Claim, ClaimTest, decide

# By name: each parameter, its kind and whether it is optional. A constant has none.
RELEASED = json.loads((ROOT / "tests/data/released-names.json").read_text(encoding="utf-8"))


def fault_of(name, released):
    try:
        thing = pkgutil.resolve_name(name)
    except (ImportError, AttributeError):
        return "is gone"
    if released is None:
        return None
    signature = inspect.signature(thing)
    named = [each for each in released if not each[1].startswith("VAR_")]
    by_place = [own for own, kind, _ in named if kind != "KEYWORD_ONLY"]
    by_name = {own: own for own, kind, _ in named if kind == "KEYWORD_ONLY"}
    try:  # every argument, and then only those that were needed
        bound = signature.bind(*by_place, **by_name).arguments
        signature.bind(**{own: own for own, _, optional in named if not optional})
    except TypeError as error:
        return str(error)
    return next((f"moved {own}" for own in by_place if bound.get(own) != own), None)


def test_every_released_name_takes_its_arguments():
    faults = {name: fault_of(name, released) for name, released in RELEASED.items()}
    assert len(faults) >= 469
    assert {name: fault for name, fault in faults.items() if fault} == {}


def test_that_check_sees_a_lost_name_and_a_changed_argument():
    given = [["table", "POSITIONAL_OR_KEYWORD", False], ["items", "POSITIONAL_OR_KEYWORD", True]]
    assert fault_of("treeprobe:judge", given) == "moved items"
    assert "missing" in fault_of("treeprobe:judge", [["table", "POSITIONAL_OR_KEYWORD", True]])
    assert fault_of("treeprobe.core.words:spans", None) == "is gone"


def test_the_stages_on_files_still_give_the_workflows_results(finished, project, monkeypatch):
    monkeypatch.chdir(project.folder)
    plan, results = Project(local_config()), Path("results/studies/toy")
    for name in ("distances.parquet", "coefficients.parquet", "report.html"):
        (results / name).unlink()
    tables = list(map(Path, steps.collect_distances(plan, "toy").inputs["tables"]))
    for table in tables:
        step = steps.score_pairs(plan, "toy", table.parent.name, table.stem)
        sentences, vectors, probe = map(Path, step.inputs.values())
        pairs = {name: Pair(*pair) for name, pair in step.settings["pairs"].items()}
        labels = step.settings["labels"]
        score_condition(read_sentences(sentences), VectorFile(vectors), probe, pairs, labels, table)
    distances, fits = results / "distances.parquet", results / "fits.json"
    collect_distances(tables, distances, **steps.collect_distances(plan, "toy").settings)
    analyse_study(
        distances, fits, results / "coefficients.parquet", **steps.fit_models(plan, "toy").settings
    )
    assert_same_tables(project, finished)
    page = Page(results / "report.html", results / "figures", results / "tables")
    study = steps.report_study(plan, "toy").settings["study"]
    write_study_report(page, study, results / "design.json", distances, fits, tables)
    assert "Behind ≠ Near" in page.path.read_text(encoding="utf-8")


def test_the_parts_of_a_report_still_take_plain_dicts(finished, tmp_path):
    results = finished.folder / "results/studies/toy"
    [analysis] = read_record(results / "fits.json", "fits")["analyses"]
    page, rows = Page(tmp_path / "r.html", tmp_path, tmp_path), finished.table()
    shares = verdicts.recovered_shares(rows, [analysis])
    across = {"robustness": [analysis["claims"][0] | {"probe": "p", "pair": analysis["pair"]}]}
    found = verdicts.verdict_section(page, analysis, across, shares, ["Near", "Behind"], "")
    assert found["claims"][0]["across"] == {analysis["claims"][0]["verdict"]: 1}
    verdicts.export_verdicts(page, [analysis])
    assert pd.read_csv(tmp_path / "verdicts.csv")["condition"].tolist() == ["Behind"]
    drawn = distance_figure(rows, ["Near", "Behind"], analysis["lines"], [])
    assert len(drawn.axes[0].collections) == 2

    sections = [analysis | found | {"suffix": "", "published": {}, "distance_figure": ""}]
    methods = methods_paragraph(
        sections,
        study={"name": "toy", "conditions": {"Near": {}, "Behind": {}}, "filter": False},
        design=read_record(results / "design.json", "design"),
        probe=read_table(results / "distances.parquet", "distances")[1]["probes"][
            analysis["probe"]
        ],
    )
    assert (
        "96 sentences in 2 conditions" in methods
        and "probe (Hewitt and Manning, 2019) of rank 16" in methods
    )
    write_paper(tmp_path / "paper", sections, methods)
    assert "Behind" in (tmp_path / "paper/verdicts.tex").read_text(encoding="utf-8")


def test_statistics_still_take_and_give_plain_dicts():
    frame, formula = probed_rows(0.3), "squared_distance ~ condition + (1 | verb)"
    found = json.loads(
        json.dumps(analyse(frame, ["A", "B"], formula, False, claims=[Claim("B", "A", 1)]))
    )
    fit = fit_mixed(frame, formula)
    test = ClaimTest(frame, parse_formula(formula), False, "simple", [], [Claim("B", "A", 1)], fit)
    [claim] = test.first_verdicts([4, 5, 6])
    assert [claim] == found["claims"]
    assert (claim_text(claim), claim["verdict"]) == ("B > A", "supported")
    scrutiny = scrutinise(test, [claim], "matrix", {})
    applied = [control for control in scrutiny["controls"] if "rows" in control]
    assert len(control_figure(scrutiny["claims"], applied).axes[0].get_yticks()) == 6
    [contrast], _ = compare_conditions(fit, frame, [("B", "A")], [])
    assert contrast_sentence(contrast, True).startswith("The two words are farther apart in B")
    assert "did not converge" in contrast_sentence(contrast, False)
    assert decide([contrast | {"sign": -1}])[0]["verdict"] == "contradicted"


def test_a_lock_on_an_open_file(tmp_path):
    with (tmp_path / "l").open("a") as first, (tmp_path / "l").open("a") as second:
        fcntl.flock(first, fcntl.LOCK_EX)
        assert (take_lock(second, wait=False), take_lock(first, wait=False)) == (False, True)


@pytest.mark.slow
def test_a_snakefile_on_wiring_still_runs(project):
    project.write(
        "Snakefile",
        "from treeprobe.plan.wiring import Wiring\nplan = Wiring({}, workflow)\n"
        'rule fit_models:\n    input: unpack(plan.inputs("fit_models"))\n'
        '    output: fits="{study}.json", coefficients="{study}.parquet"\n'
        '    params: identity=plan.identity("fit_models"), command=plan.command("fit_models")\n'
        '    log: "{study}.log"\n    shell: "{params.command} {log:q}"\n'
        'wildcard_constraints:\n    study="toy"\n'
        "onstart:\n    plan.on_start()\n",
    )
    project.command = (sys.executable, "-m", "snakemake", "--cores=1")
    project.run("toy.json")
    found = pd.read_parquet(project.folder / "toy.parquet")
    pd.testing.assert_frame_equal(found, project.table("coefficients"))
