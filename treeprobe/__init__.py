"""Structural probes for syntactic contrasts in language models. docs/python.md lists the names."""

import importlib
import sys
from typing import TYPE_CHECKING

from treeprobe import _released

if TYPE_CHECKING:
    from treeprobe._api.analysis import Analysis
    from treeprobe._api.judging import judge
    from treeprobe._api.parses import Parse
    from treeprobe._api.prober import Prober
    from treeprobe.core._design.pairs import Pair
    from treeprobe.core.errors import TreeprobeError
    from treeprobe.parsing import parse

__all__ = ["Analysis", "Pair", "Parse", "Prober", "TreeprobeError", "judge", "parse"]
__version__ = "0.1.0"

_HOMES = {
    "Analysis": "_api.analysis",
    "Pair": "core._design.pairs",
    "Parse": "_api.parses",
    "Prober": "_api.prober",
    "TreeprobeError": "core.errors",
    "judge": "_api.judging",
    "parse": "parsing",
}

sys.meta_path.append(_released.Importer())


def __getattr__(name: str) -> object:
    """Imports a name when it is first used, so that importing the package is instant."""
    if name not in _HOMES:
        raise AttributeError(f"module 'treeprobe' has no attribute '{name}'")
    return getattr(importlib.import_module(f"treeprobe.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
