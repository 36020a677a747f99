"""A study's analysis under all its measures. A family of claims may span them."""

from collections.abc import Iterator, Sequence
from itertools import product

import pandas as pd
from threadpoolctl import threadpool_limits

from treeprobe._internal.design.contrasts import Contrast, is_same_contrast
from treeprobe._internal.findings.differences import Difference, LabelledResult
from treeprobe._internal.findings.fits import Agreement, Fits, MeasureFits
from treeprobe._internal.inference.item_effects import FEWEST_ITEMS, correlated
from treeprobe._internal.inference.measure_analysis import MeasureAnalysis
from treeprobe._internal.inference.source_tests import with_counterparts


def analyse_study(measures: Sequence[MeasureAnalysis]) -> Fits:
    # On one thread, as in a job: where a likelihood has a ridge, rounding decides where a fit ends.
    with threadpool_limits(1):
        comparing = [each for each in measures if each.measure.compares_conditions]
        having = [{s: each.conditions_at(s) for s in each.usual_sites} for each in comparing]
        plans = with_counterparts([each.plan for each in comparing], having)
        for each, plan in zip(comparing, plans, strict=True):
            each.plan = plan
        for each in measures:
            each.take_claims(comparing)

        def other_tests(own: MeasureAnalysis) -> list[Difference]:
            return [row for each in measures if each is not own for row in each.main_tests.tests]

        first, *others = measures
        fits = Fits({first.measure.name: first.analyse(other_tests(first))})
        for each in others:
            found = fits.measures[each.measure.name] = each.analyse(other_tests(each), first)
            if first in comparing and each in comparing:
                found.agreements = list(_agreements(first, fits.first, each, found))
        for each in measures:
            found = fits.measures[each.measure.name]
            found.item_effects = list(each.effects_of_items(found))
            each.compare(found, [(m, fits.measures[m.measure.name]) for m in comparing])
    return fits


def _agreements(
    first: MeasureAnalysis, its_fits: MeasureFits, second: MeasureAnalysis, fits: MeasureFits
) -> Iterator[Agreement]:
    """Each contrast that both measures test, with the items' effects under the largest unit."""
    for analysis in its_fits.main:
        for claim, (site, other) in product(
            analysis.claims, [(each.site, row) for each in fits.main for row in each.claims]
        ):
            if not is_same_contrast(weights := claim.all_weights, other.all_weights):
                continue
            found = Agreement(
                first=LabelledResult(**claim.given(), site=analysis.site),
                second=LabelledResult(**other.given(), site=site),
                is_aligned=weights == other.all_weights,
            )
            for unit in analysis.derived.units if analysis.derived else ():
                if not all(unit.name in each.table for each in (first, second)):
                    continue
                effects = [
                    each.item_effects(
                        Contrast(claim.condition, claim.baseline, 0, at, weights), unit.name
                    )
                    for each, at in ((first, analysis.site), (second, site))
                ]
                both = pd.concat(effects, axis=1).dropna()
                if len(both) > max(len(found.effects), FEWEST_ITEMS - 1):
                    found.unit, found.column = unit.plural, unit.name
                    found.effects = {item: (x, y) for item, x, y in both.itertuples()}
            yield correlated(found)
