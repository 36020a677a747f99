"""A project that the last release ran, under this code."""

import io
import re
import shutil
import subprocess
import tarfile

import pytest
from support import ROOT, Project, assert_same_tables, jobs_in, toy_treebank

from treeprobe._internal.probes.probe import Probe

RELEASE = "6fe8dc1"
ADDED_COLUMNS = {"distances": ["placebo_words"]}  # since that release
pytestmark = [pytest.mark.slow, pytest.mark.thorough, pytest.mark.xdist_group("upgrade")]


@pytest.fixture(scope="module")
def earlier(tmp_path_factory):
    """With a second probe that has an added source."""
    folder = tmp_path_factory.mktemp("earlier")
    found = subprocess.run(["git", "archive", RELEASE], cwd=ROOT, capture_output=True)
    if found.returncode:
        pytest.skip(f"needs the commit {RELEASE}")
    with tarfile.open(fileobj=io.BytesIO(found.stdout)) as archive:
        archive.extractall(folder / "code", filter="data")
    project = Project.create(folder / "project")
    project.write("more.conllu", toy_treebank(30, 2))
    banks = {
        "toy": {"train": "train.conllu", "dev": "dev.conllu"},
        "more": {"train": "more.conllu"},
    }
    project.config(treebanks=banks | {"both": {"sources": ["toy", "more"]}})
    probe = {"model": "bert-tiny", "layers": [1], "rank": 16}
    project.study(probes=[probe | {"treebank": name} for name in ("toy", "both")])
    project.environment = {"PYTHONPATH": str(folder / "code")}
    project.output = project.run("--printshellcmds")
    return project


def test_it_keeps_its_vectors_and_probes_and_gives_the_same_tables(earlier, tmp_path):
    project = earlier.copy(tmp_path / "project")
    output = project.run()
    assert output.count("Not trained again") == 2
    assert set(re.findall(r"(\d+) of \d+ sentences went through", output)) == {"0"}
    assert_same_tables(project, earlier, added=ADDED_COLUMNS)
    assert jobs_in(project.run("--dry-run")) == set()


@pytest.mark.parametrize(
    "change", [{"storage": "float16"}, {"training": {"epochs": 10, "learning_rate": 0.02}}], ids=str
)
def test_a_probe_whose_settings_changed_with_the_upgrade_is_trained_again(
    earlier, tmp_path, change
):
    project = earlier.copy(tmp_path / "project")
    project.config(**change)
    probe = "results/probes/bert-tiny.toy.distance-layer1-rank16-seed0.safetensors"
    assert "Not trained again" not in project.run(probe)
    before, after = (Probe.load(each.folder / probe).projection for each in (earlier, project))
    assert (before != after).any()


def test_its_commands_still_run_with_their_flags(earlier, tmp_path):
    project = earlier.copy(tmp_path / "project")
    shutil.rmtree(project.folder / "results")
    commands = re.findall(r"Shell command: (.*launch.py .*)", earlier.output)
    script = "\n".join(commands).replace(earlier.environment["PYTHONPATH"], str(ROOT))
    assert "--rank 16" in script and "--settings" not in script
    subprocess.run(["bash", "-ec", script], cwd=project.folder, check=True)
    assert_same_tables(project, earlier, added=ADDED_COLUMNS)
    assert (project.folder / "results/studies/toy/report.html").is_file()
