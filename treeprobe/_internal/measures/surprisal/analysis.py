"""Surprisal's verdicts, with a suite's predictions among the claims."""

from collections.abc import Iterator, Sequence
from itertools import product
from typing import Self

import pandas as pd

from treeprobe._internal.design.columns import (
    ALIKE,
    CONDITION,
    REGION,
    REGION_JOIN,
    SENTENCE_KEYS,
    SURPRISAL,
    WHOLE_SENTENCE,
)
from treeprobe._internal.design.contrasts import Contrast, is_same_contrast
from treeprobe._internal.design.formula import Variable, parse_formula, rewritten
from treeprobe._internal.design.measure import Files
from treeprobe._internal.design.plans import MeasurePlan
from treeprobe._internal.design.predictions import Inequality
from treeprobe._internal.design.suites import ITEM, SIDES
from treeprobe._internal.findings.analyses import SiteAnalysis
from treeprobe._internal.findings.differences import Difference, LabelledResult
from treeprobe._internal.inference.alike import evened, with_alike
from treeprobe._internal.inference.measure_analysis import MeasureAnalysis, Sources, summed
from treeprobe._internal.inference.source_tests import claims_about, tester_for
from treeprobe._internal.inference.word_units import with_region_words
from treeprobe._internal.measures.surprisal.accuracy import (
    accuracy_of,
    accuracy_of_claim,
    side_rows,
)
from treeprobe._internal.measures.surprisal.regions import (
    BY_METRIC,
    CONTEXT,
    CROSSED,
    MODEL,
    START,
    TEXT,
    WORDS,
)
from treeprobe._internal.measures.surprisal.results import Accuracy, RegionMean, SurprisalFits
from treeprobe._internal.measures.surprisal.tables import RegionSurprisals, describe_crossing
from treeprobe._internal.mixed.model_matrices import Matrix
from treeprobe._internal.records import replace


