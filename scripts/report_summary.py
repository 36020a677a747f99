from pathlib import Path

from pydantic import Json

from treeprobe._internal.findings.analyses import Fits
from treeprobe._internal.measures.surprisal.report.summary import write_summary
from treeprobe._internal.report.page import Page
from treeprobe._internal.storage.own_files import replacing
from treeprobe._internal.workflow.script_flags import Input, Output


def main(
    fits: list[Input], credits: Json[list[str]], report: Output, figures: Path, exports: Path
) -> None:
    studies = {path.parent.name: own for path in fits if (own := Fits.load(path).surprisal)}
    with replacing(figures, exports):
        write_summary(Page(report, figures, exports), studies, credits)
