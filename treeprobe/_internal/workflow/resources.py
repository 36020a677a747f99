"""The threads, GPUs and disk that a run takes, and the sizes of its corpora."""

import json
import os
import shutil
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Any

from treeprobe._internal.design.columns import SENTENCE
from treeprobe._internal.errors import TreeprobeError
from treeprobe._internal.models.descriptions import vector_bytes
from treeprobe._internal.project import paths
from treeprobe._internal.project.project import Project
from treeprobe._internal.project.study import Study
from treeprobe._internal.running.gpus import listed_gpus

ALL_CORES = os.cpu_count() or 1  # Snakemake lowers this to --cores
SPARE_DISK = 1.02


@cache
def local_gpus() -> int:
    """The NVIDIA GPUs that jobs on this machine can see, found without loading torch."""
    return listed_gpus()


def gpus_per_job(project: Project) -> int:
    device = project.config.device
    return int(device in ("cuda", "mps") or (device == "auto" and local_gpus() > 0))


def embedding_threads(project: Project) -> int:
    return 1 if gpus_per_job(project) else ALL_CORES


def corpus_words(project: Project, corpus: str) -> int | None:
    kind, name, split = corpus.split("/")
    if kind == "treebanks" and (words := project.treebank(name).words(split)):
        return words
    try:
        return int(json.loads(Path(paths.COUNTS.format(corpus=corpus)).read_bytes())["words"])
    except (OSError, ValueError):
        return _words_in_rows(project.study(name), split) if kind == "studies" else None


def _words_in_rows(study: Study, folder: str) -> int | None:
    """A table's size is known before its job has run, and a template's is not."""
    rows = study.sources[study.folders[folder]].rows if folder in study.folders else {}
    return sum(len(row.get(SENTENCE, "").split()) for row in rows.values()) or None


def require_disk(project: Project, pending: Iterable[dict[str, Any]]) -> str:
    """Say how much disk the pending treebank vectors take, and refuse if it is not there."""
    total, unknown = 0, False
    for job in pending:
        output = Path(paths.VECTORS.format(**job))
        if job["corpus"].startswith("treebanks/") and not any(output.parent.rglob(output.name)):
            words = corpus_words(project, job["corpus"])
            unknown |= words is None
            width = project.model(job["model"]).shape[1]
            total += vector_bytes(words or 0, width, project.config.storage)
    free = shutil.disk_usage(paths.RESULTS if paths.RESULTS.exists() else ".").free
    statement = (
        f"Treebank word vectors need {total / 1e9:.2f} GB of disk; {free / 1e9:.2f} GB is free."
    )
    if total * SPARE_DISK > free:
        raise TreeprobeError(
            f"{statement} Free some space, sweep fewer layers, or set 'storage: float16'."
        )
    if unknown:
        return f"{statement} That leaves out treebanks that are not downloaded yet."
    return statement if total else ""
