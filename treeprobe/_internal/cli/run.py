"""treeprobe run: Snakemake, pointed at the installed workflow."""

import atexit
import gc
import json
import os
import re
import sys
from contextlib import nullcontext
from itertools import takewhile
from pathlib import Path

from treeprobe._internal.project.paths import WORKFLOW
from treeprobe._internal.running.writable import require_writable

_SETS_CORES = re.compile(r"-[cj].*|--(cores|jobs|profile|executor)(=.*)?")
_ELSEWHERE = re.compile(r"-[dh].*|--(directory|help|version)(=.*)?")
FULL_OUTPUT = "--full-output"
# These ask for Snakemake's own output, or for another than ours.
_SHAPES_OUTPUT = re.compile(
    r"-[hnpqv].*|--(help|version|dry-?run|printshellcmds|quiet|verbose|debug|logger)([=-].*)?"
)
HELP = """\
usage: treeprobe run [quick] [studies/NAME ...] [FLAG ...]

Run the studies of the project in this folder, and print their verdicts.
Each study's report is results/studies/NAME/report.html.

  quick               run a small sample of each study's sentences
  studies/NAME        run this study in place of those in config.yaml
  --dry-run           list the steps that would run, and run none
  --cores N           use at most N cores (default: all)
  --config KEY=VALUE  change a key of config.yaml for this run
  --configfile FILE   take such changes from a file
  --keep-going        after a step fails, go on with the steps that do not need it
  --profile FOLDER    send the steps to a cluster, as profiles/slurm does
  --full-output       show the messages of Snakemake, the program that orders the steps

Snakemake's other flags work too. To list them: treeprobe run --help --full-output"""


def snakemake_command(arguments: list[str]) -> list[str]:
    command = [sys.executable, "-m", "snakemake", "--snakefile", str(WORKFLOW / "Snakefile")]
    if not Path("profiles/default").is_dir():
        command += ["--workflow-profile", str(WORKFLOW / "profiles" / "default")]
    if not any(map(_SETS_CORES.fullmatch, arguments)) and "SNAKEMAKE_PROFILE" not in os.environ:
        command.append("--cores=all")
    return command + _with_named_studies(arguments)


def _with_named_studies(arguments: list[str]) -> list[str]:
    """Folders of studies, before any flag, take the place of those in config.yaml."""
    leading = takewhile(lambda word: not word.startswith("-"), arguments)
    if not (studies := [word for word in leading if Path(word, "study.yaml").is_file()]):
        return arguments
    rest = list(arguments)
    for word in studies:
        rest.remove(word)
    if not (flags := [word for word in rest if word in ("--config", "-C")]):
        rest += (flags := ["--config"])
    rest.insert(rest.index(flags[0]) + 1, f"studies={json.dumps(studies, ensure_ascii=False)}")
    return rest


def main(arguments: list[str]) -> int:
    if {"-h", "--help"} & set(arguments) and FULL_OUTPUT not in arguments:
        print(HELP)
        return 0
    if not any(map(_ELSEWHERE.fullmatch, arguments)):
        require_writable([Path(".snakemake/log")])
    # Imports make many objects and hardly any cycles, and none needs collecting at the end.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    from snakemake import cli

    from treeprobe._internal.cli.terminal.ending import print_interruption, print_verdicts
    from treeprobe._internal.cli.terminal.watch import Interrupt, watched
    from treeprobe._internal.workflow.run_lock import explain_full_disk

    is_full = FULL_OUTPUT in arguments or any(map(_SHAPES_OUTPUT.fullmatch, arguments))
    is_live = sys.stderr.isatty() and not is_full
    # As under `python -m snakemake`, since Snakemake records its command line.
    sys.argv = snakemake_command([word for word in arguments if word != FULL_OUTPUT])[2:]
    explain_full_disk()
    interrupt = Interrupt()
    try:
        with interrupt.noted(), watched(interrupt) if is_live else nullcontext():
            cli.main(sys.argv[1:])
    except (SystemExit, KeyboardInterrupt):
        if not interrupt.has_come:
            print_verdicts()
            raise
    if interrupt.has_come:
        print_interruption()
        return 130
    print_verdicts()
    return 0
