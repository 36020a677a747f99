"""Hashes of code and of files, so that content decides what reruns and dates do not."""

import ast
import contextlib
import hashlib
import os
from functools import cache
from pathlib import Path

from treeprobe.core._stored.hashes import digest_of, sha256_of
from treeprobe.plan.paths import PACKAGE, RESULTS, WORKFLOW

REMEMBERED_FROM_BYTES = 50_000_000


@cache
def code_fingerprint(script: str) -> str:
    """A hash of a script and all the library code that it imports, comments aside."""
    pending, seen = [WORKFLOW / "scripts" / f"{script}.py"], {}
    while pending:
        if (path := pending.pop()) not in seen:
            seen[path], imported = _read_module(path)
            pending += imported
    if any(path.parent == PACKAGE / "report" for path in seen):
        seen |= {path: sha256_of(path) for path in (PACKAGE / "report/templates").iterdir()}
    return digest_of(sorted(seen.values()))


@cache
def _read_module(path: Path) -> tuple[str, list[Path]]:
    tree = ast.parse(path.read_bytes())
    names = []
    for node in ast.walk(tree):
        if isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef):
            node.body = node.body[ast.get_docstring(node) is not None :] or [ast.Pass()]
        elif isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom) and node.module:
            names += [node.module, *(f"{node.module}.{alias.name}" for alias in node.names)]
    parts = [name.split(".") for name in names if name.startswith("treeprobe.")]
    files = [PACKAGE.joinpath(*rest).with_suffix(".py") for _, *rest in parts]
    return digest_of(ast.unparse(tree)), [file for file in files if file.is_file()]


@cache
def _digest(path: Path, size: int, changed: int) -> str:
    if size < REMEMBERED_FROM_BYTES:
        return sha256_of(path)
    note = RESULTS / ".digests" / digest_of([str(path), size, changed])
    if note.is_file() and len(digest := note.read_text()) == 64:
        return digest
    digest = sha256_of(path)
    with contextlib.suppress(OSError):  # a read-only folder only costs time
        note.parent.mkdir(parents=True, exist_ok=True)
        note.write_text(digest)
    return digest


def file_digest(path: Path) -> str:
    """A file's SHA-256. That of a large file is remembered until the file changes."""
    status = path.stat()
    return _digest(path.resolve(), status.st_size, status.st_ctime_ns)


def folder_digest(folder: Path) -> str:
    digest = hashlib.sha256()
    for path in sorted(folder.iterdir()):
        if path.is_file() and not path.name.startswith(".") and path.suffix != ".md":
            digest.update(os.fsencode(path.name) + file_digest(path).encode())
    return f"sha256:{digest.hexdigest()[:40]}"
