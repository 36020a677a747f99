"""Surprisal's part of a report: its means region by region, and a suite's accuracy."""

from typing import Self

from treeprobe._internal.design.columns import REGION_JOIN
from treeprobe._internal.design.measure import Files, Measure
from treeprobe._internal.measures.surprisal.report.figures import region_figure
from treeprobe._internal.measures.surprisal.results import SurprisalFits, outcome_rows
from treeprobe._internal.measures.surprisal.tables import RegionSurprisals
from treeprobe._internal.records import plain_rows
from treeprobe._internal.report.measure_report import MeasureReport
from treeprobe._internal.report.page import Page
from treeprobe._internal.report.sections import StudyResults


class SurprisalReport(MeasureReport):
    fits: SurprisalFits

    @classmethod
    def load(cls, measure: Measure, results: StudyResults, files: Files) -> Self:
        return cls(
            measure, results, RegionSurprisals.load(files[measure.name][0]).table.to_pandas()
        )

    def draw(self, page: Page) -> None:
        tested = {name for each in self.sections for name in each.site.split(REGION_JOIN)}
        figure = region_figure(self.fits.means, list(self.study.conditions), tested)
        self.images["regions"] = page.figure("regions", figure)
        self.export(page)
        page.table("surprisal_means", plain_rows(self.fits.means))
        page.table("surprisal_as_covariate", plain_rows(self.fits.adjusted))
        page.table("outcomes", outcome_rows(self.fits))

    @property
    def lead_figure(self) -> tuple[str, str]:
        return self.images["regions"], "Each condition's mean surprisal, region by region."

    @property
    def software(self) -> dict[str, str]:
        return next(iter(self.fits.origins.values())).made_with
