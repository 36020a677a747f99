"""The study's claims, tested on people, and set beside the model's."""

from collections.abc import Iterator, Sequence
from typing import Self, cast

import pandas as pd

from treeprobe._internal.design.columns import CONDITION, REGION, REGION_JOIN, WHOLE_SENTENCE
from treeprobe._internal.design.contrasts import UNCLAIMED, Contrast, is_same_contrast
from treeprobe._internal.design.measure import Files
from treeprobe._internal.design.plans import MeasurePlan
from treeprobe._internal.design.suites import ITEM, SIDES
from treeprobe._internal.errors import TreeprobeError, suggest
from treeprobe._internal.findings.analyses import SiteAnalysis
from treeprobe._internal.findings.differences import Difference
from treeprobe._internal.findings.fits import MeasureFits
from treeprobe._internal.inference.item_effects import effects_by_item
from treeprobe._internal.inference.measure_analysis import MeasureAnalysis, Sources
from treeprobe._internal.inference.source_tests import claims_about
from treeprobe._internal.measures.people import FAMILY, PARTICIPANT, RESPONSE, SOURCE
from treeprobe._internal.measures.people.comparing import Side, comparisons, trials_at
from treeprobe._internal.measures.people.published_effects import follows_from
from treeprobe._internal.measures.people.results import PeopleFits, PeopleOrigin
from treeprobe._internal.records import replace
from treeprobe._internal.running.warnings import joined, listed, warn
from treeprobe._internal.storage.parquet import read_table


