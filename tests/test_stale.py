"""No stale result: whatever has happened to a project, a run ends with a clean run's results."""

import contextvars
import json
import os
import random
import re
import shutil
import subprocess
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow.parquet as pq
import pytest
import yaml
from jobs import condition, edit_condition
from support import NOUNS, VERBS, Project, assert_same_tables, jobs_in

from treeprobe._internal.probes.probe import Probe
from treeprobe._internal.project.project import Project as Plan
from treeprobe._internal.running.locks import locked
from treeprobe._internal.storage.stamps import write_record
from treeprobe._internal.workflow.script_flags import Input, Output, run_script

# Set it to try more seeds than CI does.
SEEDS = range(int(os.environ.get("TREEPROBE_SEEDS", 2)))
RESULTS = "results/studies/toy"


def redate(project, date_of):
    for path in sorted(project.folder.rglob("*")):
        os.utime(path, (date := date_of(path), date))


@pytest.mark.parametrize("offset", [0, 86_400], ids=["one date", "dates ahead"])
def test_an_edit_is_noticed_without_snakemakes_records_or_any_date(project, offset):
    edit_condition(project)
    shutil.rmtree(project.folder / ".snakemake")
    now = time.time()
    redate(project, lambda path: now + offset if "results" in path.parts else now - 100)
    assert jobs_in(project.run("--dry-run")) == condition("Near")


@pytest.mark.slow
def test_an_edit_is_noticed_though_all_between_it_and_the_table_is_deleted(project):
    for folder in (".snakemake", "results/sentences/studies", "results/vectors"):
        shutil.rmtree(project.folder / folder)
    assert jobs_in(project.run("--dry-run")) == set()
    edit_condition(project)
    assert jobs_in(project.run("--dry-run")) >= condition("Near")


def test_a_file_dated_tomorrow_is_read(project):
    edit_condition(project)
    os.utime(project.folder / "studies/toy/Near.yaml", (time.time() + 86_400,) * 2)
    target = "results/sentences/studies/toy/Near/sentences.parquet"
    project.run(target)
    assert "pilot" in pd.read_parquet(project.folder / target)["words"].explode().tolist()


def test_each_file_records_the_identities_of_its_inputs(finished):
    def job_of(name):
        return json.loads((finished.folder / name).read_text())["job"]

    table = pq.read_schema(finished.folder / RESULTS / "distances.parquet").metadata
    identity = json.loads(table[b"treeprobe"])["job"]["identity"].rpartition("-")[2]
    assert job_of(f"{RESULTS}/fits.json")["inputs"]["distances"] == [identity]
    assert identity in (finished.folder / RESULTS / "report.html").read_text()


def test_a_job_whose_input_changes_under_it_leaves_no_file(tmp_path):
    def main(source: Input, copy: Output):
        write_record(copy, "counts", {"text": source.read_text()})
        os.utime(source, (1, 1))

    (tmp_path / "in").write_text("draft")
    flags = [f"--log={tmp_path}/log", f"--source={tmp_path}/in", f"--copy={tmp_path}/out"]
    assert contextvars.copy_context().run(run_script, "copy", main, flags) == 1
    assert "changed while it was being read" in (tmp_path / "log").read_text()
    assert not (tmp_path / "out").exists()


def test_a_second_run_is_refused_and_a_dry_run_is_not(project):
    edit_condition(project)
    with locked(project.folder / "results/.lock"):
        assert "Another run is using this folder" in project.run(fails=True)
        assert jobs_in(project.run("--dry-run")) == condition("Near")


def test_a_study_named_like_a_quick_sample_keeps_its_results_apart(tmp_path, monkeypatch):
    monkeypatch.chdir(Project.create(tmp_path).folder)
    shutil.copytree("studies/toy", "studies/toy-quick")
    plan = Plan(yaml.safe_load(Path("config.yaml").read_text()))
    assert plan.reports(quick=True) == ["results/studies/toy+quick/report.html"]
    assert [plan.study(name).quick for name in ("toy-quick", "toy+quick")] == [False, True]


def save_probe(project, seed):
    projection = np.random.default_rng(seed).normal(0, 0.1, (128, 8)).astype(np.float32)
    encoding = replace(Plan({}).model("bert-tiny").encoding, layer=1)
    Probe(projection, "distance", encoding).save(project.folder / "studies/toy/p.safetensors")


def write_words(project, nouns):
    project.write("studies/toy/words.yaml", json.dumps({"nouns": nouns, "verbs": VERBS}))


