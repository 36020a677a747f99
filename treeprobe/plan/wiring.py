"""Connects the plan to Snakemake: inputs, params, resources, commands and hooks."""

import json
import re
import shlex
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from treeprobe.core._running.jobs import STOPPED, collect_failures, explain_os_error
from treeprobe.core._running.locks import take_lock
from treeprobe.core._running.warnings import logged_warnings, warn
from treeprobe.core._running.writable import read_only, require_writable
from treeprobe.core._stored.hashes import digest_of
from treeprobe.core.errors import TreeprobeError
from treeprobe.plan import paths, resources, steps
from treeprobe.plan._booking import has_gpu, prefer_gres
from treeprobe.plan._config_file import read_config_file
from treeprobe.plan.fingerprints import code_fingerprint
from treeprobe.plan.project import Project

TORCH_RULES = ("embed", "train_probe")


@contextmanager
def plain_errors() -> Iterator[None]:
    """End with the message alone, where Snakemake would print a traceback."""
    try:
        yield
    except TreeprobeError as error:
        sys.exit(f"Error: {error}")
    except OSError as error:
        sys.exit(f"Error: {explain_os_error(error)}")


def _with_config_file(config: Mapping[str, Any], workflow: Any) -> Mapping[str, Any]:
    """config.yaml under what the command line gives. A module that has a config reads no file."""
    from snakemake.utils import update_config

    if workflow.modifier.skip_configfile:
        return config
    for given in workflow.overwrite_configfiles:
        if given.suffix in (".yaml", ".yml"):
            read_config_file(given)  # Snakemake has read it, without these checks
    settings, path = workflow.config_settings, Path("config.yaml")
    if path.is_file() and not (settings.overwrite_config and settings.replace_workflow_config):
        update_config(config, read_config_file(path))
        update_config(config, settings.overwrite_config)
    return config


