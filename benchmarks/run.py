"""Measures what docs/performance.md reports. Run it on a machine that is otherwise idle."""

import argparse
import importlib
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from measuring import ROOT, Options, machine

# Each benchmark's module. Those in LONG run only when named.
BENCHMARKS = {
    "embedding": "forward", "treebank": "forward", "decoder": "forward", "layers": "forward",
    "training": "training", "scoring": "stages", "fitting": "stages", "stimuli": "stages",
    "int8": "forward", "large": "large", "probes": "workflow",
    "prober": "calls", "head": "training", "surprisal": "surprisal", "many": "surprisal",
    "surprisal_splits": "calibration", "people_splits": "calibration", "ticks": "calibration",
    "scaling": "workflow", "precision": "accuracy", "float16": "accuracy",
    "workflow": "workflow", "null": "stages", "splits": "calibration", "analysis": "verdicts",
    "page": "browser", "tutorial": "tutorial",
    "patching": "patching", "patch_memory": "patching", "patch_splits": "calibration",
    "train": "new_probes", "wh_edges": "new_probes", "trials": "trials",
}  # fmt: skip
LONG = (
    "scaling",
    "precision",
    "float16",
    "workflow",
    "null",
    "splits",
    "analysis",
    "page",
    "large",
    "probes",
    "many",
    "surprisal_splits",
    "people_splits",
    "ticks",
    "patch_splits",
    "train",
    "wh_edges",
    "trials",
)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    usual = [name for name in BENCHMARKS if name not in LONG]
    parser.add_argument(
        "names", nargs="*", metavar="NAME",
        help=f"default: {', '.join(usual)}; also {', '.join(LONG)}, or all",
    )  # fmt: skip
    parser.add_argument("--quick", action="store_true", help="smaller samples, one round")
    parser.add_argument("--device", choices=("cpu", "cuda"), default="cpu")
    parser.add_argument(
        "--ewt", type=Path, metavar="DIR", help="UD English EWT, if not to download"
    )
    parser.add_argument(
        "--results", type=Path, default=ROOT / "results", metavar="DIR",
        help="of the shipped studies, for the splits, ticks, analysis and page",
    )  # fmt: skip
    parser.add_argument(
        "--suites", type=Path, metavar="DIR", help="with syntaxgym/ and blimp/, if not to download"
    )
    parser.add_argument("--child", help=argparse.SUPPRESS)
    given = parser.parse_args()
    names = list(BENCHMARKS) if given.names == ["all"] else given.names or usual
    if unknown := set(names) - set(BENCHMARKS):
        parser.error(f"there is no benchmark {', '.join(unknown)}")

    if given.child:
        with tempfile.TemporaryDirectory() as scratch:
            options = Options(
                Path(scratch), given.quick, given.device, given.ewt, given.results, given.suites
            )
            getattr(importlib.import_module(BENCHMARKS[given.child]), given.child)(options)
        return
    print(machine(), flush=True)
    for name in names:  # a process each, so that none inherits another's memory or threads
        print(f"\n{name}", flush=True)
        command = [sys.executable, __file__, *sys.argv[1:], "--child", name]
        if subprocess.run(command, env=os.environ | {"PYTHONUNBUFFERED": "1"}).returncode:
            sys.exit(f"The benchmark '{name}' failed.")


if __name__ == "__main__":
    main()
