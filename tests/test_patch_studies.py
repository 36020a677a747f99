"""Patching as a key of study.yaml: its check, its jobs, and what an edit reruns."""

import json

import pandas as pd
import pytest
import yaml
from support import ROOT, Project, condition_file, jobs_in

from treeprobe import Prober

AGREEMENT = pd.read_csv(ROOT / "studies/patch-agreement/items.csv")[:12]
PATCHING = {
    "model": "pythia-70m",
    "swaps": [["one", "many"], ["many", "one"]],
    "sites": ["subject", "noun"],
    "continuation": "next",
}


def study_in(folder, stimuli=AGREEMENT, patching=(), **keys):
    project = Project(folder)
    project.write("config.yaml", "studies: [toy]")
    project.write("studies/toy/items.csv", stimuli.to_csv(index=False))
    content = {
        "stimuli": "items.csv",
        "patching": {k: v for k, v in (PATCHING | dict(patching)).items() if v},
        **keys,
    }
    project.write("studies/toy/study.yaml", yaml.safe_dump(content))
    return project


@pytest.mark.parametrize("name", ["patch-agreement", "patch-filler-gap"])
def test_the_shipped_studies_pass_their_check(name, cli):
    printed = cli("check", ROOT / "studies" / name)
    assert "Patching has 40 items" in printed and "Warning" not in printed


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (
            {"stimuli": AGREEMENT.drop(2)},
            "items.csv, row 4: item 2 has no sentence in the condition one",
        ),
        ({"patching": {"sites": "verb"}}, "key patching: no mark or region is called 'verb'"),
        ({"patching": {"model": "bert-base-cased"}}, "does not read from left to right"),
        ({"patching": {"parts": ["probe", "random"]}}, "leave out 'random'"),
        ({"patching": {"sites": "subject", "layers": 6}}, "can reach the odds of next"),
        (
            {"hypotheses": ["one > many"]},
            "key hypotheses[1]: 'one' is no site, layer, part or swap",
        ),
        ({"hypotheses": [{"claim": "effect > 0", "layer": 1, "region": "noun"}]}, "and no 'layer'"),
        (
            {"surprisal": True, "hypotheses": ["effect > 0"]},
            "{claim: effect > 0, measure: patching}",
        ),
        ({"analysis": {"formula": "effect ~ condition"}}, "this study has only patching"),
    ],
)
def test_the_check_finds_a_fault_with_no_model(options, message, tmp_path, cli):
    study_in(tmp_path, **options)
    assert message in cli("check", tmp_path / "studies/toy", fails=True)


def test_an_item_of_a_template_is_its_words(tmp_path, cli):
    patching = {
        "swaps": [["Near", "Far"]],
        "sites": "subject",
        "continuation": None,
        "region": "verb",
    }
    project = study_in(tmp_path, patching=patching, conditions=["Near", "Far"])
    project.study(stimuli="")
    project.write("studies/toy/Near.yaml", condition_file("near us"))
    project.write("studies/toy/Far.yaml", condition_file("far from us"))
    cli("check", tmp_path / "studies/toy")
    project.write("studies/toy/Far.yaml", condition_file("far from us", ["chef", "cow"]))
    fault = cli("check", tmp_path / "studies/toy", fails=True)
    assert "item cow / sees has no sentence in the condition Near" in fault


@pytest.mark.slow
def test_a_study_gives_the_effects_of_a_notebook_and_reruns_only_an_edited_item(tmp_path):
    claims = [
        {"claim": "effect > 0", "measure": "patching"},
        {"claim": "probe > random", "site": "noun", "layer": 5},
        {"claim": "one > many", "region": "subject"},
    ]
    patching = {"layers": [0, 5], "parts": ["whole", "probe"], "rank": 8}
    project = study_in(tmp_path, patching=patching, surprisal="pythia-70m", hypotheses=claims)
    project.environment["COLUMNS"] = "200"
    output = project.run("--cores", "2", "--resources", "gpu=0")
    assert "at noun, layer 5" in output and "surprisal at “subject”" in output.lower()
    folder, log = tmp_path / "results/studies/toy", tmp_path / "results/logs/patch_vectors/toy.log"
    assert "Beside random subspaces" in (folder / "report.html").read_text()
    fits = json.loads((folder / "fits.json").read_text())
    assert len(fits["patching_fits"]["claims"]) == 5 and len(fits["by_region"]) == 1

    edited = AGREEMENT.replace("pilot", "zookeeper", regex=True)
    project.write("studies/toy/items.csv", edited.to_csv(index=False))
    project.study(hypotheses=claims[:1], surprisal=False)
    project.run("--cores", "2")
    assert "1 of 6 items went through the model" in log.read_text()
    expected = Prober("pythia-70m").patch(
        edited,
        sites=PATCHING["sites"],
        layers=[0, 5],
        part=patching["parts"],
        rank=8,
        continuation="next",
    )
    pd.testing.assert_frame_equal(project.table("patching"), expected, atol=0.01, check_dtype=False)
    project.study(hypotheses=["subject > noun"])
    assert jobs_in(project.run("--dry-run")) == {
        "check_design/toy",
        "fit_models/toy",
        "report_study/toy",
    }
