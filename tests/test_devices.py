import importlib
import os
import re
import subprocess
import sys
import threading
import time
import uuid
from concurrent.futures import ThreadPoolExecutor

import pytest
import torch
from support import condition_file

from treeprobe._internal import models
from treeprobe._internal.cli.main import main
from treeprobe._internal.errors import TreeprobeError
from treeprobe._internal.models import embedder
from treeprobe._internal.models.devices import claim_device, claim_one, tensor_cores
from treeprobe._internal.models.head import Head
from treeprobe._internal.probes.kinds import distance


def test_concurrent_jobs_never_share_a_gpu():
    names, busy, both_held = [uuid.uuid4().hex for _ in range(2)], set(), threading.Barrier(2)

    def job(_):
        with claim_one(names, seconds_between_tries=0.005) as index:
            assert index not in busy
            busy.add(index)
            both_held.wait(timeout=30)
            time.sleep(0.01)
            busy.remove(index)
            return index

    with ThreadPoolExecutor(6) as pool:
        assert sorted(pool.map(job, range(6))) == [0, 0, 0, 1, 1, 1]


@pytest.mark.parametrize(
    ("name", "present"),
    [("cuda", torch.cuda.is_available), ("mps", torch.backends.mps.is_available)],
)
def test_a_missing_device_is_a_clear_error(name, present):
    if present():
        pytest.skip(f"this machine has {name}")
    with pytest.raises(TreeprobeError, match=f"The device is '{name}', but"), claim_device(name):
        pass


@pytest.mark.slow
def test_with_gpus_each_layer_is_a_job_of_its_own(project, tmp_path):
    listing = tmp_path / "nvidia-smi"
    listing.write_text("#!/bin/sh\necho 'GPU 0: fake'; echo 'GPU 1: fake'\n")
    listing.chmod(0o755)
    project.study(probes=[{"model": "bert-tiny", "layers": "all", "treebank": "toy", "rank": 16}])
    assert "--shared-layers 0 1 2 --" in project.run("--dry-run", "--printshellcmds")

    project.environment = {
        "PATH": f"{tmp_path}:{os.environ['PATH']}",
        "CUDA_VISIBLE_DEVICES": "0,1",
    }
    output = project.run(
        "--printshellcmds", "results/vectors/bert-tiny/studies/toy/Near/layer-2.safetensors"
    )
    assert re.search(r"Provided resources: gpu=\D*2", output)
    assert "gpu=1" in output
    assert "--shared-layers 2 --" in output


@pytest.fixture
def unusable_gpu(tmp_path):
    """A PATH on which the driver lists a GPU that torch does not find."""
    if torch.cuda.is_available():
        pytest.skip("this machine has a GPU that works")
    (tmp_path / "nvidia-smi").write_text("#!/bin/sh\necho 'GPU 0: fake'\n")
    (tmp_path / "nvidia-smi").chmod(0o755)
    return f"{tmp_path}:{os.environ['PATH']}"


def test_an_unusable_gpu_is_an_error_only_if_asked_for(unusable_gpu, monkeypatch, capsys):
    monkeypatch.setenv("PATH", unusable_gpu)
    with pytest.raises(TreeprobeError, match="the GPU cannot be used"), claim_device("cuda"):
        pass
    with claim_device("auto") as device:
        assert device.type == "cpu"
    assert "Warning: A GPU is there but cannot be used" in capsys.readouterr().err


@pytest.mark.slow
def test_a_run_with_an_unusable_gpu_warns_at_its_end_and_takes_all_cores(project, unusable_gpu):
    project.write("studies/toy/Near.yaml", condition_file("beside the dog"))
    project.environment = {"PATH": unusable_gpu}
    output = project.run("--printshellcmds", "--cores", "3")
    assert "--threads 3\n" in output
    assert "A GPU is there but cannot be used" in output.rpartition("steps (100%) done")[2]


def test_check_gpu_passes_on_the_cpu_and_fails_on_wrong_numbers(cli, capsys, monkeypatch):
    output = cli("check-gpu", "--device", "cpu", "--small")
    assert output.count("  ok\n") == 12

    pool, slope = embedder.pooled_words, distance.loss_of_batch
    monkeypatch.setattr(embedder, "pooled_words", lambda *arguments: 1.001 * pool(*arguments))
    monkeypatch.setattr(distance, "loss_of_batch", lambda *a: (slope(*a)[0], 2 * slope(*a)[1]))
    logits = Head.logits
    monkeypatch.setattr(Head, "logits", lambda *arguments: 1.02 * logits(*arguments))
    assert main(["check-gpu", "--device", "cpu", "--small"]) == 1
    assert capsys.readouterr().out.count("FAILED") == 9


@pytest.mark.parametrize(
    "setting",
    [
        "torch.backends.fp32_precision = 'tf32'",  # what transformers' own switch does
        "torch.backends.cuda.matmul.fp32_precision = 'tf32'",
        "torch.set_float32_matmul_precision('medium')",
    ],
)
def test_a_users_own_precision_is_set_aside_and_put_back(setting):
    backends = torch.backends
    each = backends.cuda.matmul, backends.cudnn.rnn, backends.mkldnn.matmul
    try:
        exec(setting)
        before = [own.fp32_precision for own in each]
        for allowed, on_gpu in ((False, "ieee"), (True, "tf32")):
            with tensor_cores(allowed):
                assert [own.fp32_precision for own in each] == [on_gpu, on_gpu, "ieee"]
            assert [own.fp32_precision for own in each] == before
        if setting.startswith("torch.backends.fp32"):
            backends.fp32_precision = "ieee"
            assert backends.cuda.matmul.fp32_precision == "ieee"
    finally:
        torch.set_float32_matmul_precision("highest")
        for own in (backends, backends.cuda.matmul, backends.mkldnn.matmul):
            own.fp32_precision = "none"


def test_torch_is_told_to_compile_nothing_before_it_is_imported():
    code = "import treeprobe._internal.models.memory, torch._native.common_utils as own\n"
    code += "assert own.check_native_jit_disabled()"
    plain = {key: value for key, value in os.environ.items() if key != "TORCH_DISABLE_NATIVE_JIT"}
    subprocess.run([sys.executable, "-c", code], env=plain, check=True)


def test_torch_is_told_so_too_if_a_notebook_imported_it_first(monkeypatch):
    native = torch.backends.python_native
    monkeypatch.delenv("TORCH_DISABLE_NATIVE_JIT")
    monkeypatch.setattr(type(native), "available_dsls", ["triton"])  # as in a build for CUDA
    native.triton.enable()
    importlib.reload(models)
    assert not native.triton.enabled
