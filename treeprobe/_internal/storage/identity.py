"""A job's identity: a hash of its code, its settings and the identities of its inputs.

A job stamps the identity of what it really read into every file that it writes. The planner works
out the identity that each file should have, and a file with another is made again.
"""

import os
import re
from collections.abc import Mapping, Sequence
from contextvars import ContextVar
from dataclasses import dataclass
from pathlib import Path

from treeprobe._internal.storage.hashes import SCRATCH, digest_of, file_digest

# The settings that say where or how a job runs, and change no result.
PLACEMENT = frozenset(
    [
        "device",
        "threads",
        "shared_layers",
        "label",
        "url",
        "homes",
        "origins",
        "study_file",
        "with_trees",
        "figures",
        "exports",
        "paper",
    ]
)
# A file with braces in its name, or a date in the future, is a job's input by a link in here.
LINKS = SCRATCH / "links"

_PREFIX = "treeprobe-job-"
_RECORDED = re.compile(_PREFIX.encode() + rb"([0-9a-f]{20})")
_HEAD_BYTES = 4096

Words = Mapping[str, Sequence[str]]  # by name, as on the command line


@dataclass
class Job:
    rule: str
    code: str
    settings: Words
    inputs: dict[str, list[str]]  # their identities

    @property
    def identity(self) -> str:
        return digest_of(self._made_from())

    def record(self) -> dict[str, object]:
        """What a stamp holds under `job`."""
        return {"identity": _PREFIX + self.identity, **self._made_from()}

    def _made_from(self) -> dict[str, object]:
        def given(words: Words) -> dict[str, list[str]]:
            return {name: list(words[name]) for name in sorted(words) if any(words[name])}

        settings = {name: own for name, own in self.settings.items() if name not in PLACEMENT}
        return {
            "rule": self.rule,
            "code": self.code,
            "settings": digest_of(given(settings)),
            "inputs": given(self.inputs),
        }


running_job: ContextVar[Job | None] = ContextVar("running_job", default=None)


def note_content(name: str, digest: str) -> None:
    """Count one of the running job's inputs by what was read from it, and not by its bytes."""
    if job := running_job.get():
        job.inputs[name] = [digest]


def recorded_identity(path: Path) -> str:
    """That of the job that wrote a file, or nothing."""
    match = _RECORDED.search(_part_with_stamp(path))
    return match[1].decode() if match else ""


def stamp_has(path: Path, name: str) -> bool:
    return f'"{name}"'.encode() in _part_with_stamp(path)


def _part_with_stamp(path: Path) -> bytes:
    """The part of a file that holds its stamp. It needs no reader for the file's format."""
    with path.open("rb") as file:
        stamp = file.read(_HEAD_BYTES)
        if stamp.startswith(b"PAR1"):  # Parquet ends with its metadata, and then that one's length
            end = file.seek(0, os.SEEK_END)
            file.seek(max(0, end - 8))
            file.seek(max(0, end - 8 - int.from_bytes(file.read(4), "little")))
            stamp = file.read() if file.tell() else b""
    return stamp


def identity_of(path: Path) -> str:
    """A result counts by the job that wrote it, and any other file by its bytes."""
    return ("results" in path.parts and recorded_identity(path)) or file_digest(path)
