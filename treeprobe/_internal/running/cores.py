"""The processor cores that this process may use."""

import os


def usable_cores() -> int:
    """On a cluster they are fewer than the machine's."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
