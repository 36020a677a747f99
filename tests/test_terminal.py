"""`treeprobe run` on a terminal."""

import json
import os
import pty
import re
import signal
import subprocess
import sys
from contextlib import suppress

import pandas as pd
import pytest
from support import ROOT, condition_file

from treeprobe._internal.cli.run import snakemake_command
from treeprobe._internal.cli.terminal.tasks import Task, seconds_left, spoken

CONTROL = re.compile(r"\x1b\[[\d;?]*[a-zA-Z]")


def on_a_terminal(project, *arguments, command=None, columns=100, interrupt_at=None):
    """The exit status, all that was ever drawn, and the lines that are left at the end."""
    ours, theirs = pty.openpty()
    process = subprocess.Popen(
        [*(command or project.command), *arguments], cwd=project.folder, stdin=theirs,
        stdout=theirs, stderr=theirs, env=os.environ | {"TERM": "xterm", "COLUMNS": str(columns)},
        start_new_session=True, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )  # fmt: skip
    os.close(theirs)
    drawn = b""
    with suppress(OSError):  # as Linux ends a terminal
        while chunk := os.read(ours, 1 << 16):
            drawn += chunk
            if interrupt_at and interrupt_at():
                os.killpg(process.pid, signal.SIGINT)  # as Ctrl-C does
                interrupt_at = None
    os.close(ours)
    lines = [""]
    for piece in re.split(r"(\r?\n|\x1b\[1A|\x1b\[2K)", drawn.decode()):
        if piece.endswith("\n"):
            lines.append("")
        elif piece == "\x1b[1A":
            lines.pop()
        else:
            lines[-1] = "" if piece == "\x1b[2K" else lines[-1] + CONTROL.sub("", piece).strip("\r")
    return process.wait(), CONTROL.sub("", drawn.decode()), list(filter(str.strip, lines))


@pytest.mark.slow
def test_a_run_shows_its_jobs_and_one_bar_and_leaves_only_the_result(project):
    project.study(hypotheses=["Behind > Near"], title="[red]x")
    status, drawn, left = on_a_terminal(project)
    assert status == 0
    assert "Fitting the models of toy" in drawn
    assert re.search(r"1 of 2 jobs, about \d+ s left", drawn)
    verdict = project.folder / "results/studies/toy/tables/verdicts.csv"
    (row,) = pd.read_csv(verdict).itertuples()
    said = " ".join(" ".join(left).split())
    assert f"toy: The one prediction is {row.verdict}. The model is bert-tiny." in said
    size = re.search(
        rf"1\. Behind > Near Predicted: .* {row.verdict.title()}\. .*? by ([\d.]+)", said
    )
    assert float(size[1]) == pytest.approx(abs(row.estimate), rel=0.05)
    assert left[-1] == f"Report: {project.folder}/results/studies/toy/report.html"
    assert "jobid" in max((project.folder / ".snakemake/log").iterdir()).read_text()
    assert on_a_terminal(project)[2] == left  # though nothing is left to do


@pytest.mark.slow
def test_ctrl_c_is_no_failure_and_the_next_run_goes_on(project):
    project.write("studies/toy/Near.yaml", condition_file("beside"))

    def is_embedding():
        return any(project.folder.glob("results/logs/embed/**/*.failure"))

    status, _, left = on_a_terminal(project, interrupt_at=is_embedding)
    assert status == 130
    assert any(line.startswith("Interrupted.") for line in left)
    assert not re.search("Failed|Error|memory|Traceback|Asked:", " ".join(left))
    assert on_a_terminal(project)[0] == 0


