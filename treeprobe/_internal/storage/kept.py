"""Where a costly job keeps its result. Snakemake deletes an output before it makes it again."""

import json
import os
import shutil
from contextlib import suppress
from pathlib import Path
from typing import Any

from treeprobe._internal.storage.stamps import MOST_HEADER_BYTES, STAMP_KEY

UNVERSIONED = "unversioned"  # a probe from a release that keyed training on a hash of its code


def kept_folder(output: Path) -> Path:
    return output.parent / ".kept" / output.stem


def keep_only(kept: Path) -> None:
    for outdated in set(kept.parent.glob("*")) - {kept}:
        outdated.unlink()


def link_or_copy(file: Path, to: Path) -> None:
    to.parent.mkdir(parents=True, exist_ok=True)
    to.unlink(missing_ok=True)
    try:
        os.link(file, to)
    except OSError:  # this file system has no hard links
        shutil.copyfile(file, to)


def keep_unversioned(probe: Path) -> None:
    """The planner calls it before any job. The probe's own job then decides whether it will do."""
    with suppress(OSError, ValueError, KeyError):  # there may be none, or it may be damaged
        if not recorded_job(probe)["code"].startswith("version-"):
            link_or_copy(probe, kept_folder(probe) / UNVERSIONED)


def recorded_job(path: Path) -> dict[str, Any]:
    """What a safetensors file's stamp says of the job that wrote it."""
    with path.open("rb") as file:
        header = json.loads(
            file.read(min(int.from_bytes(file.read(8), "little"), MOST_HEADER_BYTES))
        )
    return dict(json.loads(header["__metadata__"][STAMP_KEY])["job"])