class PeopleAnalysis(MeasureAnalysis):
    def __init__(self, plan: MeasurePlan, table: pd.DataFrame, origin: PeopleOrigin) -> None:
        super().__init__(plan, table)
        self._origin, self._regions = origin, table[REGION].unique().tolist()
        self._direction = -1 if plan.options["direction"] == "opposite" else 1
        self._item = plan.options["item"]  # the stimuli's column, if they have none called item
        only = self._regions[0] if len(self._regions) == 1 else ""
        self._default_region = plan.options["default_region"] or only
        units = table.columns.difference([CONDITION, REGION, RESPONSE, SOURCE], sort=False)
        self.plan = replace(self.plan, units=list(units))
        for name in filter(None, [self._default_region]):
            self._require_regions(name, "'default_region' is")

    @classmethod
    def load(cls, plan: MeasurePlan, files: Files) -> Self:
        table, stamp = read_table(files[plan.measure.name][0], plan.measure.name)
        return cls(plan, table.to_pandas(), PeopleOrigin(**stamp["origin"]))

    def rows(self, site: str, source: str) -> pd.DataFrame:
        """With several regions as the site, each trial has their sum."""
        names = site.split(REGION_JOIN)
        rows = self.table[self.table[REGION].isin(names)]
        if names[1:]:
            trial = [CONDITION, *self.plan.units]
            repeat = rows.groupby([*trial, REGION], dropna=False).cumcount()
            by_trial = rows.groupby(
                [*trial, repeat.rename(SOURCE + " #")], dropna=False, sort=False
            )
            rows = by_trial[RESPONSE].sum(min_count=len(names)).reset_index()
        rows = rows[[CONDITION, *self.plan.units, RESPONSE]].reset_index(drop=True)
        return rows.assign(**{CONDITION: pd.Categorical(rows[CONDITION], self.plan.conditions)})

    def item_units(self, analysis: SiteAnalysis) -> list[str]:
        return [name for name in super().item_units(analysis) if name != PARTICIPANT]

    def item_effects(self, claim: Contrast, unit: str, sources: Sources = ()) -> pd.Series:
        trials = trials_at(self, claim.site, unit, PARTICIPANT * (PARTICIPANT in self.table))
        return effects_by_item(*trials, unit, claim.weights)

    def take_claims(self, others: Sequence[MeasureAnalysis]) -> None:
        for message in self.choose_claims(others):
            warn(message)

    def choose_claims(self, others: Sequence[MeasureAnalysis]) -> list[str]:
        """Gives the warnings. Its own hypotheses come first, and stand for any like them."""
        claims = [replace(c, site=self._own_site(c.site)) for c in self.plan.hypotheses]
        for claim in claims:
            if cause := self._why_untestable(claim):
                raise TreeprobeError(f"study.yaml, the claim {_spelled(claim)}: {cause}.")
        untested: dict[str, list[str]] = {}
        for claim in self._claims_of(others) if others else self._usual_claims(claims):
            if cause := self._why_untestable(claim):
                untested.setdefault(cause, []).append(_spelled(claim))
            elif not any(c.site == claim.site and _is_like(c, claim) for c in claims):
                claims.append(claim)
        messages = [
            f"These claims are not tested on people, as {cause}: {listed(sorted(set(own)))}."
            for cause, own in untested.items()
        ]
        if not claims:
            raise TreeprobeError("No claim can be tested on people's data.", *messages)
        self._origin.warnings += messages
        families = (f"{c.family}, in {FAMILY}" if c.family else FAMILY for c in claims)
        own = [replace(c, family=family) for c, family in zip(claims, families, strict=True)]
        self.plan = replace(self.plan, hypotheses=own)
        return messages

    def _claims_of(self, others: Sequence[MeasureAnalysis]) -> Iterator[Contrast]:
        """The first measure's direction counts, if two claim the same contrast."""
        for other, site in ((each, site) for each in others for site in each.sites):
            is_region = other.measure.site == REGION and self._regions != [WHOLE_SENTENCE]
            at = site if is_region and site != WHOLE_SENTENCE else self._default_region
            for claim in claims_about(site, other.plan):
                if claim.family != UNCLAIMED and claim.condition not in SIDES:
                    yield replace(claim, sign=claim.sign * self._direction, site=at)

    def _usual_claims(self, stated: Sequence[Contrast]) -> Iterator[Contrast]:
        """In a study of people alone."""
        for site in (
            () if stated else [self._default_region] if self._default_region else self._regions
        ):
            yield from (replace(claim, site=site) for claim in claims_about(site, self.plan))

    def _own_site(self, site: str) -> str:
        if site == WHOLE_SENTENCE and site not in self._regions:
            return str(self._default_region)
        self._require_regions(site, "a claim is about the region")
        return site

    def _require_regions(self, site: str, lead: str) -> None:
        for name in (name for name in site.split(REGION_JOIN) if name not in self._regions):
            mend = suggest(name, self._regions)
            if self._regions == [WHOLE_SENTENCE]:
                mend = "If the file has a column of regions, name it as 'region' under 'people'."
            raise TreeprobeError(f"study.yaml: {lead} '{name}', and people's data has none. {mend}")

    def _why_untestable(self, claim: Contrast) -> str:
        if not claim.site:
            return (
                "their data has several regions, and the claim names none (give a 'default_region' "
                "under 'people')"
            )
        if lacking := [n for n in claim.site.split(REGION_JOIN) if n not in self._regions]:
            return (
                f"their data has no region '{lacking[0]}', but only {', '.join(self._regions)} "
                "(name theirs under 'regions')"
            )
        if (effects := self._origin.effects) and not follows_from(claim.weights, effects):
            return "their file has only some effects, from which this one does not follow"
        present = self.table.loc[self.table[REGION].isin(claim.site.split(REGION_JOIN)), CONDITION]
        if lacking := sorted(claim.weights.keys() - set(present.unique())):
            return f"their data has no row of {joined(lacking)}"
        return ""

    def analyse(
        self, other_tests: Sequence[Difference] = (), first: MeasureAnalysis | None = None
    ) -> PeopleFits:
        found = super().analyse(other_tests, first)
        if self._origin.effects:  # how much single rows vary is not known
            for row in (row for each in found.analyses for row in each.claims):
                row.effect_size = row.detectable_sd = None
        participants = self.table[PARTICIPANT].nunique() if PARTICIPANT in self.table else 0
        return PeopleFits(
            **found.given(),
            origin=self._origin,
            participants=participants,
            rows=len(self.table),
            item=self._item,
        )

    def compare(
        self, fits: MeasureFits, others: Sequence[tuple[MeasureAnalysis, MeasureFits]]
    ) -> None:
        people = Side(self, fits, self.plan.label, ITEM, PARTICIPANT * (PARTICIPANT in self.table))
        cast(PeopleFits, fits).comparisons = [
            each
            for other, its_fits in others
            for item in [ITEM if ITEM in other.table else self._item]
            for model in [Side(other, its_fits, its_fits.main[0].label, item)]
            for each in comparisons(model, people, self._direction)
        ]


def _is_like(first: Contrast, second: Contrast) -> bool:
    return is_same_contrast(first.weights, second.weights)


def _spelled(claim: Contrast) -> str:
    return f"{claim.condition} against {claim.baseline}"
