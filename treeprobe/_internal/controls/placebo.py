"""The placebo: another pair of words in the same sentences, which the claim should not move."""

from collections.abc import Iterator, Sequence
from typing import Any

import pandas as pd

from treeprobe._internal.design.columns import CONDITION, PLACEBO, PLACEBO_WORDS, SQUARED_DISTANCE
from treeprobe._internal.design.contrasts import Contrast
from treeprobe._internal.design.formula import Variable, mentions, rewritten
from treeprobe._internal.findings.analyses import Control
from treeprobe._internal.findings.differences import ControlResult, Decision
from treeprobe._internal.findings.thresholds import LEVEL
from treeprobe._internal.inference.responses import ROUNDING, response_columns, values_of
from treeprobe._internal.inference.tester import ClaimTester
from treeprobe._internal.mixed.model_matrices import UnfittableError
from treeprobe._internal.records import replace

DIFFERENT_FROM = 0.1  # of a claim's rows, whose placebo words some other condition lacks
MOST_NAMED = 3
_EXCESS = "target_less_placebo"


def placebo_control(tester: ClaimTester, verdicts: Sequence[Decision]) -> Control:
    """Its rows have the placebo's own differences. One holds if the target's is reliably larger."""
    control = Control(name="placebo", title="Exceeds a placebo pair")
    if not mentions([(tester.formula.response,)], SQUARED_DISTANCE):
        return replace(control, skipped="the model is not of the squared distance")
    if PLACEBO not in tester.kept:
        return replace(control, skipped=f"the table has no {PLACEBO}")
    if (rows := tester.kept.dropna(subset=[PLACEBO, SQUARED_DISTANCE])).empty:
        return replace(control, skipped="the first target has no neighbour to stand in")
    instead = rows.assign(**{SQUARED_DISTANCE: rows[PLACEBO]})
    own, rounding = null_differences(tester, instead), ROUNDING / 10 * rows[PLACEBO].abs().mean()
    if all(
        row.obstacle == "no variation"
        or (row.estimate is not None and abs(row.estimate) <= rounding)
        for row in own
    ):
        return replace(
            control,
            skipped="its distance is the same in every condition, as when a decoder reads it "
            "before the manipulation; name a later pair as the placebo",
        )
    try:
        # Row by row, as the two distances of a sentence are not independent.
        apart = values_of(rows, tester.formula) - values_of(instead, tester.formula)
    except UnfittableError as error:
        return replace(control, skipped=f"its response has no value: {error}".removesuffix("."))
    formula = rewritten(tester.formula, response=Variable(_EXCESS), offsets=())
    excesses = tester.decided(
        tester.estimator_for(rows.assign(**{_EXCESS: apart}), formula), is_null=True
    )
    results = [
        ControlResult(
            **replace(row, cautions=list(_flags(tester, claim, row, verdict))).given(),
            excess=excess.estimate,
            excess_p=excess.p_holm,
            holds=bool(verdict.direction) and excess.direction == verdict.direction,
        )
        for claim, verdict, row, excess in zip(tester.claims, verdicts, own, excesses, strict=True)
    ]
    words = _commonest(rows[PLACEBO_WORDS]) if PLACEBO_WORDS in rows else ""
    return replace(control, rows=results, is_null=True, words=words)


def null_differences(tester: ClaimTester, rows: pd.DataFrame) -> list[Decision]:
    """The claims' tests on rows that have a null's responses in the place of their own."""
    decided = tester.decided(tester.estimator_for(rows), is_null=True)
    if all(row.obstacle for row in decided):  # a null may vary too little for random effects
        plain = tester.estimator_for(rows, rewritten(tester.formula, random=()))
        decided = tester.decided(plain, is_null=True)
    if any(rows[name].nunique() > 1 for name in response_columns(tester.formula)):
        return decided
    zero: dict[str, Any] = dict.fromkeys(("estimate", "se", "lower", "upper", "effect_size"), 0.0)
    return [replace(row, obstacle="", weakness="", **zero) for row in decided]


def _flags(tester: ClaimTester, claim: Contrast, row: Decision, verdict: Decision) -> Iterator[str]:
    sides = f"{claim.condition} against {claim.baseline}"
    if row.is_testable and row.p is not None and row.p < LEVEL:
        is_alike = (row.estimate or 0) * (verdict.estimate or 0) > 0
        yield (
            f"The placebo's own distance moves {'the same' if is_alike else 'the other'} way in "
            f"{sides}, by {row.estimate:.3g}. So the manipulation reaches more than the target "
            "pair, and this placebo is no neutral baseline."
        )
    if PLACEBO_WORDS not in tester.kept:
        return
    rows = tester.kept[tester.kept[CONDITION].isin(claim.weights)].dropna(subset=PLACEBO_WORDS)
    design = tester.rows.loc[tester.rows[CONDITION].isin(claim.weights)]
    item = [] if (items := tester.items_of(claim)) is None else [items.reindex(design.index)]

    def conditions_with_the_same(keys: list[str | pd.Series]) -> pd.Series:
        sets = design.groupby(keys, observed=True) if keys else design.groupby(lambda _: 0)
        return sets[CONDITION].transform("nunique").reindex(rows.index)

    is_lacking = conditions_with_the_same([*item, PLACEBO_WORDS]) < conditions_with_the_same(item)
    if is_lacking.mean() > DIFFERENT_FROM:
        by_condition = rows[is_lacking].groupby(CONDITION, observed=True)[PLACEBO_WORDS]
        examples = "; ".join(f"'{own.iloc[0]}' in {name}" for name, own in by_condition)
        yield (
            f"The placebo's words differ between the conditions of {sides} ({examples}). Its "
            "distance may change for that reason alone. Name two words that stay the same as "
            "'analysis.placebo'."
        )


def _commonest(words: pd.Series) -> str:
    counts = words.value_counts()
    more = f", and {len(counts) - MOST_NAMED:,} more" * (len(counts) > MOST_NAMED)
    return ", ".join(f"'{each}'" for each in counts.index[:MOST_NAMED]) + more
