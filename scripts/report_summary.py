from pathlib import Path

from treeprobe._internal.findings.design_check import DesignCheck
from treeprobe._internal.findings.fits import Fits
from treeprobe._internal.report.answers import Answers
from treeprobe._internal.report.page import Page
from treeprobe._internal.report.summary import SummarisedStudy, write_summary
from treeprobe._internal.storage.own_files import replacing
from treeprobe._internal.workflow.job_settings import SummarySettings
from treeprobe._internal.workflow.script_flags import Input, Output


def main(
    settings: SummarySettings,
    designs: list[Input],
    fits: list[Input],
    report: Output,
    figures: Path,
    exports: Path,
) -> None:
    studies = []
    for study, measures, design, path in zip(
        settings.studies, settings.measures, designs, fits, strict=True
    ):
        found = Fits.load(path, measures)
        answers = Answers(study, DesignCheck.load(design), found, measures)
        studies.append(SummarisedStudy(study, found, answers))
    with replacing(figures, exports):
        write_summary(Page(report, figures, exports), studies)
