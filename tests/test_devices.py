import os
import re
import threading
import time
import uuid
from concurrent.futures import ThreadPoolExecutor

import pytest
import torch

from treeprobe.core.errors import TreeprobeError
from treeprobe.neural.devices import claim_device, claim_one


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


def test_with_gpus_each_layer_is_a_job_of_its_own(project, tmp_path):
    listing = tmp_path / "nvidia-smi"
    listing.write_text("#!/bin/sh\necho 'GPU 0: fake'; echo 'GPU 1: fake'\n")
    listing.chmod(0o755)
    project.study(probes=[{"model": "bert-tiny", "layers": "all", "treebank": "toy", "rank": 16}])
    assert '"shared_layers": [0, 1, 2]' in project.run("--dry-run", "--printshellcmds")

    project.environment = {
        "PATH": f"{tmp_path}:{os.environ['PATH']}",
        "CUDA_VISIBLE_DEVICES": "0,1",
    }
    output = project.run(
        "--printshellcmds", "results/vectors/bert-tiny/studies/toy/Near/layer-2.safetensors"
    )
    assert re.search(r"Provided resources: gpu=\D*2", output)
    assert "gpu=1" in output
    assert '"shared_layers": [2]' in output
