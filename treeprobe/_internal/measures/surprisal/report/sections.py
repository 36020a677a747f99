"""The part of a study's report that is about surprisal, and the report of one that has no more."""

from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path

import pandas as pd

from treeprobe._internal.design.columns import REGION, SURPRISAL
from treeprobe._internal.design.plans import StudyOutline
from treeprobe._internal.design.regions import JOIN, WHOLE_SENTENCE
from treeprobe._internal.design.suites import SIDES
from treeprobe._internal.findings import thresholds
from treeprobe._internal.findings.analyses import Fits
from treeprobe._internal.findings.design_check import DesignCheck
from treeprobe._internal.measures.surprisal.report.figures import agreement_figure, region_figure
from treeprobe._internal.measures.surprisal.results import SurprisalFindings
from treeprobe._internal.records import plain_rows
from treeprobe._internal.report.page import Page
from treeprobe._internal.report.paper import methods_paragraph, write_paper
from treeprobe._internal.report.sections import Section
from treeprobe._internal.report.style import figure_style
from treeprobe._internal.report.verdict_sentences import finding
from treeprobe._internal.running.warnings import joined


@dataclass
class SurprisalPart:
    found: SurprisalFindings
    sections: list[Section]  # one for each region that has claims
    images: dict[str, str] = field(default_factory=dict)

    @property
    def as_one(self) -> Section:
        """For the methods, which are the same in every region."""
        tested = [[c for c in each.claims if c.p is not None] for each in self.sections]
        modelled = [any(not claim.scored_items for claim in own) for own in tested]
        first = self.sections[modelled.index(True) if any(modelled) else 0]
        regions = [
            s.region for s in self.sections if not any(c.condition in SIDES for c in s.claims)
        ]
        regions = [
            "the whole sentence" if n == WHOLE_SENTENCE else f"the region {n}" for n in regions
        ]
        regions += ["the regions of the suite's predictions"] * (len(regions) < len(self.sections))
        return first.but(claims=list(chain(*tested)), region=joined(regions))


def surprisal_part(
    page: Page, study: StudyOutline, fits: Fits, table: pd.DataFrame | None
) -> SurprisalPart | None:
    """It also saves the figures and tables."""
    if not (found := fits.surprisal):
        return None
    sections = [
        Section(
            **each.but(pair=f"{SURPRISAL}: " * bool(fits.analyses) + each.pair).given(),
            region=each.pair,
            suffix=f"-{SURPRISAL}" * bool(fits.analyses) + f"-region{number}" * (number > 1),
            filter=False,
            findings=[(finding(row, each.response, each.label), None) for row in each.claims],
            has_model_rows=fits.model_rows is not None,
        )
        for number, each in enumerate(fits.by_region, start=1)
    ]
    part = SurprisalPart(found, sections)
    tested = {name for each in sections for name in each.region.split(JOIN)}
    figures = {}
    with figure_style():
        figures["regions"] = region_figure(found.means, list(study.conditions), tested)
        if related := [each for each in found.comparisons if each.correlation is not None]:
            figures["both-measures"] = agreement_figure(related)
        part.images = {name: page.figure(name, figure) for name, figure in figures.items()}
    _export(page, found, table)
    return part


def _export(page: Page, found: SurprisalFindings, table: pd.DataFrame | None) -> None:
    page.table(SURPRISAL, table)
    page.table("surprisal_verdicts", verdict_rows(found))
    page.table("surprisal_means", plain_rows(found.means))
    page.table("surprisal_as_covariate", plain_rows(found.adjusted))
    page.table("outcomes", outcome_rows(found))
    page.table(
        "item_effects",
        [
            {"condition": each.distance.condition, "baseline": each.distance.baseline}
            | {"pair": each.distance.pair, REGION: each.surprisal.pair, "unit": each.unit}
            | {"level": level, "distance": distance, SURPRISAL: bits}
            for each in found.comparisons
            for level, (distance, bits) in each.effects.items()
        ],
    )


def verdict_rows(found: SurprisalFindings) -> list[dict[str, object]]:
    return [
        {"model": model, REGION: row.pair} | row.model_dump(exclude_unset=True, exclude={"pair"})
        for model, rows in found.by_model.items()
        for row in rows
    ]


def outcome_rows(found: SurprisalFindings) -> list[dict[str, object]]:
    return [
        {
            "model": each.model,
            "suite": found.suite and found.suite.name,
            "item": item,
            "correct": is_right,
        }
        for each in found.accuracies
        for item, is_right in each.outcomes.items()
    ]


def write_surprisal_report(
    page: Page,
    study: StudyOutline,
    design: DesignCheck,
    fits: Fits,
    table: pd.DataFrame,
    paper: Path,
) -> None:
    part = surprisal_part(page, study, fits, table)
    assert part
    page.table("model_rows", fits.model_rows)
    methods = methods_paragraph([part.as_one], study=study, design=design, surprisal=part.found)
    write_paper(paper, part.sections, methods)
    page.write(
        "surprisal.html", title=study.title or study.name, study=study, design=design, part=part,
        methods=methods, rule=thresholds,
    )  # fmt: skip
