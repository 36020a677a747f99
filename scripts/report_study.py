from pathlib import Path

from treeprobe._internal.report.page import Page
from treeprobe._internal.report.stored_study import StoredStudy
from treeprobe._internal.report.study import write_report
from treeprobe._internal.storage.own_files import replacing
from treeprobe._internal.workflow.job_settings import StudyReportSettings
from treeprobe._internal.workflow.script_flags import Input, Output


def main(
    settings: StudyReportSettings,
    report: Output,
    figures: Path,
    exports: Path,
    paper: Path,
    outline: Output | None = None,
    **files: list[Input],
) -> None:
    stored = StoredStudy(**dict(settings), files=files)
    results = stored.results()
    with replacing(figures, exports, paper):
        write_report(Page(report, figures, exports), results, stored.parts(results), paper)
    if outline:
        stored.save(outline)
