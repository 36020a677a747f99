"""A job's identity: a hash of its code, its settings and the identities of its inputs.

A job stamps the identity of what it really read into every file that it writes. The planner works
out the identity that each file should have, and a file with another is made again.
"""

import json
import os
import re
from collections.abc import Mapping
from contextvars import ContextVar
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from treeprobe._internal.storage.hashes import SCRATCH, digest_of, file_digest

# A file with braces in its name, or a date in the future, is a job's input by a link in here.
LINKS = SCRATCH / "links"

_PREFIX = "treeprobe-job-"
_RECORDED = re.compile(_PREFIX.encode() + rb"([0-9a-f]{20})")
_HEAD_BYTES = 4096


@dataclass
class Job:
    rule: str
    code: str
    settings: Mapping[str, Any]  # as JSON has them
    inputs: dict[str, list[str]]  # their identities

    @property
    def identity(self) -> str:
        return digest_of(self._made_from())

    def record(self) -> dict[str, object]:
        """What a stamp holds under `job`."""
        return {"identity": _PREFIX + self.identity, **self._made_from()}

    def _made_from(self) -> dict[str, object]:
        def given(words: Mapping[str, list[str]]) -> dict[str, list[str]]:
            return {name: words[name] for name in sorted(words) if any(words[name])}

        settings = {name: _as_words(own) for name, own in self.settings.items()}
        return {
            "rule": self.rule,
            "code": self.code,
            "settings": digest_of(given(settings)),
            "inputs": given(self.inputs),
        }


def _as_words(setting: object) -> list[str]:
    """As it would stand on a command line. Stored vectors and probes are known by this spelling."""
    return [
        str(each) if isinstance(each, str | int) else json.dumps(each, ensure_ascii=False)
        for each in (setting if isinstance(setting, list) else [setting])
        if each is not None
    ]


running_job: ContextVar[Job | None] = ContextVar("running_job", default=None)


def note_content(name: str, digest: str) -> None:
    """Count one of the running job's inputs by what was read from it, and not by its bytes."""
    if job := running_job.get():
        job.inputs[name] = [digest]


def identity_in(record: Mapping[str, Any]) -> str:
    """That of a stamp's `job`, worked out again, as after one of its inputs was replaced."""
    return digest_of({key: record[key] for key in ("rule", "code", "settings", "inputs")})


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
