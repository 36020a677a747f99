"""Hashes of files and of values."""

import hashlib
import json
from pathlib import Path


def sha256_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def digest_of(value: object) -> str:
    """A short hash of anything that JSON can hold. The order of keys counts."""
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()[:20]
