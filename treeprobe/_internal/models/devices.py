"""Chooses the device, and gives each process a GPU of its own."""

import ctypes
import os
import sys
import tempfile
import time
import warnings
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import torch
from filelock import Timeout
from threadpoolctl import threadpool_limits

from treeprobe._internal.errors import TreeprobeError
from treeprobe._internal.models.memory import SHARE_FOR_WEIGHTS
from treeprobe._internal.running.gpus import gpu_is_seen
from treeprobe._internal.running.locks import locked
from treeprobe._internal.running.warnings import warn

M_TRIM_THRESHOLD, M_MMAP_THRESHOLD, M_ARENA_MAX = -1, -3, -8  # from glibc's malloc.h


_REINSTALL = (
    "For a build that suits the GPU, run 'TREEPROBE_TORCH=auto envs/setup' on its machine, or "
    "install PyTorch as pytorch.org says."
)


@contextmanager
def claim_device(name: str) -> Iterator[torch.device]:
    """Hold the device that `auto`, `cpu`, `cuda` or `mps` names."""
    if name == "mps" and not torch.backends.mps.is_available():
        raise TreeprobeError(
            "The device is 'mps', but this machine has no Apple GPU. Set 'device' to auto or cpu."
        )
    if name not in ("auto", "cuda"):
        yield torch.device("mps" if name == "mps" else "cpu")
        return
    if not (obstacle := _cuda_obstacle()):
        gpus = range(torch.cuda.device_count())
        with claim_one([str(torch.cuda.get_device_properties(i).uuid) for i in gpus]) as index:
            if not (obstacle := _kernel_obstacle(device := torch.device("cuda", index))):
                yield device
                return
    is_seen = gpu_is_seen() or torch.cuda.is_available()
    if name == "cuda":
        cause = f"the GPU cannot be used: {obstacle}. {_REINSTALL} Or set"
        cause = cause if is_seen else "no GPU is visible. Set"
        raise TreeprobeError(f"The device is 'cuda', but {cause} 'device' to auto or cpu.")
    if is_seen:
        warn(
            f"A GPU is there but cannot be used, so the work runs on the CPU: {obstacle}. "
            f"{_REINSTALL} To stay on the CPU, set 'device: cpu'."
        )
    yield torch.device("cpu")


@contextmanager
def claim_devices(name: str, weight_bytes: int) -> Iterator[list[torch.device]]:
    """One device, or every visible GPU if the weights might not fit in one."""
    gpus = range(torch.cuda.device_count() if name in ("auto", "cuda") else 0)
    kinds = [torch.cuda.get_device_properties(i) for i in gpus if gpus[1:] and not _cuda_obstacle()]
    with ExitStack() as held:
        if kinds and weight_bytes > SHARE_FOR_WEIGHTS * min(kind.total_memory for kind in kinds):
            for gpu in sorted(str(kind.uuid) for kind in kinds):  # in one order, against deadlock
                held.enter_context(claim_one([gpu]))
            yield [torch.device("cuda", index) for index in gpus]
        else:
            yield [held.enter_context(claim_device(name))]


def _cuda_obstacle() -> str:
    with warnings.catch_warnings(record=True) as caught:  # torch gives its reason only as a warning
        warnings.simplefilter("always")
        if torch.cuda.is_available():
            return ""
    if not torch.version.cuda:
        return f"PyTorch {torch.__version__} is a CPU build"
    reason = f" ({str(caught[0].message).partition('. ')[0]})" if caught else ""
    return f"PyTorch is built for CUDA {torch.version.cuda}, which the driver does not run{reason}"


def _kernel_obstacle(device: torch.device) -> str:
    """A GPU that is too old for the build, or full, fails only when it is asked to compute."""
    try:
        ones = torch.ones(2, 2, device=device)
        float((ones @ ones).sum())
    except RuntimeError as error:
        return str(error).strip().partition("\n")[0]
    return ""


@contextmanager
def claim_one(names: Sequence[str], seconds_between_tries: float = 0.5) -> Iterator[int]:
    """Wait for one of the named GPUs to be free, and hold it. A lock dies with its process."""
    folder = Path(tempfile.gettempdir()) / f"treeprobe-{os.getuid()}"
    folder.mkdir(exist_ok=True)
    while True:
        for index, name in enumerate(names):
            with ExitStack() as held:
                try:
                    held.enter_context(locked(folder / f"gpu-{name}.lock", wait=False))
                except Timeout:
                    continue
                yield index
                return
        time.sleep(seconds_between_tries)


@contextmanager
def single_threaded() -> Iterator[None]:
    """Run each torch or NumPy operation on one thread, so the core count cannot change a number."""
    before = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        with threadpool_limits(1, "blas"):
            yield
    finally:
        torch.set_num_threads(before)


@contextmanager
def tensor_cores(allowed: bool) -> Iterator[None]:
    """Let a GPU multiply float32 matrices in TF32, or forbid it. A CPU never rounds them.

    Only `fp32_precision` is safe to read: torch's older switches raise once anyone has set it.
    """
    backends: Any = torch.backends
    on_gpu = backends.cuda.matmul, backends.cudnn.conv, backends.cudnn.rnn
    on_cpu = backends.mkldnn.matmul, backends.mkldnn.conv, backends.mkldnn.rnn
    before = [(each, each.fp32_precision) for each in (*on_gpu, *on_cpu)]
    for each, _ in before:
        each.fp32_precision = "tf32" if allowed and each in on_gpu else "ieee"
    try:
        yield
    finally:
        for each, precision in before:
            each.fp32_precision = "none"  # one that followed the general setting does so again
            if each.fp32_precision != precision:
                each.fp32_precision = precision


def keep_freed_memory() -> None:
    """Make glibc reuse large buffers, since fresh ones cost a page fault every 4 kB."""
    if sys.platform == "linux" and hasattr(libc := ctypes.CDLL(None), "mallopt"):
        libc.mallopt(M_MMAP_THRESHOLD, 32 << 20)
        libc.mallopt(M_TRIM_THRESHOLD, 512 << 20)
        libc.mallopt(M_ARENA_MAX, 1)
