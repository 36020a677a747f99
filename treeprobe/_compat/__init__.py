"""Keeps the modules of earlier releases importable. The library itself never imports from here.

`modules.py` says where each one's names are now, and `renamed.py` which of them have changed. The
other files are thin wrappers for what the present design no longer needs.
"""

import importlib
import sys
from importlib.machinery import ModuleSpec
from types import ModuleType

from treeprobe._compat.modules import MODULES
from treeprobe._compat.renamed import RENAMED

PACKAGES = {name.rpartition(".")[0] for name in MODULES} - {""}


class Importer:
    """For `sys.meta_path`."""

    def find_spec(self, name: str, *_: object) -> ModuleSpec | None:
        package, _dot, rest = name.partition(".")
        if package != "treeprobe" or not (rest in MODULES or rest in PACKAGES):
            return None
        return ModuleSpec(name, self, is_package=rest in PACKAGES)  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        name = module.__name__.removeprefix("treeprobe.")
        homes = list(map(_imported, MODULES.get(name, ())))
        if len(homes) == 1:  # the module itself, so that setting one of its limits has effect
            sys.modules[module.__name__] = module = homes[0]
        for home in homes:
            vars(module).update({k: v for k, v in vars(home).items() if not k.startswith("__")})
        for old, new in RENAMED.get(name, {}).items():
            setattr(module, old, getattr(module, new))


def _imported(name: str) -> ModuleType:
    folder = "" if name.startswith("_compat.") else "_internal."
    return importlib.import_module(f"treeprobe.{folder}{name}")
