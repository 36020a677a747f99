"""The whole workflow, through Snakemake, on a small real model."""

import hashlib
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
import torch
import transformers
from jobs import condition, edit_condition
from support import ROOT, Project, assert_same_tables, condition_file, jobs_in

from treeprobe._internal.probes.probe import Probe
from treeprobe._internal.running.locks import locked
from treeprobe._internal.storage.parquet import read_table


def test_the_study_runs_from_stimuli_to_report(finished, hub_model):
    table = finished.table()
    assert table["condition"].value_counts().to_dict() == {"Near": 48, "Behind": 48}
    row = table.iloc[-1]
    assert row["sentence"] == "The farmer behind the dog calls the cat."
    labels = ["pair", "model", "layer", "seed", "linear_distance", "noun", "verb"]
    assert row[labels].tolist() == ["subject-verb", "bert-tiny", 1, 0, 3, "farmer", "calls"]
    assert (table["in_mst"] == (table["path_length"] == 1)).all()

    folder = hub_model("bert-tiny")[0]
    encoded = transformers.AutoTokenizer.from_pretrained(folder)(
        row["sentence"], return_tensors="pt"
    )
    with torch.no_grad():
        output = transformers.AutoModel.from_pretrained(folder)(
            **encoded, output_hidden_states=True
        )
    states = output.hidden_states[1][0].numpy()
    probe = Probe.load(next(finished.folder.glob("results/probes/*.safetensors")))
    expected = (((states[2] - states[6]) @ probe.projection) ** 2).sum()
    assert row["squared_distance"] == pytest.approx(expected, rel=1e-4)
    placebo = (((states[2] - states[1]) @ probe.projection) ** 2).sum()  # "farmer" and "The"
    assert row["placebo_squared_distance"] == pytest.approx(placebo, rel=1e-4)

    means = table.groupby("condition")["squared_distance"].mean()
    effect = finished.table("coefficients").set_index("term").loc["conditionBehind", "estimate"]
    assert effect == pytest.approx(means["Behind"] - means["Near"])

    results = finished.folder / "results/studies/toy"
    page = (results / "report.html").read_text(encoding="utf-8")
    assert f"{abs(effect):.3f}" in page
    assert not re.search(r'(src|href)="(?!data:|#)', page)
    assert (results / "figures/distances.pdf").read_bytes().startswith(b"%PDF")
    assert len(pd.read_csv(results / "tables/distances.csv")) == 96
    assert f"Report: {results}/report.html" in finished.output


@pytest.mark.slow
def test_users_text_stays_text(project):
    name = "=<b>é/$(touch ran) {x} 'q'"
    project.write(
        "studies/toy/{odd} one.yaml", condition_file("near <script>$x_$", ["=cmd", "dog"])
    )
    tree = "[S [subject: a] [VP [verb: b] $c$]]"
    conditions = {
        "Near": {},
        name: {"file": "{odd} one.yaml", "tree": tree, "predictors": {"odd": "no"}},
    }
    project.study(conditions=conditions, title="<script>")
    project.run()
    table = project.table().set_index("condition")
    assert table.loc[name, ["noun", "odd", "node_count"]].iloc[0].tolist() == ["=cmd", "no", 2]
    results = project.folder / "results/studies/toy"
    page = (results / "report.html").read_text(encoding="utf-8")
    assert "<title>&lt;script&gt;" in page and "<script>$x" not in page
    assert page.count("<script") == page.count("</script>")  # only the page's own
    assert "<b>é" not in page
    exported = pd.read_csv(results / "tables/distances.csv")
    assert {f"'{name}", "'=cmd"} <= {*exported["condition"], *exported["noun"]}
    assert not list(project.folder.rglob("ran"))
    assert not jobs_in(project.run("--dry-run"))


@pytest.mark.thorough
@pytest.mark.slow
def test_the_quick_variant_is_a_balanced_sample_of_the_same_rows(project):
    project.study(quick={"per_cell": 2, "cells": "verb"})
    project.run("quick")
    quick = project.table(study="toy-quick")
    assert quick.groupby(["condition", "verb"]).size().tolist() == [2] * 12
    full = project.table().set_index("sentence").loc[quick["sentence"], "squared_distance"]
    assert quick["squared_distance"].tolist() == pytest.approx(full.tolist(), rel=1e-5)


