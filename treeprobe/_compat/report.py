"""Reports from files and dicts. `Analysis.report` replaces them; each names its successor."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from treeprobe._compat.wording import with_any_verdict
from treeprobe._internal.design.plans import StudyOutline
from treeprobe._internal.findings.analyses import Fits
from treeprobe._internal.findings.design_check import DesignCheck
from treeprobe._internal.findings.scores import Scores, SweepLabel
from treeprobe._internal.measures.distance.report.control_sections import with_verdict_figures
from treeprobe._internal.measures.distance.table import Distances
from treeprobe._internal.report.page import Page
from treeprobe._internal.report.sections import Section, StudyResults
from treeprobe._internal.report.study import write_report
from treeprobe._internal.report.sweep import write_sweep
from treeprobe._internal.storage.own_files import replacing

Record = Mapping[str, Any]


def write_study_report(
    page: Page,
    study: Record,
    design: Path,
    distances: Path,
    fits: Path,
    tables: Sequence[Path],
    scores: Path | None = None,
    paper: Path | None = None,
) -> None:
    """`write_report`."""
    measured, found = Distances.load(distances), Fits.load(fits)
    for each in found.analyses:  # older fits left the verdicts on their contrasts to the report
        each.contrasts = [with_any_verdict(row, each.fit.converged) for row in each.contrasts]
    results = StudyResults(
        StudyOutline(**study), DesignCheck.load(design), measured.table.to_pandas(), found,
        measured.probes, list(map(Distances.load, tables)), Scores.load(scores) if scores else None,
    )  # fmt: skip
    with replacing():
        write_report(page, results, paper)


def write_sweep_report(
    page: Page, name: str, labels: Sequence[Record], scores: Sequence[Path], credits: Record
) -> None:
    """`write_sweep`."""
    typed = [SweepLabel(**label) for label in labels]
    with replacing():
        write_sweep(page, name, typed, list(map(Scores.load, scores)), credits)


def verdict_section(
    page: Page,
    analysis: Record,
    across: Mapping[str, Sequence[Record]],
    shares: pd.DataFrame,
    conditions: Sequence[str],
    suffix: str,
) -> dict[str, Any]:
    """`with_verdict_figures`."""
    fits, section = Fits.model_validate({"analyses": [], **across}), Section(**analysis)
    section = with_verdict_figures(page, section.but(suffix=suffix), fits, shares, conditions)
    claims = [
        c.plain() | {"across": a} for c, a in zip(section.claims, section.across, strict=True)
    ]
    return {"claims": claims, "probe_count": section.probe_count, "images": section.images}
