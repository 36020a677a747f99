"""Reports and figures from files and dicts. `Analysis.report` replaces them."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from functools import wraps
from pathlib import Path
from typing import Any, cast

import pandas as pd
from pydantic import TypeAdapter

from treeprobe._compat.wording import with_any_verdict
from treeprobe._internal.design.plans import StudyOutline
from treeprobe._internal.findings.design_check import DesignCheck
from treeprobe._internal.findings.fits import Fits
from treeprobe._internal.findings.probes import ProbeOrigin
from treeprobe._internal.findings.scores import Scores, SplitScores, SweepLabel
from treeprobe._internal.measures.distance import MEASURE
from treeprobe._internal.measures.distance.report import (
    DistanceReport,
    control_sections,
    tables,
    write_table_report,
)
from treeprobe._internal.measures.distance.report.sections import DistanceResults, DistanceSection
from treeprobe._internal.measures.distance.results import DistanceFits
from treeprobe._internal.measures.distance.table import Distances
from treeprobe._internal.report import control_figures, latex, paper, study_figures
from treeprobe._internal.report.page import Page
from treeprobe._internal.report.sections import Section, StudyResults
from treeprobe._internal.report.sweep import write_sweep
from treeprobe._internal.storage.own_files import replacing

Row = Mapping[str, Any]


def _taking_dicts(function: Callable[..., Any]) -> Callable[..., Any]:
    """Each argument is read as the type that the function now takes, without the keys it lacks."""
    signature = inspect.signature(function)

    @wraps(function)
    def call(*arguments: Any, **keywords: Any) -> Any:
        given = signature.bind(*arguments, **keywords).arguments
        hints = {name: each.annotation for name, each in signature.parameters.items()}
        return function(**{name: _read(hints[name], value) for name, value in given.items()})

    return call


def _read(hint: Any, value: Any) -> Any:
    if not isinstance(value, Mapping | list | tuple):
        return value
    return TypeAdapter(hint).validate_python(value, extra="ignore")


control_figure = _taking_dicts(control_figures.control_figure)
robustness_figure = _taking_dicts(control_figures.robustness_figure)
residual_figure = _taking_dicts(control_figures.residual_figure)
random_effect_figure = _taking_dicts(control_figures.random_effect_figure)
distance_figure = _taking_dicts(study_figures.distance_figure)
contrast_figure = _taking_dicts(study_figures.contrast_figure)
study_tables = _taking_dicts(latex.study_tables)
write_paper = _taking_dicts(paper.write_paper)
recovered_shares = _taking_dicts(control_sections.recovered_shares)
export_verdicts = _taking_dicts(tables.export_verdicts)


def methods_paragraph(sections: Sequence[Row], **run: Any) -> str:
    """`run` has the study and its design, and any probe and its scores."""
    study, design = _read(StudyOutline, run["study"]), _read(DesignCheck, run["design"])
    own = DistanceResults(study, pd.DataFrame(), DistanceFits(analyses=[]), {})
    part = DistanceReport(StudyResults(study, design, Fits({MEASURE.name: own.fits})), own)
    part.sections = _read(list[Section], sections)
    part.probe, part.scores = (
        _read(ProbeOrigin, run.get("probe")),
        _read(SplitScores, run.get("scores")),
    )
    return paper.methods_paragraph(study, design, [part])


def write_study_report(
    page: Page,
    study: Row,
    design: Path,
    distances: Path,
    fits: Path,
    tables: Sequence[Path],
    scores: Path | None = None,
    paper: Path | None = None,
) -> None:
    measured, found = (
        Distances.load(distances),
        cast(DistanceFits, Fits.load(fits, [MEASURE]).first),
    )
    for each in found.analyses:  # older fits left the verdicts on their contrasts to the report
        each.contrasts = [with_any_verdict(row, each.fit.converged) for row in each.contrasts]
    results = DistanceResults(
        _read(StudyOutline, study), measured.table.to_pandas(), found, measured.probes,
        list(map(Distances.load, tables)), Scores.load(scores) if scores else None,
    )  # fmt: skip
    with replacing():
        write_table_report(page, results, DesignCheck.load(design), paper)


def write_sweep_report(
    page: Page, name: str, labels: Sequence[Row], scores: Sequence[Path], credits: Row
) -> None:
    with replacing():
        write_sweep(
            page, name, _read(list[SweepLabel], labels), list(map(Scores.load, scores)), credits
        )


def verdict_section(
    page: Page,
    analysis: Row,
    across: Mapping[str, Sequence[Row]],
    shares: pd.DataFrame,
    conditions: Sequence[str],
    suffix: str,
) -> dict[str, Any]:
    fits = _read(DistanceFits, {"analyses": [], **across})
    section = _read(DistanceSection, {**analysis, "suffix": suffix})
    section = control_sections.with_verdict_figures(page, section, fits, shares, conditions)
    claims = [
        c.plain() | {"across": a} for c, a in zip(section.claims, section.across, strict=True)
    ]
    return {"claims": claims, "probe_count": section.probe_count, "images": section.images}
