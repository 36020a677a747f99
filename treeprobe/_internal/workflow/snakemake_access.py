"""All that is asked of Snakemake's `workflow`: its settings, rules, and kind of process."""

import logging
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from treeprobe._internal.project.config import read_config_file


def with_config_file(
    config: Mapping[str, Any], workflow: Any, is_module: bool
) -> Mapping[str, Any]:
    """config.yaml under what the command line gives. A module that has a config reads no file."""
    from snakemake.utils import update_config

    settings, path = workflow.config_settings, Path("config.yaml")
    if is_module and config:
        return config
    for given in map(Path, settings.configfiles):
        if given.suffix in (".yaml", ".yml") and given.is_file():
            read_config_file(given)  # Snakemake has read it, without these checks
    if path.is_file() and not (settings.overwrite_config and settings.replace_workflow_config):
        update_config(config, read_config_file(path))
        update_config(config, settings.overwrite_config)
    return config


def offer_gpus(workflow: Any, count: int, gpu_rules: tuple[str, ...]) -> None:
    """Call it before the rules exist."""
    settings = workflow.resource_settings
    if count and "gpu" not in {*settings.resources, *settings.overwrite_resources.get("embed", ())}:
        workflow.register_resource("gpu", count)
    for rule, own in settings.overwrite_resources.items():
        # A job that books its GPU by `gres` must not also send --gpus, which many clusters refuse.
        if rule.endswith(gpu_rules) and "gpu" in _gres(own, settings.default_resources):
            own["gpu"], own["gpu_model"] = 0, None


def _gres(*resources: Any) -> str:
    return next((str(each["gres"].raw) for each in resources if each and "gres" in each), "")


def has_gpu(granted: Any) -> bool:
    """Whether a job's resources book one, in either way."""
    return bool(granted.get("gpu")) or "gpu" in str(granted.get("gres", ""))


def is_in_use(workflow: Any, rule: Any) -> bool:
    """Of one of `rules`, which also has those that a `use rule` passed over or replaced."""
    return any(rule.rule is each for each in workflow.rules)


def is_planner(workflow: Any) -> bool:
    """False on a cluster's node, which is told what to run."""
    return bool(workflow.is_main_process)


def will_run_jobs(workflow: Any) -> bool:
    """False for a dry run, a graph or a summary. It is known once the DAG is being built."""
    return is_planner(workflow) and workflow.executor_plugin is not None and not workflow.dryrun


def jobs_to_run(workflow: Any) -> dict[int, Any]:
    """By the number that its log events give each."""
    return {workflow.dag.jobid(job): job for job in workflow.dag.needrun_jobs()}


def screen_handler(logger: logging.Logger) -> logging.Handler | None:
    return next((each for each in logger.handlers if each.name == "DefaultStreamHandler"), None)


def unlimit_local_jobs(workflow: Any) -> None:
    """The rate limit replans once a second for each job that has ever finished, which took a fifth
    of a core in a sweep. Only a cluster needs it."""
    if workflow.local_exec:
        workflow.scheduling_settings.max_jobs_per_timespan = None


def forget_files(workflow: Any) -> None:
    """After files were removed while the DAG is built, as Snakemake remembers what it has seen."""
    workflow.iocache = type(workflow.iocache)(workflow.iocache.max_wait_time)


def local_cores(workflow: Any) -> int | None:
    """All that the run may use, if its jobs run on this machine."""
    is_local = is_planner(workflow) and workflow.local_exec
    return workflow.resource_settings.cores if is_local else None


def python(workflow: Any) -> list[str]:
    methods = workflow.deployment_settings.deployment_method
    # -I keeps PYTHONPATH and the user's own packages out of a Conda environment.
    return ["python", "-I"] if "conda" in map(str, methods) else [sys.executable, "-P"]
