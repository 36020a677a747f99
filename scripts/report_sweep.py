from pathlib import Path

from pydantic import Json

from treeprobe.core._findings.scores import Scores, SweepLabel
from treeprobe.core._running.scripts import Input, Output
from treeprobe.core._stored.own_files import replacing
from treeprobe.report._sweep import write_sweep
from treeprobe.report.page import Page


def main(
    name: str,
    scores: list[Input],
    labels: Json[list[SweepLabel]],
    credits: Json[dict[str, str]],
    report: Output,
    figures: Path,
    exports: Path,
) -> None:
    page = Page(report, figures, exports)
    with replacing(figures, exports):
        write_sweep(page, name, labels, list(map(Scores.load, scores)), credits)
