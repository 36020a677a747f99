"""Which claims a study has under each measure, and their tests under one source."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd

from treeprobe._internal.design.columns import CONDITION, SENTENCE, column_name
from treeprobe._internal.design.contrasts import UNCLAIMED, Contrast, is_same_contrast
from treeprobe._internal.design.formula import Formula, parse_formula
from treeprobe._internal.design.plans import AnalysisPlan
from treeprobe._internal.findings.differences import ClaimResult, Difference
from treeprobe._internal.inference.derived_model import DerivedModel
from treeprobe._internal.inference.derived_tester import DerivedTester
from treeprobe._internal.inference.own_formula import common_distances
from treeprobe._internal.inference.responses import (
    ROUNDING,
    complete_rows,
    is_computed,
    response_columns,
    values_of,
)
from treeprobe._internal.inference.seeds import pooled
from treeprobe._internal.inference.tester import ClaimTester
from treeprobe._internal.inference.units import find_units
from treeprobe._internal.inference.verdicts import agreed, decide, detectable_effect, family_size
from treeprobe._internal.mixed.model_matrices import UnfittableError
from treeprobe._internal.records import replace

Having = Mapping[str, Collection[str]]  # a measure's usual sites, and the conditions that have each


@dataclass
class SiteVerdicts:
    tester: ClaimTester
    claims: list[ClaimResult]  # another source can still undo one
    alone: list[ClaimResult]  # as this source gives them
    unfiltered: list[ClaimResult]  # only in a filtered study


Verdicts = dict[str, SiteVerdicts]  # by site


def claims_about(site: str, plan: AnalysisPlan) -> list[Contrast]:
    """Without hypotheses: that conditions differ, if the study's formula is about them."""
    if stated := [claim for claim in plan.hypotheses if claim.site == site]:
        return stated
    plan, formula = plan.about(site), parse_formula(plan.model or plan.formula)
    fixed = {column_name(c) for term in formula.fixed for each in term for c in each.columns}
    if not fixed & {CONDITION, *plan.predictors}:
        return []
    pairs = plan.compare or [(name, plan.conditions[0]) for name in plan.conditions[1:]]
    return [Contrast(*each, family=UNCLAIMED * bool(plan.hypotheses)) for each in pairs]


class SourceTests:
    """The tests of all of a measure's claims under one source, before any correction."""

    def __init__(self, rows: Mapping[str, Sequence[pd.DataFrame]], plan: AnalysisPlan) -> None:
        """`rows` has, by site, those of each seed."""
        self._is_filtered = plan.filter
        self._testers = {
            site: tester_for(own, plan.about(site), claims_about(site, plan))
            for site, own in rows.items()
        }
        testers = self._testers.items()
        self._found = {site: own.differences(own.main) for site, own in testers}
        self._whole = {site: t.differences(t.whole) if plan.filter else [] for site, t in testers}

    @property
    def tests(self) -> list[Difference]:
        return list(chain(*self._found.values()))

    def decided(self, other_tests: Sequence[Difference] = ()) -> Verdicts:
        """`other_tests` are those of the study's other measures."""
        verdicts = {}
        for site, tester in self._testers.items():
            tester.other_tests, of_whole = (
                [*chain(*(rows for other, rows in each.items() if other != site)), *other_tests]
                for each in (self._found, self._whole)
            )
            claims = _with_power(self._found[site], tester.other_tests)
            unfiltered = _with_power(self._whole[site], of_whole)
            if self._is_filtered:
                claims = list(map(_under_the_filter, claims, unfiltered))
            verdicts[site] = SiteVerdicts(tester, claims, claims, unfiltered)
        return verdicts


def _with_power(rows: Sequence[Difference], others: Sequence[Difference]) -> list[ClaimResult]:
    results = [ClaimResult(**row.given()) for row in decide(rows, others)]
    for row in results:
        if (size := detectable_effect(row, family_size(row, [*rows, *others]))) is not None:
            has_sd = row.sd and row.effect_size is not None
            row.detectable, row.detectable_sd = size, size / (row.sd or 1) if has_sd else None
    return results


