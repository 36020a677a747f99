"""From one measure's table to its verdicts. A measure's `analysis.py` may add to this."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from typing import Self

import pandas as pd

from treeprobe._internal.design.columns import CONDITION, REGION_JOIN, SENTENCE, SENTENCE_KEYS
from treeprobe._internal.design.contrasts import Contrast
from treeprobe._internal.design.formula import parse_formula
from treeprobe._internal.design.measure import Files
from treeprobe._internal.design.plans import MeasurePlan
from treeprobe._internal.design.suites import ITEM
from treeprobe._internal.errors import raise_if_any
from treeprobe._internal.findings.analyses import SiteAnalysis
from treeprobe._internal.findings.differences import Difference, LabelledResult
from treeprobe._internal.findings.fits import ItemEffects, MeasureFits
from treeprobe._internal.inference.alike import evened
from treeprobe._internal.inference.description import describe_model
from treeprobe._internal.inference.item_effects import effects_by_item
from treeprobe._internal.inference.own_formula import fit_own_formula, outline_site
from treeprobe._internal.inference.refit_rows import model_rows
from treeprobe._internal.inference.responses import complete_rows, values_of
from treeprobe._internal.inference.source_tests import SiteVerdicts, SourceTests, Verdicts
from treeprobe._internal.inference.verdicts import unless_opposed
from treeprobe._internal.mixed.column_values import is_number
from treeprobe._internal.mixed.model_matrices import Matrix, UnfittableError
from treeprobe._internal.records import replace
from treeprobe._internal.running.warnings import joined, warn
from treeprobe._internal.storage.parquet import read_table

Sources = Sequence[str]  # those that are pooled, as the seeds of a probe are


class MeasureAnalysis:
    """The table has a row per source, sentence and site. The first source gives the verdicts."""

    def __init__(self, plan: MeasurePlan, table: pd.DataFrame) -> None:
        self.measure, self.plan, self.table = plan.measure, plan.analysis, table
        self.usual_sites = plan.usual_sites

    @classmethod
    def load(cls, plan: MeasurePlan, files: Files) -> Self:
        [path] = files[plan.measure.name]
        table = read_table(path, plan.measure.name)[0].to_pandas()
        raise_if_any([f"{path}: {fault}" for fault in _table_faults(table, plan)])
        return cls(plan, table)

    @cached_property
    def source_groups(self) -> list[list[str]]:
        return [[name] for name in self.table[self.measure.source].unique()]

    @property
    def sites(self) -> list[str]:
        claimed = dict.fromkeys(claim.site for claim in self.plan.hypotheses)
        return self.plan.sites or list(claimed) or self.usual_sites[:1]

    def rows(self, site: str, source: str) -> pd.DataFrame:
        """Those that are tested. With several regions as the site, each has their sum."""
        measure, names = self.measure, site.split(REGION_JOIN)
        rows = self.table[self.table[measure.source] == source]
        numbers = list(rows[measure.columns].select_dtypes("number"))
        rows = summed(rows[rows[measure.site].isin(names)], len(names), numbers)
        rows = rows.drop(columns=[measure.source, measure.site, *measure.text_columns])
        conditions = pd.Categorical(rows[CONDITION], self.plan.conditions)
        return rows.assign(**{CONDITION: conditions}).reset_index(drop=True)

    def conditions_at(self, site: str) -> set[str]:
        return set(self.rows(site, self.source_groups[0][0])[CONDITION])

    def choice_behind(self, sources: Sources) -> tuple[str, str] | None:
        """What sets further sources apart, and their name; None if they can undo no verdict."""
        return self.measure.source, sources[0]

    def cautions(self, claim: Contrast, source: str) -> list[str]:
        """Any warnings of the measure's own."""
        return []

    def item_values(
        self, claim: Contrast, unit: str, sources: Sources = ()
    ) -> tuple[pd.DataFrame, Matrix]:
        """The rows from which each item's raw effect is taken, and their values."""
        formula, seeds = parse_formula(self.plan.formula), sources or self.source_groups[0]
        rows = pd.concat((self.rows(claim.site, name) for name in seeds), ignore_index=True)
        rows = complete_rows(rows[rows[CONDITION].isin(claim.weights)], formula)
        rows = alike.rows if (alike := evened(rows, claim, rows[unit])) else rows
        return rows, values_of(rows, formula)

    def item_effects(self, claim: Contrast, unit: str, sources: Sources = ()) -> pd.Series:
        return effects_by_item(*self.item_values(claim, unit, sources), unit, claim.weights)

    def item_units(self, analysis: SiteAnalysis) -> list[str]:
        """The columns whose levels a reader may take as the items."""
        units = [unit.name for unit in analysis.derived.units] if analysis.derived else []
        return [n for n in dict.fromkeys([ITEM, *units]) if n in self.table and n != SENTENCE]

    def effects_of_items(self, fits: MeasureFits) -> Iterator[ItemEffects]:
        """Of every claim, under each source that has its site."""
        measure = self.measure
        having = set(self.table[[measure.source, measure.site]].drop_duplicates().itertuples(False))
        for analysis, row in ((each, row) for each in fits.main for row in each.claims):
            claim = Contrast(row.condition, row.baseline, row.sign, analysis.site, row.all_weights)
            units, first = self.item_units(analysis), self.source_groups[0]
            for sources in self.source_groups:
                if (first[0], claim.site) in having and (sources[0], claim.site) not in having:
                    continue
                with suppress(UnfittableError):  # its verdict says why
                    effects = {unit: self.item_effects(claim, unit, sources) for unit in units}
                    units = [unit for unit in units if len(effects[unit])]
                    yield ItemEffects(
                        source=sources[0], site=claim.site, condition=row.condition,
                        baseline=row.baseline, by_unit={n: effects[n].to_dict() for n in units},
                    )  # fmt: skip

    def take_claims(self, others: Sequence["MeasureAnalysis"]) -> None:
        """Adds any claims that follow from those of the measures that compare conditions."""

    def compare(
        self, fits: MeasureFits, others: Sequence[tuple["MeasureAnalysis", MeasureFits]]
    ) -> None:
        """Adds to its `fits` once every measure has its verdicts."""

    def tests_under(self, sources: Sources) -> SourceTests:
        rows = {site: [self.rows(site, name) for name in sources] for site in self.sites}
        return SourceTests(rows, self.plan)

    @cached_property
    def main_tests(self) -> SourceTests:
        return self.tests_under(self.source_groups[0])

    def decided(
        self, other_tests: Sequence[Difference] = (), others: Iterable[list[str]] | None = None
    ) -> Iterator[tuple[list[str], Verdicts]]:
        """The verdicts under the other sources, and last under the first, which they can undo."""
        rivals = []
        for sources in self.source_groups[1:] if others is None else others:
            verdicts = self._decided(self.tests_under(sources), sources, other_tests)
            if choice := self.choice_behind(sources):  # without the testers, which hold the rows
                rivals.append((choice, {site: own.claims for site, own in verdicts.items()}))
            yield sources, verdicts
        verdicts = self._decided(self.main_tests, self.source_groups[0], other_tests)
        for site, own in verdicts.items():
            own.claims = [
                unless_opposed(row, [(*c, rows[site][at]) for c, rows in rivals if site in rows])
                for at, row in enumerate(own.claims)
            ]
        yield self.source_groups[0], verdicts

    def _decided(
        self, tests: SourceTests, sources: Sources, other_tests: Sequence[Difference]
    ) -> Verdicts:
        verdicts = tests.decided(other_tests)
        for own in verdicts.values():
            for claim, row in zip(own.tester.claims, own.claims, strict=True):
                if cautions := self.cautions(claim, sources[0]):
                    row.cautions = [*row.cautions, *cautions]
        return verdicts

    def analyse(
        self, other_tests: Sequence[Difference] = (), first: "MeasureAnalysis | None" = None
    ) -> MeasureFits:
        """`first` is the study's first measure, unless this is it."""
        decided = {sources[0]: verdicts for sources, verdicts in self.decided(other_tests)}
        source = self.source_groups[0][0]
        analyses = [self._describe(site, own, not first) for site, own in decided[source].items()]
        cautions = (text for each in analyses for row in each.claims for text in row.cautions)
        for caution in dict.fromkeys(cautions):
            warn(f"{self.measure.name.capitalize()}: {caution}")
        return MeasureFits(
            analyses=analyses,
            by_source={
                name: [
                    LabelledResult(**row.given(), site=site)
                    for site, own in decided[name].items()
                    for row in own.claims
                ]
                for name, *_ in self.source_groups
            },
            model_rows=model_rows({site: own.tester for site, own in decided[source].items()}),
        )

    def _describe(self, site: str, tested: SiteVerdicts, fits_own_formula: bool) -> SiteAnalysis:
        rows, source = tested.tester.rows, self.source_groups[0][0]
        present = rows[CONDITION].drop_duplicates().sort_values().tolist()
        plan = replace(self.plan, conditions=present, compare=[])
        analysis = outline_site(rows, plan, has_claims=False)
        return replace(
            fit_own_formula(rows, plan, ())[0] if fits_own_formula else analysis,
            source=source,
            model=source,
            site=site,
            claims=tested.claims,
            response_label=plan.label or self.measure.label_with_unit,
            derived=describe_model(tested.tester, plan, [source], with_fits=True),
        )


