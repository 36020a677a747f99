"""Puts each property of the conditions in the place of `condition`, and compares by AIC."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from treeprobe._internal.design.columns import CONDITION, LINEAR_DISTANCE, NODE_COUNT, column_name
from treeprobe._internal.design.formula import Term, Variable, mentions, rewritten
from treeprobe._internal.findings.analyses import Explanation
from treeprobe._internal.inference.derived_tester import DerivedTester
from treeprobe._internal.inference.tester import ClaimTester
from treeprobe._internal.inference.units import is_constant_by_condition
from treeprobe._internal.mixed.column_values import is_number
from treeprobe._internal.mixed.fit import Fit
from treeprobe._internal.mixed.linear import likelihood_ratio
from treeprobe._internal.mixed.marginal_weights import marginal_weights
from treeprobe._internal.mixed.model_matrices import UnfittableError, independent_columns
from treeprobe._internal.records import replace

BASELINE = "linear distance alone"
CLOSE_IN_AIC = 4
FEW_CONDITIONS, ALIKE = 10, 0.8  # under so many, properties that correlate so much are one


def competing_explanations(tester: ClaimTester) -> list[Explanation]:
    """ML fits to the same rows with the same random effects, the best first."""
    formula = tester.formula
    if isinstance(
        tester, DerivedTester
    ):  # each property is to explain the conditions within strata
        strata = [(Variable(name, "factor"),) for name in tester.model.strata]
        fixed = (), (Variable(CONDITION),), *strata, *tester.model.covariates
        formula = rewritten(formula, fixed=fixed)
    rows = tester.kept.dropna(subset=[column_name(column) for column in formula.columns])
    properties = [CONDITION, *(name for name in (NODE_COUNT, *tester.predictors) if name in rows)]
    rivals = [n for n in properties if rows[n].notna().all() and rows[n].nunique() > 1]
    about = [term for term in formula.fixed if any(mentions([term], n) for n in properties)]
    others: list[Term] = [(), *(term for term in formula.fixed if term not in about)]
    # A computed variable such as I(condition == "A") has no like under another property.
    if (
        not rivals
        or not about
        or any(v.is_computed and mentions([(v,)], CONDITION) for term in about for v in term)
    ):
        return []
    varies = LINEAR_DISTANCE in rows and rows[LINEAR_DISTANCE].nunique() > 1
    if varies and not mentions(others, LINEAR_DISTANCE):
        others.append((Variable(LINEAR_DISTANCE),))

    def fit_with(terms: list[Term]) -> Fit | None:
        distinct = {frozenset(term): term for term in others + terms}.values()
        changed = rewritten(formula, fixed=tuple(sorted(distinct, key=len)))
        return tester.refit(rows, changed, reml=False)

    def replaced(term: Term, name: str) -> Term:
        return (
            Variable(name),
            *(v for v in term if not any(mentions([(v,)], n) for n in properties)),
        )

    if not (baseline := fit_with([])):
        return []
    results = [_describe(BASELINE if mentions(others, LINEAR_DISTANCE) else "none", baseline)]
    for name in rivals:
        if fit := fit_with([replaced(term, name) for term in about]):
            described = replace(_describe(name, fit), **likelihood_ratio(baseline, fit))
            results.append(replace(described, **_effect(fit, rows[name], name)))
    results.sort(key=lambda row: row.aic)
    return [replace(row, delta_aic=row.aic - results[0].aic) for row in results]


def limits_of(explanations: Sequence[Explanation], rows: pd.DataFrame) -> Iterator[str]:
    """Where the conditions are too few to tell the explanations apart, whatever the rows."""
    aics = {each.explanation: each.delta_aic for each in explanations}
    names = [n for n in aics if n in rows and n != CONDITION and is_constant_by_condition(rows, n)]
    points = rows.drop_duplicates(CONDITION)
    if not names or (count := len(points)) >= FEW_CONDITIONS:
        return
    coded = {
        name: points[[name]].to_numpy(float)
        if is_number(points[name])
        else pd.get_dummies(points[name].astype(str), drop_first=True).to_numpy(float)
        for name in names
    }

    def rank(*parts: str) -> int:
        return len(
            independent_columns(np.column_stack([np.ones(count), *(coded[n] for n in parts)]))
        )

    few = f"{count} conditions are too few to tell"
    for name in (name for name in names if rank(name) == count):
        yield f"{few} {name} from condition itself: it can fit any pattern of their means."
    for a, b in combinations(names, 2):
        correlations = np.corrcoef(coded[a], coded[b], rowvar=False)
        if rank(a, b) == max(rank(a), rank(b)):
            yield f"{few} {a} from {b}: over them, one follows from the other."
        elif len(correlations) == 2 and abs(correlations[0, 1]) >= ALIKE:
            yield f"{few} {a} from {b}: over them, the two correlate at {correlations[0, 1]:.2f}."
        elif abs(aics[a] - aics[b]) < CLOSE_IN_AIC:
            yield f"{few} {a} from {b}: their AICs are within {CLOSE_IN_AIC} of each other."
    yield (
        f"Each property has one value in a condition, so it rests on {count} points, however many "
        "sentences there are. Anything else that orders the conditions alike would fit as well."
    )


def _describe(name: str, fit: Fit) -> Explanation:
    assert fit.aic is not None  # it is an ML fit
    return Explanation(
        explanation=name,
        formula=fit.design.formula.text,
        parameters=fit.parameters,
        aic=fit.aic,
        marginal_r2=fit.r_squared()["marginal"],
        converged=fit.converged,
    )


def _effect(fit: Fit, values: pd.Series, name: str) -> dict[str, Any]:
    """The direction of an explanation: a model can fit well with the wrong sign."""
    levels = fit.design.levels.get(Variable(name))
    if levels and len(levels) != 2:
        return {}
    ends = levels or [values.mean(), values.mean() + 1]
    try:
        low, high = (marginal_weights(fit.design, {name: end}) for end in ends)
    except UnfittableError:
        return {}
    if (weights := fit.design.estimable(high - low)) is None or not weights.any():
        return {}
    effect = asdict(fit.test(weights))
    step = f"{levels[1]} against {levels[0]}" if levels else "per unit"
    return {"step": step} | {key: effect[key] for key in ("estimate", "lower", "upper")}
