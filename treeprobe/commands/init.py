"""treeprobe init: a new project, with an example study and the profiles."""

import shlex
from pathlib import Path

from treeprobe._project.paths import WORKFLOW
from treeprobe.core.errors import TreeprobeError

CONFIG = """\
# Folders under studies/. The studies that ship with treeprobe can be listed too.
studies: [example]

# auto takes an NVIDIA GPU when there is one, else the CPU. Also: cpu, cuda, mps.
device: auto
"""


def main(folder: Path) -> int:
    files = {Path("config.yaml"): CONFIG.encode()}
    for part in ("studies/example", "profiles"):
        originals = [path for path in (WORKFLOW / part).rglob("*") if path.is_file()]
        files |= {path.relative_to(WORKFLOW): path.read_bytes() for path in originals}
    if taken := [name for name in files if (folder / name).exists()]:
        raise TreeprobeError(
            f"{folder / taken[0]} exists, so nothing was written. Use a new folder."
        )
    if not (folder / ".gitignore").exists():
        files[Path(".gitignore")] = b"/results/\n/.snakemake/\n"
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    print(f"Made a project with an example study. Next:\n\n  cd {shlex.quote(str(folder))}")
    print("  treeprobe check studies/example\n  treeprobe run")
    return 0
