"""Distance's part of a report. The first probe is shown in full, and the others in brief."""

from functools import cached_property
from pathlib import Path
from typing import Any, Self, cast

import pandas as pd
from matplotlib.figure import Figure

from treeprobe._internal.design.columns import (
    IN_MST,
    LINEAR_DISTANCE,
    PAIR,
    PROBE,
    REGION,
    SENTENCE_KEYS,
    column_name,
    label_of,
)
from treeprobe._internal.design.formula import parse_formula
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
from treeprobe._internal.measures.distance.report.languages import describe_language_score
from treeprobe._internal.measures.distance.report.pair_section import pair_section
from treeprobe._internal.measures.distance.report.sections import DistanceResults
from treeprobe._internal.measures.distance.report.tables import export_tables
from treeprobe._internal.measures.distance.report.trees import packed_trees
from treeprobe._internal.measures.distance.results import DistanceFits
from treeprobe._internal.measures.distance.table import (
    Distances,
    read_trees,
    read_under_probe,
    unknown_targets_in,
)
from treeprobe._internal.records import plain_rows
from treeprobe._internal.report.explorer_columns import for_each_sentence
from treeprobe._internal.report.measure_report import MeasureReport
from treeprobe._internal.report.page import Page
from treeprobe._internal.report.region_figure import RegionPoint, constructions, region_figure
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
        self.sections = list(sections)
        if self.study.site == REGION and self.sections[1:]:
            self.images["regions"] = page.figure("regions", self._region_figure())

    def _region_figure(self) -> Figure:
        """For a bare table whose claims are about several regions."""
        points = [
            RegionPoint(mean.condition, each.site, mean.mean, mean.lower, mean.upper)
            for each in self.sections
            for mean in (each.derived.means if each.derived else ())
        ]
        panels = constructions(self.study, [row for each in self.sections for row in each.claims])
        return region_figure(points, panels, {}, f"mean {self.sections[0].label}")

    @property
    def lead_figure(self) -> tuple[str, str] | None:
        first = self.sections[0]
        if "regions" in self.images:
            return self.images["regions"], "Each condition's mean by region, with its 95% interval."
        if "verdicts" in first.images:
            caption = f"Each difference in {first.label}. A filled point is decided."
            caption += " The grey band is too small to matter." * bool(self.study.smallest_effect)
            return first.images["verdicts"], f"{first.site}: " * bool(self.sections[1:]) + caption
        return super().lead_figure

    @property
    def cautions(self) -> list[str]:
        unknown = unknown_targets_in(self.own.with_trees)
        return (
            [describe_unknown(unknown, self.probe.encoding.model)] if unknown and self.probe else []
        )

    @cached_property
    def explored_rows(self) -> pd.DataFrame:
        rows, column = self.own.numbered, self.explored_column
        return rows.assign(**{column: pd.to_numeric(rows[column], errors="coerce")})

    @property
    def explored_column(self) -> str:
        return column_name(parse_formula(self.sections[0].fit.formula).response.columns[0])

    @property
    def explored_label(self) -> str:
        first = self.sections[0]
        is_computed = parse_formula(first.fit.formula).response.is_computed
        return label_of(self.explored_column) if is_computed else first.label

    @property
    def units(self) -> dict[str, str]:
        return super().units | {LINEAR_DISTANCE: "linear distances"}

    def explored(self, sentences: pd.DataFrame) -> dict[str, Any]:
        found, rows = super().explored(sentences), self.explored_rows
        places, trees = packed_trees(self.own, sentences)
        first_seeds = {n: own.probes[0] for own in self.own.fits.probe_groups for n in own.probes}
        by_probe = rows.groupby([PROBE, PAIR], sort=False) if IN_MST in rows else ()
        linked: dict[str, dict[str, str]] = {}
        for (probe, pair), own in by_probe:
            is_found = for_each_sentence(own.groupby(SENTENCE_KEYS)[IN_MST].first(), sentences)
            linked.setdefault(probe, {})[pair] = "".join(
                is_found.map({True: "1", False: "0"}).fillna("-")
            )
        for source in found["sources"]:
            name = source["name"]
            source |= {"linked": linked.get(name), "tree": places.get(name)}
            source["pooledAs"] = first_seeds.get(name, name)
        pairs = {name: pair.words for name, pair in self.study.pairs.items()}
        return found | {"trees": trees, "pairs": pairs}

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
    write_report(page, *table_report(own, design), paper)


def table_report(
    own: DistanceResults, design: DesignCheck
) -> tuple[StudyResults, list[MeasureReport]]:
    results = StudyResults(own.study, design, Fits({MEASURE.name: own.fits}), own.fits.model_rows)
    return results, [DistanceReport(results, own)]
