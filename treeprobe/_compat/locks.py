"""A lock on a file that is already open."""

import fcntl
from typing import IO


def take_lock(file: IO[str], wait: bool = True) -> bool:
    """Replaced by `locked`. False if another process has it."""
    try:
        fcntl.flock(file, fcntl.LOCK_EX | (0 if wait else fcntl.LOCK_NB))
    except OSError as error:
        return not isinstance(error, BlockingIOError)
    return True
