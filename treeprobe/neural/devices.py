"""Chooses the device, and gives each process a GPU of its own."""

import ctypes
import os
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import torch
from threadpoolctl import threadpool_limits

from treeprobe.core.errors import TreeprobeError
from treeprobe.core.locks import take_lock

M_TRIM_THRESHOLD, M_MMAP_THRESHOLD, M_ARENA_MAX = -1, -3, -8  # from glibc's malloc.h


@contextmanager
def claim_device(name: str) -> Iterator[torch.device]:
    """Hold the device that `auto`, `cpu`, `cuda` or `mps` names."""
    if name == "cuda" and not torch.cuda.is_available():
        cause = "no GPU is visible" if torch.version.cuda else "this PyTorch is a CPU build"
        raise TreeprobeError(f"The device is 'cuda', but {cause}. Set 'device' to auto or cpu.")
    if name == "mps" and not torch.backends.mps.is_available():
        raise TreeprobeError(
            "The device is 'mps', but this machine has no Apple GPU. Set 'device' to auto or cpu."
        )
    if name in ("auto", "cuda") and torch.cuda.is_available():
        gpus = range(torch.cuda.device_count())
        with claim_one([str(torch.cuda.get_device_properties(i).uuid) for i in gpus]) as index:
            yield torch.device("cuda", index)
    else:
        yield torch.device("mps" if name == "mps" else "cpu")


@contextmanager
def claim_one(names: Sequence[str], seconds_between_tries: float = 0.5) -> Iterator[int]:
    """Wait for one of the named GPUs to be free, and hold it. A lock dies with its process."""
    folder = Path(tempfile.gettempdir()) / f"treeprobe-{os.getuid()}"
    folder.mkdir(exist_ok=True)
    while True:
        for index, name in enumerate(names):
            with (folder / f"gpu-{name}.lock").open("w") as lock:
                if take_lock(lock, wait=False):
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
    """Let a GPU multiply float32 matrices in TF32, or forbid it."""
    before = torch.get_float32_matmul_precision()
    torch.set_float32_matmul_precision("high" if allowed else "highest")
    try:
        yield
    finally:
        torch.set_float32_matmul_precision(before)


def keep_freed_memory() -> None:
    """Make glibc reuse large buffers, since fresh ones cost a page fault every 4 kB."""
    if sys.platform == "linux" and hasattr(libc := ctypes.CDLL(None), "mallopt"):
        libc.mallopt(M_MMAP_THRESHOLD, 32 << 20)
        libc.mallopt(M_TRIM_THRESHOLD, 512 << 20)
        libc.mallopt(M_ARENA_MAX, 1)
