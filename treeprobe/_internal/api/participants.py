"""Keeps people's ids out of the report of a bare table, in which any unit may be people."""

import pandas as pd

from treeprobe._internal.design.columns import CONDITION, SENTENCE, column_name
from treeprobe._internal.design.formula import parse_formula
from treeprobe._internal.design.plans import AnalysisPlan
from treeprobe._internal.design.suites import ITEM
from treeprobe._internal.findings.fits import MeasureFits
from treeprobe._internal.inference.responses import is_computed
from treeprobe._internal.mixed.column_values import is_number


def numbered(table: pd.DataFrame, plan: AnalysisPlan, fits: MeasureFits) -> pd.DataFrame:
    """With a number for each level of any unit that may be people. A model's table has none."""
    formula = parse_formula(plan.formula)
    if is_computed(formula, plan.computed):
        return table
    units = [unit.name for each in fits.main if each.derived for unit in each.derived.units]
    units += [column_name(each.column) for part in formula.random for each in part.group]
    numbers = {}
    for name in dict.fromkeys([*units, *plan.units]):
        if name in table and name not in (CONDITION, ITEM, SENTENCE):
            codes = pd.Series(table[name].factorize()[0] + 1, table.index).mask(table[name].isna())
            # Of the same type, so that the units are detected as they were.
            numbers[name] = (
                codes if is_number(table[name]) else codes.map("no. {:.0f}".format, "ignore")
            )
    return table.assign(**numbers) if numbers else table
