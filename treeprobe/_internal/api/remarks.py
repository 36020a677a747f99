"""What may be amiss in a table that can be judged all the same."""

from collections.abc import Iterator, Sequence

import pandas as pd

from treeprobe._internal.design import columns
from treeprobe._internal.design.columns import CONDITION, LINEAR_DISTANCE, PAIR, PROBE, SENTENCE
from treeprobe._internal.design.contrasts import Contrast
from treeprobe._internal.design.formula import parse_formula
from treeprobe._internal.design.plans import AnalysisPlan
from treeprobe._internal.inference.seeds import seed_groups
from treeprobe._internal.inference.units import is_constant_by_condition
from treeprobe._internal.inputs.typed_text import notation_warnings
from treeprobe._internal.running.warnings import counted


def notation_in(table: pd.DataFrame, responses: Sequence[str]) -> list[str]:
    """Where a model read the table's sentences. People see no such notation."""
    is_model = {*map(columns.column_name, responses)} & {*columns.BUILT_IN, columns.SURPRISAL}
    if not is_model or SENTENCE not in table:
        return []
    texts = table[SENTENCE].dropna().astype(str).unique()
    return list(notation_warnings(("The table", text) for text in texts))


def remarks_on(table: pd.DataFrame, plan: AnalysisPlan) -> Iterator[str]:
    rows, formula = table[table[PROBE] == table[PROBE].iloc[0]], parse_formula(plan.formula)
    response = columns.column_name(formula.response.columns[0])
    if len(kinds := seed_groups(table, {})) > 1:
        yield (
            f"The verdicts rest on the first of the table's {len(kinds)} kinds of probe, "
            f"{rows[PROBE].iloc[0]}. Another can only undo one, by deciding the opposite."
        )
    modelled = {*plan.units, *map(columns.column_name, formula.columns)}
    yield from _pooling(rows, modelled, response in columns.BUILT_IN, bool(plan.model))
    if response in rows and set(rows[response].dropna().unique()) == {0, 1}:
        yield f"'{response}' is 0 or 1, so the differences are of shares."
    if plan.model and LINEAR_DISTANCE in rows and response != LINEAR_DISTANCE:
        yield from _confounds(rows, plan)


def _pooling(
    rows: pd.DataFrame, modelled: set[str], is_measured: bool, is_override: bool
) -> Iterator[str]:
    pooled = [n for n in columns.PROBE_COLUMNS if n in rows and rows[n].nunique() > 1]
    for name in (
        name for name in pooled if name not in modelled and not is_constant_by_condition(rows, name)
    ):
        yield (
            f"The rows of {rows[name].nunique()} values of '{name}' are pooled, though "
            "their effects may differ. Judge each apart, or make it one of the factors."
        )
    if is_measured and SENTENCE in rows and not pooled:
        places = [name for name in ("first_position", "second_position") if name in rows]
        if repeats := int(rows.duplicated([PAIR, CONDITION, SENTENCE, *places]).sum()):
            effect = "Each counts as a new observation, which makes p too small. Drop the repeats."
            yield f"{counted(repeats, 'row')} repeat an earlier row's sentence and pair. " + (
                effect if is_override else "A sentence counts once."
            )


def _confounds(rows: pd.DataFrame, plan: AnalysisPlan) -> Iterator[str]:
    """Claims whose conditions each have one linear distance, which the model cannot allow for."""
    for pair, own in rows.groupby(PAIR, sort=False):
        spans = own.groupby(CONDITION)[LINEAR_DISTANCE].agg(["min", "max"])
        usual = [Contrast(name, plan.conditions[0]) for name in plan.conditions[1:]]
        for claim in [each for each in plan.hypotheses if each.site == pair] or usual:
            cells = spans.reindex(list(claim.weights))
            if (cells["min"] == cells["max"]).all() and cells["min"] @ pd.Series(claim.weights):
                yield (
                    f"{claim.condition} against {claim.baseline}{f', for {pair},' * bool(pair)} "
                    "cannot be told from an effect of distance: each has one linear distance, "
                    "and they differ."
                )
