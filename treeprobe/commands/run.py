"""treeprobe run: Snakemake, pointed at the installed workflow."""

import os
import re
import sys
from pathlib import Path

from treeprobe._project.paths import WORKFLOW
from treeprobe.core._running.writable import require_writable

_SETS_CORES = re.compile(r"-[cj].*|--(cores|jobs|profile|executor)(=.*)?")
_ELSEWHERE = re.compile(r"-[dh].*|--(directory|help|version)(=.*)?")


def snakemake_command(arguments: list[str]) -> list[str]:
    command = [sys.executable, "-m", "snakemake", "--snakefile", str(WORKFLOW / "Snakefile")]
    if not Path("profiles/default").is_dir():
        command += ["--workflow-profile", str(WORKFLOW / "profiles" / "default")]
    if not any(map(_SETS_CORES.fullmatch, arguments)) and "SNAKEMAKE_PROFILE" not in os.environ:
        command.append("--cores=all")
    return command + arguments


def main(arguments: list[str]) -> int:
    if not any(map(_ELSEWHERE.fullmatch, arguments)):
        require_writable([Path(".snakemake/log")])
    command = snakemake_command(arguments)
    os.execv(command[0], command)
