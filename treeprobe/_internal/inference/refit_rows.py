"""What a script in R needs to repeat each claim's test: the rows, and which test to run on them."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

import pandas as pd

from treeprobe._internal.design.columns import ALIKE, CONDITION, IN_MST, PAIR, column_name
from treeprobe._internal.design.formula import Formula
from treeprobe._internal.findings.fitted_models import ClaimInR, RefitInR
from treeprobe._internal.inference.alike import evened
from treeprobe._internal.inference.claim_estimator import ClaimEstimator
from treeprobe._internal.inference.derived_model import CELL
from treeprobe._internal.inference.derived_tester import DerivedTester
from treeprobe._internal.inference.responses import complete_rows
from treeprobe._internal.inference.tester import ClaimTester
from treeprobe._internal.mixed.column_values import is_text
from treeprobe._internal.mixed.fit import Fit
from treeprobe._internal.mixed.model_matrices import Matrix
from treeprobe._internal.records import replace

_RESERVED_IN_R = ("if", "else", "for", "in", "while", "repeat", "break", "next", "function")
# No column of the user's has a space in its name.
_WEIGHT, _PRECISION, _CELL, _GROUP = "weight", "row precision", "claim cell", "score group"


class ClaimRefit(NamedTuple):
    in_r: ClaimInR
    columns: pd.DataFrame  # those of its rows that the whole table lacks, or has otherwise


def model_rows(testers: Mapping[str, ClaimTester]) -> pd.DataFrame:
    """The rows behind the verdicts, with the columns that the models add.

    A column whose name ends in a number belongs to that claim. Its `weight` sums the rows' values
    to the claim's raw contrast, or to an item's score.
    """
    parts = []
    for site, tester in testers.items():
        own = [_whole_rows(tester).assign(**{PAIR: site})]
        if isinstance(tester, DerivedTester):
            for number, refit in enumerate(claim_refits(tester), start=1):
                columns = refit.columns if refit else pd.DataFrame({_WEIGHT: []})
                own.append(
                    columns.reindex(own[0].index).fillna({_WEIGHT: 0}).add_suffix(f" {number}")
                )
        parts.append(pd.concat(own, axis=1))
    return pd.concat(parts, ignore_index=True)


def _whole_rows(tester: ClaimTester) -> pd.DataFrame:
    rows, formula = complete_rows(tester.kept, tester.formula), tester.formula
    formula = tester.model.shown(formula) if isinstance(tester, DerivedTester) else formula
    names = [CONDITION, *map(column_name, formula.columns), *[IN_MST] * tester.filter]
    return _with_labels(rows[list(dict.fromkeys([*names, *[ALIKE] * (ALIKE in rows)]))])


def _with_labels(rows: pd.DataFrame) -> pd.DataFrame:
    return rows.astype(dict.fromkeys(rows.select_dtypes("category"), str))


def claim_refits(tester: DerivedTester) -> Iterator[ClaimRefit | None]:
    """None for a claim that has no estimate."""
    whole = _whole_rows(tester)
    for number, claim in enumerate(tester.claims, start=1):
        estimator = tester.main
        if (found := tester.estimated(estimator, claim)).difference.estimate is None:
            yield None
            continue
        if alike := evened(estimator.rows, claim, tester.items_of(claim)):
            estimator = tester.estimator_for(alike.rows)
        own = estimator.for_claim(claim)
        assert own
        yield _refit(own, found.precisions, number, whole)


def _refit(
    own: ClaimEstimator, precisions: Matrix | None, number: int, whole: pd.DataFrame
) -> ClaimRefit:
    model, formula = own.model, own.formula
    plain = replace(formula, fixed=((), *formula.fixed[1:]), random=())
    units = [model.item, *model.outer_units] if own.method == "scores" else []
    used = (formula if own.method == "model" else plain).columns
    rows = _with_labels(own.rows[list(dict.fromkeys([*map(_name, used), *units, CELL.column]))])
    added = pd.DataFrame({_WEIGHT: own.row_shares(), _CELL: rows.pop(CELL.column)}, rows.index)
    in_r = ClaimInR(
        name=f"{own.claim.condition} - {own.claim.baseline}",
        number=number,
        method=own.method,
        formula=plain.spelled(quoted_for_r),
        text=[name for name in rows if is_text(rows[name])],
        description=_in_words(own),
    )
    if own.method == "scores":
        groups = {name: at for at, names in enumerate(model.groups, start=1) for name in names}
        added[_GROUP] = own.rows[CONDITION].astype(str).map(groups)
        in_r.units, in_r.padding = units, own.score_padding() if own.is_binary else []
    elif own.method == "rows":
        in_r.padding = [(1, 0, 1)] * own.is_binary
    elif own.has_one_outcome:
        in_r.method, in_r.units = "one outcome", list(model.levels)
    else:
        cells = (CELL,) if len(set(own.cells)) > 1 else ()  # R refuses a factor with one level
        in_r.formula = replace(formula, fixed=(cells, *formula.fixed[1:])).spelled(quoted_for_r)
        in_r.units, added[_PRECISION] = model.nested, precisions
    same = [n for n in rows if n in whole and rows[n].equals(whole[n].reindex(rows.index))]
    return ClaimRefit(in_r, added.join(rows.drop(columns=same)))


def _name(column: str) -> str:
    return column if column == CELL.column else column_name(column)


def _in_words(own: ClaimEstimator) -> str:
    model = own.model
    if own.method == "model":
        return model.shown(own.formula).spelled()
    if own.method == "rows":
        return (
            "Welch's t test on the rows" if len(own.claim.weights) > 1 else "A t test on the items"
        )
    if model.outer_units:
        terms = "".join(f" + (1 | {name})" for name in model.outer_units)
        return f"score ~ 1{terms}, with one score for each {model.item}"
    test = "Welch's t test" if model.groups[1:] else "A t test"
    return f"{test} on one score for each {model.item}"


def quoted_for_r(column: str) -> str:
    name = _CELL if column == CELL.column else column_name(column)
    is_plain = name.isascii() and name.isidentifier() and name[0] != "_"
    if is_plain and name not in _RESERVED_IN_R:
        return name
    return "`" + name.replace("\\", "\\\\") + "`"


def refit_in_r(formula: Formula, rows: pd.DataFrame, fit: Fit | None) -> RefitInR:
    levels = fit.design.levels if fit else {}
    columns = list(dict.fromkeys(map(column_name, formula.columns)))
    return RefitInR(
        formula=formula.spelled(quoted_for_r),
        columns=columns,
        levels={
            column_name(variable.column): own
            for variable, own in levels.items()
            if not variable.is_computed
        },
        text=[name for name in columns if is_text(rows[name])],
        has_random_effects=bool(formula.random),
        splits_factors=any(
            not part.correlated and any(v in levels for term in part.terms for v in term)
            for part in formula.random
        ),
    )
