"""Hears all of a study's claims under one kind of probe, as one family."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from treeprobe._internal.design.columns import CONDITION, SENTENCE, column_name
from treeprobe._internal.design.contrasts import Contrast
from treeprobe._internal.design.formula import Formula, parse_formula
from treeprobe._internal.design.plans import AnalysisPlan
from treeprobe._internal.findings.differences import Evidence
from treeprobe._internal.inference.derived_model import DerivedModel
from treeprobe._internal.inference.derived_tester import DerivedTester
from treeprobe._internal.inference.fitted_lines import common_distances
from treeprobe._internal.inference.power import with_power
from treeprobe._internal.inference.responses import (
    ROUNDING,
    complete_rows,
    is_measured,
    response_columns,
    values_of,
)
from treeprobe._internal.inference.seeds import pooled
from treeprobe._internal.inference.tester import ClaimTester
from treeprobe._internal.inference.units import find_units
from treeprobe._internal.inference.verdicts import agreed, decide, p_values
from treeprobe._internal.mixed.model_matrices import UnfittableError


@dataclass
class SiteVerdicts:
    """Of one word pair."""

    tester: ClaimTester
    claims: list[Evidence]
    unfiltered: list[Evidence]  # only in a filtered study


def claims_about(pair: str, plan: AnalysisPlan) -> list[Contrast]:
    """Without hypotheses: that conditions differ, if the study's formula is about them."""
    if stated := [claim for claim in plan.hypotheses if claim.pair == pair]:
        return stated
    plan, formula = plan.about(pair), parse_formula(plan.model or plan.formula)
    fixed = {column_name(c) for term in formula.fixed for each in term for c in each.columns}
    if not fixed & {CONDITION, *plan.predictors}:
        return []
    pairs = plan.compare or [(name, plan.conditions[0]) for name in plan.conditions[1:]]
    return [Contrast(*each) for each in pairs]


def decide_family(
    rows: Mapping[str, Sequence[pd.DataFrame]], plan: AnalysisPlan
) -> dict[str, SiteVerdicts]:
    """`rows` has, by word pair, those of each seed."""
    testers = {
        pair: tester_for(own, plan.about(pair), claims_about(pair, plan))
        for pair, own in rows.items()
    }
    found = {pair: tester.evidence(tester.main) for pair, tester in testers.items()}
    whole = {pair: t.evidence(t.whole) if plan.filter else [] for pair, t in testers.items()}
    size = sum(len(p_values(own)) for own in found.values()) + len(plan.beside)
    family = {}
    for pair, tester in testers.items():
        tester.beside, beside_whole = (
            p_values(row for other in each if other != pair for row in each[other]) + plan.beside
            for each in (found, whole)
        )
        claims, unfiltered = decide(found[pair], tester.beside), decide(whole[pair], beside_whole)
        claims = [with_power(c, size, tester.main.sd) if c.is_testable else c for c in claims]
        if plan.filter:
            claims = list(map(agreed, claims, unfiltered))
        family[pair] = SiteVerdicts(tester, claims, unfiltered)
    return family


def tester_for(
    seeds: Sequence[pd.DataFrame], plan: AnalysisPlan, claims: Sequence[Contrast]
) -> ClaimTester:
    formula = parse_formula(plan.model or plan.formula)
    rows, each_seed = pooled(seeds, response_columns(formula))
    shared: dict[str, Any] = {
        "filter": plan.filter, "coding": plan.coding, "predictors": plan.predictors,
        "claims": claims, "fit": None, "seeds": each_seed, "smallest_effect": plan.smallest_effect,
    }  # fmt: skip
    if plan.model:
        tester = ClaimTester(
            rows, formula, common=common_distances(rows, plan.conditions), **shared
        )
        tester.fit = tester.refit(tester.kept)
        tester.open()
        return tester
    rows = _without_repeats(rows, formula)
    model = DerivedModel(rows, find_units(rows, plan, formula), formula, claims)
    return DerivedTester(
        model.rows, model.formula, **shared,
        model=model, is_binary=_is_binary(seeds[0], formula), named=plan.units,
    )  # fmt: skip


def _is_binary(rows: pd.DataFrame, formula: Formula) -> bool:
    try:
        return bool(np.isin(values_of(complete_rows(rows, formula), formula), (0, 1)).all())
    except UnfittableError:
        return False


def _without_repeats(rows: pd.DataFrame, formula: Formula) -> pd.DataFrame:
    """A sentence that a probe measured twice is one observation."""
    if not is_measured(formula) or SENTENCE not in rows:
        return rows
    keys = [CONDITION, SENTENCE, *(n for n in ("first_position", "second_position") if n in rows)]
    is_repeat = rows.duplicated(keys)
    if not is_repeat.any():
        return rows
    values = rows[response_columns(formula)].select_dtypes(["number", "bool"]).astype(float)
    firsts = values.groupby([rows[key] for key in keys], observed=True).transform("first")
    return rows[~(is_repeat & np.isclose(values, firsts, rtol=ROUNDING / 10).all(axis=1))]
