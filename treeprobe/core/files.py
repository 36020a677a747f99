"""Atomic writes, checksums, and the stamp that says what a stored file is."""

import hashlib
import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from treeprobe.core.errors import DamagedFileError, TreeprobeError

FORMAT_VERSION = 1
STAMP_KEY = "treeprobe"


@contextmanager
def atomic_path(path: Path) -> Iterator[Path]:
    """Yield a scratch path that becomes `path` only if the block finishes."""
    path.parent.mkdir(parents=True, exist_ok=True)
    # A fixed name, so the next attempt overwrites what a killed one left.
    partial = path.with_name(f".{path.name}.partial")
    try:
        yield partial
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def write_text(path: Path, text: str) -> None:
    with atomic_path(path) as partial:
        partial.write_text(text, encoding="utf-8")


def sha256_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def digest_of(value: object) -> str:
    """A short hash of anything that JSON can hold. The order of keys counts."""
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()[:20]


def stamp(kind: str, fields: Mapping[str, Any]) -> str:
    """The JSON that a stored file carries: its kind, format version and provenance."""
    record = {"kind": kind, "format_version": FORMAT_VERSION, **fields}
    return json.dumps(record, ensure_ascii=False, indent=1)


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
    return record


def write_record(path: Path, kind: str, fields: Mapping[str, Any]) -> None:
    write_text(path, stamp(kind, fields))


def read_record(path: Path, kind: str) -> dict[str, Any]:
    return read_stamp(path.read_bytes() or b"empty", kind, path)
