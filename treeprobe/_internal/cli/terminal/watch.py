"""Follows a run by Snakemake's log events, and keeps the scheduler's talk off the terminal."""

import logging
import os
import signal
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr
from pathlib import Path
from types import FrameType
from typing import IO

from rich.console import Console
from rich.live import Live
from snakemake.logging import logger

from treeprobe._internal.cli.terminal.display import Display
from treeprobe._internal.cli.terminal.tasks import Task
from treeprobe._internal.running.job_log import FAILURE_SUFFIX
from treeprobe._internal.workflow import snakemake_access
from treeprobe._internal.workflow.costs import Durations
from treeprobe._internal.workflow.job_kinds import job_kinds
from treeprobe._internal.workflow.planner import RUNS

STDERR = 2
LAST_LINES = 15  # of the jobs' output, where one died without giving a cause
# What Snakemake adds to a job's failure, whose own cause is printed at the end.
_ECHOES = ("CalledProcessError", "Exiting because a job", "At least one job did not")


class Interrupt:
    """Tells Ctrl-C from a failure. Snakemake ends both alike."""

    has_come = False

    @contextmanager
    def noted(self) -> Iterator[None]:
        before = signal.getsignal(signal.SIGINT)
        if before is signal.default_int_handler:  # a run in the background ignores it
            signal.signal(signal.SIGINT, self._note)
        try:
            yield
        finally:
            signal.signal(signal.SIGINT, before)

    def _note(self, number: int, frame: FrameType | None) -> None:
        self.has_come = True
        raise KeyboardInterrupt


class _Watch:
    def __init__(self) -> None:
        self.display = Display()
        self._tasks: dict[int, Task] = {}
        self._held: list[logging.LogRecord] = []
        self._screen: logging.Handler | None = None
        self._is_run = False  # rather than a dry run, a graph or a summary
        self._remarks: dict[Task, str] = {}  # a cluster's, on a failure

    def observe(self, record: logging.LogRecord) -> bool:
        """A filter of the logger, since Snakemake removes any handler that it did not add."""
        if not self._screen and (screen := snakemake_access.screen_handler(logger)):
            self._screen = screen
            screen.addFilter(self._is_shown)
        self._is_run |= bool(RUNS) and snakemake_access.will_run_jobs(RUNS[0].workflow)
        event, fields = getattr(record, "event", None), vars(record)
        if event == "run_info" and self._is_run:
            self._plan()
        elif task := self._tasks.get(fields.get("jobid", fields.get("job_id", -1))):
            if event == "job_info":
                task.started, task.ended, task.share = time.time(), None, 0
            elif event in ("job_finished", "job_error"):
                task.ended, self._remarks[task] = time.time(), fields.get("rule_msg") or ""
            task.has_failed = event == "job_error"
        elif str(record.msg).startswith("Creating conda environment"):
            self.display.waiting_for = record.getMessage()
        return True

    def _plan(self) -> None:
        workflow, durations = RUNS[0].workflow, Durations(RUNS[0].project)
        kinds = job_kinds(RUNS[0].project.measures)
        for number, job in snakemake_access.jobs_to_run(workflow).items():
            if job.output:  # a target does nothing
                log, own = Path(job.log[0]) if job.log else None, dict(job.wildcards_dict or {})
                doing = kinds[job.rule.name].doing if job.rule.name in kinds else ""
                self._tasks[number] = Task(job.rule.name, own, job.threads, log, doing)
        self.display.begin(
            list(self._tasks.values()),
            lambda tasks: durations.guess((t.rule, t.wildcards, t.threads) for t in tasks),
            snakemake_access.local_cores(workflow) or 1,
        )

    def _is_shown(self, record: logging.LogRecord) -> bool:
        if record.levelno < logging.WARNING:
            if not self._is_run:
                self._held.append(record)
            return False
        if getattr(record, "event", None) in ("job_error", "group_error"):
            return False
        return not any(echo in record.getMessage() for echo in _ECHOES)

    def close(self, has_failed: bool, output: IO[str]) -> None:
        """`output` is all that the jobs printed."""
        if isinstance(self._screen, logging.StreamHandler) and not (self._is_run or has_failed):
            self._screen.removeFilter(self._is_shown)
            self._screen.setStream(sys.stderr)
            for record in self._held:
                self._screen.handle(record)
        failed = [task for task in self._tasks.values() if task.has_failed]
        if any(not (t.log and t.log.with_suffix(FAILURE_SUFFIX).exists()) for t in failed):
            output.seek(0)
            print("".join(output.readlines()[-LAST_LINES:]), end="", file=sys.stderr)
        for task in failed:
            log = f"\n  Its log: {task.log.absolute()}" if task.log else ""
            print(f"Failed: {task.label}. {self._remarks[task]}".rstrip() + log, file=sys.stderr)


@contextmanager
def watched(interrupt: Interrupt) -> Iterator[None]:
    """Snakemake's own log file still gets everything, as does each job's."""
    watch, has_failed = _Watch(), True
    logger.addFilter(watch.observe)
    with (
        os.fdopen(os.dup(STDERR), "w", encoding=sys.stderr.encoding, errors="replace") as terminal,
        tempfile.TemporaryFile("a+", errors="replace") as output,
    ):
        console = Console(file=terminal, markup=False, highlight=False, emoji=False, soft_wrap=True)
        os.dup2(output.fileno(), STDERR)  # which the jobs inherit
        try:
            with (
                redirect_stderr(terminal),
                Live(
                    watch.display, console=console, transient=True, refresh_per_second=2,
                    redirect_stdout=sys.stdout.isatty(),
                ),
            ):  # fmt: skip
                yield
        except SystemExit as end:
            has_failed = bool(end.code)
            raise
        finally:
            os.dup2(terminal.fileno(), STDERR)
            logger.removeFilter(watch.observe)
            if not interrupt.has_come:
                watch.close(has_failed, output)
