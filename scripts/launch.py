"""Starts a rule's script: `launch.py RULE LOG`, with the job as JSON on standard input.

The library is loaded by its path, and nothing else of the host comes with it. So a job in a
Conda environment has that environment's packages only.
"""

import gc
import importlib.util
import json
import os
import runpy
import sys
from pathlib import Path
from typing import Any

SCRIPTS = Path(__file__).resolve().parent


def load_library() -> None:
    beside, around = SCRIPTS.parent / "treeprobe", SCRIPTS.parents[1]  # a checkout; a wheel
    init = (beside if beside.is_dir() else around) / "__init__.py"
    spec = importlib.util.spec_from_file_location("treeprobe", init)
    assert spec and spec.loader
    sys.modules["treeprobe"] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(sys.modules["treeprobe"])


def as_paths(files: dict[str, Any]) -> dict[str, Any]:
    return {
        name: list(map(Path, value)) if isinstance(value, list) else Path(value)
        for name, value in files.items()
    }


def main(rule: str, log: str) -> int:
    load_library()
    from treeprobe.core._running.jobs import run_job

    if not rule.startswith(("fetch_", "check_")):  # the design check fetches tokenizers
        os.environ["HF_HUB_OFFLINE"] = "1"
    job = json.load(sys.stdin.buffer)
    inputs = as_paths(job["inputs"])
    remakable = [
        p for each in inputs.values() for p in (each if isinstance(each, list) else [each])
    ]

    def work() -> None:
        script = runpy.run_path(str(SCRIPTS / f"{rule}.py"))
        script["main"](**inputs, **as_paths(job["files"]), **job["values"])

    return run_job(work, Path(log), remakable)


if __name__ == "__main__":
    gc.set_threshold(100_000)  # imports and corpora make many objects and hardly any cycles
    status = main(*sys.argv[1:])
    sys.stdout.flush()
    os._exit(status)  # every file is closed, and taking torch apart again costs a second
