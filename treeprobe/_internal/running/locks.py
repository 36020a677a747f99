"""File locks, which the system releases when their process dies."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout


@contextmanager
def locked(path: Path, wait: bool = True) -> Iterator[None]:
    """Raises filelock's Timeout if another has it and we may not wait."""
    lock = FileLock(path, blocking=wait, thread_local=False, fallback_to_soft=False)
    try:
        lock.acquire()
    except Timeout:
        raise
    except OSError:
        pass  # some clusters' file systems have no locks, and the work must go on there
    try:
        yield
    finally:
        lock.release()