class SurprisalAnalysis(MeasureAnalysis):
    def __init__(self, plan: MeasurePlan, measured: RegionSurprisals) -> None:
        table = measured.table.to_pandas()
        if BY_METRIC in table:
            table[SURPRISAL] = table.pop(BY_METRIC)
        super().__init__(plan, table)
        self._origins, self._suite = measured.origins, measured.suite
        self._is_covariate = plan.options.get("covariate", False)
        self._by_model = {name: self._rows_of(name) for name in plan.sources}
        self._first = self._by_model[plan.sources[0]]
        self._sides: dict[str, Inequality] = {}  # the predictions that are no contrasts
        self.usual_sites = list(map(self._named, plan.usual_sites))
        claims = [replace(claim, site=self._named(claim.site)) for claim in self.plan.hypotheses]
        for claim, sides in self._suite.claims() if self._suite else ():
            own = (each for each in claims if each.site == claim.site)
            if not any(is_same_contrast(claim.weights, each.weights) for each in own):
                claims.append(claim)
            self._sides |= {claim.site: sides} if sides else {}
        self.plan = replace(self.plan, hypotheses=claims)

    @classmethod
    def load(cls, plan: MeasurePlan, files: Files) -> Self:
        return cls(plan, RegionSurprisals.load(files[plan.measure.name][0]))

    def _rows_of(self, model: str) -> pd.DataFrame:
        """A masked model sees the whole sentence, so what comes before a region is no context."""
        rows = self.table[self.table[MODEL] == model]
        return rows.drop(columns=[CONTEXT] * self._origins[model].is_masked, errors="ignore")

    def _named(self, regions: str) -> str:
        """With a name for each number."""
        own = self._first
        names = own[(own[SENTENCE_KEYS] == own[SENTENCE_KEYS].iloc[0]).all(axis=1)][REGION].tolist()
        known = set(own[REGION].unique())
        return REGION_JOIN.join(
            n if n in known else names[int(n) - 1] for n in regions.split(REGION_JOIN)
        )

    def _rows_at(self, regions: str, model: str = "") -> pd.DataFrame:
        """One for each sentence that has them all, with their sum."""
        table, names = self._by_model[model] if model else self._first, regions.split(REGION_JOIN)
        if self._suite and regions in self._sides:
            return side_rows(table, self._suite, self._sides[regions])
        rows = table[table[REGION].isin(names)].sort_values(START, kind="stable")
        if len(names) > 1:
            by_sentence = rows.groupby(SENTENCE_KEYS, sort=False)
            rows[TEXT] = by_sentence[TEXT].transform(" ".join)
            rows[START] = by_sentence[START].transform("min")
        return summed(rows, len(names), [SURPRISAL, WORDS]).sort_index()

    def rows(self, site: str, source: str) -> pd.DataFrame:
        """To a decoder, sentences that part only after the region are one observation."""
        rows = self._rows_at(site, source)
        if CONTEXT in rows and self.plan.slots:
            rows = rows.drop_duplicates([CONDITION, CONTEXT])
        unused = [MODEL, REGION, TEXT, START, CONTEXT, CROSSED]
        unused += [WORDS] * (WORDS not in self.plan.formula)
        if START in rows and site != WHOLE_SENTENCE and not self.plan.slots:
            rows = with_region_words(rows)
        rows = _with_alike(rows).drop(columns=unused, errors="ignore").reset_index(drop=True)
        conditions = [*self.plan.conditions, *SIDES * bool(self._sides)]
        return rows.assign(**{CONDITION: pd.Categorical(rows[CONDITION], conditions)})

    def item_values(
        self, claim: Contrast, unit: str, sources: Sources = ()
    ) -> tuple[pd.DataFrame, Matrix]:
        """With no difference between an item's alike sentences."""
        rows = _with_alike(self._rows_at(claim.site, *sources))
        rows = alike.rows if (alike := evened(rows, claim, rows[unit])) else rows
        return rows, rows[SURPRISAL].to_numpy()

    def item_units(self, analysis: SiteAnalysis) -> list[str]:
        return [ITEM] if analysis.site in self._sides else super().item_units(analysis)

    def cautions(self, claim: Contrast, source: str) -> list[str]:
        """A warning for each of the claim's regions whose edge some piece spans."""
        if CROSSED not in (rows := self._by_model[source]):
            return []
        places = set(product(claim.weights, claim.site.split(REGION_JOIN)))
        if self._suite and (sides := self._sides.get(claim.site)):
            places = {(name, self._suite.region_called(number)) for name, number in sides.places}
        rows = rows[rows[CROSSED] != ""]
        rows = rows[pd.MultiIndex.from_frame(rows[[CONDITION, REGION]]).isin(places)]
        return [
            describe_crossing(own.iloc[0], str(region), len(own), source)
            for region, own in rows.groupby(REGION, sort=False)[CROSSED]
        ]

    def analyse(
        self, other_tests: Sequence[Difference] = (), first: MeasureAnalysis | None = None
    ) -> SurprisalFits:
        fits = SurprisalFits(
            **super().analyse(other_tests, first).given(),
            origins=self._origins,
            suite=self._suite,
            means=self._means(),
            accuracies=list(filter(None, self._accuracies())),
        )
        if first and self._is_covariate:
            fits.covariate = self.usual_sites[0]
            fits.adjusted = [row for site in first.sites for row in self._adjusted(first, site)]
        return fits

    def _accuracies(self) -> Iterator[Accuracy | None]:
        if suite := self._suite:
            yield from (accuracy_of(own, suite, name) for name, own in self._by_model.items())
            return
        is_of_pairs = len(self.plan.conditions) == 2
        claims = [each for each in self.plan.hypotheses if each.sign or is_of_pairs]
        for claim, model in product(claims if ITEM in self.table else (), self._by_model):
            yield accuracy_of_claim(*self.item_values(claim, ITEM, [model]), claim, model)

    def _adjusted(self, first: MeasureAnalysis, site: str) -> list[LabelledResult]:
        """Estimates only: what the manipulation changes is no fair covariate for a verdict."""
        bits = self._rows_at(self.usual_sites[0])[[*SENTENCE_KEYS, SURPRISAL]]
        plan, having = first.plan, set(bits[CONDITION])
        if not (claims := [c for c in claims_about(site, plan) if c.weights.keys() <= having]):
            return []
        bits[CONDITION] = pd.Categorical(bits[CONDITION], plan.conditions)
        seeds = [first.rows(site, n).merge(bits, on=SENTENCE_KEYS) for n in first.source_groups[0]]
        formula = parse_formula(plan.model or plan.formula)
        text = rewritten(formula, fixed=(*formula.fixed, (Variable(SURPRISAL),))).text
        plan = replace(plan, formula=text, model=text if plan.model else "")
        tester = tester_for(seeds, plan, claims)
        return [LabelledResult(**row.given(), site=site) for row in tester.differences(tester.main)]

    def _means(self) -> list[RegionMean]:
        rows = self._first
        is_whole = rows[REGION] == WHOLE_SENTENCE
        rows = rows if is_whole.all() else rows[~is_whole]
        places = (rows[START] + rows[WORDS] / 2).groupby(rows[REGION], sort=False).mean()
        order = self._suite.regions if self._suite else places.sort_values(kind="stable").index
        cells = rows.groupby([REGION, CONDITION]).agg({SURPRISAL: "mean", TEXT: "first"})
        means = []
        for region in order:
            present = [name for name in self.plan.conditions if (region, name) in cells.index]
            for name, interval in zip(present, self._intervals(region, present), strict=True):
                mean, words = cells.loc[region, name]
                means.append(
                    RegionMean(condition=name, region=region, mean=mean, example=words, **interval)
                )
        return means

    def _intervals(self, region: str, conditions: Sequence[str]) -> Iterator[dict[str, float]]:
        """Of each condition's mean, over the same units as the verdicts."""
        if not conditions:
            return
        claims = [Contrast(name, "", weights={name: 1}) for name in conditions]
        rows = self.rows(region, self.source_groups[0][0]).drop(columns=ALIKE, errors="ignore")
        plan = replace(self.plan, formula=f"{SURPRISAL} ~ {CONDITION}", model="")
        tester = tester_for([rows], plan, [])
        for row in tester.differences(tester.main, claims):
            ends = row.model_dump(include={"estimate", "lower", "upper"})
            yield ends if row.is_testable else {}


def _with_alike(rows: pd.DataFrame) -> pd.DataFrame:
    return with_alike(rows, rows[[CONTEXT, START, WORDS]]) if CONTEXT in rows else rows
