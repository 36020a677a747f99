"""What the rules call: the project, the check of each job's identity, and its command."""

import json
import os
import shlex
import sys
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any

from pydantic_core import to_jsonable_python

from treeprobe._internal.errors import TreeprobeError
from treeprobe._internal.project import paths
from treeprobe._internal.project.measure_planning import MeasurePlanning
from treeprobe._internal.project.models import Model
from treeprobe._internal.project.project import Project
from treeprobe._internal.records import Record
from treeprobe._internal.running.job_log import explain_os_error
from treeprobe._internal.running.warnings import warn
from treeprobe._internal.running.writable import read_only
from treeprobe._internal.storage.hashes import SCRATCH, digest_of
from treeprobe._internal.storage.identity import LINKS
from treeprobe._internal.storage.kept import keep_unversioned
from treeprobe._internal.storage.stamps import read_record
from treeprobe._internal.workflow import resources, snakemake_access
from treeprobe._internal.workflow.identities import Identities, PlannedJob
from treeprobe._internal.workflow.old_results import OldResults
from treeprobe._internal.workflow.run_lock import RunLock, explain_full_disk, run_lock

# An input of every job. It is a folder, since Snakemake forgives a file whose bytes are the same.
MARKER = SCRATCH / "outdated"
MOST_WORD_LENGTH = 30_000  # a command's word may have 128 kB
RUNS: list["Run"] = []  # each reading of the Snakefile in this process


@contextmanager
def plain_errors() -> Iterator[None]:
    """End with the message alone, where Snakemake would print a traceback."""
    try:
        yield
    except TreeprobeError as error:
        sys.exit(f"Error: {error}")
    except OSError as error:
        sys.exit(f"Error: {explain_os_error(error)}")


def as_json(value: object) -> list[str]:
    """A setting for a command line: one word, unless it is very long."""
    text = json.dumps(to_jsonable_python(value), ensure_ascii=False)
    return [text[at : at + MOST_WORD_LENGTH] for at in range(0, len(text), MOST_WORD_LENGTH)]


