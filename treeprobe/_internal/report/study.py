"""Writes a study's report, under any measures. It states the verdicts, and decides none."""

from collections.abc import Sequence
from importlib import metadata
from pathlib import Path

from treeprobe._internal.report.measure_report import MeasureReport
from treeprobe._internal.report.page import Page
from treeprobe._internal.report.paper import methods_paragraph, write_paper
from treeprobe._internal.report.sections import StudyResults
from treeprobe._internal.report.study_figures import agreement_figure
from treeprobe._internal.report.style import figure_style

LIBRARIES = "numpy", "pandas", "matplotlib"


def write_report(
    page: Page, results: StudyResults, parts: Sequence[MeasureReport], paper: Path | None = None
) -> None:
    study, design = results.study, results.design
    page.table("model_rows", results.model_rows)
    with figure_style():
        for part in parts:
            part.draw(page)
        for part in parts[1:]:
            _draw_agreements(page, parts[0], part, f"-{part.name}" * (part is not parts[1]))
    methods = methods_paragraph(study, design, parts)
    if paper:
        write_paper(paper, [section for part in parts for section in part.sections], methods)
    software = {name: metadata.version(name) for name in LIBRARIES}
    for part in reversed(parts):
        software |= part.software
    page.write(
        "study.html", [part.measure for part in parts], title=study.title or study.name,
        study=study, design=design, parts=parts, methods=methods, has_paper=bool(paper),
        software=software,
    )  # fmt: skip


def _draw_agreements(page: Page, first: MeasureReport, second: MeasureReport, suffix: str) -> None:
    """The items' effects under two measures, as a figure and a table."""
    agreements, measures = second.fits.agreements, (first.measure, second.measure)
    if related := [each for each in agreements if each.correlation is not None]:
        figure = agreement_figure(related, *measures)
        second.images["both-measures"] = page.figure(f"both-measures{suffix}", figure)
    site = f"{second.name}_" * (first.measure.site == second.measure.site) + second.measure.site
    page.table(
        f"item_effects{suffix}",
        [
            {"condition": each.first.condition, "baseline": each.first.baseline}
            | {first.measure.site: each.first.site, site: each.second.site, "unit": each.unit}
            | {"level": level, first.name: own, second.name: other}
            for each in agreements
            for level, (own, other) in each.effects.items()
        ],
    )
