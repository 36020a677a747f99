"""The version of each rule's code, which is part of a job's identity."""

import ast
import json
import sys
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cache
from itertools import chain, takewhile
from pathlib import Path

from treeprobe._internal.design.measure import Measure
from treeprobe._internal.project.paths import PACKAGE, WORKFLOW
from treeprobe._internal.storage.hashes import SCRATCH, digest_of, sha256_of
from treeprobe._internal.workflow.job_kinds import job_kinds

Source = tuple[str, list[str]]  # a file's hash, and the modules that it imports


class CodeVersions:
    def __init__(self, measures: Sequence[Measure]) -> None:
        self._measures, self.kinds = measures, job_kinds(measures)
        self.of = cache(self._of)

    def script(self, rule: str) -> Path:
        return self.kinds[rule].script or WORKFLOW / "scripts" / f"{rule}.py"

    def _of(self, rule: str) -> str:
        kind = self.kinds[rule]
        parts = [each.home / name for each in self._measures for name in kind.measure_parts]
        modules = [self.script(rule), *chain(*map(_files_of, parts))]
        return kind.version or _fingerprint(
            modules, [p.parent for p in parts if p.name == "report"]
        )


def code_fingerprint(script: str) -> str:
    """A hash of the code of one of scripts/, by its name."""
    return _fingerprint([WORKFLOW / "scripts" / f"{script}.py"])


def _fingerprint(roots: Iterable[Path], homes: Iterable[Path] = ()) -> str:
    """A hash of some files and all the code that they import, but for comments and errors.

    It covers the templates of each `report` package among those, and of the measures' `homes`.
    """
    pending, seen = list(roots), {}
    while pending:
        if (path := pending.pop()) not in seen:
            seen[path], imported = _read(path)
            pending += imported
    for folder in {*homes, *(path.parent for path in seen if path.parent.name == "report")}:
        seen |= {path: sha256_of(path) for path in folder.glob("templates/**/*.*")}
    return digest_of(sorted(seen.values()))


@cache
def _files_of(module: Path) -> list[Path]:
    """A module's file, and the `__init__.py` of each package that it is in."""
    own = [path for path in (module.with_suffix(".py"), module / "__init__.py") if path.is_file()]
    # The outermost one leads only to the declared interface, which no job uses.
    packages = (folder / "__init__.py" for folder in module.parents if folder != PACKAGE)
    return [*own, *takewhile(Path.is_file, packages)] if own else []


@cache
def _read(path: Path) -> tuple[str, list[Path]]:
    """Parsing is slow, so a project remembers what each text gave."""
    note = SCRATCH / "code" / digest_of([sha256_of(path), sys.version, _own_digest()])
    try:
        digest, modules = json.loads(note.read_bytes())
    except (OSError, ValueError):
        digest, modules = _parse(path)
        with suppress(OSError):  # the project may be read-only
            note.parent.mkdir(exist_ok=True)
            note.write_text(json.dumps([digest, modules]))
    places = (_place_of(module, path) for module in modules)
    return digest, [file for place in places for file in _files_of(place)]


def _place_of(module: str, importer: Path) -> Path:
    level = len(module) - len(module.lstrip("."))
    start = importer.parents[level - 1] if level else PACKAGE.parent
    return start.joinpath(*module.lstrip(".").split("."))


def _parse(path: Path) -> Source:
    tree = ast.parse(path.read_bytes())
    names = []
    for node in ast.walk(tree):
        if isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef):
            node.body = node.body[ast.get_docstring(node) is not None :] or [ast.Pass()]
        elif isinstance(node, ast.Raise) and ast.unparse(node).startswith("raise TreeprobeError("):
            node.exc = node.cause = None
        elif isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            module = "." * node.level + (node.module or "")
            names += [module, *(f"{module}{'.' * bool(node.module)}{a.name}" for a in node.names)]
    ours = [name for name in dict.fromkeys(names) if name.startswith(("treeprobe._internal", "."))]
    return digest_of(ast.unparse(tree)), ours


@cache
def _own_digest() -> str:
    return sha256_of(Path(__file__))
