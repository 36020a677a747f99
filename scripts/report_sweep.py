from pathlib import Path

from treeprobe._internal.findings.scores import Scores
from treeprobe._internal.report.page import Page
from treeprobe._internal.report.sweep import write_sweep
from treeprobe._internal.storage.own_files import replacing
from treeprobe._internal.workflow.job_settings import SweepReportSettings
from treeprobe._internal.workflow.script_flags import Input, Output


def main(
    settings: SweepReportSettings, scores: list[Input], report: Output, figures: Path, exports: Path
) -> None:
    page, loaded = Page(report, figures, exports), list(map(Scores.load, scores))
    with replacing(figures, exports):
        write_sweep(page, settings.name, settings.labels, loaded, settings.credits)
