"""Tests whether a language model is sensitive to a syntactic contrast.

`Prober` measures sentences with a model, and `judge` tests claims about the table that it gives.
See help(treeprobe.Prober) and help(treeprobe.judge).
"""

import importlib
import sys
from typing import TYPE_CHECKING

from treeprobe import _compat

if TYPE_CHECKING:
    from treeprobe._internal.api.analysis import Analysis
    from treeprobe._internal.api.by_item import Comparison
    from treeprobe._internal.api.finished_study import open_study
    from treeprobe._internal.api.judging import judge
    from treeprobe._internal.api.parses import Parse
    from treeprobe._internal.api.prober import Prober, parse
    from treeprobe._internal.design.pairs import Pair
    from treeprobe._internal.errors import TreeprobeError

__all__ = [
    "Analysis",
    "Comparison",
    "Pair",
    "Parse",
    "Prober",
    "TreeprobeError",
    "judge",
    "open_study",
    "parse",
]
__version__ = "0.2.0"

_HOMES = {
    "Analysis": "api.analysis",
    "Comparison": "api.by_item",
    "Pair": "design.pairs",
    "Parse": "api.parses",
    "Prober": "api.prober",
    "TreeprobeError": "errors",
    "judge": "api.judging",
    "open_study": "api.finished_study",
    "parse": "api.prober",
}

sys.meta_path.append(_compat.Importer())


def __getattr__(name: str) -> object:
    """Imports a name when it is first used, so that importing the package is instant."""
    if name not in _HOMES:
        raise AttributeError(f"module 'treeprobe' has no attribute '{name}'")
    return getattr(importlib.import_module(f"treeprobe._internal.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
