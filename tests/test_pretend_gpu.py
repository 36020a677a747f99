"""The pretend GPU itself: the tests that run on it are worth only as much as it refuses."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import torch
from pretend_gpu import pretend_gpu

MIXES = {
    "a sum": lambda there: there + torch.ones(2),
    "a list": lambda there: torch.cat([there[:1], torch.ones(1)]),
    "a layer that was not moved": lambda there: torch.nn.Linear(2, 2)(there),
    "an input that was not moved": lambda there: torch.nn.Linear(2, 2).to("cuda")(torch.ones(2)),
    "indices on the GPU": lambda there: torch.ones(3)[there.long()],
    "index_select": lambda there: there.index_select(0, torch.tensor([0])),
    "two GPUs": lambda there: there + there.to("cuda:1"),
}


@pytest.mark.parametrize("mix", MIXES)
def test_a_mix_of_devices_fails_on_any_thread(mix):
    with pretend_gpu(count=2), ThreadPoolExecutor(1) as pool:
        there = torch.ones(2, device="cuda")
        with pytest.raises(RuntimeError, match="same device"):
            MIXES[mix](there)
        with pytest.raises(RuntimeError, match="same device"):
            pool.submit(MIXES[mix], there).result()


def test_what_cuda_allows_is_allowed():
    with pretend_gpu():
        here = torch.arange(3.0)
        there = here.to("cuda")
        found = there[torch.tensor([2, 1])] * torch.tensor(2.0)
        assert (here.is_cpu, there.is_cuda, found.device) == (True, True, torch.device("cuda", 0))
        assert found.cpu().numpy().tolist() == [4, 2]
        with pytest.raises(TypeError, match="to numpy"):
            np.asarray(found)
    assert torch.ones(1).is_cpu
    assert torch.cuda.get_device_name.__module__ == "torch.cuda"


def test_memory_runs_out_and_comes_back():
    with pretend_gpu(memory=1000, most_rows=3) as gpu:
        view = torch.ones(200, device="cuda")[:1]
        assert torch.cuda.mem_get_info(0) == (200, 1000)
        with pytest.raises(torch.OutOfMemoryError):
            torch.ones(51).cuda()
        del view
        layer = torch.nn.Linear(1, 1).cuda()
        layer(torch.ones(3, 1, device="cuda"))
        with pytest.raises(torch.OutOfMemoryError):
            layer(torch.ones(2, 2, 1, device="cuda"))
        del layer
    assert (gpu.peak, gpu.refusals, gpu.rows) == ([800], 2, [3, 4])
