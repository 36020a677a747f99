"""Structural probes for syntactic contrasts in language models."""

from typing import Any

__version__ = "0.1.0"


def __getattr__(name: str) -> Any:
    """Offers `treeprobe.parse` without making every job import its dependencies."""
    if name in ("parse", "Parse"):
        import importlib

        return getattr(importlib.import_module("treeprobe.parsing"), name)
    raise AttributeError(f"module 'treeprobe' has no attribute '{name}'")