class Run:
    def __init__(self, config: Mapping[str, Any], workflow: Any, is_module: bool) -> None:
        explain_full_disk()
        with plain_errors():
            self.project = Project(snakemake_access.with_config_file(config, workflow, is_module))
            MARKER.mkdir(parents=True, exist_ok=True)
            if _is_ahead(MARKER):
                os.utime(MARKER)
        self.workflow, self._is_module = workflow, is_module
        RUNS.append(self)
        self._identities = Identities(workflow, self.project)
        # Snakemake would blame a protected() output. Nothing may need writing, so it is no error.
        if snakemake_access.is_planner(workflow) and (cause := read_only(paths.RESULTS)):
            warn(cause)
        on_mps = self.project.config.device == "mps"
        on_gpu = tuple(rule for rule, kind in self._identities.code.kinds.items() if kind.uses_gpu)
        snakemake_access.offer_gpus(workflow, 1 if on_mps else resources.local_gpus(), on_gpu)

    def track(self, rules: Any) -> None:
        """Call it after the last rule. A later `use rule` gives these names to other rules."""
        self._identities.rules = {name: getattr(rules, name) for name in self._identities.contents}

    def reports(self, quick: bool = False) -> Callable[[Any], list[str]]:
        @plain_errors()
        def targets(wildcards: Any) -> list[str]:
            if not (reports := self.project.reports(quick)):
                raise TreeprobeError(
                    "There is nothing to run. List 'studies' or 'sweeps' in config.yaml, or "
                    "start a project with 'treeprobe init DIR'."
                )
            return reports

        return targets

    def outdated(
        self, rule: str, **contents: Callable[[Any], str] | None
    ) -> Callable[[Any], list[str]]:
        """An input that is newer than the job's files just when they have the wrong identity.

        `contents` gives, for an input that does not count by its bytes, what it counts by; or
        None, if another input's digest covers it.
        """
        self._identities.contents[rule] = contents
        return self._dated_if_outdated(rule, lambda _: MARKER, is_always_dated=False)

    def by_content(self, rule: str, files: Callable[[Any], Any]) -> Callable[[Any], list[str]]:
        """An input of the user's files. While their content is as it was, no date reruns the job.

        In a module they are plain inputs, as a rule of the user's may be about to remake them.
        """
        return self._dated_if_outdated(rule, files, is_always_dated=self._is_module)

    def _dated_if_outdated(
        self, rule: str, files: Callable[[Any], Any], is_always_dated: bool
    ) -> Callable[[Any], list[str]]:
        from snakemake.io import ancient

        @plain_errors()
        def inputs(wildcards: Any) -> list[str]:
            found = files(wildcards)
            is_dated = (
                is_always_dated
                or self._identities.is_reading_rule
                or self._is_outdated(rule, wildcards)
            )
            mark = str if is_dated else ancient
            found = found if isinstance(found, list) else [found]
            return [path if isinstance(path, str) else mark(self._spelled(path)) for path in found]

        return inputs

    def _is_outdated(self, rule: str, wildcards: Any) -> bool:
        if not snakemake_access.is_planner(self.workflow):
            return False
        is_real = snakemake_access.will_run_jobs(self.workflow)
        lock = (
            run_lock(self._results.absolute()) if is_real else None
        )  # before any file is looked at
        job = self._identities.job(rule, dict(wildcards.items()))
        if lock:
            snakemake_access.unlimit_local_jobs(self.workflow)
            self._remove_old_results(lock, job)
            lock.admit(self.project, job)
            if rule == "train_probe":
                keep_unversioned(job.outputs[0])
        if self._is_module and self._may_have_been_removed(job):
            os.utime(MARKER, (now := time.time() - 1, now))
            return True
        _postdate_marker(job)
        return bool(job.outdated_files)

    def _remove_old_results(self, lock: RunLock, job: PlannedJob) -> None:
        if not self._identities.is_whole:  # only the user's rules know what is current
            return
        if not lock.old_results:
            lock.old_results = OldResults(self.project, self._identities, self._results)
        if lock.old_results.remove(job.wildcards.get("study")):
            snakemake_access.forget_files(self.workflow)

    def _may_have_been_removed(self, job: PlannedJob) -> bool:
        """What a rule of the user's made from such a file must not count as up to date."""
        is_read = job.outputs[0].relative_to(self._results).parts[0] in paths.REPORTED
        return is_read and not any(path.exists() for path in job.outputs)

    @property
    def _results(self) -> Path:
        """A module may have a prefix."""
        return Path(self._identities.rules["fetch_model"].output[0]).parents[1]

    def _spelled(self, path: Path) -> str:
        """A path of the user's, or a link where Snakemake would trip over its name or date."""
        if path != MARKER and ("{" in str(path) or _is_ahead(path)):
            link = LINKS / digest_of(str(path))
            link.parent.mkdir(exist_ok=True)
            if not link.is_symlink() or link.readlink() != path.absolute():
                link.unlink(missing_ok=True)
                link.symlink_to(path.absolute())
            path = link
        return str(path if self._results == paths.RESULTS else path.absolute())

    def fetched_revision(self, model: Model) -> str:
        """The commit that a branch, or no revision, has turned out to be."""
        manifest = self._results.parent / paths.MODEL.format(model=model.base)
        with suppress(FileNotFoundError, TreeprobeError):
            return str(read_record(manifest, "model")["revision"])
        return model.encoding.revision

    def script(self, rule: str) -> Callable[[Any, Any], str]:
        """The start of a job's command. Snakemake tracks no param that takes `input`."""
        return lambda wildcards, input: self.command(rule)

    def command(self, rule: str) -> str:
        launcher, code = paths.WORKFLOW / "scripts" / "launch.py", self._identities.code
        launcher = launcher.relative_to(Path.cwd()) if Path.cwd() == paths.WORKFLOW else launcher
        python, script = snakemake_access.python(self.workflow), code.kinds[rule].script or rule
        return shlex.join([*python, str(launcher), str(script), f"--code={code.of(rule)}"])

    def settings(self, record: Callable[[Any], Record]) -> Callable[[Any], list[str]]:
        """A job's record for its command line, from a function of its wildcards."""
        return lambda wildcards: as_json(record(wildcards))

    def measure_inputs(self, rule: str) -> dict[str, Callable[[Any], list[str]]]:
        """By name, what `fit_models` or `report_study` reads of each measure that a study uses."""

        def of_study(name: str, files: Callable[[Any], Any], wildcards: Any) -> Any:
            planning = self.project.study(wildcards.study).plannings[name]
            return files(planning) if planning.is_used else []

        inputs = {}
        for measure in self.project.measures:
            planning = measure.part("planning", MeasurePlanning)
            listed = planning.analysis_inputs if rule == "fit_models" else planning.report_inputs
            for name, files in listed(measure).items():
                inputs[name] = self.by_content(rule, partial(of_study, measure.name, files))
        return inputs

    def measure_flags(self, rule: str) -> str:
        """The same as the end of a shell command."""
        return "".join(
            f" --{n.replace('_', '-')} {{input.{n}:q}}" for n in self.measure_inputs(rule)
        )

    @property
    def rule_files(self) -> list[str]:
        measures = self.project.measures
        return [str(each.part("planning", MeasurePlanning).rule_file(each)) for each in measures]


def _is_ahead(path: Path) -> bool:
    """As after unpacking an archive from another time zone. No output could be newer."""
    return path.exists() and path.stat().st_mtime > time.time() + 1


def _postdate_marker(job: PlannedJob) -> None:
    """Just enough, as Snakemake wants every new output to be newer than its inputs."""
    for path in job.outdated_files:
        if path.stat().st_mtime > (latest := time.time() - 1):  # as by a clock that is ahead
            with suppress(PermissionError):
                os.utime(path, (latest, latest))
        if (date := path.stat().st_mtime + 1) > MARKER.stat().st_mtime:
            os.utime(MARKER, (date, date))
