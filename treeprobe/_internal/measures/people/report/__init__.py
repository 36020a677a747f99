"""People's part of a report. It shows no single trial, and no participant."""

from treeprobe._internal.measures.people.report.figure import comparison_figures
from treeprobe._internal.measures.people.results import PeopleFits
from treeprobe._internal.measures.people.tables import comparison_rows, effect_rows
from treeprobe._internal.report.measure_report import MeasureReport
from treeprobe._internal.report.page import Page


class PeopleReport(MeasureReport):
    fits: PeopleFits

    def draw(self, page: Page) -> None:
        if not self.fits.origin.effects:  # a table of effects has no condition's mean
            self.draw_means(page)
        figures = comparison_figures(self.fits.comparisons, self.sections[0].label)
        self.images = {name: page.figure(name, figure) for name, figure in figures.items()}
        self.export(page)
        page.table("model_and_people", comparison_rows(self.fits.comparisons))
        page.table("model_and_people_by_item", effect_rows(self.fits.comparisons))
