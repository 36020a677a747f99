"""Starts a rule's script: `launch.py RULE --help` lists its flags.

The library is loaded by its path, and nothing else of the host comes with it. So a job in a
Conda environment has that environment's packages only.
"""

import gc
import importlib.util
import os
import runpy
import sys
from pathlib import Path

SCRIPTS = Path(__file__).resolve().parent


def load_library() -> None:
    beside, around = SCRIPTS.parent / "treeprobe", SCRIPTS.parents[1]  # a checkout; a wheel
    init = (beside if beside.is_dir() else around) / "__init__.py"
    spec = importlib.util.spec_from_file_location("treeprobe", init)
    assert spec and spec.loader
    sys.modules["treeprobe"] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(sys.modules["treeprobe"])


def main(rule: str, arguments: list[str]) -> int:
    load_library()
    from treeprobe._internal.workflow.script_flags import run_script

    if not rule.startswith(("fetch_", "check_")):  # the design check fetches tokenizers
        os.environ["HF_HUB_OFFLINE"] = "1"
    script = runpy.run_path(str(SCRIPTS / f"{rule}.py"))
    gc.freeze()  # statsmodels collects garbage at every correction, and can skip the imports
    return run_script(rule, script["main"], arguments)


if __name__ == "__main__":
    gc.set_threshold(100_000)  # imports and corpora make many objects and hardly any cycles
    scripts = sorted(path.stem for path in SCRIPTS.glob("*.py") if path.stem != "launch")
    if "".join(sys.argv[1:2]) not in scripts:
        sys.exit(f"Usage: launch.py RULE FLAG..., where RULE is one of {', '.join(scripts)}.")
    status = main(sys.argv[1], sys.argv[2:])
    sys.stdout.flush()
    os._exit(status)  # every file is closed, and taking torch apart again costs a second