class Wiring:
    def __init__(self, config: Mapping[str, Any], workflow: Any) -> None:
        with plain_errors():
            self.project = Project(_with_config_file(config, workflow))
        self.workflow = workflow
        # Snakemake would blame a protected() output. Nothing may need writing, so it is no error.
        if workflow.is_main_process and (cause := read_only(paths.RESULTS)):
            warn(cause)
        self._steps: dict[tuple[str, ...], steps.Step] = {}
        gpus = 1 if self.project.config.device == "mps" else resources.local_gpus()
        if gpus and "gpu" not in workflow.global_resources and not self._profile_sets("gpu"):
            workflow.register_resource("gpu", gpus)

    def _profile_sets(self, resource: str) -> bool:
        return resource in self.workflow.resource_settings.overwrite_resources.get("embed", {})

    def settle_gpus(self) -> None:
        """Call it once the rules exist, with their profile's resources."""
        prefer_gres(rule for rule in self.workflow.rules if rule.name.endswith(TORCH_RULES))

    @property
    def imported_models(self) -> str:
        """A pattern for the models whose vectors come from HDF5 files."""
        names = [name for name, model in self.project.config.models.items() if model.hdf5]
        return "|".join(map(re.escape, names)) or "(?!)"

    def _step(self, rule: str, wildcards: Any) -> steps.Step:
        key = (rule, *wildcards)
        if key not in self._steps:
            with plain_errors():
                self._steps[key] = getattr(steps, rule)(self.project, **dict(wildcards.items()))
        return self._steps[key]

    def reports(self, quick: bool = False) -> Callable[[Any], list[str]]:
        def targets(wildcards: Any) -> list[str]:
            with plain_errors():
                if not (reports := self.project.reports(quick)):
                    raise TreeprobeError(
                        "There is nothing to run. List 'studies' or 'sweeps' in config.yaml, or "
                        "start a project with 'treeprobe init DIR'."
                    )
                return reports

        return targets

    def inputs(self, rule: str) -> Callable[[Any], dict[str, Any]]:
        return lambda wildcards: self._step(rule, wildcards).inputs

    def identity(self, rule: str) -> Callable[[Any], str]:
        """The one param that Snakemake tracks: a hash of settings, file content and code."""

        def identity_of(wildcards: Any) -> str:
            step = self._step(rule, wildcards)
            # A download is pinned by its checksum, whatever code fetched it.
            code = "" if rule.startswith("fetch_") else code_fingerprint(rule)
            return digest_of([step.settings, step.content, code])

        return identity_of

    def command(self, rule: str) -> Callable[..., str]:
        """The job's shell command. Snakemake does not track a param that takes `input`."""

        def command_of(
            wildcards: Any, input: Any, output: Any, threads: int, resources: Any
        ) -> str:
            step = self._step(rule, wildcards)
            values = step.settings | step.context
            if rule in TORCH_RULES:
                values |= self._placement(rule, wildcards, threads, resources)
            job = {
                "inputs": dict(input.items()),
                "files": step.files | dict(output.items()),
                "values": values,
            }
            launcher = paths.WORKFLOW / "scripts" / "launch.py"
            text = json.dumps(job, default=str, ensure_ascii=False)
            # On standard input, since one argument may hold only 128 kB.
            return f"{shlex.join([*self._python(), str(launcher), rule])} <<< {shlex.quote(text)}"

        return command_of

    def _python(self) -> list[str]:
        methods = self.workflow.deployment_settings.deployment_method
        # -I keeps PYTHONPATH and the user's own packages out of a Conda environment.
        return ["python", "-I"] if "conda" in map(str, methods) else [sys.executable, "-P"]

    def _placement(self, rule: str, wildcards: Any, threads: int, granted: Any) -> dict[str, Any]:
        config, is_booked = self.project.config, has_gpu(granted)
        placement: dict[str, Any] = {"device": config.device}
        if config.device == "auto" and not is_booked:
            placement["device"] = "cpu"
        if rule == "embed":
            size = config.layers_per_job or granted.get("layers_per_job") or int(is_booked) or None
            where = wildcards.model, wildcards.corpus, int(wildcards.layer)
            placement["shared_layers"] = self.project.layers_in_pass(*where, size)
            # Only a CPU uses them. A job whose GPU fails it then has the whole of this machine.
            is_local = self.workflow.local_exec and not self.workflow.remote_exec
            cores = self.workflow.resource_settings.cores
            placement["threads"] = cores if is_booked and is_local and cores else threads
        return placement

    def torch_environment(self, wildcards: Any, resources: Any) -> str:
        on_cuda = has_gpu(resources) and self.project.config.device in ("auto", "cuda")
        return f"../envs/{'neural-cuda' if on_cuda else 'neural'}.yaml"

    def memory(self, rule: str) -> Callable[[Any, int], int]:
        return self._request(rule, 0)

    def minutes(self, rule: str) -> Callable[[Any, int], int]:
        return self._request(rule, 1)

    def _request(self, rule: str, which: int) -> Callable[[Any, int], int]:
        def request(wildcards: Any, attempt: int) -> int:
            needs = resources.needs(self.project, rule, dict(wildcards.items()))
            return resources.scaled(needs[which], attempt)

        return request

    def on_start(self) -> None:
        """Claim the results folder with a lock that a killed run cannot leave behind."""
        if self.workflow.local_exec:
            # The limiter replans once a second for every job that has ever finished, which
            # took a fifth of a core in a sweep. Only a cluster needs it.
            self.workflow.scheduler.job_rate_limiter = None
        with plain_errors():
            jobs = list(self.workflow.dag.needrun_jobs())
            written = {Path(file).parent for job in jobs for file in (*job.output, *job.log)}
            require_writable([paths.RESULTS, *sorted(written)])
            paths.RESULTS.mkdir(exist_ok=True)
            self._lock = (paths.RESULTS / ".lock").open("a")
            if not take_lock(self._lock, wait=False):
                raise TreeprobeError("Another run is using this folder. Wait for it, or stop it.")
            if any(cause.startswith(STOPPED) for cause in collect_failures(paths.LOGS)):
                print("The last run was cut off. Its unfinished jobs start over.", file=sys.stderr)
            pending = [
                dict(job.wildcards.items())
                for job in jobs
                if job.rule.name in ("embed", "import_vectors")
            ]
            if statement := resources.require_disk(self.project, pending):
                print(statement, file=sys.stderr)
            booked = [
                job for job in jobs if job.rule.name in TORCH_RULES and has_gpu(job.resources)
            ]
            if booked and self.project.config.device == "cpu":
                warn("Jobs book GPUs that 'device: cpu' leaves idle. Change that, or the profile.")

    def on_success(self) -> None:
        # The design check's warnings are in the report.
        jobs = [job for job in self.workflow.dag.finished_jobs if job.rule.name != "check_design"]
        for message in logged_warnings(sorted(Path(log) for job in jobs for log in job.log)):
            warn(message)
        for job in jobs:
            if report := job.output.get("report"):
                print(f"Report: {Path(report).absolute()}", file=sys.stderr)

    def on_error(self) -> None:
        """Repeat each failure's cause last, also of jobs that ran on another machine."""
        for cause in collect_failures(paths.LOGS):
            print(f"\nError: {cause}", file=sys.stderr)
