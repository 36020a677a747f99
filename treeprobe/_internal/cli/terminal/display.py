"""The live part of the terminal: the jobs that are running, and one bar."""

import time
from collections.abc import Sequence

from rich.console import Group, RenderableType
from rich.progress_bar import ProgressBar
from rich.table import Table
from rich.text import Text

from treeprobe._internal.cli.terminal.tasks import Guess, Task, seconds_left, spoken

MOST_LISTED = 6
SECONDS_BETWEEN_FORECASTS = 2


class Display:
    def __init__(self) -> None:
        self.waiting_for = "Planning the run..."
        self._tasks: Sequence[Task] = ()
        self._began = self._forecast_at = self._end = self._share = 0.0

    def begin(self, tasks: Sequence[Task], guess: Guess, cores: int) -> None:
        self._guess, self._cores, self._began = guess, cores, time.time()
        self._tasks = tasks

    def __rich__(self) -> RenderableType:
        if not self._tasks:
            return Text(self.waiting_for, "dim")
        now, running = time.time(), [task for task in self._tasks if task.is_running]
        if now - self._forecast_at > SECONDS_BETWEEN_FORECASTS:
            for task in running:
                task.read_log()
            self._end = now + seconds_left(self._tasks, self._guess, self._cores, now)
            self._forecast_at = now
        # A forecast may grow, and a bar that went back would look like lost work.
        self._share = max(
            self._share, (now - self._began) / (max(self._end, now) - self._began + 1)
        )
        lines = [task.label + f", {task.share:.0%}" * bool(task.share) for task in running]
        if len(lines) > MOST_LISTED:
            lines[MOST_LISTED - 1 :] = [f"and {len(lines) - MOST_LISTED + 1} more"]
        done = sum(task.ended is not None and not task.has_failed for task in self._tasks)
        state = f"{done} of {len(self._tasks)} jobs, about {spoken(self._end - now)} left"
        if any(task.has_failed for task in self._tasks):
            state = "A job failed; waiting for the others"
        bar = Table.grid(padding=(0, 1))
        bar.add_row(ProgressBar(1, self._share, width=30), Text(state))
        return Group(*(Text(f"  {line}", no_wrap=True, overflow="ellipsis") for line in lines), bar)