@pytest.mark.slow
def test_the_verdicts_fit_a_narrow_terminal_and_the_designs_warnings_follow(project):
    project.write("studies/toy/Near.yaml", condition_file("very near"))
    project.study(hypotheses=["Behind > Near"])
    status, _, left = on_a_terminal(project, columns=72)
    assert status == 0
    verdicts = left[next(at for at, line in enumerate(left) if line.startswith("toy: ")) :]
    assert max(len(line) for line in verdicts if not line.startswith(("Warning: ", "Report"))) <= 72
    beside_claim = " ".join(line.strip() for line in verdicts if line.startswith("   "))
    assert re.search(r"Warning \d: Behind against Near cannot be matched in linear", beside_claim)
    assert not any(line.startswith("Warning: subject-verb: Behind against") for line in left)
    design = json.loads((project.folder / "results/studies/toy/design.json").read_text())
    assert design["problems"]
    assert all(f"Warning: {each['message']}" in left for each in design["problems"])


@pytest.mark.slow
def test_a_failure_shows_its_cause_and_its_log(project):
    project.write("studies/toy/Near.yaml", condition_file("near {nothing}"))
    status, _, left = on_a_terminal(project, "--cores=1")
    assert status == 1
    log = next(line for line in left if "Its log: " in line).partition(": ")[2]
    assert "there is no slot 'nothing'" in left[-1]
    assert "there is no slot 'nothing'" in (project.folder / log).read_text()
    assert len(left) < 8


@pytest.mark.slow
def test_snakemakes_own_output_and_errors_are_still_there(project):
    again = "--forcerun", "report_study"
    plain = sys.executable, "-m", "snakemake", "-s", ROOT / "Snakefile", "-c1"
    assert "jobid" in on_a_terminal(project, "--full-output", *again)[1]
    assert "This was a dry-run" in on_a_terminal(project, "-kn", *again)[1]
    assert "digraph" in on_a_terminal(project, "--rulegraph")[1]
    assert "No rule to produce nonsense" in " ".join(on_a_terminal(project, "nonsense")[2])
    drawn = on_a_terminal(project, *again, command=plain)[1]
    assert "jobid" in drawn
    assert "Predicted:" not in drawn


def test_the_time_left_learns_from_the_jobs_so_far(tmp_path):
    def left(tasks, now):
        return seconds_left(tasks, lambda each: [1000] * len(each), 2, now)

    tasks = [Task("embed", {"model": "m"}, threads=2, log=tmp_path / "log") for _ in range(3)]
    assert left(tasks, 1) == 3000
    tasks[0].started = 100
    (tmp_path / "log").write_text("m on a:  10%|#   | 1/10\nm on a:  25%|##  | 1/4\n")
    os.utime(tmp_path / "log", (600, 600))
    tasks[0].read_log()
    assert left(tasks, 600) == pytest.approx(1500 + 2 * 2000, rel=0.01)
    assert left([Task("train_probe", {}) for _ in range(4)], 1) == 2000  # two at a time
    assert left([Task("train_probe", {}, started=1)], 5000) > 0
    assert [spoken(s) for s in (0, 33, 100, 4000)] == ["5 s", "35 s", "2 min", "1 h 7 min"]


def test_a_study_that_is_named_by_its_folder_is_run_in_place_of_the_configs(monkeypatch):
    monkeypatch.chdir(ROOT)
    study, key = "studies/example", 'studies=["studies/example"]'
    assert snakemake_command([study, "quick", "-n"])[-4:] == ["quick", "-n", "--config", key]
    assert snakemake_command([study, "--config", "a=1"])[-3:] == ["--config", key, "a=1"]
    assert snakemake_command(["--directory", study])[-2:] == ["--directory", study]


def test_help_is_short_and_names_only_flags_that_snakemake_has(tmp_path):
    short, full = (
        subprocess.check_output(
            [sys.executable, "-m", "treeprobe", "run", "--help", *more], cwd=tmp_path, text=True
        )
        for more in ([], ["--full-output"])
    )
    assert len(short.splitlines()) < 24 < len(full.splitlines())
    flags = set(re.findall(r"--[a-z-]+", short)) - {"--full-output"}
    assert "--dry-run" in flags and flags <= set(re.findall(r"--[a-z-]+", full))
    assert not list(tmp_path.iterdir())
