"""treeprobe replaces only its own files, and leaves no old result that could pass for new."""

import json
import shutil
import subprocess

import pytest
from designs import probed_rows
from suites import minimal_pairs
from support import Project, condition_file, kill_when

import treeprobe
from treeprobe import TreeprobeError
from treeprobe._internal.probes.probe import Probe
from treeprobe._internal.storage.own_files import LIST, replacing, write_own

RESULTS = "results/studies/toy"


def files_in(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture(scope="module")
def result():
    return treeprobe.judge(probed_rows(0.3), ["B > A"], items=["verb"])


@pytest.mark.parametrize(
    "name", ["r.html", "paper/references.bib", pytest.param("paper", marks=pytest.mark.slow)]
)
def test_a_report_never_replaces_a_file_of_the_users(tmp_path, result, name):
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).write_text("mine")
    with pytest.raises(TreeprobeError, match=f"{name}.*Nothing was written"):
        result.report(tmp_path / "r.html", files=tmp_path)
    assert files_in(tmp_path) == {tmp_path / name: b"mine"}


@pytest.mark.slow
def test_a_report_replaces_an_earlier_one_even_if_that_kept_no_list(tmp_path, result):
    result.report(tmp_path / "r.html", files=tmp_path)
    (mine := tmp_path / "paper/draft.tex").write_text("mine")
    names = set(files_in(tmp_path))
    for path in tmp_path.rglob(LIST):
        path.unlink()
    (tmp_path / "figures/means-pair2.pdf").write_text("of another study")
    result.report(tmp_path / "r.html", files=tmp_path)
    assert (set(files_in(tmp_path)), mine.read_text()) == (names, "mine")


def test_files_that_are_not_written_again_go(tmp_path):
    (tmp_path / "mine.csv").write_text("mine")
    for names in (["a.csv", "b.csv"], ["b.csv"]):
        with replacing(tmp_path):
            for name in names:
                write_own(tmp_path / name, b"ours")
    assert {path.name for path in tmp_path.iterdir()} == {"mine.csv", "b.csv", LIST}


@pytest.mark.slow
def test_distances_go_when_the_study_no_longer_has_pairs(project):
    results = project.folder / RESULTS
    for name in ("notes.txt", "figures/mine.pdf", "conditions/Near/mine.parquet"):
        project.write(f"{RESULTS}/{name}", "mine")
    [table] = results.glob("conditions/Near/bert-tiny*")
    (results / "conditions/Near-first-try").mkdir()
    for copy in ("Near/backup.parquet", f"Near-first-try/{table.name}"):
        shutil.copy(table, results / "conditions" / copy)
    study = "conditions: [Near, Behind]\nsurprisal: bert-tiny"
    project.write("studies/toy/study.yaml", study)
    project.write("studies/toy/Near.yaml", condition_file("near a dog"))
    before, vectors = files_in(results), files_in(project.folder / "results/vectors")
    project.run("--dry-run")
    assert files_in(results) == before
    project.write(f"{RESULTS}/surprisal.parquet", "mine")
    assert "surprisal.parquet already exists, and treeprobe did not" in project.run(fails=True)
    (results / "surprisal.parquet").unlink()
    assert "Removed what was out of date" in project.run()
    after = files_in(results)
    unchanged = {path.name for path, content in after.items() if before.get(path) == content}
    mine = {"notes.txt", "mine.pdf", "mine.parquet", "backup.parquet", table.name}
    assert unchanged - {LIST, "references.bib"} == mine
    assert not list(results.rglob("distances.*")) and not table.exists()
    assert files_in(project.folder / "results/vectors") == vectors


@pytest.mark.thorough
@pytest.mark.slow
def test_a_summary_goes_when_one_study_is_left(tmp_path):
    project = Project(tmp_path)
    for name in ("one", "two"):
        project.write(f"{name}.jsonl", minimal_pairs())
    project.write("config.yaml", "studies: [one.jsonl, two.jsonl]\nsurprisal: {models: bert-tiny}")
    project.run()
    assert (tmp_path / "results/summary/tables/accuracy.csv").is_file()
    project.config(studies=["one.jsonl"])
    project.write("one.jsonl", minimal_pairs().replace("chef", "cook"))
    assert "does not list them: results/studies/two" in project.run()
    assert not (tmp_path / "results/summary").exists()
    assert (tmp_path / "results/studies/two/report.html").is_file()


@pytest.mark.slow
def test_of_all_layers_the_verdict_rests_on_the_best(project):
    project.study(probes=[{"model": "bert-tiny", "layers": "all", "treebank": "toy", "rank": 16}])
    project.run()
    probes = {path.stem: Probe.load(path) for path in project.folder.glob("results/probes/*.saf*")}
    best = max(probes, key=lambda name: probes[name].provenance["dev_score"]["uuas"])
    assert len(probes) == 3 and "layer0" not in best
    fits = json.loads((project.folder / RESULTS / "fits.json").read_text())
    assert fits["analyses"][0]["probe"] == best
    page = (project.folder / RESULTS / "report.html").read_text("utf-8")
    assert f"rest on <b>layer {probes[best].encoding.layer}</b>" in page
    project.study(probes=[{"model": "bert-tiny", "layers": [1], "treebank": "toy", "rank": 16}])
    project.run()
    assert len(list((project.folder / RESULTS).glob("[cb]*/*/*.parquet"))) == 2


@pytest.mark.thorough
@pytest.mark.slow
def test_a_run_that_is_killed_as_a_job_starts_is_noticed(project):
    shutil.rmtree(logs := project.folder / "results/logs/fit_models")
    project.study(hypotheses=["Behind > Near"])
    kill_when(project, logs.exists)
    assert "The last run was cut off" in project.run()
    assert "cut off" not in project.run()


@pytest.mark.slow
def test_a_disk_that_holds_the_whole_project_fills_with_no_traceback(finished, tmp_path):
    if subprocess.run(["mount", "-t", "tmpfs", "-o", "size=20m", "none", tmp_path]).returncode:
        pytest.skip("needs the right to mount a small file system")
    try:
        project = finished.copy(tmp_path / "project")
        shutil.rmtree(project.folder / RESULTS)
        subprocess.run(["dd", "if=/dev/zero", f"of={tmp_path}/full", "bs=4k"], capture_output=True)
        assert "Error: The disk is full" in project.run(fails=True)[-500:]
    finally:
        subprocess.run(["umount", tmp_path], check=True)
