"""A run's lock on its results folder, its checks before any job, and its last words.

Snakemake runs no hook of a module. So the lock is taken while the DAG is built, and ends with
the process.
"""

import atexit
import logging
import os
import sys
from contextlib import ExitStack, suppress
from pathlib import Path

from filelock import Timeout

from treeprobe._internal.errors import TreeprobeError
from treeprobe._internal.project.project import Project
from treeprobe._internal.running.job_log import (
    FULL_DISK,
    FULL_DISK_ERRORS,
    STOPPED,
    collect_failures,
)
from treeprobe._internal.running.locks import locked
from treeprobe._internal.running.warnings import listed, logged_warnings, warn
from treeprobe._internal.running.writable import require_writable
from treeprobe._internal.workflow.identities import PlannedJob, with_upstream
from treeprobe._internal.workflow.old_results import OldResults
from treeprobe._internal.workflow.resources import require_disk


class RunLock:
    def __init__(self, results: Path) -> None:
        self._logs, self._held = results / "logs", ExitStack()
        self._dates: dict[Path, int | None] = {}
        self._jobs: dict[PlannedJob, None] = {}
        self._pending: set[PlannedJob] = set()
        self.old_results: OldResults | None = None
        self.causes: list[str] = []  # of a failure, besides those that the jobs leave
        self.recalls = False  # also the design's warnings, and the reports that were up to date
        self.shown_warnings: dict[str | None, set[str]] = {}  # by study, those beside a verdict
        self.was_interrupted = False  # by the user, so that a stopped job is no failure
        try:
            self._held.enter_context(locked(results / ".lock", wait=False))
        except Timeout:
            raise TreeprobeError(
                "Another run is using this folder. Wait for it, or stop it."
            ) from None
        # The run leaves its own mark, as a job leaves none until it has loaded its libraries.
        self._mark = results / ".running"
        causes = collect_failures(self._logs)
        if self._mark.exists() or any(cause.startswith(STOPPED) for cause in causes):
            print("The last run was cut off. Its unfinished jobs start over.", file=sys.stderr)
        with suppress(OSError):  # the folder may be read-only
            self._mark.touch()
        atexit.register(self._finish)

    def admit(self, project: Project, job: PlannedJob) -> None:
        """Snakemake meets a job before those that feed it, so the first covers them all."""
        if job in self._jobs:
            return
        for each in with_upstream([job], self._jobs):
            self._jobs[each] = None
            self._dates |= {path: _date(path) for path in (each.log, *each.sources)}
        pending = with_upstream([job], self._pending, only_needed=True)
        self._pending.update(pending)
        require_writable(sorted({path.parent for j in pending for path in (*j.outputs, j.log)}))
        if any("corpus" in each.wildcards for each in pending):
            vectors = [each.wildcards for each in self._pending if "corpus" in each.wildcards]
            if statement := require_disk(project, vectors):
                print(statement, file=sys.stderr)

    def finished(self, rule: str) -> list[PlannedJob]:
        """The rule's jobs whose files are up to date, whether they ran or not."""
        own = (j for j in self._jobs if j.rule.startswith(rule) and j.outputs[0].is_file())
        return [j for j in own if _date(j.log) != self._dates[j.log] or not j.must_run]

    def _finish(self) -> None:
        """Repeat last what the jobs said, also those that ran on another machine."""
        changed = {path for path, date in self._dates.items() if _date(path) != date}
        rules = ("check_", "fit_", "report_") if self.recalls else ()
        recalled = {job for rule in rules for job in self.finished(rule)}
        ran = [job for job in self._jobs if job.log in changed or job in recalled]
        # Plain Snakemake has shown the design check's warnings, and the report has them.
        warned = [job for job in ran if self.recalls or job.rule != "check_design"]
        warned.sort(key=lambda job: job.log)
        studies = dict.fromkeys(job.wildcards.get("study") for job in warned)
        is_named = len(studies.keys() - {None}) > 1
        for study in studies:
            logs = [job.log for job in warned if job.wildcards.get("study") == study]
            for message in logged_warnings(logs):
                if not message.endswith(tuple(self.shown_warnings.get(study, ()))):
                    warn(f"{study}: {message}" if study and is_named else message)
        sources = {path for job in self._jobs for path in job.sources if self._dates[path]}
        if edited := sorted(map(str, sources & changed)):  # a download was not there before
            warn(f"{listed(edited)} changed during the run. Run again to be up to date.")
        for line in self.old_results.last_words() if self.old_results else ():
            print(line, file=sys.stderr)
        for job in ran:
            if job.rule.startswith("report_") and job.outputs[0].is_file():
                print(f"Report: {job.outputs[0].absolute()}", file=sys.stderr)
        for cause in dict.fromkeys(collect_failures(self._logs) + self.causes):
            if not (self.was_interrupted and cause.startswith(STOPPED)):
                print(f"\nError: {cause}", file=sys.stderr)
        with suppress(OSError):
            self._mark.unlink()
        self._held.close()


RUN_LOCKS: dict[Path, RunLock] = {}


def run_lock(results: Path) -> RunLock:
    """One for each folder, though a workflow may use this one as a module several times."""
    if results not in RUN_LOCKS:
        RUN_LOCKS[results] = RunLock(results)
    return RUN_LOCKS[results]


def explain_full_disk() -> None:
    """Snakemake would print a traceback for each line that it cannot add to its log, and more if
    it cannot keep its records."""
    from snakemake.logging import logger

    logging.raiseExceptions = False
    logger.addFilter(_unless_disk_is_full)


def _unless_disk_is_full(record: logging.LogRecord) -> bool:
    """A run that has begun says it in its last words."""
    text = record.getMessage() if record.levelno >= logging.WARNING else ""
    if not any(os.strerror(number) in text for number in FULL_DISK_ERRORS):
        return True
    record.msg, record.args, record.exc_info = f"Error: {FULL_DISK}", (), None
    for lock in RUN_LOCKS.values():
        lock.causes.append(FULL_DISK)
    return not RUN_LOCKS


def _date(path: Path) -> int | None:
    return path.stat().st_mtime_ns if path.exists() else None
