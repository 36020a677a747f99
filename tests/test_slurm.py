"""The small study on a real one-node SLURM, with a fake GPU."""

import os
import re
import shutil
import subprocess

import pytest
import yaml
from support import ROOT, Project, assert_same_tables, condition_file, need

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("one set of ports")]

# Polling this often suits a test, not a real cluster.
OPTIONS = (
    "--profile=slurm", "--slurm-status-command=squeue", "--seconds-between-status-checks=1",
    "--slurm-init-seconds-before-status-checks=1", "--slurm-no-account", "--retries=0",
)  # fmt: skip


@pytest.fixture
def cluster(tmp_path_factory):
    need(shutil.which("slurmctld") and os.geteuid() == 0, "root, and Debian's slurm-wlm")
    folder = tmp_path_factory.mktemp("slurm")
    subprocess.run([ROOT / "tests/slurm-node", "start", folder], check=True)
    yield {"SLURM_CONF": f"{folder}/slurm.conf", "PATH": f"{folder}/bin:{os.environ['PATH']}"}
    subprocess.run([ROOT / "tests/slurm-node", "stop", folder], check=True)


def run_on(cluster, project, **gpu_jobs):
    """What SLURM was asked for, one line per job."""
    profile = yaml.safe_load((ROOT / "profiles/slurm/config.yaml").read_text())
    profile["set-resources"]["embed"].update(gpu_jobs)  # train_probe shares this mapping
    project.write("slurm/config.yaml", yaml.safe_dump(profile))
    project.environment = cluster
    project.run(*OPTIONS)
    command = ["scontrol", "--oneliner", "show", "jobs"]
    return subprocess.check_output(command, env=os.environ | cluster, text=True).splitlines()


def test_gpu_jobs_ask_for_one_gpu_and_short_jobs_are_grouped(cluster, finished, tmp_path):
    project = Project.create(tmp_path / "project")
    jobs = run_on(cluster, project, slurm_partition="accelerated", gpu_model="fake")
    on_gpu = [job for job in jobs if re.search(r"Comment=rule_(embed|train_probe)", job)]
    assert len(on_gpu) == 5  # four corpora at one layer, and one probe
    for job in jobs:
        assert "JobState=COMPLETED" in job or "JobState=COMPLETING" in job
        assert ("TresPerJob=gres:gpu:fake:1" in job) == (job in on_gpu) == ("gres" in job)
        assert ("Partition=accelerated" in job) == (job in on_gpu)
        assert "fetch_" not in job
        assert re.search(r"TimeLimit=00:[1-5]\d:00", job)
    # Two reading groups, scoring, evaluation, and table + fit + report.
    assert len(jobs) - len(on_gpu) == 5
    assert_same_tables(project, finished)


@pytest.mark.thorough
def test_a_cluster_without_gpus(cluster, project):
    project.study(probes=[{"model": "bert-tiny", "layers": [1], "treebank": "toy", "rank": 8}])
    jobs = run_on(cluster, project, gpu=0)
    assert any("rule_train_probe" in job for job in jobs)
    assert not any("gres" in job for job in jobs)
    assert set(project.table()["rank"]) == {8}


@pytest.mark.thorough
def test_gres_replaces_gpus_and_the_job_turns_to_its_gpu(cluster, project):
    project.study(probes=[{"model": "bert-tiny", "layers": [1], "treebank": "toy", "rank": 8}])
    project.write("studies/toy/Near.yaml", condition_file("beside the dog"))
    jobs = run_on(cluster, project, gres="gpu:fake:1")
    on_gpu = [job for job in jobs if re.search(r"Comment=rule_(embed|train_probe)", job)]
    assert len(on_gpu) == 2
    assert all("TresPerNode=gres:gpu:fake:1" in job and "TresPerJob" not in job for job in on_gpu)
    # The GPU is a fake, so the job can only say that it tried it.
    logs = project.folder / "results/logs"
    tried = [log for log in logs.rglob("*.log") if "A GPU is there" in log.read_text()]
    assert {log.relative_to(logs).parts[0] for log in tried} == {"embed", "train_probe"}
