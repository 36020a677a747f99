"""Distance's part of a report. The first probe is shown in full, and the others in brief."""

from pathlib import Path
from typing import Self, cast

from treeprobe._internal.design.measure import Files, Measure
from treeprobe._internal.findings.design_check import DesignCheck
from treeprobe._internal.findings.fits import Fits
from treeprobe._internal.findings.probes import ProbeGroup
from treeprobe._internal.findings.scores import Scores
from treeprobe._internal.language.targets import describe_unknown
from treeprobe._internal.measures.distance import MEASURE
from treeprobe._internal.measures.distance.report.control_sections import (
    recovered_shares,
    with_verdict_figures,
)
from treeprobe._internal.measures.distance.report.explorer import explorer_of
from treeprobe._internal.measures.distance.report.languages import describe_language_score
from treeprobe._internal.measures.distance.report.pair_section import pair_section
from treeprobe._internal.measures.distance.report.sections import DistanceResults
from treeprobe._internal.measures.distance.report.tables import export_tables
from treeprobe._internal.measures.distance.results import DistanceFits
from treeprobe._internal.measures.distance.table import (
    Distances,
    read_trees,
    read_under_probe,
    unknown_targets_in,
)
from treeprobe._internal.records import plain_rows
from treeprobe._internal.report.measure_report import MeasureReport
from treeprobe._internal.report.page import Page
from treeprobe._internal.report.sections import Section, StudyResults
from treeprobe._internal.report.study import write_report


class DistanceReport(MeasureReport):
    states_own_formula = True

    def __init__(self, results: StudyResults, own: DistanceResults) -> None:
        super().__init__(MEASURE, results, own.table)
        self.own = own
        self.probe = own.probes.get(own.fits.main[0].source) if own.fits.main else None
        self.scores = own.scores.splits.get("dev") if own.scores else None

    @classmethod
    def load(cls, measure: Measure, results: StudyResults, files: Files) -> Self:
        fits = cast(DistanceFits, results.fits.measures[measure.name])
        tables, others = list(files.get("tables", ())), list(files.get("others", ()))
        measured, with_trees = (
            Distances.load(files["distances"][0]),
            list(map(Distances.load, tables)),
        )
        if (
            with_trees and (main := fits.main[0].source) not in with_trees[0].probes
        ):  # the best layer
            with_trees, others = read_under_probe(main, others, with_trees), tables + others
        scores = next(map(Scores.load, files.get("scores", ())), None)
        table, trees = measured.table.to_pandas(), read_trees(others)
        own = DistanceResults(
            results.study, table, fits, measured.probes, with_trees, scores, trees
        )
        return cls(results, own)

    def draw(self, page: Page) -> None:
        own, study = self.own, self.study
        shares = recovered_shares(own.table, own.fits.analyses)
        export_tables(page, own, shares)
        self.draw_means(page)
        sections = [
            with_verdict_figures(
                page, pair_section(page, own, each), own.fits, shares, [*study.conditions],
                study.checkpoints,
            )
            for each in self.sections
        ]  # fmt: skip
        page.table("recovery", [row for s in sections for row in plain_rows(s.cells, pair=s.site)])
        attached = [row for s in sections for row in plain_rows(s.attachments, pair=s.site)]
        page.table("attachments", attached)
        self.sections, self.explorer = list(sections), explorer_of(own)
        page.scripts += ["chart.umd.min.js", "explorer.js"]

    @property
    def lead(self) -> str:
        """The name of the figure on the first screen."""
        return next(n for n in ("verdicts", "means", "distances") if n in self.sections[0].images)

    @property
    def lead_figure(self) -> tuple[str, str] | None:
        first, band = (
            self.sections[0],
            " The grey band is negligible." * bool(self.study.smallest_effect),
        )
        captions = {
            "verdicts": f"Each claim's first side minus its second, with its interval.{band}",
            "distances": "Each row that enters the model, by condition.",
        }
        if self.lead not in captions:
            return super().lead_figure
        return first.images[self.lead], f"{first.site}: " * bool(self.sections[1:]) + captions[
            self.lead
        ]

    @property
    def cautions(self) -> list[str]:
        cautions, unknown = (
            list(self.own.fits.probe_warnings),
            unknown_targets_in(self.own.with_trees),
        )
        if unknown and self.probe:
            cautions.append(describe_unknown(unknown, self.probe.encoding.model))
        return cautions

    @property
    def language_score(self) -> str:
        score = self.probe.dev_score if self.probe else None
        if self.own.scores and self.own.scores.by_language:  # they have each language's test set
            score = self.own.scores.dev_score
        return describe_language_score(self.study, score)

    @property
    def has_sentences(self) -> bool:
        return self.probe is not None

    @property
    def described(self) -> list[Section]:
        return self.sections

    @property
    def software(self) -> dict[str, str]:
        return self.probe.made_with if self.probe else {}

    @property
    def probe_groups(self) -> list[ProbeGroup]:
        return [group for group in self.own.fits.probe_groups if group.place or group.recovered]


def write_table_report(
    page: Page, own: DistanceResults, design: DesignCheck, paper: Path | None = None
) -> None:
    """For a table that is in memory, with no other measure beside it."""
    results = StudyResults(own.study, design, Fits({MEASURE.name: own.fits}), own.fits.model_rows)
    write_report(page, results, [DistanceReport(results, own)], paper)
