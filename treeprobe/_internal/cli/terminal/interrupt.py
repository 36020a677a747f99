"""Tells Ctrl-C from a failure. Snakemake ends both alike."""

import signal
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType


class Interrupt:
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
