"""The study of docs/tutorials/your-own-study.md, as a workflow and from a notebook."""

import shutil
import subprocess
import sys
from pathlib import Path

from measuring import ROOT, Options, command, seconds, show

QUIETLY = ("--quiet", "all")


def tutorial(options: Options) -> None:
    """Each way's best time. They take turns, so that a slow spell is not charged to one."""
    _times(options.scratch / "warm-up")  # downloads the model, and reads it into the page cache
    rounds = [_times(options.scratch / str(at)) for at in range(options.rounds + 1)]
    best = {name: min(each[name] for each in rounds) for name in rounds[0]}
    notebook = best.pop("notebook")
    show("from a notebook, with a report", f"{notebook:.1f} s")
    targets = {"the first run": "at most 2.5 x", "after one sentence is edited": "at most 1.25 x"}
    for name, took in best.items():
        show(name, f"{took:.1f} s, {took / notebook:.2f} x", targets.get(name, ""))


def _times(folder: Path) -> dict[str, float]:
    folder.mkdir()
    shutil.copy(ROOT / "docs/tutorials/items.csv", folder)
    command("init", "project", "--from", "items.csv", folder=folder)
    project, study = folder / "project", folder / "project/studies/items"
    (study / "study.yaml").write_text(_listing("yaml"), encoding="utf-8")
    notebook = [sys.executable, "-c", _listing("python")]
    times = {
        "notebook": seconds(
            lambda: subprocess.run(notebook, cwd=folder, check=True, capture_output=True)
        ),
        "the first run": command("run", *QUIETLY, folder=project)[0],
    }
    sheet = (study / "items.csv").read_text(encoding="utf-8")
    (study / "items.csv").write_text(sheet.replace("was] late", "was] early", 1), encoding="utf-8")
    times["after one sentence is edited"] = command("run", *QUIETLY, folder=project)[0]
    times["with nothing to do"] = command("run", *QUIETLY, folder=project)[0]
    return times


def _listing(language: str) -> str:
    """The tutorial's first listing in a language."""
    text = (ROOT / "docs/tutorials/your-own-study.md").read_text(encoding="utf-8")
    return text.split(f"```{language}\n")[1].split("```")[0]
