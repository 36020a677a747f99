"""Hears all of a study's claims under one kind of probe, as one family."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from treeprobe.core._design.columns import CONDITION, SENTENCE, column_name
from treeprobe.core._design.contrasts import Contrast
from treeprobe.core._design.formula import Formula, parse_formula
from treeprobe.core._design.study import AnalysisPlan
from treeprobe.core._findings.evidence import Evidence
from treeprobe.stats._derived.model import DesignModel
from treeprobe.stats._derived.trial import DesignTrial
from treeprobe.stats._derived.units import find_units
from treeprobe.stats._lines import common_distances
from treeprobe.stats._power import with_power
from treeprobe.stats._responses import (
    ROUNDING,
    complete_rows,
    is_measured,
    response_columns,
    values_of,
)
from treeprobe.stats._seeds import pooled
from treeprobe.stats._trial import Trial
from treeprobe.stats._verdicts import agreed, decide, p_values
from treeprobe.stats.design import UnfittableError


@dataclass
class Hearing:
    """Of one word pair."""

    trial: Trial
    claims: list[Evidence]
    unfiltered: list[Evidence]  # only in a filtered study


def claims_about(pair: str, plan: AnalysisPlan) -> list[Contrast]:
    """Without hypotheses: that conditions differ, if the study's formula is about them."""
    if stated := [claim for claim in plan.hypotheses if claim.pair == pair]:
        return stated
    plan, formula = plan.about(pair), parse_formula(plan.model or plan.formula)
    fixed = {column_name(c) for term in formula.fixed for each in term for c in each._columns}
    if not fixed & {CONDITION, *plan.predictors}:
        return []
    pairs = plan.compare or [(name, plan.conditions[0]) for name in plan.conditions[1:]]
    return [Contrast(*each) for each in pairs]


def hear(rows: Mapping[str, Sequence[pd.DataFrame]], plan: AnalysisPlan) -> dict[str, Hearing]:
    """`rows` has, by word pair, those of each seed."""
    trials = {
        pair: open_trial(own, plan.about(pair), claims_about(pair, plan))
        for pair, own in rows.items()
    }
    found = {pair: trial.evidence(trial.main) for pair, trial in trials.items()}
    whole = {pair: t.evidence(t.whole) if plan.filter else [] for pair, t in trials.items()}
    family = sum(len(p_values(own)) for own in found.values()) + len(plan.beside)
    hearings = {}
    for pair, trial in trials.items():
        trial.beside, beside_whole = (
            p_values(row for other in each if other != pair for row in each[other]) + plan.beside
            for each in (found, whole)
        )
        claims, unfiltered = decide(found[pair], trial.beside), decide(whole[pair], beside_whole)
        claims = [with_power(c, family, trial.main.sd) if c.is_testable else c for c in claims]
        if plan.filter:
            claims = list(map(agreed, claims, unfiltered))
        hearings[pair] = Hearing(trial, claims, unfiltered)
    return hearings


def open_trial(
    seeds: Sequence[pd.DataFrame], plan: AnalysisPlan, claims: Sequence[Contrast]
) -> Trial:
    formula = parse_formula(plan.model or plan.formula)
    rows, each_seed = pooled(seeds, response_columns(formula))
    shared: dict[str, Any] = {
        "filter": plan.filter, "coding": plan.coding, "predictors": plan.predictors,
        "claims": claims, "fit": None, "seeds": each_seed, "smallest_effect": plan.smallest_effect,
    }  # fmt: skip
    if plan.model:
        trial = Trial(rows, formula, common=common_distances(rows, plan.conditions), **shared)
        trial.fit = trial.refit(trial.kept)
        trial.open()
        return trial
    rows = _without_repeats(rows, formula)
    model = DesignModel(rows, find_units(rows, plan, formula), formula, claims)
    return DesignTrial(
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
