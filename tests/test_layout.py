"""The rules of docs/architecture.md on where code lives, and what it may use."""

import ast
import re

from support import ROOT

SOURCES = sorted(
    path
    for folder in ("treeprobe", "scripts", "benchmarks", "tests")
    for path in (ROOT / folder).rglob("*.py")
)


def is_private(name):
    return name.startswith("_") and not name.endswith("_")


def names_in(path):
    """The underscore names that a file defines, and those that it imports or takes of an object."""
    defined, used = set(), set()
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.FunctionDef | ast.ClassDef):
            defined.add(node.name)
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            defined.add(node.id)
        elif isinstance(node, ast.Attribute):
            is_own = isinstance(node.ctx, ast.Store) and ast.unparse(node.value) == "self"
            (defined if is_own else used).add(node.attr)
        elif isinstance(node, ast.ImportFrom):
            used.update(alias.name for alias in node.names)
    return set(filter(is_private, defined)), set(filter(is_private, used))


def test_no_file_uses_the_underscore_names_of_another():
    names = {path: names_in(path) for path in SOURCES}
    for path in [ROOT / "Snakefile", *ROOT.glob("rules/*.smk")]:
        names[path] = set(), set(re.findall(r"\.(_[a-z]\w*)", path.read_text(encoding="utf-8")))
    ours = set().union(*(defined for defined, _ in names.values()))
    borrowed = {
        str(path.relative_to(ROOT)): sorted(found)
        for path, (defined, used) in names.items()
        if (found := used & ours - defined)
    }
    assert not borrowed


def test_the_package_has_two_folders_and_plain_names_inside():
    package = ROOT / "treeprobe"
    inside = [path.relative_to(package) for path in SOURCES if package in path.parents]
    assert {path.parts[0] for path in inside} == {
        "__init__.py",
        "__main__.py",
        "_compat",
        "_internal",
    }
    assert not [p for p in inside if any(is_private(n.removesuffix(".py")) for n in p.parts[1:])]
