"""Surprisal's part of a report: its means region by region, its accuracy, and each word's own."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, Self, cast

import pandas as pd

from treeprobe._internal.design.columns import SENTENCE_KEYS, SURPRISAL, WHOLE_SENTENCE
from treeprobe._internal.design.measure import Files, Measure
from treeprobe._internal.findings.fits import MeasureFits
from treeprobe._internal.measures.surprisal.report.summary import accuracy_summary
from treeprobe._internal.measures.surprisal.results import SurprisalFits, outcome_rows
from treeprobe._internal.measures.surprisal.tables import RegionSurprisals, WordSurprisals
from treeprobe._internal.measures.surprisal.wording import SurprisalWording
from treeprobe._internal.records import plain_rows
from treeprobe._internal.report.explorer_columns import for_each_sentence
from treeprobe._internal.report.measure_report import MeasureReport
from treeprobe._internal.report.page import Page
from treeprobe._internal.report.region_figure import RegionPoint, constructions, region_figure
from treeprobe._internal.report.sections import StudyResults


class SurprisalReport(MeasureReport):
    fits: SurprisalFits
    word_tables: dict[str, Path] = {}  # by model

    @classmethod
    def load(cls, measure: Measure, results: StudyResults, files: Files) -> Self:
        measured = RegionSurprisals.load(files[measure.name][0])
        part = cls(measure, results, measured.table.to_pandas())
        part.word_tables = dict(zip(measured.origins, files.get("words", ()), strict=False))
        return part

    @classmethod
    def summarise(cls, page: Page, studies: Mapping[str, MeasureFits]) -> dict[str, Any]:
        return accuracy_summary(page, cast(Mapping[str, SurprisalFits], studies))

    def draw(self, page: Page) -> None:
        self.draw_means(page)
        wording = SurprisalWording(self.measure, self.study, self.fits)
        tested: dict[str, set[str]] = {}
        claims = [(each, row) for each in self.sections for row in each.claims]
        for condition, regions in (own for c in claims for own in wording.regions(*c).items()):
            tested.setdefault(condition, set()).update(regions)
        points = [
            RegionPoint(m.condition, m.region, m.shown, m.lower, m.upper, m.example)
            for m in self.fits.means
            if m.example or m.mean  # an empty region is no dip to 0 bits
        ]
        panels = constructions(self.study, [row for _, row in claims])
        figure = region_figure(points, panels, tested, "mean surprisal in bits")
        self.images["regions"] = page.figure("regions", figure)
        self.export(page)
        page.table("surprisal_means", plain_rows(self.fits.means))
        page.table("surprisal_as_covariate", plain_rows(self.fits.adjusted))
        page.table("outcomes", outcome_rows(self.fits))

    @property
    def lead_figure(self) -> tuple[str, str] | None:
        if len({each.region for each in self.fits.means}) == 1 and (means := super().lead_figure):
            return means
        caption = (
            f"Each condition's mean surprisal in {self.sections[0].model}, region by region, with "
            "its 95% interval. Any region that a claim is about is shaded. These are not the "
            "intervals of a difference, so they may overlap where a claim is decided."
        )
        return self.images["regions"], caption

    @property
    def explored_sites(self) -> list[str]:
        return list(dict.fromkeys([*super().explored_sites, WHOLE_SENTENCE]))

    def explored(self, sentences: pd.DataFrame) -> dict[str, Any]:
        found = super().explored(sentences)
        for source in (each for each in found["sources"] if each["name"] in self.word_tables):
            table = WordSurprisals.load(self.word_tables[source["name"]]).table
            words = table.select([*SENTENCE_KEYS, SURPRISAL]).to_pandas()
            bits = words[SURPRISAL].round(2).astype(str).fillna("nan")
            joined = bits.groupby([words[key] for key in SENTENCE_KEYS], sort=False).agg(" ".join)
            source["words"] = for_each_sentence(joined, sentences).fillna("").tolist()
        return found

    @property
    def software(self) -> dict[str, str]:
        return next(iter(self.fits.origins.values())).made_with
