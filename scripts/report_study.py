from pathlib import Path
from typing import Any

from treeprobe.report.page import Page
from treeprobe.report.study import write_study_report


def main(report: Path, figures: Path, exports: Path, **inputs: Any) -> None:
    write_study_report(Page(report, figures, exports), **inputs)
