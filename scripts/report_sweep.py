from pydantic import Json

from treeprobe.core._findings.scores import Scores, SweepLabel
from treeprobe.core._running.scripts import Input, Output
from treeprobe.report._sweep import write_sweep
from treeprobe.report.page import Page


def main(
    name: str,
    scores: list[Input],
    labels: Json[list[SweepLabel]],
    credits: Json[dict[str, str]],
    report: Output,
    figures: Output,
    exports: Output,
) -> None:
    write_sweep(
        Page(report, figures, exports), name, labels, list(map(Scores.load, scores)), credits
    )
