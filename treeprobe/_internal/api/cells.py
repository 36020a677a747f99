"""Works out a table's cells: the factors that make up its conditions, and its probes."""

from collections.abc import Collection, Sequence

import numpy as np
import pandas as pd

from treeprobe._internal.api.stimuli import column_called, required_column, row_names
from treeprobe._internal.design import columns
from treeprobe._internal.design.columns import BUILT_IN, CONDITION, PAIR, PROBE, REGION
from treeprobe._internal.design.factors import Factors, cell_name
from treeprobe._internal.design.figures import FigureSettings
from treeprobe._internal.design.formula import parse_formula
from treeprobe._internal.design.plans import AnalysisPlan
from treeprobe._internal.errors import TreeprobeError, raise_if_any
from treeprobe._internal.findings.probes import ProbeOrigin
from treeprobe._internal.inference.units import find_units, is_constant_by_condition, levels_of
from treeprobe._internal.language.words import clean_text
from treeprobe._internal.mixed.column_values import as_labels, is_number
from treeprobe._internal.records import replace
from treeprobe._internal.running.warnings import listed
from treeprobe._internal.storage.encoding import UNTRAINED, Encoding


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


def figure_settings(table: pd.DataFrame, factors: Collection[str]) -> FigureSettings:
    """The headings as the table spells them, and the order of its Categoricals."""
    labels, order, ordered = {}, list[str](), []
    for name in (CONDITION, *factors):
        if (heading := column_called(name, table)) is None:
            continue
        if name != CONDITION:
            labels[name] = clean_text(str(heading))
        if isinstance(kind := required_column(name, table).dtype, pd.CategoricalDtype):
            order += map(clean_text, as_labels(pd.Series(kind.categories)))
            ordered += [name] * bool(kind.ordered)
    return FigureSettings(labels=labels, order=order, ordered=ordered)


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


def origins_in_columns(rows: pd.DataFrame) -> dict[str, ProbeOrigin]:
    """What the columns say of each probe, so that a null is known as one without the `attrs`."""
    if rows[PROBE].nunique() < 2 or "layer" not in rows or not is_number(rows["layer"]):
        return {}
    origins = {}
    for row in rows.drop_duplicates(PROBE).dropna(subset="layer").to_dict("records"):
        model, _, variant = str(row.get("model", "the model")).partition("+")
        variant = variant if variant in (*UNTRAINED, "decay0", "proj0") else "pretrained"
        encoding = Encoding(model, layer=int(row["layer"]), variant=variant)
        origins[row[PROBE]] = ProbeOrigin(encoding=encoding)
    return origins


def require_one_region(rows: pd.DataFrame, plan: AnalysisPlan) -> None:
    """A table with a row for each region of a sentence has no one value to make a claim about."""
    formula = parse_formula(plan.formula)
    if REGION not in rows or REGION in (*plan.units, *map(columns.column_name, formula.columns)):
        return
    own = rows.drop(columns=REGION)
    units = find_units(own, replace(plan, units=[], items=""), formula).names
    keys = [PROBE, PAIR, CONDITION, *plan.units, *units]
    if rows[REGION].nunique() > 1 and levels_of(rows, [*keys, REGION]) > levels_of(rows, keys):
        names = list(dict.fromkeys(as_labels(rows[REGION].dropna())))
        raise TreeprobeError(
            f"The table has rows for several regions: {listed(names)}. Their mean would hide an "
            f"effect in any one. Choose one first, as in table[table['{REGION}'] == {names[0]!r}]. "
            "Or test a claim at each, as in {'claim': 'A > B', 'for_each': 'region'}. "
            "If they should be averaged, drop that column."
        )
