"""Verdicts on patching. Each item gives one score to each claim, and the usual rule decides."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from treeprobe._internal.design.contrasts import Contrast
from treeprobe._internal.design.measure import Files
from treeprobe._internal.design.plans import MeasurePlan
from treeprobe._internal.design.suites import ITEM
from treeprobe._internal.findings.analyses import SiteAnalysis
from treeprobe._internal.findings.differences import ClaimResult, Difference, LabelledResult
from treeprobe._internal.findings.fits import ItemEffects, MeasureFits
from treeprobe._internal.findings.thresholds import LEVEL
from treeprobe._internal.inference.description import describe_model
from treeprobe._internal.inference.item_effects import effects_by_item
from treeprobe._internal.inference.measure_analysis import MeasureAnalysis
from treeprobe._internal.inference.refit_rows import model_rows
from treeprobe._internal.inference.source_tests import tester_for
from treeprobe._internal.inference.tester import ClaimTester
from treeprobe._internal.measures.patching import EFFECT, sentences
from treeprobe._internal.measures.patching.claims import (
    ZERO,
    PatchClaim,
    PatchHypothesis,
    Place,
    read_claims,
    swap_name,
)
from treeprobe._internal.measures.patching.request import PROBE, RANDOM, REST, SHAPED, WHOLE
from treeprobe._internal.measures.patching.results import (
    PatchingFits,
    PatchOrigin,
    PlacedClaim,
    RandomRank,
    Share,
    SwapTotal,
    unit_of,
)
from treeprobe._internal.measures.patching.scores import ItemScores
from treeprobe._internal.measures.patching.shares import share_of
from treeprobe._internal.measures.patching.table import TOTAL, UNPATCHED
from treeprobe._internal.mixed.fit import holm
from treeprobe._internal.records import replace
from treeprobe._internal.running.warnings import warn
from treeprobe._internal.storage.parquet import read_table

NEARLY_ALL = 0.9


class PatchingAnalysis(MeasureAnalysis):
    def __init__(self, plan: MeasurePlan, table: pd.DataFrame, origin: PatchOrigin) -> None:
        super().__init__(plan, table)
        self._origin, self._scores = origin, ItemScores(table, self.plan)
        hypotheses = list(map(PatchHypothesis.model_validate, plan.options["hypotheses"]))
        self._claims = read_claims(hypotheses, self._scores.grid)
        self._at: dict[str, list[PatchClaim]] = {}
        for claim in self._claims:
            self._at.setdefault(claim.contrast.site, []).append(claim)
        self.plan = replace(
            self.plan,
            conditions=list(dict.fromkeys(name for each in self._claims for name in each.places)),
            hypotheses=[each.contrast for each in self._claims],
            is_continuous=True,
            units=self._scores.units,
            unit_labels=self._scores.unit_labels,
        )

    @classmethod
    def load(cls, plan: MeasurePlan, files: Files) -> Self:
        table, stamp = read_table(files[plan.measure.name][0], plan.measure.name)
        return cls(plan, table.to_pandas(), PatchOrigin(**stamp["origin"]))

    @cached_property
    def source_groups(self) -> list[list[str]]:
        return [[self._scores.model]]

    def rows(self, site: str, source: str) -> pd.DataFrame:
        scores = {}
        for claim in self._at[site]:
            for name, place in claim.places.items():
                if claim.subspace and place.part == RANDOM:
                    draws = self._scores.random(claim.subspace)[self._harder_kind(claim)]
                    scores[name] = draws.mean(axis=1)
                else:
                    scores[name] = self._scores.at(place)
        return self._scores.rows(scores)

    def effects_of_items(self, fits: MeasureFits) -> Iterator[ItemEffects]:
        for analysis, row in ((each, row) for each in fits.main for row in each.claims):
            rows = self.rows(analysis.site, analysis.source)
            effects = effects_by_item(rows, rows[EFFECT].to_numpy(), ITEM, row.all_weights)
            yield ItemEffects(
                source=analysis.source, site=analysis.site, condition=row.condition,
                baseline=row.baseline, by_unit={ITEM: effects.to_dict()},
            )  # fmt: skip

    def _harder_kind(self, claim: PatchClaim) -> str:
        """The kind of random subspace that is the harder to beat."""
        assert claim.subspace
        [weight] = (w for n, w in claim.contrast.weights.items() if claim.places[n].part != RANDOM)
        total = self._scores.at(claim.subspace, TOTAL).mean()
        side = claim.contrast.sign * weight or np.sign(total)
        kinds = self._scores.random(claim.subspace)
        return max(kinds, key=lambda kind: side * kinds[kind].mean(axis=None))

    def _ranks(self, claim: PatchClaim) -> list[RandomRank]:
        if not (place := claim.subspace):
            return []
        own = self._scores.at(place)
        return [
            RandomRank(
                patch=claim.contrast.site,
                part=place.part,
                kind=kind,
                is_tested=kind == self._harder_kind(claim),
                effect=own.mean(),
                rank=self._scores.rank_of(place.part),
                draws=draws.reindex(own.index).mean().tolist(),
            )
            for kind, draws in self._scores.random(place).items()
        ]

    def _cautions(self, claim: PatchClaim) -> Iterator[str]:
        places, layer = claim.places.values(), self._origin.probe_layer
        if claim.contrast.baseline == ZERO and any(each.part != WHOLE for each in places):
            yield (
                "Almost any part of a vector carries some of the effect. To ask whether a subspace "
                "is special, compare it with random ones, as in 'probe > random'."
            )
        if layer is not None and any(p.part in (PROBE, REST) and p.layer != layer for p in places):
            yield (
                f"The probe was trained on layer {layer}. At another layer, its subspace may hold "
                "something else."
            )
        if unit_of(self._scores.outcome) != "bits" and any(p.layer == layer for p in places):
            yield (
                f"The distance is read at layer {layer}, so a patch there only shows the vector "
                "that was put in. It says nothing about what the model does with it."
            )
        if (place := claim.subspace) and WHOLE in self._scores.grid.parts:
            whole = self._scores.at(place._replace(part=WHOLE)).mean()
            if self._scores.random(place)[SHAPED].mean(axis=None) / (whole or 1) > NEARLY_ALL:
                yield (
                    "Random parts that follow how these sentences vary carry nearly all of the "
                    "whole vector's effect, so hardly any part could beat them. Look at those that "
                    "point anywhere too. More varied items, or a lower rank, would leave more room."
                )
        yield from self._scores.cautions

    def analyse(
        self, other_tests: Sequence[Difference] = (), first: MeasureAnalysis | None = None
    ) -> PatchingFits:
        fits = self.verdicts(other_tests)
        rows = (row for each in fits.analyses for row in each.claims)
        for caution in dict.fromkeys(text for row in rows for text in row.cautions):
            warn(f"Patching: {caution}")
        return fits

    def verdicts(self, other_tests: Sequence[Difference] = ()) -> PatchingFits:
        verdicts = self.main_tests.decided(other_tests)
        claims = [claim for site in verdicts for claim in self._at[site]]
        rows = [row for own in verdicts.values() for row in own.claims]
        ranks = list(map(self._ranks, claims))
        _require_rank(rows, claims, ranks)
        for row, claim, own in zip(rows, claims, ranks, strict=True):
            row.cautions = [*row.cautions, *self._cautions(claim)]
            row.wording = sentences.in_words(row, claim, self._scores.outcome, own)
        found = sorted(zip(claims, rows, strict=True), key=lambda c: self._number_of(c[0]))
        shown: dict[str, list[tuple[PatchClaim, ClaimResult]]] = {}
        for claim, row in _with_one_cell_of_each_grid(found):
            shown.setdefault(claim.contrast.site, []).append((claim, row))
        testers = {
            site: replace(verdicts[site].tester, claims=[claim.contrast for claim, _ in own])
            for site, own in shown.items()
        }
        model, places = self._scores.model, self._places(shown)
        return PatchingFits(
            analyses=[self._described(s, t, [r for _, r in shown[s]]) for s, t in testers.items()],
            by_source={
                model: [LabelledResult(**r.given(), site=c.contrast.site) for c, r in found]
            },
            model_rows=model_rows(testers),
            model=model,
            outcome=self._scores.outcome,
            rank=max(self.table.loc[self.table["part"].isin([PROBE, REST]), "rank"], default=0),
            origin=self._origin,
            claims=[_placed(claim, row) for claim, row in found],
            totals=list(self._totals()),
            shares=[self._share(place, name) for place, name in places.items()],
            ranks=[each for own in ranks for each in own],
            means=self._scores.means(),
            examples=self._scores.examples(),
        )

    def _number_of(self, claim: PatchClaim) -> int:
        return next(number for number, each in enumerate(self._claims) if each is claim)

    def _described(self, site: str, tester: ClaimTester, rows: list[ClaimResult]) -> SiteAnalysis:
        model = self._scores.model
        return SiteAnalysis(
            source=model,
            model=model,
            site=site,
            rows=len(tester.rows),
            kept=len(tester.rows),
            response=EFFECT,
            response_label=f"{self.measure.label}, in {unit_of(self._scores.outcome)}",
            claims=rows,
            derived=replace(describe_model(tester, self.plan, [model], with_fits=True), fits=[]),
        )

    def _places(self, shown: dict[str, list[tuple[PatchClaim, ClaimResult]]]) -> dict[Place, str]:
        """Those that the shown claims weigh, each with its name."""
        every = (p for own in shown.values() for claim, _ in own for p in claim.places.values())
        return {place: self._scores.name_of(place) for place in every if place.part != RANDOM}

    def _mean(self, scores: pd.Series) -> Difference:
        claim = Contrast(EFFECT, ZERO, weights={EFFECT: 1})
        tester = tester_for([self._scores.rows({EFFECT: scores})], self.plan, [claim])
        [found] = tester.differences(tester.main)
        return replace(found, estimate=scores.mean()) if found.estimate is None else found

    def _share(self, place: Place, name: str) -> Share:
        effects, totals = self._scores.at(place), self._scores.at(place, TOTAL)
        return share_of(name, *map(self._mean, (effects, totals, effects - totals)))

    def _totals(self) -> Iterator[SwapTotal]:
        for swaps in self._scores.grid.both_ways:
            totals = self._scores.by_item(self._scores.of_swaps(swaps), swaps, TOTAL)
            found = SwapTotal(
                swap=swap_name(swaps), total=self._mean(totals), items=len(totals),
                agreeing=(np.sign(totals) == np.sign(totals.mean())).mean(),
            )  # fmt: skip
            if self._scores.has_odds and UNPATCHED in self.table:
                found.accuracy = (self._scores.of_swaps(swaps)[UNPATCHED] < 0).mean()
            yield found


def _require_rank(
    rows: Sequence[ClaimResult], claims: Sequence[PatchClaim], ranks: Sequence[list[RandomRank]]
) -> None:
    """Over enough items, any one subspace differs from the mean of the others. So it must also lie
    beyond nearly all of them: of both kinds to be special, and of the harder kind to be worse."""
    special = [each for each in zip(rows, claims, ranks, strict=True) if each[2]]
    for family in {row.family for row, _, _ in special}:
        own, p = [each for each in special if each[0].family == family], []
        for row, claim, kinds in own:
            side = int(np.sign(row.estimate or 0)) * (-1 if row.condition == RANDOM else 1)
            is_as_claimed = row.direction == claim.contrast.sign or not claim.contrast.sign
            by_kind = [each.p(side) for each in kinds]
            p.append(max(by_kind) if is_as_claimed else min(by_kind))
        for (row, _, _), corrected in zip(own, holm(p), strict=True):
            if row.direction and corrected >= LEVEL:
                row.direction, row.verdict, row.reason = 0, "undecided", sentences.AMONG_RANDOM


def _with_one_cell_of_each_grid(
    found: Sequence[tuple[PatchClaim, ClaimResult]],
) -> Iterator[tuple[PatchClaim, ClaimResult]]:
    """Of the decided cells, that is the largest, if possible as it was claimed."""
    done = set()
    for claim, row in found:
        if not claim.grid:
            yield claim, row
        elif (key := (claim.grid, row.condition, row.baseline)) not in done:
            done.add(key)
            cells = [(c, r) for c, r in found if (c.grid, r.condition, r.baseline) == key]
            cell, shown = max(cells, key=lambda each: _prominence(each[1]))
            yield cell, replace(shown, wording=sentences.of_a_grid([r for _, r in cells], shown))


def _prominence(row: ClaimResult) -> tuple[bool, float, float]:
    p = row.p if row.p is not None and row.is_testable else 2
    return row.verdict == "supported", abs((row.estimate or 0) * row.direction), -p


def _placed(claim: PatchClaim, row: ClaimResult) -> PlacedClaim:
    site, layer, part, swaps, _ = (
        values[0] if len(set(values)) == 1 else None
        for values in zip(*claim.places.values(), strict=True)
    )
    return PlacedClaim(
        result=row, patch=claim.contrast.site, site=site, layer=layer, part=part,
        swap=swaps and swap_name(swaps), grid=claim.grid,
    )  # fmt: skip