def write_condition(project, name, word):
    text = f"The [subject: {{noun}}] {word} the dog [verb: {{verb}}] the [object: cat]."
    slots = {"noun": "nouns", "verb": "verbs"}
    project.write(
        f"studies/toy/{name}.yaml",
        json.dumps({"lists": "words.yaml", "text": text, "slots": slots}),
    )


def with_word_list(folder):
    """A project that trains nothing, and whose conditions share their words."""
    project = Project.create(folder)
    save_probe(project, 0)
    write_words(project, NOUNS)
    for name in ("Near", "Behind"):
        write_condition(project, name, name.lower())
    project.study(probes=[{"file": "p.safetensors"}])
    return project


def assert_as_from_scratch(project, folder):
    project.run()
    clean = Project(folder)
    shutil.copytree(project.folder, folder, ignore=shutil.ignore_patterns("results", ".snakemake"))
    clean.run()
    assert_same_tables(project, clean, rtol=1e-3, atol=1e-5)
    ours, theirs = (each.folder / RESULTS for each in (project, clean))
    for name in ("distances", "verdicts"):
        tables = (pd.read_csv(each / f"tables/{name}.csv") for each in (ours, theirs))
        pd.testing.assert_frame_equal(*tables, rtol=1e-2, atol=1e-4)
    titles = {
        re.search("<h1>.*</h1>", (each / "report.html").read_text())[0] for each in (ours, theirs)
    }
    assert len(titles) == 1
    assert jobs_in(project.run("--dry-run")) == set()


@pytest.mark.thorough
@pytest.mark.slow
def test_a_draft_that_a_run_read_does_not_outlive_its_undoing(tmp_path):
    project = with_word_list(tmp_path / "project")
    process, output = project.start("--cores", "1"), ""
    for line in process.stdout:
        output += line
        if "Finished jobid" in line and "check_design" in line:
            write_words(project, ["draft", *NOUNS])
    process.wait()
    assert "words.yaml changed during the run" in output
    assert "draft" in set(project.table()["noun"])
    write_words(project, NOUNS)
    project.run()
    assert set(project.table()["noun"]) == set(NOUNS)


@pytest.mark.thorough
@pytest.mark.slow
@pytest.mark.parametrize("seed", SEEDS)
def test_after_any_edits_partial_runs_and_copies_the_results_are_a_clean_runs(tmp_path, seed):
    draw, project = random.Random(seed), with_word_list(tmp_path / "0")
    project.run()
    shutil.copytree(project.folder, first := tmp_path / "first")

    def bring_back(folder):
        shutil.copytree(
            first / folder, project.folder / folder, dirs_exist_ok=True, copy_function=shutil.copy
        )

    def delete(folder):
        shutil.rmtree(project.folder / folder, ignore_errors=True)

    edits = [
        lambda: write_words(project, draw.sample([*NOUNS, "pilot", "nurse"], 7)),
        lambda: write_condition(
            project, draw.choice(["Near", "Behind"]), draw.choice(["by", "with"])
        ),
        lambda: save_probe(project, draw.randrange(3)),
        lambda: project.study(
            pairs={"p": {"words": draw.sample(["subject", "verb", "object"], 2)}}
        ),
        lambda: project.study(conditions=draw.sample(["Near", "Behind"], 2)),
        lambda: project.study(hypotheses=[f"Near {draw.choice('<>')} Behind"]),
        lambda: project.study(title=f"Title {draw.random()}"),
        lambda: project.config(storage=draw.choice(["float16", "float32"])),
        lambda: bring_back("studies"),
    ]
    mishaps = [
        lambda: delete(".snakemake"),
        lambda: delete(
            draw.choice(["results/vectors", "results/sentences", f"{RESULTS}/conditions"])
        ),
        lambda: bring_back(draw.choice(["results/sentences", RESULTS, ".snakemake"])),
        lambda: redate(project, lambda path: time.time() - draw.uniform(10, 1000)),
        lambda: redate(project, lambda path: 1e9 if "studies/toy/" in str(path) else 1.1e9),
    ]
    for step in range(1, 4):
        for edit in draw.sample(edits, 2):
            edit()
        project.run("--until", draw.choice(["make_stimuli", "embed", "score_pairs", "fit_models"]))
        subprocess.run(
            ["cp", draw.choice(["-r", "-a"]), project.folder, tmp_path / str(step)], check=True
        )
        project = Project(tmp_path / str(step))
        for mishap in draw.sample(mishaps, 2):
            mishap()
    # The hardest case comes last: no record, and no date, tells of the final edit.
    draw.choice(edits)()
    delete(".snakemake")
    redate(project, lambda path: 1e9)
    assert_as_from_scratch(project, tmp_path / "clean")
