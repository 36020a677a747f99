"""The package outside its checkout."""

import os
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest
from support import ROOT, Project, jobs_in

from treeprobe._internal.project.paths import WORKFLOW


def test_init_never_overwrites(tmp_path, cli):
    (tmp_path / "config.yaml").write_text("mine")
    assert "config.yaml exists" in cli("init", tmp_path, fails=True)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


@pytest.mark.slow
def test_an_installed_wheel_gives_a_report_and_reinstalling_reruns_nothing(tmp_path):
    pip = [sys.executable, "-m", "pip", "--quiet"]
    subprocess.run([*pip, "wheel", "--no-deps", "--wheel-dir", tmp_path, ROOT], check=True)
    environment = tmp_path / "my env"
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", environment], check=True)
    # The dependencies come from the tests' environment. Its .pth files, and so the checkout, don't.
    [packages] = environment.glob("lib/*/site-packages")
    (packages / "dependencies.pth").write_text(sysconfig.get_path("purelib"))
    install = [*pip, "--python", environment / "bin/python", "install", "--no-deps"]
    install += ["--ignore-installed", *tmp_path.glob("*.whl")]
    subprocess.run(install, check=True)

    command = environment / "bin/treeprobe"
    subprocess.run([command, "init", "new"], cwd=tmp_path, check=True)
    project = Project(tmp_path / "new", command=(command, "run"))
    output = project.run("--printshellcmds")
    assert f"{ROOT}{os.sep}scripts" not in output
    assert len(project.table(study="example")) == 64
    assert (project.folder / "results/studies/example/report.html").is_file()
    assert (project.folder / "profiles/slurm/config.yaml").is_file()
    for part in ("envs/*.txt", "probes/*.safetensors", "studies/*/study.yaml"):
        installed = Path(packages, "treeprobe/workflow").glob(part)
        assert len(list(installed)) == len(list(WORKFLOW.glob(part))) > 0

    subprocess.run(install, check=True)
    assert jobs_in(project.run()) == set()
