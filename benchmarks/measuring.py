"""Clocks, the benchmarks' options, and their output."""

import os
import platform
import re
import subprocess
import sys
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@dataclass
class Options:
    scratch: Path
    quick: bool
    device: str
    ewt: Path | None
    results: Path
    suites: Path | None = None

    @property
    def rounds(self) -> int:
        return 1 if self.quick else 2

    def sized(self, count: int) -> int:
        """A sample's size: `count` on two cores, and more where there is more to keep busy."""
        factor = 40 if self.device == "cuda" else max(1, CORES // 2)
        return count * factor // (3 if self.quick else 1)


def machine() -> str:
    described = Path("/proc/cpuinfo")
    found = re.search(r"model name\s*: (.*)", described.read_text() if described.exists() else "")
    return f"{found[1] if found else platform.processor()}, {CORES} cores"


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def best_times(rounds: int, works: Mapping[str, Callable[[], object]]) -> dict[str, float]:
    """Each one's best time. They take turns, so that a slow spell is not charged to one."""
    times = [{name: seconds(work) for name, work in works.items()} for _ in range(rounds)]
    return {name: min(each[name] for each in times) for name in works}


def command(*arguments: object, folder: Path | None = None) -> tuple[float, float]:
    """The seconds of one `treeprobe` command, and the peak gigabytes of its largest process."""
    start = time.perf_counter()
    process = subprocess.Popen(
        [sys.executable, "-m", "treeprobe", *map(str, arguments)],
        cwd=folder, stdout=subprocess.DEVNULL,
    )  # fmt: skip
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"treeprobe {arguments[0]} failed")
    return time.perf_counter() - start, usage.ru_maxrss / (1e9 if sys.platform == "darwin" else 1e6)


def show(label: str, value: str, target: str = "") -> None:
    print(f"  {label:<58}{value:<30}{f'target: {target}' if target else ''}".rstrip())
