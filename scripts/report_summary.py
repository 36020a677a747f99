from pathlib import Path

from pydantic import Json

from treeprobe.core._findings.analyses import Fits
from treeprobe.core._running.scripts import Input, Output
from treeprobe.core._stored.own_files import replacing
from treeprobe.report._summary import write_summary
from treeprobe.report.page import Page


def main(
    fits: list[Input], credits: Json[list[str]], report: Output, figures: Path, exports: Path
) -> None:
    studies = {path.parent.name: own for path in fits if (own := Fits.load(path).surprisal)}
    with replacing(figures, exports):
        write_summary(Page(report, figures, exports), studies, credits)
