from pathlib import Path

from treeprobe._internal.findings.design_check import DesignCheck
from treeprobe._internal.findings.fits import Fits
from treeprobe._internal.report.measure_report import MeasureReport
from treeprobe._internal.report.page import Page
from treeprobe._internal.report.sections import StudyResults
from treeprobe._internal.report.study import write_report
from treeprobe._internal.storage.own_files import replacing
from treeprobe._internal.storage.parquet import read_table
from treeprobe._internal.workflow.job_settings import StudyReportSettings
from treeprobe._internal.workflow.script_flags import Input, Output


def main(
    settings: StudyReportSettings,
    design: Input,
    fits: Input,
    report: Output,
    figures: Path,
    exports: Path,
    paper: Path,
    model_rows: Input | None = None,
    **files: list[Input],
) -> None:
    rows = read_table(model_rows, "model_rows")[0].to_pandas() if model_rows else None
    results = StudyResults(
        settings.study, DesignCheck.load(design), Fits.load(fits, settings.measures), rows
    )
    parts = [m.part("report", MeasureReport).load(m, results, files) for m in settings.measures]
    with replacing(figures, exports, paper):
        write_report(Page(report, figures, exports), results, parts, paper)
