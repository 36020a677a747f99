"""Where and how a job runs: its device, threads, environment, memory and time."""

import math
from collections.abc import Callable
from functools import cache
from typing import Any

from treeprobe._internal.project.layers import layer_called
from treeprobe._internal.project.project import Project
from treeprobe._internal.running.warnings import warn
from treeprobe._internal.workflow import snakemake_access
from treeprobe._internal.workflow.costs import is_small, needs, scaled
from treeprobe._internal.workflow.resources import embedding_threads
from treeprobe._internal.workflow.snakemake_access import has_gpu

SMALL_JOBS_AT_ONCE = 4

_warn_once = cache(warn)


class Placement:
    """Its methods are rules' params, and take what Snakemake gives those."""

    def __init__(self, project: Project, workflow: Any) -> None:
        self._project, self._workflow, self._config = project, workflow, project.config

    def device(self, wildcards: Any, resources: Any) -> str:
        device, is_booked = self._config.device, has_gpu(resources)
        if is_booked and device == "cpu" and snakemake_access.is_planner(self._workflow):
            _warn_once(
                "Jobs book GPUs that 'device: cpu' leaves idle. Change that, or the profile."
            )
        return "cpu" if device == "auto" and not is_booked else device

    def shared_layers(self, wildcards: Any, resources: Any) -> list[int]:
        size = self._config.layers_per_job or resources.get("layers_per_job") or has_gpu(resources)
        where = wildcards.model, wildcards.corpus, layer_called(wildcards.layer)
        return self._project.layers_in_pass(*where, int(size) or None)

    def threads(self, wildcards: Any, resources: Any, threads: int) -> int:
        """Only a CPU uses them. A job whose GPU fails it then has the whole of this machine."""
        return (has_gpu(resources) and snakemake_access.local_cores(self._workflow)) or threads

    def embedding_threads(self, wildcards: Any) -> int:
        """Small jobs are mostly start-up, which needs one core. So a few of them run at once."""
        cores, usual = (
            snakemake_access.local_cores(self._workflow),
            embedding_threads(self._project),
        )
        if not cores or not is_small(self._project, "embed", dict(wildcards.items())):
            return usual
        return min(usual, math.ceil(cores / SMALL_JOBS_AT_ONCE))

    def environment(self, wildcards: Any, resources: Any) -> str:
        on_cuda = has_gpu(resources) and self._config.device in ("auto", "cuda")
        return f"../envs/{'neural-cuda' if on_cuda else 'neural'}.yaml"

    def memory(self, rule: str) -> Callable[[Any, int], int]:
        return self._request(rule, 0)

    def minutes(self, rule: str) -> Callable[[Any, int], int]:
        return self._request(rule, 1)

    def _request(self, rule: str, which: int) -> Callable[[Any, int], int]:
        return lambda wildcards, attempt: scaled(
            needs(self._project, rule, dict(wildcards.items()))[which], attempt
        )
