"""Structural probes for syntactic contrasts in language models."""

import sys
from typing import Any

from treeprobe import _released

__version__ = "0.1.0"

sys.meta_path.append(_released.Importer())


def __getattr__(name: str) -> Any:
    """Offers `treeprobe.parse` without making every job import its dependencies."""
    if name in ("parse", "Parse"):
        import importlib

        return getattr(importlib.import_module("treeprobe.parsing"), name)
    raise AttributeError(f"module 'treeprobe' has no attribute '{name}'")
