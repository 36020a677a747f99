"""Writes a study's report, under any measures. It states the verdicts, and decides none."""

from collections.abc import Sequence
from importlib import metadata
from pathlib import Path

from treeprobe._internal.report.answers import Answers
from treeprobe._internal.report.effects_figure import effects_figures
from treeprobe._internal.report.examples import examples_of
from treeprobe._internal.report.explorer import Points, explorer_of
from treeprobe._internal.report.item_points import ItemPoint
from treeprobe._internal.report.measure_report import MeasureReport
from treeprobe._internal.report.page import Page
from treeprobe._internal.report.paper import methods_paragraph, write_paper
from treeprobe._internal.report.sections import StudyResults
from treeprobe._internal.report.style import figure_style

LIBRARIES = "numpy", "pandas", "matplotlib"


def draw_study(page: Page, results: StudyResults, parts: Sequence[MeasureReport]) -> Points:
    """Gives the page all the figures and tables."""
    page.table("model_rows", results.model_rows)
    points: dict[str, tuple[str, list[ItemPoint]]] = {}
    with figure_style(results.study.figures):
        for part in parts:
            part.draw(page)
            if part is not parts[0]:
                _draw_agreements(page, parts[0], part, f"-{part.name}" * (part is not parts[1]))
            points = {name: (part.name, own) for name, own in page.points.items()} | points
    return points


def write_report(
    page: Page, results: StudyResults, parts: Sequence[MeasureReport], paper: Path | None = None
) -> None:
    study, design, measures = results.study, results.design, [part.measure for part in parts]
    points = draw_study(page, results, parts)
    methods = methods_paragraph(study, design, parts)
    if paper:
        write_paper(paper, [section for part in parts for section in part.sections], methods)
    software = {name: metadata.version(name) for name in LIBRARIES}
    for part in reversed(parts):
        software |= part.software
    answers = Answers(study, design, results.fits, measures)
    answers.general_warnings += [text for part in parts for text in part.cautions]
    sentences = parts[0].sentences() if results.sentences is None else results.sentences
    page.scripts += ["drawings.js", "item.js", "explorer.js"]
    page.write(
        "study.html", measures, title=study.title or study.name, study=study, design=design,
        parts=parts, answers=answers, examples=examples_of(sentences, answers.marks),
        explorer=explorer_of(sentences, study, parts, answers, points),
        methods=methods, has_paper=bool(paper), software=software, formats=study.figures.format,
    )  # fmt: skip


def _draw_agreements(page: Page, first: MeasureReport, second: MeasureReport, suffix: str) -> None:
    """The items' effects under two measures, as figures and a table."""
    agreements, across, upward = second.fits.agreements, first.measure, second.measure
    panels = [
        (
            each,
            "",
            f"Effect on {across.label_with_unit}, at {each.first.site}",
            f"Effect on {upward.label_with_unit}, at {each.second.site}",
        )
        for each in agreements
    ]
    figures = effects_figures(f"both-measures{suffix}", panels)
    second.agreement_images = [page.figure(name, figure) for name, figure in figures.items()]
    site = f"{second.name}_" * (across.site == upward.site) + upward.site
    page.table(
        f"item_effects{suffix}",
        [
            {"condition": each.first.condition, "baseline": each.first.baseline}
            | {across.site: each.first.site, site: each.second.site, "unit": each.unit}
            | {"level": level, first.name: own, second.name: other}
            for each in agreements
            for level, (own, other) in each.effects.items()
        ],
    )
