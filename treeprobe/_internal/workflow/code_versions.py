"""The version of each rule's code, which is part of a job's identity."""

import ast
from functools import cache
from pathlib import Path

from treeprobe._internal.project.paths import PACKAGE, WORKFLOW
from treeprobe._internal.storage.encoding import EMBEDDING_VERSION
from treeprobe._internal.storage.hashes import digest_of, sha256_of


def code_version(rule: str) -> str:
    if rule.startswith("fetch_"):
        return "any"  # a download is pinned, whatever code fetched it
    return f"version-{EMBEDDING_VERSION}" if rule == "embed" else code_fingerprint(rule)


@cache
def code_fingerprint(script: str) -> str:
    """A hash of a script and all the library code that it imports, but for comments and errors."""
    pending, seen = [WORKFLOW / "scripts" / f"{script}.py"], {}
    while pending:
        if (path := pending.pop()) not in seen:
            seen[path], imported = _read_module(path)
            pending += imported
    if any(path.parent == PACKAGE / "_internal/report" for path in seen):
        seen |= {
            path: sha256_of(path) for path in (PACKAGE / "_internal/report/templates").iterdir()
        }
    return digest_of(sorted(seen.values()))


@cache
def _read_module(path: Path) -> tuple[str, list[Path]]:
    tree = ast.parse(path.read_bytes())
    names = []
    for node in ast.walk(tree):
        if isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef):
            node.body = node.body[ast.get_docstring(node) is not None :] or [ast.Pass()]
        elif isinstance(node, ast.Raise) and ast.unparse(node).startswith("raise TreeprobeError("):
            node.exc = node.cause = None
        elif isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom) and node.module:
            names += [node.module, *(f"{node.module}.{alias.name}" for alias in node.names)]
    parts = [name.split(".") for name in names if name.startswith("treeprobe.")]
    files = [PACKAGE.joinpath(*rest).with_suffix(".py") for _, *rest in parts]
    return digest_of(ast.unparse(tree)), [file for file in files if file.is_file()]
