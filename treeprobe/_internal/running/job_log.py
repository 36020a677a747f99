"""Runs one workflow job: its log, and what the user is told when it fails."""

import contextlib
import errno
import io
import sys
import traceback
from collections.abc import Callable, Collection
from pathlib import Path
from typing import TextIO

from treeprobe._internal.errors import DamagedFileError, TreeprobeError
from treeprobe._internal.running.locks import locked

FAILURE_SUFFIX = ".failure"
STOPPED = "A job was stopped before it finished: killed, or out of memory or time."
FULL_DISK = "The disk is full. Free some space and run again; finished results are kept."
FULL_DISK_ERRORS = errno.ENOSPC, errno.EDQUOT
_LESS_MEMORY = "For more memory, lower --cores, or on a cluster raise the rule's 'mem_mb'."
_SMALLER_MODEL = " A model takes less at an earlier layer, and half with 'precision: bf16'."


class _Tee(io.TextIOBase):
    def __init__(self, terminal: TextIO, log: TextIO) -> None:
        self._streams = terminal, log

    def write(self, text: str) -> int:
        for stream in self._streams:
            with contextlib.suppress(OSError):  # a full disk must not hide its own message
                stream.write(text)
                stream.flush()
        return len(text)


def run_job(work: Callable[[], None], log: Path, remakable: Collection[Path]) -> int:
    """The exit status. A failure leaves its cause beside the log, for the run's last words.

    `remakable` are the inputs that a rule makes again if they are removed.
    """
    failure = log.with_suffix(FAILURE_SUFFIX)
    try:
        log.parent.mkdir(parents=True, exist_ok=True)
        # The lock also makes this job wait for its twin from a killed run.
        with locked(log.with_suffix(".lock")), log.open("w", encoding="utf-8") as file:
            mend = _LESS_MEMORY + _SMALLER_MODEL * ("embed" in log.parts)
            failure.write_text(f"{STOPPED} {mend} See {log}")
            tee = _Tee(sys.stderr, file)
            with contextlib.redirect_stdout(tee), contextlib.redirect_stderr(tee):
                try:
                    work()
                except Exception as error:
                    cause = _explain(error, remakable)
                    if cause is None:
                        traceback.print_exc(file=file)
                        cause = f"Unexpected {error!r}. The traceback is in {log}"
                    print(f"Error: {cause}")
                    failure.write_text(cause, encoding="utf-8")
                    return 1
            failure.unlink(missing_ok=True)
    except OSError as error:
        print(f"Error: {explain_os_error(error)}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    return 0


def collect_failures(logs: Path) -> list[str]:
    """The causes that jobs have left since the last call."""
    causes = []
    for failure in sorted(logs.rglob(f"*{FAILURE_SUFFIX}")):
        causes.append(failure.read_text(encoding="utf-8") or FULL_DISK)  # it had no room
        with contextlib.suppress(OSError):  # the folder may be read-only
            failure.unlink()
    return list(dict.fromkeys(causes))


def _explain(error: Exception, remakable: Collection[Path]) -> str | None:
    if isinstance(error, DamagedFileError) and error.path in remakable:
        error.path.unlink(missing_ok=True)
        return f"{error} It has been removed; run again to remake it."
    if isinstance(error, TreeprobeError):
        return str(error)
    if isinstance(error, MemoryError):
        return f"The job ran out of memory. {_LESS_MEMORY}"
    return explain_os_error(error) if isinstance(error, OSError) else None


def explain_os_error(error: OSError) -> str:
    if error.errno in FULL_DISK_ERRORS:
        return FULL_DISK
    return f"{error.filename}: {error.strerror}." if error.filename else str(error)
