"""One measure's part of a study's report. A measure's `report.py` may add to this.

Its text is in `templates/measure/`. A file of the same name in a `templates` folder beside that
`report.py` takes the place of one of those.
"""

from collections.abc import Mapping
from itertools import chain
from typing import Any, Self

import pandas as pd

from treeprobe._internal.design.columns import (
    REGION,
    REGION_JOIN,
    SENTENCE,
    SENTENCE_ID,
    SENTENCE_KEYS,
    WHOLE_SENTENCE,
)
from treeprobe._internal.design.measure import Files, Measure
from treeprobe._internal.design.suites import ITEM, SIDES
from treeprobe._internal.findings.differences import ClaimResult, LabelledResult
from treeprobe._internal.findings.fits import MeasureFits
from treeprobe._internal.findings.thresholds import MOST_PLOTTED_ITEMS
from treeprobe._internal.records import replace
from treeprobe._internal.report.explorer_columns import for_each_sentence, rounded
from treeprobe._internal.report.means_figure import means_figure
from treeprobe._internal.report.page import Page
from treeprobe._internal.report.sections import Section, StudyResults
from treeprobe._internal.report.verdict_sentences import finding
from treeprobe._internal.report.wording import capitalised
from treeprobe._internal.running.warnings import joined
from treeprobe._internal.storage.parquet import read_table


class MeasureReport:
    states_own_formula = False  # in the methods paragraph

    def __init__(self, measure: Measure, results: StudyResults, table: pd.DataFrame) -> None:
        self.measure, self.name, self.table = measure, measure.name, table
        self.study, self.fits = results.study, results.fits.measures[measure.name]
        self.images: dict[str, str] = {}  # those that belong to no one section
        self.agreement_images: list[str] = []  # of its items' effects against the first measure's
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

    @classmethod
    def summarise(cls, page: Page, studies: Mapping[str, MeasureFits]) -> dict[str, Any]:
        """The values for its `summary.html`, if it adds to the page on all of a run's studies."""
        return {}

    def draw(self, page: Page) -> None:
        """Saves its figures and its tables."""
        self.draw_means(page)
        self.export(page)

    def draw_means(self, page: Page) -> None:
        for each in self.sections:
            if each.derived and each.derived.means and each.derived.means[0].condition not in SIDES:
                is_named = self.measure.site == REGION or len(self.sections) > 1
                at = f", at {each.site}" * (is_named and each.site not in ("", WHOLE_SENTENCE))
                label = capitalised(each.label) + at
                figure = means_figure(each.derived, self.study.factors, label, each.site)
                each.images = each.images | {"means": page.figure(f"means{each.suffix}", figure)}

    def export(self, page: Page) -> None:
        page.table(self.name, self.table)
        page.table(f"{self.name}_verdicts", verdict_rows(self.measure, self.fits))

    @property
    def lead_figure(self) -> tuple[str, str] | None:
        """The address and caption of the one figure that is not folded away."""
        first = self.sections[0]
        if not first.derived or "means" not in first.images:
            return None
        where = f" at {first.site}" * (first.site not in ("", WHOLE_SENTENCE))
        caption = f"Each condition's mean {first.label}{where}, with its 95% interval."
        for unit in (u for u in first.derived.units if u.name == first.derived.plotted_unit):
            which = "the first hundred " * (unit.levels > MOST_PLOTTED_ITEMS) or "the "
            caption += f" The faint points are {which}{unit.plural}."
        return first.images["means"], caption

    @property
    def cautions(self) -> list[str]:
        """Warnings that stand above the claims, and that only its tables reveal."""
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
    def explored_rows(self) -> pd.DataFrame:
        """Its table, in which a condition and a `sentence_id` identify a sentence."""
        return self.table

    @property
    def explored_sites(self) -> list[str]:
        return [each.site for each in self.sections]

    @property
    def explored_column(self) -> str:
        return self.measure.column

    @property
    def explored_label(self) -> str:
        return self.measure.label_with_unit

    @property
    def units(self) -> dict[str, str]:
        """The columns by which the explorer can group sentences into items, with their plurals."""
        sampled = (unit for each in self.sections if each.derived for unit in each.derived.units)
        return {ITEM: "items"} | {u.name: u.plural for u in sampled if u.name != SENTENCE}

    def sentences(self) -> pd.DataFrame:
        """A row for each, where the study's own files of them are not at hand."""
        return self.explored_rows.drop_duplicates(SENTENCE_KEYS)

    def with_units(self, sentences: pd.DataFrame) -> pd.DataFrame:
        """With any of its `units` that only its own table has."""
        rows = self.explored_rows
        lacking = [name for name in self.units if name in rows and name not in sentences]
        if not lacking or SENTENCE_ID not in rows:
            return sentences
        own = rows[[*SENTENCE_KEYS, *lacking]].drop_duplicates(SENTENCE_KEYS)
        return sentences.merge(own, "left", SENTENCE_KEYS)

    def explored(self, sentences: pd.DataFrame) -> dict[str, Any]:
        """For the explorer: each source's value at each site, for every one of the `sentences`."""
        rows, site, sources = self.explored_rows, self.measure.site, []
        known = set(rows[site].unique())
        for source, own in rows.groupby(self.measure.source, sort=False):
            values = {}
            for name in self.explored_sites:
                regions = [name] if name in known else name.split(REGION_JOIN)
                if known.issuperset(regions):
                    by_sentence = own[own[site].isin(regions)].groupby(SENTENCE_KEYS)
                    sums = by_sentence[self.explored_column].sum(min_count=len(regions))
                    values[name] = rounded(for_each_sentence(sums, sentences))
            sources.append({"name": source, "values": values})
        return {"sources": sources}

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
    """Under each source, or where the measure lists only its first, under that."""
    main = [LabelledResult(**r.given(), site=each.site) for each in fits.main for r in each.claims]
    return [
        {measure.source: source, measure.site: row.site}
        | ClaimResult(**row.given(ClaimResult)).plain()
        for source, rows in (fits.by_source or {fits.main[0].source: main}).items()
        for row in rows
    ]
