"""Progress that reads well in a terminal, in a log, and beside other jobs."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

from tqdm import tqdm

SECONDS_BETWEEN_LINES = 10

_redraws = ContextVar("redraws", default=False)


class _Lines:
    """Turns each redraw into a line, as the bars of parallel jobs would overwrite each other."""

    def write(self, text: str) -> None:
        if text := text.strip():
            print(text, file=sys.stderr, flush=True)

    def flush(self) -> None:
        pass


def redrawn_progress(label: str, total: int | None, unit: str) -> "tqdm[Any]":
    """One bar, for work that has the terminal or the notebook's cell to itself."""
    return tqdm(desc=label, total=total, unit=f" {unit}", smoothing=0, delay=1)


@contextmanager
def redrawing() -> Iterator[None]:
    """For a job's functions, when they are called by a program that runs nothing beside them."""
    token = _redraws.set(True)
    try:
        yield
    finally:
        _redraws.reset(token)


def progress(label: str, total: int | None, unit: str) -> "tqdm[Any]":
    """Without a label, it shows nothing."""
    if _redraws.get() and label:
        return redrawn_progress(label, total, unit)
    return tqdm(
        desc=label, total=total, unit=f" {unit}", file=_Lines(), ascii=True, smoothing=0,
        mininterval=SECONDS_BETWEEN_LINES, maxinterval=float("inf"), miniters=1, delay=2,
        position=0, disable=not label,
    )  # fmt: skip
