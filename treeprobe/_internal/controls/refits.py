"""The controls: each asks again about a study's claims, with one objection met."""

import math
from collections.abc import Sequence
from itertools import combinations

import numpy as np
import pandas as pd
from scipy import special

from treeprobe._internal.controls.nulls import NOT_RUN, TITLES
from treeprobe._internal.controls.placebo import null_differences, placebo_control
from treeprobe._internal.design.columns import (
    BUILT_IN,
    CONDITION,
    IN_MST,
    PIECE_COLUMNS,
    PROBE,
    column_name,
)
from treeprobe._internal.design.formula import Formula, RandomTerm, Variable, mentions, rewritten
from treeprobe._internal.findings.analyses import Control
from treeprobe._internal.findings.differences import ControlResult, Decision, Difference
from treeprobe._internal.findings.thresholds import LEVEL
from treeprobe._internal.inference.description import summary_of
from treeprobe._internal.inference.responses import response_columns
from treeprobe._internal.inference.seeds import aligned
from treeprobe._internal.inference.tester import ClaimTester
from treeprobe._internal.inference.verdicts import with_verdict
from treeprobe._internal.mixed.column_values import is_number
from treeprobe._internal.records import replace
from treeprobe._internal.running.progress import progress

MOST_ITEMS_LEFT_OUT = 40
NO_ITEMS = "it needs a single column to be named as 'items'"


def nested_items(rows: pd.DataFrame, predictors: Sequence[str]) -> str:
    """The first covariate that has several levels in each condition, and in which some two
    conditions share none. Words come before whole numbers, and fractions are measures."""
    names = rows.columns.difference([*BUILT_IN, *predictors], sort=False)
    for name in sorted(names, key=lambda name: is_number(rows[name])):
        values = rows[name]
        if values.isna().any() or values.is_unique or (is_number(values) and (values % 1).any()):
            continue
        levels = [set(own) for _, own in values.groupby(rows[CONDITION], observed=True)]
        if min(map(len, levels)) > 1 and any(not a & b for a, b in combinations(levels, 2)):
            return str(name)
    return ""


