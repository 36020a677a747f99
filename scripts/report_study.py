from pathlib import Path

from pydantic import Json

from treeprobe._internal.design.plans import StudyOutline
from treeprobe._internal.findings.analyses import Fits
from treeprobe._internal.findings.design_check import DesignCheck
from treeprobe._internal.findings.scores import Scores
from treeprobe._internal.measures.distance.table import Distances, read_trees, read_under_probe
from treeprobe._internal.measures.surprisal.report.sections import write_surprisal_report
from treeprobe._internal.measures.surprisal.tables import RegionSurprisals
from treeprobe._internal.report.page import Page
from treeprobe._internal.report.sections import StudyResults
from treeprobe._internal.report.study import write_report
from treeprobe._internal.storage.own_files import replacing
from treeprobe._internal.storage.parquet import read_table
from treeprobe._internal.workflow.script_flags import Input, Output


def main(
    study: Json[StudyOutline],
    design: Input,
    fits: Input,
    report: Output,
    figures: Path,
    exports: Path,
    paper: Path,
    distances: Input | None = None,
    tables: list[Input] = [],  # noqa: B006
    others: list[Input] = [],  # noqa: B006
    surprisal: Input | None = None,
    scores: Input | None = None,
    model_rows: Input | None = None,
) -> None:
    found, page = Fits.load(fits), Page(report, figures, exports)
    if model_rows:
        found.model_rows = read_table(model_rows, "model_rows")[0].to_pandas()
    by_region = RegionSurprisals.load(surprisal).table.to_pandas() if surprisal else None
    if not distances:
        with replacing(figures, exports, paper):
            write_surprisal_report(page, study, DesignCheck.load(design), found, by_region, paper)
        return
    measured, with_trees = Distances.load(distances), list(map(Distances.load, tables))
    if with_trees and (main := found.main[0].probe) not in with_trees[0].probes:  # the best layer
        with_trees, others = read_under_probe(main, others, with_trees), tables + others
    results = StudyResults(
        study,
        DesignCheck.load(design),
        measured.table.to_pandas(),
        found,
        measured.probes,
        with_trees=with_trees,
        other_trees=read_trees(others),
        scores=Scores.load(scores) if scores else None,
        surprisal=by_region,
    )
    with replacing(figures, exports, paper):
        write_report(page, results, paper)
