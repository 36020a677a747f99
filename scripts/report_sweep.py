from pathlib import Path
from typing import Any

from treeprobe.report.page import Page
from treeprobe.report.sweep import write_sweep_report


def main(report: Path, figures: Path, exports: Path, **inputs: Any) -> None:
    write_sweep_report(Page(report, figures, exports), **inputs)