class Controls:
    """Each method gives one control.

    A row `holds` if the control establishes the difference that the study's model established,
    or, where that one is undecided, the difference that was claimed.
    """

    def __init__(self, tester: ClaimTester, verdicts: Sequence[Decision]) -> None:
        self._tester, self._verdicts = tester, list(map(_own_finding, verdicts))
        self._directions = [
            row.direction or row.sign or int(np.sign(row.estimate or 0)) for row in verdicts
        ]

    def other_filter(self) -> Control:
        tester = self._tester
        title = "All sentences, unfiltered" if tester.filter else "Recovered sentences only"
        control = Control(name="filter", title=title)
        if IN_MST not in tester.rows:
            return replace(control, skipped=f"the table has no {IN_MST}")
        if tester.rows[IN_MST].all():
            return replace(control, skipped="every sentence has the expected path")
        estimator = (
            tester.whole
            if tester.filter
            else tester.estimator_for(tester.rows[tester.rows[IN_MST]])
        )
        return replace(
            control,
            rows=self._marked(tester.decided(estimator)),
            fit=summary_of(tester, estimator.fit),
        )

    def random_items(self, items: str) -> Control:
        formula = self._tester.formula
        control = Control(name="items", title=f"Random effect of {items or 'nested items'}")
        if not items:
            return replace(control, skipped=NO_ITEMS)
        if items in map(column_name, formula.columns) or self._tester.kept[items].is_unique:
            return replace(control, skipped="the model already has it")
        nested = RandomTerm(((),), (Variable(CONDITION), Variable(items)), True)
        return self._under(control, rewritten(formula, random=(*formula.random, nested)))

    def leave_one_out(self, items: str) -> Control:
        """Its rows are each claim's weakest refit."""
        control = Control(name="left_out", title=f"Each {items or 'nested item'} left out in turn")
        if not items:
            return replace(control, skipped=NO_ITEMS)
        kept = self._tester.kept
        levels = kept[items].dropna().unique().tolist()
        if not 0 < len(levels) <= MOST_ITEMS_LEFT_OUT:
            return replace(control, skipped=f"it needs 1 to {MOST_ITEMS_LEFT_OUT} levels")
        refits = []
        with progress(f"Leaving out each {items}", len(levels), "models") as bar:
            for level in levels:
                decided = self._refitted(kept[kept[items] != level])
                refits.append([replace(row, left_out=str(level)) for row in decided])
                bar.update()
        weakest = [
            min(own, key=lambda row: (row.holds, direction * (row.t or 0)))
            for direction, own in zip(self._directions, zip(*refits, strict=True), strict=True)
        ]
        return replace(control, rows=weakest, refits=[row for rows in refits for row in rows])

    def piece_counts(self) -> Control:
        formula, kept = self._tester.formula, self._tester.kept
        control = Control(name="pieces", title="Piece counts as covariates")
        if not (counted := [name for name in PIECE_COLUMNS if name in kept]):
            return replace(control, skipped="the table has none")
        varying = [name for name in counted if kept[name].nunique() > 1]
        if not (added := [(Variable(n),) for n in varying if not mentions(formula.fixed, n)]):
            cause = "the model already has them" if varying else "they never vary"
            return replace(control, skipped=cause)
        # They go first, so that a condition they fully explain shows as aliased.
        fixed = tuple(sorted([*added, *formula.fixed], key=len))
        return self._under(control, rewritten(formula, fixed=fixed))

    def placebo(self) -> Control:
        return placebo_control(self._tester, self._verdicts)

    def null_probe(self, kind: str, rows: pd.DataFrame | None) -> Control:
        """`rows` are the null probe's, of which those that the main model has are used."""
        tester, control = self._tester, Control(name=kind, title=TITLES[kind])
        if rows is None:
            return replace(control, skipped=NOT_RUN)
        same = aligned(rows, tester.rows).reindex(tester.kept.index)
        values = {name: same[name] for name in response_columns(tester.formula)}
        control.probe = rows[PROBE].iloc[0]
        own = null_differences(tester, tester.kept.assign(**values))
        rows_of_null = [
            ControlResult(**null.given(), holds=_exceeds(verdict, null))
            for null, verdict in zip(own, self._verdicts, strict=True)
        ]
        return replace(control, rows=rows_of_null, is_null=True)

    def _under(self, control: Control, formula: Formula) -> Control:
        return replace(
            control,
            formula=self._tester.spelled(formula),
            rows=self._refitted(self._tester.kept, formula),
        )

    def _refitted(self, rows: pd.DataFrame, formula: Formula | None = None) -> list[ControlResult]:
        return self._marked(self._tester.decided(self._tester.estimator_for(rows, formula)))

    def _marked(self, rows: Sequence[Decision]) -> list[ControlResult]:
        return [
            ControlResult(
                **row.given(), holds=bool(row.direction) and direction in (row.direction, 0)
            )
            for row, direction in zip(rows, self._directions, strict=True)
        ]


def _own_finding(row: Decision) -> Decision:
    """A claim can exceed a null though another probe or the filter left it undecided.

    A finding against it stays undecided, as its ticks would count for the claim.
    """
    own = with_verdict(row, row.p_holm)
    return row if row.direction or own.verdict == "contradicted" else own


def _exceeds(own: Decision, null: Difference) -> bool:
    """In standard deviations, as another probe's distances have other units."""
    if not own.direction or own.effect_size is None or null.effect_size is None:
        return False
    errors = [(row.effect_size or 0) / row.t if row.t else 0 for row in (own, null)]
    margin = special.stdtrit(own.df, 1 - LEVEL / 2) * math.hypot(*errors)
    return bool(own.direction * (own.effect_size - null.effect_size) > margin)
