"""One measure's part of a study's report. A measure's `report.py` may add to this.

Its text is in `templates/measure/`. A file of the same name in a `templates` folder beside that
`report.py` takes the place of one of those.
"""

from itertools import chain
from typing import Self

import pandas as pd

from treeprobe._internal.design.columns import WHOLE_SENTENCE
from treeprobe._internal.design.measure import Files, Measure
from treeprobe._internal.design.suites import SIDES
from treeprobe._internal.findings.differences import ClaimResult
from treeprobe._internal.findings.fits import MeasureFits
from treeprobe._internal.records import replace
from treeprobe._internal.report.means_figure import means_figure
from treeprobe._internal.report.page import Page
from treeprobe._internal.report.sections import Section, StudyResults
from treeprobe._internal.report.verdict_sentences import finding
from treeprobe._internal.running.warnings import joined
from treeprobe._internal.storage.parquet import read_table


class MeasureReport:
    states_own_formula = False  # in the methods paragraph

    def __init__(self, measure: Measure, results: StudyResults, table: pd.DataFrame) -> None:
        self.measure, self.name, self.table = measure, measure.name, table
        self.study, self.fits = results.study, results.fits.measures[measure.name]
        self.images: dict[str, str] = {}  # those that belong to no one section
        prefix = results.fits.site_prefix(self.name)
        self.sections = [
            Section(
                **each.given(),
                suffix=f"-{self.name}" * bool(prefix) + f"-{measure.site}{number}" * (number > 1),
                site_prefix=prefix,
                has_model_rows=results.model_rows is not None,
                filter=False,
                findings=[(finding(row, each.response, each.label), None) for row in each.claims],
            )
            for number, each in enumerate(self.fits.main, start=1)
        ]

    @classmethod
    def load(cls, measure: Measure, results: StudyResults, files: Files) -> Self:
        table, _ = read_table(files[measure.name][0], measure.name)
        return cls(measure, results, table.to_pandas())

    def draw(self, page: Page) -> None:
        """Saves its figures and its tables."""
        self.draw_means(page)
        self.export(page)

    def draw_means(self, page: Page) -> None:
        for each in self.sections:
            if each.derived and each.derived.means:
                figure = means_figure(each.derived, self.study.factors, each.label)
                each.images = each.images | {"means": page.figure(f"means{each.suffix}", figure)}

    def export(self, page: Page) -> None:
        page.table(self.name, self.table)
        page.table(f"{self.name}_verdicts", verdict_rows(self.measure, self.fits))

    @property
    def lead_figure(self) -> tuple[str, str] | None:
        """The address and caption of the figure on the first screen, if this measure is first."""
        first = self.sections[0]
        if not first.derived or "means" not in first.images:
            return None
        caption = "Each condition's mean, with its 95% interval."
        caption += " The faint points are the items." * bool(first.derived.plotted_unit)
        return first.images["means"], f"{first.site}: " * bool(self.sections[1:]) + caption

    @property
    def cautions(self) -> list[str]:
        """They stand above everything."""
        return []

    @property
    def has_sentences(self) -> bool:
        """Or it has only the rows of a bare table."""
        return True

    @property
    def software(self) -> dict[str, str]:
        """The versions of the libraries that computed it."""
        return {}

    @property
    def described(self) -> list[Section]:
        """For the methods paragraph: all its sections as one, as each region is tested alike."""
        tested = [[c for c in each.claims if c.p is not None] for each in self.sections]
        first = self.sections[0]
        if model := first.derived:
            tests = [t for each in self.sections if each.derived for t in each.derived.claim_models]
            first = replace(first, derived=replace(model, claim_models=tests))
        sites = [s.site for s in self.sections if not any(c.condition in SIDES for c in s.claims)]
        sites = [
            "the whole sentence" if site == WHOLE_SENTENCE else f"the {self.measure.site} {site}"
            for site in sites
        ]
        sites += ["the regions of the suite's predictions"] * (len(sites) < len(self.sections))
        return [replace(first, claims=list(chain(*tested)), site=joined(sites))]


def verdict_rows(measure: Measure, fits: MeasureFits) -> list[dict[str, object]]:
    return [
        {measure.source: source, measure.site: row.site}
        | ClaimResult(**row.given(ClaimResult)).plain()
        for source, rows in fits.by_source.items()
        for row in rows
    ]
