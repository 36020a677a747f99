"""The controls: each asks again about a study's claims, with one objection met."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from treeprobe.core._design.columns import BUILT_IN
from treeprobe.core._design.formula import Formula, RandomTerm, Term, Variable
from treeprobe.core._findings.thresholds import LEVEL
from treeprobe.core._running.progress import progress
from treeprobe.core._user_files.sheets import column_name
from treeprobe.stats._evaluation import is_number
from treeprobe.stats.verdicts import ClaimTest, Row

MOST_ITEMS_LEFT_OUT = 40
NULL_TITLES = {"layer0": "Exceeds layer 0", "untrained": "Exceeds an untrained model"}


def rewritten(formula: Formula, **parts: Any) -> Formula:
    changed = replace(formula, **parts)
    return replace(changed, text=changed.spelled())


def mentions(terms: Sequence[Term], column: str) -> bool:
    return any(column in map(column_name, v._columns) for term in terms for v in term)


def null_kind(probe: Mapping[str, Any]) -> str:
    """Which null reference a probe is, if any."""
    encoding = probe["encoding"]
    if encoding["variant"] != "pretrained":
        return str(encoding["variant"])
    return "layer0" if encoding["layer"] == 0 else ""


def null_probes(probes: Mapping[str, Any], main: str) -> dict[str, str]:
    """For each kind of null, the listed probe that is most like the main one."""

    def likeness(name: str) -> list[bool]:
        own, other = probes[main]["encoding"], probes[name]["encoding"]
        return [own[key] == other[key] for key in ("model", "layer")]

    by_kind = {
        kind: [name for name in probes if name != main and null_kind(probes[name]) == kind]
        for kind in NULL_TITLES
    }
    return {kind: max(names, key=likeness) for kind, names in by_kind.items() if names}


def nested_items(rows: pd.DataFrame, predictors: Sequence[str]) -> str:
    """The first covariate that has several levels in each condition, and in which some two
    conditions share none. Words come before whole numbers, and fractions are measures."""
    names = rows.columns.difference([*BUILT_IN, *predictors], sort=False)
    for name in sorted(names, key=lambda name: is_number(rows[name])):
        values = rows[name]
        if values.isna().any() or values.is_unique or (is_number(values) and (values % 1).any()):
            continue
        levels = [set(own) for _, own in values.groupby(rows["condition"], observed=True)]
        if min(map(len, levels)) > 1 and any(not a & b for a, b in combinations(levels, 2)):
            return str(name)
    return ""


class Controls:
    """Each method gives one control: its rows, one per claim, or why it was `skipped`.

    A row `holds` if the control establishes the difference that the study's model established,
    or, where that one is undecided, the difference that was claimed.
    """

    def __init__(self, test: ClaimTest, verdicts: Sequence[Row]) -> None:
        self._test, self._verdicts = test, verdicts
        self._directions = [
            row["direction"] or row["sign"] or int(np.sign(row.get("estimate", 0)))
            for row in verdicts
        ]

    def other_filter(self) -> Row:
        test = self._test
        title = "All sentences, unfiltered" if test.filter else "Recovered sentences only"
        control = {"name": "filter", "title": title}
        if test.rows["in_mst"].all():
            return control | {"skipped": "every sentence has the expected path"}
        rows = test.rows if test.filter else test.rows[test.rows["in_mst"]]
        fit = test.refit(rows)
        judged = self._marked(test.judge(fit, rows))
        return control | {"rows": judged, "fit": fit and fit.summary()}

    def random_items(self, items: str) -> Row:
        formula = self._test.formula
        control = {"name": "items", "title": f"Random effect of {items or 'nested items'}"}
        if not items:
            return control | {"skipped": "no covariate is nested in condition"}
        if items in map(column_name, formula.columns):
            return control | {"skipped": "the study's model already has it"}
        nested = RandomTerm(((),), (Variable("condition"), Variable(items)), True)
        return control | self._under(rewritten(formula, random=(*formula.random, nested)))

    def leave_one_out(self, items: str) -> Row:
        """Its rows are each claim's weakest refit."""
        control = {"name": "left_out", "title": f"Each {items or 'nested item'} left out in turn"}
        if not items:
            return control | {"skipped": "no covariate is nested in condition"}
        kept = self._test.kept
        levels = kept[items].dropna().unique().tolist()
        if not 0 < len(levels) <= MOST_ITEMS_LEFT_OUT:
            return control | {"skipped": f"it needs 1 to {MOST_ITEMS_LEFT_OUT} levels"}
        refits = []
        with progress(f"Leaving out each {items}", len(levels), "models") as bar:
            for level in levels:
                judged = self._under(rows=kept[kept[items] != level])["rows"]
                refits.append([{"left_out": str(level)} | row for row in judged])
                bar.update()
        weakest = [
            min(own, key=lambda row: (row["holds"], direction * row.get("t", 0)))
            for direction, own in zip(self._directions, zip(*refits, strict=True), strict=True)
        ]
        return control | {"rows": weakest, "refits": [row for rows in refits for row in rows]}

    def piece_counts(self) -> Row:
        formula, kept = self._test.formula, self._test.kept
        control = {"name": "pieces", "title": "Piece counts as covariates"}
        varying = [name for name in ("first_pieces", "second_pieces") if kept[name].nunique() > 1]
        if not (added := [(Variable(n),) for n in varying if not mentions(formula.fixed, n)]):
            cause = "the study's model already has them" if varying else "they never vary"
            return control | {"skipped": cause}
        # They go first, so that a condition they fully explain shows as aliased.
        fixed = tuple(sorted([*added, *formula.fixed], key=len))
        return control | self._under(rewritten(formula, fixed=fixed))

    def placebo(self) -> Row:
        test, control = self._test, {"name": "placebo", "title": "Exceeds a placebo pair"}
        values = test.kept.get("placebo_squared_distance")
        if not mentions([(test.formula.response,)], "squared_distance"):
            return control | {"skipped": "the model is not of the squared distance"}
        if values is None or values.isna().all():
            return control | {"skipped": "the first target has no neighbour to stand in"}
        return control | self._beyond(test.kept.assign(squared_distance=values))

    def null_probe(self, kind: str, rows: pd.DataFrame | None) -> Row:
        """`rows` are the null probe's, of which those that the main model has are used."""
        control = {"name": kind, "title": NULL_TITLES[kind]}
        if rows is None:
            return control | {"skipped": "not run; it needs 'controls: full' in config.yaml"}
        same = rows[self._test.rows["in_mst"].to_numpy()] if self._test.filter else rows
        return control | {"probe": rows["probe"].iloc[0]} | self._beyond(same)

    def _under(self, formula: Formula | None = None, rows: pd.DataFrame | None = None) -> Row:
        test = self._test
        rows = test.kept if rows is None else rows
        judged = test.judge(test.refit(rows, formula), rows)
        return {"formula": (formula or test.formula).text, "rows": self._marked(judged)}

    def _marked(self, rows: Sequence[Row]) -> list[Row]:
        return [
            row | {"holds": bool(row["direction"]) and direction in (row["direction"], 0)}
            for row, direction in zip(rows, self._directions, strict=True)
        ]

    def _beyond(self, rows: pd.DataFrame) -> Row:
        """A null holds if the established effect is reliably larger than the null's own.

        With thousands of rows a null's tiny effect is significant too, so its p is no guide.
        """
        test = self._test
        # A null's distances may vary too little for the random effects, or not at all.
        fit = test.refit(rows) or test.refit(rows, rewritten(test.formula, random=()))
        is_flat = all(rows[column_name(c)].nunique() == 1 for c in test.formula.response._columns)
        judged = test.judge(fit, rows)
        for null, own in zip(judged, self._verdicts, strict=True):
            if is_flat:
                null.pop("obstacle", None)
                null |= dict.fromkeys(("estimate", "se", "lower", "upper"), 0.0)
            null["holds"] = False
            if own["direction"] and "estimate" in null:
                margin = special.stdtrit(own["df"], 1 - LEVEL / 2) * np.hypot(own["se"], null["se"])
                excess = own["direction"] * (own["estimate"] - null["estimate"])
                null["holds"] = bool(excess > margin)
        return {"rows": judged, "is_null": True}
