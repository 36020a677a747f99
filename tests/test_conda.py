"""The small study under --sdm conda, from a host with only the planner's needs."""

import os
import re
import shutil
import subprocess
import sys
import tomllib

import pytest
import yaml
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from support import ROOT, Project, assert_same_tables, need

ENVIRONMENTS = sorted(ROOT.glob("envs/*.yaml"))


@pytest.mark.parametrize("path", ENVIRONMENTS, ids=lambda path: path.stem)
def test_each_environment_is_exact_and_agrees_with_its_pin_file(path):
    pins = path.with_suffix(".linux-64.pin.txt").read_text()
    for spec in yaml.safe_load(path.read_text())["dependencies"]:
        name, version, *_ = spec.split("=")
        assert re.search(rf"/{re.escape(name)}-{re.escape(version)}-.*#[0-9a-f]{{32}}", pins), spec


@pytest.mark.parametrize("path", ENVIRONMENTS, ids=lambda path: path.stem)
def test_each_environment_meets_the_packages_requirements(path):
    pins = path.with_suffix(".linux-64.pin.txt").read_text()
    found = dict(re.findall(r"/([\w.-]+)-([^-/]+)-[^-/]+#", pins))
    if (script := path.with_suffix(".post-deploy.sh")).exists():
        added = re.findall(r"([\w-]+)==(\S+)", script.read_text())
        assert {f"{n}=={v}" for n, v in added} <= set((ROOT / "envs/pip.txt").read_text().split())
        found |= added
    versions = {canonicalize_name(name).replace("pytorch", "torch"): v for name, v in found.items()}
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    for wanted in map(Requirement, project["dependencies"]):
        assert wanted.name not in versions or versions[wanted.name] in wanted.specifier, wanted
    if "torch" in versions:
        assert {"transformers", "sentencepiece", "protobuf"} <= set(versions)


@pytest.mark.thorough
@pytest.mark.slow
def test_conda_agrees_with_pip_and_borrows_nothing_from_the_host(finished, tmp_path):
    need(shutil.which("conda"), "conda on PATH")
    host = tmp_path / "host"
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", host], check=True)
    subprocess.run(
        [sys.executable, "-m", "pip", "--python", host / "bin/python", "install", "--quiet",
         "--no-compile", "--constraint", ROOT / "envs/pip.txt", "snakemake", "pydantic",
         "filelock"],
        check=True,
    )  # fmt: skip
    project = Project.create(tmp_path / "project")
    # A job that saw the host's path would import this in place of its own pyarrow.
    project.write("poison/pyarrow.py", "raise SystemExit('borrowed from the host')")
    project.environment = {"PYTHONPATH": str(project.folder / "poison")}
    project.command = (host / "bin/snakemake", "--snakefile", ROOT / "Snakefile", "--cores", "2")
    prefix = os.environ.get("SNAKEMAKE_CONDA_PREFIX", tmp_path / "envs")
    output = project.run("--sdm", "conda", "--conda-prefix", prefix)
    assert "Failed to install conda environment from pin file" not in output
    assert_same_tables(project, finished, rtol=1e-3, atol=1e-4)
