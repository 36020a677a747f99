"""Hashes of values, files and folders."""

import contextlib
import hashlib
import json
import os
from functools import cache
from pathlib import Path

# What a project's runs remember to save time. Nothing is lost with it.
SCRATCH = Path(".snakemake/treeprobe")
REMEMBERED_FROM_BYTES = 50_000_000


def sha256_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def digest_of(value: object) -> str:
    """A short hash of anything that JSON can hold. The order of keys counts."""
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()[:20]


def file_digest(path: Path) -> str:
    """A file's SHA-256. In a project, that of a large file is remembered until the file changes."""
    status = path.stat()
    return _digest(path.resolve(), status.st_size, status.st_ctime_ns)


@cache
def _digest(path: Path, size: int, changed: int) -> str:
    if size < REMEMBERED_FROM_BYTES:
        return sha256_of(path)
    note = SCRATCH / digest_of([str(path), size, changed])
    if note.is_file() and len(digest := note.read_text()) == 64:
        return digest
    digest = sha256_of(path)
    with contextlib.suppress(OSError):
        note.write_text(digest)
    return digest


def folder_digest(folder: Path) -> str:
    digest = hashlib.sha256()
    for path in sorted(folder.iterdir()):
        if path.is_file() and not path.name.startswith(".") and path.suffix != ".md":
            digest.update(os.fsencode(path.name) + file_digest(path).encode())
    return f"sha256:{digest.hexdigest()[:40]}"
