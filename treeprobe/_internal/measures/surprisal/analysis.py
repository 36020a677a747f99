"""The claims about a study's surprisal, under the same model and rule as those about distance."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import pandas as pd

from treeprobe._internal.design.columns import (
    CONDITION,
    PAIR,
    PROBE,
    REGION,
    SENTENCE_ID,
    SURPRISAL,
)
from treeprobe._internal.design.contrasts import Contrast
from treeprobe._internal.design.predictions import Inequality
from treeprobe._internal.design.regions import JOIN, WHOLE_SENTENCE, SurprisalPlan, is_same_contrast
from treeprobe._internal.design.suites import SIDES
from treeprobe._internal.findings.analyses import SiteAnalysis
from treeprobe._internal.findings.differences import Evidence
from treeprobe._internal.inference.alike import evened, with_alike
from treeprobe._internal.inference.description import describe_model, model_rows
from treeprobe._internal.inference.families import SiteVerdicts, decide_family
from treeprobe._internal.inference.own_formula import fit_own_formula, outline_pair
from treeprobe._internal.inference.verdicts import unless_opposed
from treeprobe._internal.measures.surprisal.accuracy import accuracy_of, side_rows
from treeprobe._internal.measures.surprisal.regions import (
    BY_METRIC,
    CONTEXT,
    CROSSED,
    MODEL,
    START,
    TEXT,
    WORDS,
)
from treeprobe._internal.measures.surprisal.results import RegionMean, SurprisalFindings
from treeprobe._internal.measures.surprisal.tables import RegionSurprisals, describe_crossing

KEYS = [CONDITION, SENTENCE_ID]


class SurprisalAnalysis:
    """Each stretch of the sentence that has a claim stands where a word pair would."""

    def __init__(self, measured: RegionSurprisals, plan: SurprisalPlan) -> None:
        table, suite = measured.table.to_pandas(), measured.suite
        if BY_METRIC in table:
            table[SURPRISAL] = table.pop(BY_METRIC)
        self._origins, self._suite, self.plan = measured.origins, suite, plan
        self._by_model = {name: self._rows_of(table, name) for name in plan.models}
        self._first = self._by_model[plan.models[0]]
        self._sides: dict[str, Inequality] = {}
        self.region = self._named(plan.region)
        self.claims = [replace(c, pair=self._named(c.pair)) for c in plan.analysis.hypotheses]
        for claim, comparison in suite.claims() if suite else ():
            own = (each for each in self.claims if each.pair == claim.pair)
            if not any(is_same_contrast(claim.weights, each.weights) for each in own):
                self.claims.append(claim)
            self._sides |= {claim.pair: comparison} if comparison else {}

    def _rows_of(self, table: pd.DataFrame, model: str) -> pd.DataFrame:
        """A masked model sees the whole sentence, so what comes before a region is no context."""
        rows = table[table[MODEL] == model]
        if self._origins[model].is_masked:
            return rows.drop(columns=CONTEXT, errors="ignore")
        return rows

    @property
    def contrasts(self) -> list[Contrast]:
        """The claims that are about conditions."""
        return [claim for claim in self.claims if claim.pair not in self._sides]

    @property
    def conditions_at_region(self) -> set[str]:
        return set(self.rows_at(self.region)[CONDITION])

    def _named(self, regions: str) -> str:
        """With a name for each number."""
        own = self._first
        names = own[(own[KEYS] == own[KEYS].iloc[0]).all(axis=1)][REGION].tolist()
        known = set(own[REGION].unique())
        return JOIN.join(n if n in known else names[int(n) - 1] for n in regions.split(JOIN))

    def rows_at(self, regions: str, model: str = "") -> pd.DataFrame:
        """One for each sentence that has them all, with their sum."""
        table, names = self._by_model[model] if model else self._first, regions.split(JOIN)
        if self._suite and regions in self._sides:
            return side_rows(table, self._suite, self._sides[regions])
        rows = table[table[REGION].isin(names)].sort_values(START, kind="stable")
        by_sentence = rows.groupby(KEYS, sort=False)
        rows = rows.assign(**by_sentence[[SURPRISAL, WORDS]].transform("sum"))
        rows = rows[by_sentence[REGION].transform("size") == len(names)]
        return rows.drop_duplicates(KEYS, keep="last").sort_index()

    def rows_for(self, claim: Contrast, item: str) -> pd.DataFrame:
        """At the claim's region, with no difference between an item's alike sentences."""
        rows = self._with_alike(self.rows_at(claim.pair))
        return alike.rows if (alike := evened(rows, claim, item)) else rows

    @staticmethod
    def _with_alike(rows: pd.DataFrame) -> pd.DataFrame:
        return with_alike(rows, rows[[CONTEXT, START, WORDS]]) if CONTEXT in rows else rows

    def _distinct(self, rows: pd.DataFrame) -> pd.DataFrame:
        """To a decoder, sentences that part only after the region are one observation."""
        plan = self.plan.analysis
        if CONTEXT in rows and plan.slots:
            rows = rows.drop_duplicates([CONDITION, CONTEXT])
        unused = [MODEL, REGION, TEXT, START, CONTEXT, CROSSED]
        unused += [WORDS] * (WORDS not in plan.formula)
        return self._with_alike(rows).drop(columns=unused, errors="ignore")

    def decide_family(self, model: str, beside: Sequence[float] = ()) -> dict[str, SiteVerdicts]:
        conditions = [*self.plan.analysis.conditions, *SIDES * bool(self._sides)]
        rows = {}
        for regions in dict.fromkeys([claim.pair for claim in self.claims] or [self.region]):
            own = self._distinct(self.rows_at(regions, model)).reset_index(drop=True)
            labels = {CONDITION: pd.Categorical(own[CONDITION], conditions), PAIR: regions}
            rows[regions] = [own.assign(**labels, **{PROBE: model})]
        family = decide_family(
            rows, self.plan.analysis.but(hypotheses=self.claims, beside=list(beside))
        )
        for regions, tested in family.items():
            for claim, row in zip(tested.tester.claims, tested.claims, strict=True):
                if crossings := list(self._crossings(regions, claim, model)):
                    row.cautions = [*row.cautions, *crossings]
        return family

    def _crossings(self, regions: str, claim: Contrast, model: str) -> Iterator[str]:
        """A warning for each of the claim's regions whose edge some piece spans."""
        if CROSSED not in (rows := self._by_model[model]):
            return
        places = {(name, region) for name in claim.weights for region in regions.split(JOIN)}
        if self._suite and (sides := self._sides.get(regions)):
            places = {(name, self._suite.region_called(number)) for name, number in sides.places}
        rows = rows[rows[CROSSED] != ""]
        rows = rows[pd.MultiIndex.from_frame(rows[[CONDITION, REGION]]).isin(places)]
        for region, own in rows.groupby(REGION, sort=False)[CROSSED]:
            yield describe_crossing(own.iloc[0], str(region), len(own), model)

    def judged(
        self, beside: Sequence[float], with_own_formula: bool
    ) -> tuple[list[SiteAnalysis], SurprisalFindings, pd.DataFrame]:
        """The first model's analyses, all else that is found, and the rows behind the verdicts."""
        first, *others = self.plan.models
        family = {model: self.decide_family(model, beside) for model in self.plan.models}
        analyses, plan = [], self.plan.analysis.but(hypotheses=self.claims)
        for regions, tested in family[first].items():
            tested.claims = [
                unless_opposed(row, [("model", n, family[n][regions].claims[at]) for n in others])
                for at, row in enumerate(tested.claims)
            ]
            rows = tested.tester.rows
            own = plan.but(
                conditions=rows[CONDITION].drop_duplicates().sort_values().tolist(), compare=[]
            )
            analysis = outline_pair(rows, own, has_claims=False)
            if with_own_formula:
                analysis = fit_own_formula(rows, own, ())[0]
            analyses.append(
                analysis.but(
                    probe=first, model=first, pair=regions, claims=tested.claims,
                    response_label=plan.label or "surprisal in bits",
                    derived=describe_model(tested.tester, own, [first], with_fits=True),
                )
            )  # fmt: skip
        suite = self._suite
        accuracies = [accuracy_of(own, suite, n) for n, own in self._by_model.items() if suite]
        findings = SurprisalFindings(
            origins=self._origins,
            suite=suite,
            by_model={model: labelled_claims(own) for model, own in family.items()},
            means=self._means(),
            accuracies=list(filter(None, accuracies)),
        )
        return analyses, findings, model_rows({n: own.tester for n, own in family[first].items()})

    def _means(self) -> list[RegionMean]:
        rows = self._first
        is_whole = rows[REGION] == WHOLE_SENTENCE
        rows = rows if is_whole.all() else rows[~is_whole]
        places = (rows[START] + rows[WORDS] / 2).groupby(rows[REGION], sort=False).mean()
        order = self._suite.regions if self._suite else places.sort_values(kind="stable").index
        cells = rows.groupby([REGION, CONDITION]).agg({SURPRISAL: "mean", TEXT: "first"})
        return [
            RegionMean(condition=name, region=region, mean=cell[SURPRISAL], example=cell[TEXT])
            for region in order
            for name in self.plan.analysis.conditions
            if (region, name) in cells.index
            for cell in [cells.loc[region, name]]
        ]


def labelled_claims(family: dict[str, SiteVerdicts]) -> list[Evidence]:
    return [row.but(pair=pair) for pair, own in family.items() for row in own.claims]
