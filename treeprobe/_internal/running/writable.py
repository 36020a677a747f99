"""Finds a folder that cannot be written to, before Snakemake trips over it."""

import os
from collections.abc import Iterable
from pathlib import Path

from treeprobe._internal.errors import TreeprobeError


def read_only(path: Path) -> str:
    """Why the path cannot be written to, or made in the nearest folder that exists; or nothing."""
    nearest = next(each for each in (path, *path.parents) if os.access(each, os.F_OK))
    if os.access(nearest, os.W_OK):
        return ""
    return (
        f"{nearest.absolute()} is read-only, and jobs must write there. Make it writable "
        "(chmod -R u+w), or copy the project to a place of your own."
    )


def require_writable(paths: Iterable[Path]) -> None:
    if cause := next(filter(None, map(read_only, paths)), ""):
        raise TreeprobeError(cause)
