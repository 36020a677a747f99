from pydantic import Json

from treeprobe.core._design.study import StudyOutline
from treeprobe.core._findings.analyses import Fits
from treeprobe.core._findings.design_check import Findings
from treeprobe.core._findings.scores import Scores
from treeprobe.core._running.scripts import Input, Output
from treeprobe.core._stored.distances import Distances
from treeprobe.core._stored.parquet import read_table
from treeprobe.report._sections import StudyResults
from treeprobe.report._study import write_report
from treeprobe.report.page import Page


def main(
    study: Json[StudyOutline],
    design: Input,
    distances: Input,
    fits: Input,
    tables: list[Input],
    report: Output,
    figures: Output,
    exports: Output,
    paper: Output,
    scores: Input | None = None,
    model_rows: Input | None = None,
) -> None:
    measured, found = Distances.load(distances), Fits.load(fits)
    if model_rows:
        found.model_rows = read_table(model_rows, "model_rows")[0].to_pandas()
    results = StudyResults(
        study,
        Findings.load(design),
        measured.table.to_pandas(),
        found,
        measured.probes,
        with_trees=list(map(Distances.load, tables)),
        scores=Scores.load(scores) if scores else None,
    )
    write_report(Page(report, figures, exports), results, paper)
