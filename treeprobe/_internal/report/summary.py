"""One page on all of a run's studies, with their verdicts under every measure."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from treeprobe._internal.design.measure import Measure
from treeprobe._internal.design.plans import StudyOutline
from treeprobe._internal.findings.fits import Fits
from treeprobe._internal.report.answers import Answers
from treeprobe._internal.report.measure_report import MeasureReport, verdict_rows
from treeprobe._internal.report.page import Page
from treeprobe._internal.report.style import figure_style


@dataclass
class SummarisedStudy:
    outline: StudyOutline
    fits: Fits
    answers: Answers


def write_summary(page: Page, studies: Sequence[SummarisedStudy]) -> None:
    measures: Mapping[str, Measure] = {
        own.measure.name: own.measure for each in studies for own in each.answers.wordings
    }
    page.table(
        "verdicts",
        [
            {"study": each.outline.name} | row | {"measure": name}
            for each in studies
            for name, fits in each.fits.measures.items()
            for row in verdict_rows(measures[name], fits)
        ],
    )
    with figure_style():
        parts = {
            name: measure.part("report", MeasureReport).summarise(
                page,
                {s.outline.name: s.fits.measures[name] for s in studies if name in s.fits.measures},
            )
            for name, measure in measures.items()
        }
    page.write(
        "summary.html",
        list(measures.values()),
        title="The studies of this run",
        studies=studies,
        parts=parts,
        explanations=list(
            dict.fromkeys(w.explanation for s in studies for w in s.answers.wordings)
        ),
        credits=sorted({each.outline.credit for each in studies} - {""}),
    )
