"""For a Snakefile that was written against `Wiring`. `Run` and `Placement` replace it.

Such rules have no `outdated` input, so they go by the identities that Snakemake keeps.
"""

import shlex
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from treeprobe._compat import steps
from treeprobe._internal.design.measure import known_measures
from treeprobe._internal.project import paths
from treeprobe._internal.storage.hashes import digest_of
from treeprobe._internal.workflow.code_versions import CodeVersions
from treeprobe._internal.workflow.job_kinds import job_kinds
from treeprobe._internal.workflow.placement import Placement
from treeprobe._internal.workflow.planner import Run, as_json, plain_errors
from treeprobe._internal.workflow.run_lock import run_lock

# The flag into which a rule's loose settings now go, and the keys that keep flags of their own.
_GROUPED = {
    "check_design": ("reading", ("conditions", "design")),
    "make_stimuli": ("reading", ("condition",)),
    "collect_distances": ("columns", ()),
    "fit_models": ("plan", ()),
}
_WORD_LISTS = ("splits", "shared_layers")  # the other lists of settings are JSON


class Wiring:
    def __init__(self, config: Mapping[str, Any], workflow: Any) -> None:
        is_given = config != workflow.config_settings.overwrite_config
        self._run = Run(config, workflow, is_module=is_given)
        self.project, self.workflow = self._run.project, workflow
        self._code = CodeVersions(self.project.measures)
        self._placement = Placement(self.project, workflow)

    @property
    def imported_models(self) -> str:
        return self.project.imported_models

    def reports(self, quick: bool = False) -> Callable[[Any], list[str]]:
        return self._run.reports(quick)

    def torch_environment(self, wildcards: Any, resources: Any) -> str:
        return self._placement.environment(wildcards, resources)

    def memory(self, rule: str) -> Callable[[Any, int], int]:
        return self._placement.memory(rule)

    def minutes(self, rule: str) -> Callable[[Any, int], int]:
        return self._placement.minutes(rule)

    def _step(self, rule: str, wildcards: Any) -> steps.Step:
        with plain_errors():
            step: steps.Step = getattr(steps, rule)(self.project, **dict(wildcards.items()))
        return step

    def inputs(self, rule: str) -> Callable[[Any], dict[str, Any]]:
        return lambda wildcards: self._step(rule, wildcards).inputs

    def identity(self, rule: str) -> Callable[[Any], str]:
        def identity_of(wildcards: Any) -> str:
            step = self._step(rule, wildcards)
            return digest_of([step.settings, step.content, self._code.of(rule)])

        return identity_of

    def command(self, rule: str) -> Callable[..., str]:
        """The rule puts its log's path after it."""

        def command_of(
            wildcards: Any, input: Any, output: Any, threads: int, resources: Any
        ) -> str:
            step = self._step(rule, wildcards)
            values = {key: value for key, value in step.settings.items() if key != "identity"}
            if rule in _GROUPED:
                group, own = _GROUPED[rule]
                values = {key: values.pop(key) for key in own} | {group: values}
            values |= step.context
            if self._code.kinds[rule].uses_gpu:
                values["device"] = self._placement.device(wildcards, resources)
            if rule == "embed":
                values["shared_layers"] = self._placement.shared_layers(wildcards, resources)
                values["threads"] = self._placement.threads(wildcards, resources, threads)
            files = {**dict(input.items()), **step.files, **dict(output.items())}
            flags = [_flag(name, value, name in files) for name, value in (values | files).items()]
            return " ".join([self._run.command(rule), *flags, "--log"])

        return command_of

    def on_start(self) -> None:
        with plain_errors():
            run_lock(paths.RESULTS.absolute())

    def settle_gpus(self) -> None:
        """Making a `Wiring` has done it."""

    def on_success(self) -> None:
        """The lock that `on_start` takes has the run's last words."""

    def on_error(self) -> None:
        """The lock that `on_start` takes has the run's last words."""


def _flag(name: str, value: Any, is_file: bool) -> str:
    flag = "--" + name.replace("_", "-")
    if isinstance(value, list) and (is_file or name in _WORD_LISTS):
        return shlex.join([flag, *map(str, value)])
    if isinstance(value, str | int | Path | None):
        return shlex.quote(f"{flag}={'' if value is None else value}")
    return shlex.join([flag, *as_json(value)])


TORCH_RULES = tuple(rule for rule, kind in job_kinds(known_measures()).items() if kind.uses_gpu)