def _table_faults(table: pd.DataFrame, plan: MeasurePlan) -> Iterator[str]:
    measure = plan.measure
    keys = [measure.source, *SENTENCE_KEYS, measure.site]
    if lacking := [n for n in (*keys, *measure.columns, *measure.text_columns) if n not in table]:
        yield f"the table of {measure.name} needs the column {joined(lacking)}."
        return
    if not is_number(table[measure.column]):
        yield f"the column {measure.column} must hold numbers."
    if len(repeats := table.loc[table.duplicated(keys), keys]):
        place = ", ".join(f"{key} {value}" for key, value in repeats.iloc[0].items())
        yield f"there are several rows for {place}. Each source, sentence and site may have one."
    claimed = {name for each in plan.analysis.hypotheses for name in each.site.split(REGION_JOIN)}
    for source, sites in table.groupby(measure.source, sort=False)[measure.site].unique().items():
        for name in sorted(claimed - set(sites)):
            yield f"a claim is about the {measure.site} {name}, and {source} has no row for it."


def summed(rows: pd.DataFrame, count: int, columns: list[str]) -> pd.DataFrame:
    """The last row of each sentence that has `count` of them, with their sums in the `columns`.

    A sum is missing if any of its parts is.
    """
    if count == 1:
        return rows
    by_sentence = rows.groupby(SENTENCE_KEYS, sort=False)
    sums = rows.assign(**by_sentence[columns].transform("sum", min_count=count))
    is_whole = by_sentence[CONDITION].transform("size") == count
    return sums[is_whole].drop_duplicates(SENTENCE_KEYS, keep="last")
