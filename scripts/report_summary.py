from pathlib import Path

from treeprobe._internal.findings.fits import Fits
from treeprobe._internal.measures.surprisal import MEASURE
from treeprobe._internal.measures.surprisal.report.summary import write_summary
from treeprobe._internal.measures.surprisal.results import SurprisalFits
from treeprobe._internal.measures.surprisal.settings import SummarySettings
from treeprobe._internal.report.page import Page
from treeprobe._internal.storage.own_files import replacing
from treeprobe._internal.workflow.script_flags import Input, Output


def main(
    settings: SummarySettings, fits: list[Input], report: Output, figures: Path, exports: Path
) -> None:
    found = {path.parent.name: Fits.load(path, [MEASURE]).first for path in fits}
    studies = {name: own for name, own in found.items() if isinstance(own, SurprisalFits)}
    with replacing(figures, exports):
        write_summary(Page(report, figures, exports), studies, settings.credits)
