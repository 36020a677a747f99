"""A run's jobs as a person sees them: what each one does, and how long the rest will take."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

_PERCENT = re.compile(rb"(\d+)%\|")
_TRUSTED_FROM = 0.03  # of a job; before that, its pace is mostly start-up
_PRIOR_SECONDS = 20  # the weight of the first guess, against the jobs that were timed


@dataclass(eq=False)
class Task:
    rule: str
    wildcards: dict[str, str]
    threads: int = 1
    log: Path | None = None
    doing: str = ""  # with its wildcards in braces
    started: float | None = None
    ended: float | None = None
    has_failed: bool = False
    share: float = 0  # that is done, by its own log
    shared_at: float = 0  # when the log said so

    @property
    def is_running(self) -> bool:
        return self.started is not None and self.ended is None

    @property
    def label(self) -> str:
        names = self.wildcards | {"corpus": self.wildcards.get("corpus", "").partition("/")[2]}
        return (self.doing or self.rule).format_map(defaultdict(str, names))

    def read_log(self) -> None:
        """The log is all that a job on another machine shares with this one."""
        with suppress(OSError):
            if self.log and self.started and (date := self.log.stat().st_mtime) >= self.started:
                shares = [int(each) / 100 for each in _PERCENT.findall(self.log.read_bytes())]
                if shares and shares[-1] != self.share:
                    self.share, self.shared_at = shares[-1], date

    def seconds(self) -> float | None:
        """How long it took, or will take at its present pace."""
        if self.started is None:
            return None
        if self.ended is not None:
            return self.ended - self.started
        return (self.shared_at - self.started) / self.share if self.share >= _TRUSTED_FROM else None


Guess = Callable[[Sequence[Task]], list[float]]  # of their seconds


def seconds_left(tasks: Iterable[Task], guess: Guess, cores: int, now: float) -> float:
    """Each guess is corrected by the jobs of its rule, and then of its model, that were timed."""
    in_turn = sorted(tasks, key=lambda task: task.started or now)
    guesses = dict(zip(in_turn, guess(in_turn), strict=True))
    timed: dict[tuple[str, ...], list[tuple[float, float]]] = defaultdict(list)
    for task, guessed in guesses.items():
        if (took := task.seconds()) is not None and not task.has_failed:
            for key in _kinds(task):
                timed[key].append((took, guessed))

    def pace(task: Task) -> float:
        ratio = 1.0
        for key in _kinds(task):
            took, guessed = map(sum, zip((0, 0), *timed[key], strict=True))
            ratio = (took + _PRIOR_SECONDS * ratio) / (guessed + _PRIOR_SECONDS)
        return ratio

    left = {}
    for task in (task for task in guesses if task.ended is None):
        whole, spent = task.seconds() or guesses[task] * pace(task), now - (task.started or now)
        left[task] = max(whole - spent, spent / 20)  # one that is overdue is not yet done
    width = max(cores, sum(task.threads for task in left if task.is_running))
    shared = sum(seconds * task.threads for task, seconds in left.items()) / width
    return max([shared, *left.values()])


def _kinds(task: Task) -> list[tuple[str, ...]]:
    return [(task.rule,), (task.rule, *(task.wildcards.get(n, "") for n in ("model", "rank")))]


def spoken(seconds: float) -> str:
    if seconds < 55:
        return f"{max(5, round(seconds / 5) * 5)} s"
    hours, minutes = divmod(round(seconds / 60), 60)
    return f"{hours} h {minutes} min" if hours else f"{minutes} min"