@pytest.mark.thorough
@pytest.mark.slow
def test_full_controls_in_int8_without_final_punctuation(project):
    project.config(controls="full", precision="int8")
    project.write(
        "studies/bare/study.yaml",
        "extends: toy\nfinal_punctuation: false\nhypotheses: [Behind > Near]\n"
        "analysis: {filter: false, placebo: [verb, object]}\n"
        "probes: {model: bert-tiny, layers: 1, treebank: toy, rank: 16, seeds: [0, 1]}\n",
    )
    project.config(studies=["bare"])
    project.run()
    table, results = project.table(study="bare"), project.folder / "results/studies/bare"
    assert table["sentence"].str.endswith("the cat").all()
    assert set(zip(table["model"], table["layer"], strict=True)) == {
        ("bert-tiny", 1), ("bert-tiny", 0),
        *((f"bert-tiny+untrained{n}", 1) for n in ("", 2, 3, 4, 5)),
    }  # fmt: skip
    controls = pd.read_csv(results / "tables/controls.csv")
    assert {"placebo", "layer0", "untrained"} <= set(controls["control"])
    assert "averaged over 2 seeds" in (results / "paper/methods.txt").read_text()
    for name in ("nulls", "controls", "residuals"):
        assert (results / f"figures/{name}.pdf").is_file()
    assert "in int8 precision" in (results / "paper/methods.txt").read_text()
    for name in ("distances", "coefficients"):
        assert '"int8"' in str(read_table(results / f"{name}.parquet", name)[1]).replace("'", '"')
    probes = project.folder.glob("results/probes/*.safetensors")
    assert {Probe.load(path).provenance["precision"] for path in probes} == {"int8"}


def test_a_bad_config_stops_before_any_job(project):
    output = project.run("--config", "devise=cpu", fails=True)
    assert "key devise: unknown key. Did you mean 'device'?" in output
    assert not jobs_in(output)


def test_a_faulty_design_stops_before_any_model_time_and_says_why_last(project):
    project.write("studies/toy/Near.yaml", condition_file("by").replace("[verb:", "[vreb:"))
    output = project.run(fails=True)
    assert not any(job.startswith("embed") for job in jobs_in(output))
    assert re.search(r"Error: .*Near.yaml, template 1: no word is marked 'verb'", output[-500:])


def test_a_sweep_that_cannot_fit_the_disk_is_refused_at_once(project):
    huge = {
        "url": "https://example.org/huge.conllu",
        "sha256": hashlib.sha256().hexdigest(),
        "words": 10**13,
    }
    project.config(
        treebanks={"huge": {"train": huge, "dev": huge}},
        studies=[],
        sweeps={"s": {"models": "bert-tiny", "treebank": "huge"}},
    )
    output = project.run(fails=True)
    assert re.search(r"need 30720000\.00 GB of disk; [\d.]+ GB is free", output)
    assert not jobs_in(output)


@pytest.mark.slow
def test_a_sweep_reports_probes_against_baselines(project):
    sweep = {
        "models": "bert-tiny", "treebank": "toy", "layers": 1, "ranks": 16,
        "tasks": ["distance", "depth"], "baselines": ["linear", "decay0"], "transfer": "other",
    }  # fmt: skip
    files = {"train": "train.conllu", "dev": "dev.conllu"}
    project.config(treebanks={"toy": files, "other": {"test": "dev.conllu"}}, sweeps={"s": sweep})
    project.run()
    best = pd.read_csv(project.folder / "results/sweeps/s/tables/best.csv").fillna(
        {"baseline": "-"}
    )
    scores = best.set_index(["tested", "baseline"])[["uuas", "root_accuracy", "uas"]]
    assert (scores.loc["toy", "-"] > scores.loc["toy", "linear"] + 0.2).all()
    pd.testing.assert_frame_equal(scores.loc["toy"], scores.loc["other"])
    assert "Decay0" in (project.folder / "results/sweeps/s/report.html").read_text(encoding="utf-8")


@pytest.mark.slow
def test_lint_is_clean_and_snakemakes_report_has_captions(project):
    assert "in a good condition" in project.run("--lint")
    project.run("--report", "all.html")
    page = (project.folder / "all.html").read_text(encoding="utf-8")
    for name in ("workflow", "study", "distances", "coefficients"):
        words = re.findall(r"[A-Za-z ]{20,}", (ROOT / f"rules/captions/{name}.rst").read_text())
        assert words[0].strip() in page


