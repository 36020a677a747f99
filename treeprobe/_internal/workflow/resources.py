"""Threads, memory, time, GPUs and disk, scaled to the model and the corpus."""

import json
import math
import os
import shutil
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Any

from treeprobe._internal.design.columns import SENTENCE
from treeprobe._internal.errors import TreeprobeError
from treeprobe._internal.models.cost import cpu_core_seconds, vector_bytes
from treeprobe._internal.models.descriptions import block_weights, head_bytes, weight_bytes
from treeprobe._internal.project import paths
from treeprobe._internal.project.project import Project
from treeprobe._internal.project.study import Study
from treeprobe._internal.running.gpus import listed_gpus

UNKNOWN_WORDS = 250_000  # a corpus that is not made yet is taken to be EWT's size
ALL_CORES = os.cpu_count() or 1  # Snakemake lowers this to --cores
SPARE_DISK = 1.02
_SPARE_MEMORY = 1.15
_THREADS, _BATCH_BYTES_BY_WIDTH = (
    4,
    100_000,
)  # the profile's threads, and what each one's batch takes
_LOGIT_BYTES = 150_000_000
_PIECES = 20  # of a sentence, each of which a masked model needs a pass for
_REGIONS = 4  # of a sentence
_RELATIONS = 64  # about the width of a label probe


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


def needs(project: Project, rule: str, wildcards: dict[str, str]) -> tuple[float, float]:
    """A first attempt's megabytes and minutes, with room to spare on a slow CPU."""

    def words(*corpora: str) -> int:
        return sum(corpus_words(project, corpus) or UNKNOWN_WORDS for corpus in corpora)

    if rule == "embed":
        model, corpus = project.model(wildcards["model"]), wildcards["corpus"]
        size, (depth, width) = words(corpus), model.shape
        # It may compute the corpus's other layers too.
        layer = project.layers_in_pass(wildcards["model"], corpus, int(wildcards["layer"]), None)[
            -1
        ]
        weights = weight_bytes(model.description, layer, project.config.precision)
        if model.suffix.startswith("untrained"):  # it is drawn whole, and then cut
            weights = weight_bytes(model.description, depth, "float32")
        seconds = cpu_core_seconds(size, layer, width) * max(
            1, block_weights(model.description) / (12 * width**2)
        )
        batches = _THREADS * _BATCH_BYTES_BY_WIDTH * width
        return 1200 + (_SPARE_MEMORY * weights + batches) / 1e6 + size / 2000, 10 + seconds / 60
    if rule == "measure_surprisal":
        model, study = project.model(wildcards["model"]), project.study(wildcards["study"])
        size, (depth, width) = words(*map(study.corpus, study.folders)), model.shape
        described, precision = model.description, project.config.precision
        weights = weight_bytes(described, depth, precision) + head_bytes(described, precision)
        seconds = cpu_core_seconds(size, depth, width) * 2 * (1 if model.is_decoder else _PIECES)
        batches = _THREADS * (_BATCH_BYTES_BY_WIDTH * width + _LOGIT_BYTES)
        return 1200 + (_SPARE_MEMORY * weights + batches) / 1e6 + size / 1000, 10 + seconds / 60
    if rule == "train_probe":
        width, bank = (
            project.model(wildcards["model"]).shape[1],
            project.treebank(wildcards["treebank"]),
        )
        size, epochs = words(*bank.training_corpora), project.config.training.epochs
        operations = 6 * size * width * (int(wildcards["rank"]) or _RELATIONS) * epochs
        copies = 1.5 if len(bank.parts) == 1 else 2.5  # several sources' vectors are joined
        return 1200 + size * width * 4e-6 * copies, 10 + operations / 30e9 / 60
    if "study" in wildcards:
        study = project.study(wildcards["study"])
        folders = [wildcards["condition"]] if "condition" in wildcards else list(study.folders)
        size = words(*map(study.corpus, folders))
        if rule in ("collect_distances", "fit_models", "report_study"):
            size *= max(1, len(study.probes) * len(study.pairs))
        if study.surprisal and rule in ("collect_surprisal", "fit_models", "report_study"):
            size += _REGIONS * len(study.surprisal.models) * words(*map(study.corpus, folders))
        if rule == "score_model":
            size *= sum(probe.model == wildcards["model"] for probe in study.probes.values())
        minutes = size / 500_000 * (10 if rule == "fit_models" else 1)  # the controls refit
        return 1000 + size / (1000 if rule == "fit_models" else 2000), 10 + minutes
    return 2000, 10


def scaled(amount: float, attempt: int) -> int:
    """Each retry doubles the request."""
    return math.ceil(math.ldexp(amount, attempt - 1))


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
