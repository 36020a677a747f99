"""Works out a table's cells: the factors that make up its conditions, and its probes."""

from collections.abc import Collection, Sequence

import numpy as np
import pandas as pd

from treeprobe._internal.api.stimuli import column_called, required_column, row_names
from treeprobe._internal.design import columns
from treeprobe._internal.design.columns import BUILT_IN, CONDITION, PROBE
from treeprobe._internal.design.factors import Factors, cell_name
from treeprobe._internal.errors import TreeprobeError, raise_if_any
from treeprobe._internal.inference.units import is_constant_by_condition, levels_of
from treeprobe._internal.language.words import clean_text
from treeprobe._internal.mixed.column_values import as_labels


def with_factors(table: pd.DataFrame, factors: Sequence[str]) -> pd.DataFrame:
    """Each combination of the factors, within any conditions that the table has, is a condition."""
    if not isinstance(table, pd.DataFrame) or table.empty:
        return table
    wanted = {CONDITION, *map(columns.column_name, factors)}
    in_index = [n for n in table.index.names if columns.column_name(str(n)) in wanted]
    table = table.reset_index([name for name in in_index if name not in table.columns])
    heading = column_called(CONDITION, table)
    if not factors:
        if heading is None:
            raise TreeprobeError(
                f"The table has no column '{CONDITION}'. Add one, or name the columns that make "
                f"up the conditions, as in factors=['gap', 'island']. It has: "
                f"{', '.join(map(str, table.columns[:20]))}."
            )
        return table
    # `measure` leaves the column empty for stimuli that have only factors.
    has_conditions = heading is not None and bool(required_column(CONDITION, table).notna().any())
    names = [CONDITION] * has_conditions + list(factors)
    parts = {name: required_column(name, table) for name in names}
    labels = {}
    for name, values in parts.items():
        labels[name] = pd.Series(as_labels(values)).map(lambda text: clean_text(str(text)))
        empty = np.flatnonzero(values.isna().to_numpy() | (labels[name] == ""))
        places = row_names(values.index) if len(empty) else []
        raise_if_any([f"{places[at]}, column {name}: it is empty. Fill it in." for at in empty])
    frame = pd.DataFrame(labels)
    if has_conditions:
        splits = [
            n for n in factors if levels_of(frame, [CONDITION, n]) > frame[CONDITION].nunique()
        ]
        if not splits:
            return table
        frame = frame[[CONDITION, *splits]]
    named = pd.Series(map(cell_name, frame.itertuples(index=False)))
    ranks = [
        own.cat.codes if isinstance(own.dtype, pd.CategoricalDtype) else own.factorize()[0]
        for own in map(parts.__getitem__, reversed(frame.columns))
    ]
    table = table.copy(deep=False)
    order = named.iloc[np.lexsort(list(map(np.asarray, ranks)))].unique()
    table[CONDITION if heading is None else heading] = pd.Categorical(named, order)
    return table


def factors_of(rows: pd.DataFrame, responses: Collection[str]) -> Factors:
    """The columns that have one level in each condition."""
    firsts, factors = rows.drop_duplicates(CONDITION), {}
    for name in rows.columns.difference([*BUILT_IN, *map(columns.column_name, responses)], False):
        if is_constant_by_condition(rows, name):
            filled = firsts[firsts[name].notna()]
            factors[name] = dict(zip(filled[CONDITION], as_labels(filled[name]), strict=True))
    return factors


def with_probes_apart(rows: pd.DataFrame, units: Collection[str]) -> pd.DataFrame:
    """Names the probes of a distance table that has only their model, layer, rank or seed."""
    if columns.SQUARED_DISTANCE not in rows or rows[PROBE].nunique() > 1:
        return rows
    count = rows[CONDITION].nunique()
    varying = [
        name
        for name in columns.PROBE_COLUMNS[1:]
        if name in rows and name not in units and rows[name].nunique() > 1
    ]
    if not varying or levels_of(rows, [CONDITION, *varying]) < count * levels_of(rows, varying):
        return rows
    parts = [[f"{name}{value}" for value in as_labels(rows[name])] for name in varying]
    return rows.assign(**{PROBE: ["probe-" + "-".join(each) for each in zip(*parts, strict=True)]})