def _under_the_filter(filtered: ClaimResult, unfiltered: ClaimResult) -> ClaimResult:
    """A verdict needs both analyses, so it detects no less than the weaker one does."""
    row = agreed(filtered, unfiltered)
    if row.detectable is None or unfiltered.detectable is None:
        return replace(row, detectable=None, detectable_sd=None) if row.detectable else row
    if unfiltered.detectable <= row.detectable:
        return row
    size = unfiltered.detectable
    return replace(
        row,
        detectable=size,
        detectable_sd=size / row.sd if row.sd else None,
        limited_by=unfiltered.limited_by,
    )


def tester_for(
    seeds: Sequence[pd.DataFrame], plan: AnalysisPlan, claims: Sequence[Contrast]
) -> ClaimTester:
    formula = parse_formula(plan.model or plan.formula)
    rows, each_seed = pooled(seeds, response_columns(formula))
    shared: dict[str, Any] = {
        "filter": plan.filter, "coding": plan.coding, "predictors": plan.predictors,
        "claims": claims, "fit": None, "seeds": each_seed, "smallest_effect": plan.smallest_effect,
        "computed": plan.computed,
    }  # fmt: skip
    if plan.model:
        tester = ClaimTester(
            rows, formula, common=common_distances(rows, plan.conditions), **shared
        )
        tester.fit = tester.refit(tester.kept)
        tester.first_decisions()
        return tester
    if is_computed(formula, plan.computed) and SENTENCE in rows:
        rows = _without_repeats(rows, formula)
    formula_columns = [column_name(name) for name in formula.value_columns]
    # Each claim groups these columns many times, which is several times as fast by their codes.
    rows = rows.astype(
        {n: "category" for n in rows.select_dtypes("str") if n not in formula_columns}
    )
    model = DerivedModel(rows, find_units(rows, plan, formula), formula)
    return DerivedTester(
        model.rows, model.formula, **shared, model=model, given_rows=rows.loc[model.rows.index],
        given_formula=formula, plan=plan,
        is_binary=not plan.is_continuous and _is_binary(seeds[0], formula),
    )  # fmt: skip


def _is_binary(rows: pd.DataFrame, formula: Formula) -> bool:
    try:
        return bool(np.isin(values_of(complete_rows(rows, formula), formula), (0, 1)).all())
    except UnfittableError:
        return False


def _without_repeats(rows: pd.DataFrame, formula: Formula) -> pd.DataFrame:
    """A sentence that a model measured twice is one observation."""
    keys = [CONDITION, SENTENCE, *(n for n in ("first_position", "second_position") if n in rows)]
    is_repeat = rows.duplicated(keys)
    if not is_repeat.any():
        return rows
    values = rows[response_columns(formula)].select_dtypes(["number", "bool"]).astype(float)
    firsts = values.groupby([rows[key] for key in keys], observed=True).transform("first")
    return rows[~(is_repeat & np.isclose(values, firsts, rtol=ROUNDING / 10).all(axis=1))]


def with_counterparts(
    plans: Sequence[AnalysisPlan], having: Sequence[Having]
) -> list[AnalysisPlan]:
    """Each measure's plan, with all the claims that are to be tested under it.

    The first measure takes the others' claims, and the usual ones where it still has none. The
    others then take the first one's.
    """
    if not plans:
        return []
    first, *others = plans
    first = _with_unclaimed(first, [c for plan in others for c in plan.hypotheses], having[0])
    claimed = dict.fromkeys(claim.site for claim in first.hypotheses)
    claims: list[Contrast] = []
    for site in first.sites or claimed or list(having[0])[:1]:
        lacking = sorted(set(first.conditions) - set(having[0].get(site, first.conditions)))
        own = claims_about(site, replace(first, absent={site: lacking}))
        claims += [replace(claim, site=site) for claim in own]
    rest = (_with_unclaimed(p, claims, own) for p, own in zip(others, having[1:], strict=True))
    # Where the sites are listed, each finds its usual claims by itself.
    return [first if first.sites else replace(first, hypotheses=claims), *rest]


def _with_unclaimed(plan: AnalysisPlan, claims: Sequence[Contrast], having: Having) -> AnalysisPlan:
    """A direction that is claimed of one measure says nothing of another's."""
    every = list(plan.hypotheses)
    for site, conditions in having.items():
        for claim in (claim for claim in claims if claim.weights.keys() <= set(conditions)):
            if not any(is_same_contrast(claim.weights, each.weights) for each in every):
                every.append(replace(claim, sign=0, site=site, family=UNCLAIMED, name=""))
    return replace(plan, hypotheses=every)
