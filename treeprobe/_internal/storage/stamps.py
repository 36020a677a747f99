"""The stamp that says what a stored file is, and JSON files that are a stamp and no more."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from treeprobe._internal.errors import DamagedFileError, TreeprobeError
from treeprobe._internal.storage.atomic import write_text
from treeprobe._internal.storage.identity import running_job

FORMAT_VERSION = 1
STAMP_KEY = "treeprobe"
MOST_HEADER_BYTES = 10_000_000  # of a safetensors file


def stamp(kind: str, fields: Mapping[str, Any]) -> str:
    """The JSON that a stored file carries: its kind, format version, job and provenance."""
    record: dict[str, Any] = {"kind": kind, "format_version": FORMAT_VERSION}
    if job := running_job.get():
        record["job"] = job.record()
    return json.dumps({**record, **fields}, ensure_ascii=False, indent=1)


def read_stamp(text: str | bytes | None, kind: str, path: Path) -> dict[str, Any]:
    try:
        record = json.loads(text or "{}")
    except ValueError as error:
        raise DamagedFileError(path, error) from error
    if not isinstance(record, dict) or record.pop("kind", None) != kind:
        raise TreeprobeError(f"{path}: this is not a treeprobe {kind} file.")
    if (version := record.pop("format_version")) > FORMAT_VERSION:
        raise TreeprobeError(
            f"{path}: the file has format version {version}, and this release reads up to "
            f"{FORMAT_VERSION}. Upgrade treeprobe."
        )
    record.pop("job", None)  # a file that is saved from this one must not claim it
    return record


def write_record(path: Path, kind: str, fields: Mapping[str, Any]) -> None:
    write_text(path, stamp(kind, fields))


def read_record(path: Path, kind: str) -> dict[str, Any]:
    return read_stamp(path.read_bytes() or b"empty", kind, path)
