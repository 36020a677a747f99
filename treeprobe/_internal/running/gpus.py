"""The NVIDIA GPUs that a process is offered, found without loading torch."""

import os
import shutil
import subprocess


def listed_gpus() -> int:
    """How many the driver lists and CUDA_VISIBLE_DEVICES allows."""
    if not shutil.which("nvidia-smi"):
        return 0
    listing = subprocess.run(["nvidia-smi", "-L"], capture_output=True, text=True, check=False)
    count = sum(line.startswith("GPU ") for line in listing.stdout.splitlines())
    if (visible := os.environ.get("CUDA_VISIBLE_DEVICES")) is not None:
        names = [name for name in visible.split(",") if name.strip() not in ("", "-1")]
        return len(names) if count else 0
    return count


def gpu_is_seen() -> bool:
    """Whether the driver lists one, or SLURM has booked one for this job."""
    booked = os.environ.get("SLURM_STEP_GPUS") or os.environ.get("SLURM_JOB_GPUS")
    return bool(booked or listed_gpus())
