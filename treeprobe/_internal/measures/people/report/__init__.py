"""People's part of a report. It shows no single trial, and no participant."""

from typing import Any

import pandas as pd

from treeprobe._internal.design.columns import CONDITION, REGION, SENTENCE_ID
from treeprobe._internal.design.suites import ITEM
from treeprobe._internal.measures.people import PARTICIPANT, RESPONSE
from treeprobe._internal.measures.people.report.figure import comparison_figures
from treeprobe._internal.measures.people.results import PeopleFits
from treeprobe._internal.measures.people.tables import comparison_rows, effect_rows
from treeprobe._internal.mixed.column_values import as_labels
from treeprobe._internal.report.explorer_columns import for_each_sentence, rounded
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

    @property
    def lead_figure(self) -> tuple[str, str] | None:
        if not self.images:
            return super().lead_figure
        caption = (
            "Each point is one item: its effect in the model, and its effect in people. The "
            "correlation r says how well the two agree, and has its 95% interval in brackets."
        )
        if any(each.reliability is not None for each in self.fits.comparisons):
            caption += (
                " The ceiling estimates the r of a perfect model, given the noise in people's "
                "data. None is shown where two halves of the participants do not agree at all."
            )
        more = " Further panels are under “The model beside people”." * (len(self.images) > 1)
        return next(iter(self.images.values())), caption + more

    @property
    def explored_label(self) -> str:
        return f"people's mean {self.sections[0].label}"

    @property
    def units(self) -> dict[str, str]:
        return {name: plural for name, plural in super().units.items() if name != PARTICIPANT}

    def sentences(self) -> pd.DataFrame:
        cells = self.table[[CONDITION, ITEM]].drop_duplicates()
        return cells.assign(**{SENTENCE_ID: range(len(cells))})

    def with_units(self, sentences: pd.DataFrame) -> pd.DataFrame:
        return sentences if ITEM in sentences else sentences.assign(item=sentences[self.fits.item])

    def explored(self, sentences: pd.DataFrame) -> dict[str, Any]:
        """Only means. A file of effects has no condition's mean."""
        cells = sentences.assign(item=as_labels(sentences[ITEM]))
        values = {
            region: rounded(
                for_each_sentence(own.groupby([CONDITION, ITEM])[RESPONSE].mean(), cells)
            )
            for region, own in self.table.groupby(REGION, sort=False)
            if not self.fits.origin.effects
        }
        return {"sources": [{"name": self.sections[0].source, "values": values}]}