@pytest.mark.slow
def test_another_workflow_can_use_this_one_as_a_module(project):
    project.use_as_module()
    project.study(analysis={"formula": "squared_distance ~ 1", "filter": False})
    shutil.rmtree(project.folder / ".snakemake")
    with locked(project.folder / "results/.lock"):
        assert "Another run is using this folder" in project.run("mine", fails=True)
    assert "rule treeprobe_fit_models" in project.run("mine")
    assert pd.read_parquet(project.folder / "copy")["term"].tolist() == ["(Intercept)"]


@pytest.mark.slow
def test_a_module_with_copied_replaced_and_own_rules_plans_the_right_jobs(project):
    project.use_as_module()
    with (project.folder / "Snakefile").open("a") as snakefile:
        snakefile.write(
            "use rule score_pairs from treeprobe as treeprobe_score_pairs with:\n    threads: 2\n"
            "use rule make_stimuli from treeprobe as copy with:\n"
            '    output: sentences="my/{study}/{condition}", counts="my/{study}/{condition}.json"\n'
            '    log: "my/{study}/{condition}.log"\n'
            'rule write:\n    output: "studies/toy/Behind.yaml"\n    shell: "true"\n'
        )
    shutil.rmtree(project.folder / ".snakemake")
    target = "results/studies/toy/report.html"
    assert jobs_in(project.run("--dry-run", target)) == set()
    assert jobs_in(project.run("--dry-run", target, "--forcerun", "write")) == condition("Behind")
    edit_condition(project)
    os.utime(project.folder / "studies/toy/Near.yaml", (1, 1))
    assert jobs_in(project.run("--dry-run", target)) == condition("Near")


@pytest.mark.thorough
@pytest.mark.slow
def test_a_module_with_a_prefix_reads_the_users_files_where_they_are(finished, project):
    project.use_as_module('    prefix: "sub"\n')
    target = "sub/results/studies/toy/report.html"
    assert f"Report: {project.folder / target}" in project.run(target)
    assert_same_tables(Project(project.folder / "sub"), finished)
    assert "Nothing to be done" in project.run(target)


@pytest.mark.slow
def test_a_printed_command_can_be_pasted(finished, project):
    rules = "make_stimuli", "score_pairs", "collect_distances", "fit_models"
    output = project.run("--dry-run", "--printshellcmds", "--forcerun", "make_stimuli")
    commands = re.findall(rf"Shell command: (.* (?:{'|'.join(rules)}) .*)", output)
    assert len(commands) == 6
    assert "--source studies/toy/Near.yaml" in "".join(commands)
    for name in ("distances.parquet", "coefficients.parquet", "conditions"):
        subprocess.run(["rm", "-r", project.folder / "results/studies/toy" / name], check=True)
    subprocess.run(["bash", "-ec", "\n".join(commands)], cwd=project.folder, check=True)
    assert_same_tables(project, finished)


def test_only_settings_rules_jobs_and_the_kind_of_process_are_asked_of_snakemake():
    files = [
        *ROOT.glob("treeprobe/_internal/workflow/*.py"),
        *ROOT.glob("rules/*.smk"),
        ROOT / "Snakefile",
    ]
    code = "".join(path.read_text() for path in files)
    used = set(re.findall(r"(?<![/\w])(?<!_internal\.)_?workflow\.(\w+)", code))
    assert {name for name in used if not name.endswith("_settings")} == {
        "is_main_process", "executor_plugin", "dryrun", "local_exec", "register_resource", "rules",
        "dag", "iocache",
    }  # fmt: skip


def test_imports_flow_one_way_and_planning_is_light():
    subprocess.run(
        [Path(sys.executable).with_name("lint-imports"), "--no-cache"], cwd=ROOT, check=True
    )
    code = (
        "import sys; from treeprobe._internal.workflow.planner import Project;"
        "Project({'studies': 'wh-complements'}); print(*sys.modules)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"torch", "numpy", "pandas", "pyarrow"} & set(loaded)
    code = "import sys, treeprobe; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"pydantic", "numpy", "yaml"} & set(loaded)
