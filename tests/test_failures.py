"""A run that is killed, or meets a full disk or a damaged file, loses nothing."""

import hashlib
import os
import shutil
import subprocess
from http.server import BaseHTTPRequestHandler

import pytest
from support import Project, assert_same_tables, kill_when, serving

from treeprobe._internal.errors import TreeprobeError
from treeprobe._internal.inputs.download import download

VECTORS = "results/vectors/bert-tiny/studies/toy/Near/layer-1.safetensors"
NO_EARLY_STOPPING = """
import sys

if "train_probe" in sys.orig_argv:
    from treeprobe._internal.probes import training

    training.EPOCHS_WITHOUT_IMPROVEMENT = float("inf")
"""


@pytest.mark.thorough
@pytest.mark.slow
def test_killed_in_embedding_and_in_training_it_still_ends_with_identical_tables(
    finished, tmp_path
):
    project = Project.create(tmp_path / "project")
    folder = project.folder / "results/vectors/bert-tiny/treebanks/toy/train"
    kill_when(project, lambda: any(folder.glob(".kept/*/.*.partial")))
    assert not list(folder.rglob("layer-1.safetensors"))

    # The job must still be training when it logs its progress, however fast the machine is.
    project.config(training={"epochs": 10**6})
    (tmp_path / "sitecustomize.py").write_text(NO_EARLY_STOPPING)
    project.environment = {"PYTHONPATH": str(tmp_path)}
    log = project.folder / "results/logs/train_probe/bert-tiny/toy/distance/1/16/0.log"
    kill_when(project, lambda: log.is_file() and "dev_loss" in log.read_text())
    assert not list(project.folder.glob("results/probes/*.safetensors"))

    project.environment = {}
    shutil.copy(finished.folder / "config.yaml", project.folder)
    assert "The last run was cut off" in project.run("--cores", "1")
    assert_same_tables(project, finished)


@pytest.mark.slow
def test_a_full_disk(finished, project):
    folder = project.folder / "results/studies/toy/conditions"
    shutil.rmtree(folder)
    folder.mkdir()
    if subprocess.run(
        ["mount", "-t", "tmpfs", "-o", "size=4k", "none", folder], check=False
    ).returncode:
        pytest.skip("needs the right to mount a small file system")
    try:
        assert (
            "Error: The disk is full" in project.run("--forcerun", "score_pairs", fails=True)[-500:]
        )
        assert not [path for path in folder.rglob("*") if path.is_file()]
    finally:
        subprocess.run(["umount", folder], check=True)
    project.run()
    assert_same_tables(project, finished)


@pytest.mark.slow
def test_a_truncated_embedding_is_named_and_remade(finished, project):
    os.truncate(project.folder / VECTORS, 50_000)
    assert f"Error: {VECTORS}: the file is damaged" in project.run(fails=True)[-600:]
    project.run()
    assert_same_tables(project, finished)


def test_a_corrupt_treebank_download_is_discarded(tmp_path):
    source, output = tmp_path / "served", tmp_path / "out" / "bank.conllu"
    sha256 = hashlib.sha256(b"whole").hexdigest()
    source.write_bytes(b"who")
    with pytest.raises(TreeprobeError, match=f"not {sha256}, and was discarded"):
        download(source.as_uri(), sha256, output)
    assert not list(output.parent.iterdir())
    source.write_bytes(b"whole")
    download(source.as_uri(), sha256, output)
    assert output.read_bytes() == b"whole"


def test_a_download_over_http_with_or_without_a_stated_length(tmp_path):
    class Server(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(404 if self.path == "/gone" else 200)
            if self.path == "/sized":
                self.send_header("Content-Length", "5")
            self.end_headers()
            self.wfile.write(b"whole")

    sha256 = hashlib.sha256(b"whole").hexdigest()
    with serving(Server) as address:
        for name in ("sized", "unsized"):
            download(f"{address}/{name}", sha256, tmp_path / name)
            assert (tmp_path / name).read_bytes() == b"whole"
        with pytest.raises(TreeprobeError, match=r"gone could not be downloaded \(404"):
            download(f"{address}/gone", sha256, tmp_path / "gone")


@pytest.mark.slow
def test_a_treebank_by_url_is_fetched_and_fetched_again_if_damaged(project):
    source = project.folder / "dev.conllu"
    sha256 = hashlib.sha256(source.read_bytes()).hexdigest()
    project.config(
        studies=[], treebanks={"web": {"dev": {"url": source.as_uri(), "sha256": sha256}}}
    )
    project.write(f"results/downloads/{sha256}.conllu", "cut sho")
    target = "results/sentences/treebanks/web/dev/sentences.parquet"
    assert "It has been removed; run again" in project.run(target, fails=True)
    project.run(target)
    assert (project.folder / target).is_file()
