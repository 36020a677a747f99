"""Starts a rule's script: `launch.py RULE --help` lists its flags.

For a script that is not in this folder, give its path in place of RULE.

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


def main(script: Path, arguments: list[str]) -> int:
    load_library()
    from treeprobe._internal.workflow.script_flags import run_script

    rule = script.stem
    if not rule.startswith(("fetch_", "check_")):  # the design check fetches tokenizers
        os.environ["HF_HUB_OFFLINE"] = "1"
    if (script.parent / "__init__.py").is_file():  # a measure's own folder
        from treeprobe._internal.design.measure import module_in

        job = module_in(script.parent.name, script.parent, rule).main
    else:
        job = runpy.run_path(str(script))["main"]
    if not any(word.startswith(("--settings", "--help")) for word in arguments):
        from treeprobe._compat.flags import with_settings

        arguments = with_settings(rule, job, arguments)
    return run_script(rule, job, arguments)


if __name__ == "__main__":
    gc.set_threshold(100_000)  # imports and corpora make many objects and hardly any cycles
    scripts = sorted(path.stem for path in SCRIPTS.glob("*.py") if path.stem != "launch")
    name = "".join(sys.argv[1:2])
    if name not in scripts and not name.endswith(".py"):
        sys.exit(f"Usage: launch.py RULE FLAG..., where RULE is one of {', '.join(scripts)}.")
    status = main(SCRIPTS / f"{name}.py" if name in scripts else Path(name), sys.argv[2:])
    sys.stdout.flush()
    os._exit(status)  # every file is closed, and taking torch apart again costs a second
