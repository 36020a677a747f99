"""File locks, which the system releases when their process dies."""

import fcntl
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO


def take_lock(file: IO[str], wait: bool = True) -> bool:
    """False if another process has it. A file system without locks always grants it."""
    try:
        fcntl.flock(file, fcntl.LOCK_EX | (0 if wait else fcntl.LOCK_NB))
    except BlockingIOError:
        return False
    except OSError:
        pass
    return True


@contextmanager
def locked(path: Path) -> Iterator[None]:
    with path.open("a") as file:
        take_lock(file)
        yield
