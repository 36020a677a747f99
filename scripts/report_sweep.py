from pathlib import Path

from pydantic import Json

from treeprobe._internal.findings.scores import Scores, SweepLabel
from treeprobe._internal.report.page import Page
from treeprobe._internal.report.sweep import write_sweep
from treeprobe._internal.storage.own_files import replacing
from treeprobe._internal.workflow.script_flags import Input, Output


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
