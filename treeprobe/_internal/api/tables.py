"""Makes any DataFrame into a table that the statistics can take, or says why it is none."""

from collections.abc import Collection

import numpy as np
import pandas as pd

from treeprobe._internal.api.stimuli import required_column, row_names
from treeprobe._internal.design import columns
from treeprobe._internal.design.columns import CONDITION, IN_MST, LINEAR_DISTANCE, PAIR, PROBE
from treeprobe._internal.design.formula import Formula
from treeprobe._internal.errors import TreeprobeError, raise_if_any
from treeprobe._internal.inputs.conditions import require_few_conditions
from treeprobe._internal.inputs.numbers import MISSING, is_number, stray_words
from treeprobe._internal.language.words import clean_text, look_of
from treeprobe._internal.mixed.column_values import as_labels, is_text
from treeprobe._internal.mixed.table_files import typed_column
from treeprobe._internal.running.warnings import warn

PROVENANCE = "treeprobe"  # the key in a measured table's `attrs`
_TRUTHS = {"true": True, "false": False, "1": True, "0": False}


def internal_name(name: str) -> str:
    """A column of the caller's that is called `pair` or `probe` must not split the analysis."""
    name = columns.column_name(name).replace("`", "'")  # a formula cannot quote a backquote
    return f"my_{name}" if name in (PAIR, PROBE) else name


def prepared(
    given: pd.DataFrame, numbers: Collection[str], others: Collection[str]
) -> tuple[pd.DataFrame, list[str]]:
    """The table under treeprobe's names, and its conditions. The named columns must be there."""
    if not isinstance(given, pd.DataFrame):
        raise TreeprobeError(f"Expected a pandas DataFrame, found {type(given).__name__}.")
    if given.empty:
        raise TreeprobeError("The table has no rows.")
    used = {columns.column_name(name) for name in (CONDITION, *numbers, *others)}
    given = given.reset_index([n for n in given.index.names if _is_wanted(n, used, given)])
    given.attrs = {}
    for name in (CONDITION, *numbers, *others):
        required_column(name, given)
    if required_column(CONDITION, given).isna().all():
        raise TreeprobeError(
            "The table's condition column is empty. Give each row its condition, or name the "
            "columns that make up the conditions, as in factors=['gap', 'island']."
        )
    names = [columns.column_name(str(heading)) for heading in given]
    is_measured = columns.SQUARED_DISTANCE in names
    table = {}
    for at, name in enumerate(names):
        values = given.iloc[:, at]
        if name in used or _is_plain(values):
            is_label = name in (PAIR, PROBE) and is_measured and name not in used
            typed = _typed(name, values, name in map(columns.column_name, numbers), is_label)
            table[name if is_label else internal_name(name)] = typed.reset_index(drop=True)
    conditions = _conditions(required_column(CONDITION, given))
    # Condition first, where the exported table's readers expect it.
    rows = pd.DataFrame({CONDITION: table[CONDITION], PROBE: "", PAIR: "", **table})
    for name in (PROBE, PAIR):
        if rows[name].nunique() > 1 and rows.groupby(name)[CONDITION].nunique().max() == 1:
            raise TreeprobeError(
                f"Each {name} is judged apart, and here each has one condition. To compare the "
                f"{name}s, drop the column '{name}'."
            )
    return rows, conditions


def _is_wanted(level: object, used: Collection[str], table: pd.DataFrame) -> bool:
    return columns.column_name(str(level)) in used and level not in table.columns


def _is_plain(values: pd.Series) -> bool:
    return values.dtype != object or bool(values.map(pd.api.types.is_scalar).all())


def _typed(name: str, values: pd.Series, is_number: bool, is_label: bool) -> pd.Series:
    def refuse(is_faulty: pd.Series, cause: str) -> None:
        rows = np.flatnonzero(is_faulty)
        places = row_names(values.index) if len(rows) else []
        raise_if_any(
            [f"{places[at]}, column {name}: {cause.format(values.iloc[at])}." for at in rows]
        )

    if values.dtype == object:  # as where one column has both 1 and 1.0, or True and a blank
        values = values.map(_without_needless_point)
        is_truth = values.dropna().map(lambda each: isinstance(each, bool | np.bool_))
        values = values.astype(float) if is_number and is_truth.all() else values
    if not is_text(values) and not (name in (CONDITION, IN_MST) or is_label):
        typed = values.astype(float) if values.hasnans or is_number else values
    else:
        text = pd.Series(as_labels(values), values.index, dtype=str).mask(values.isna())
        typed = text.map(
            {word: clean_text(word) or None for word in text.dropna().unique()}
        ).astype(str)
    if name == CONDITION or is_label:
        refuse(typed.isna(), "it is empty. Fill it in, or drop the row")
    elif name == IN_MST:
        typed = typed.str.lower().map(_TRUTHS)
        refuse(typed.isna(), "expected True or False, found {!r}")
        return typed.astype(bool)
    elif is_number or name == LINEAR_DISTANCE:
        if is_text(typed):
            if len(words := typed.dropna().unique()) == 2 and not any(map(_is_number, words)):
                raise TreeprobeError(
                    f"Column {name} has the words {words[0]!r} and {words[1]!r}. Code them as 1 "
                    "and 0, or as True and False."
                )
            refuse(
                typed.notna() & ~typed.isin(MISSING) & ~typed.map(_is_number),
                "{!r} is not a number",
            )
            typed = typed_column(typed, is_value=True).astype(float)
        refuse(np.isinf(typed), "the value is infinite")
        if name == LINEAR_DISTANCE:
            refuse(typed % 1 != 0, "expected a count of words, found {}")
            return typed.astype(int)
    return typed


def _without_needless_point(value: object) -> object:
    return int(value) if isinstance(value, float) and value.is_integer() else value


def _is_number(word: object) -> bool:
    return is_number(str(word))


def _conditions(values: pd.Series) -> list[str]:
    """In a categorical's own order, or else as they come."""
    is_ordered = isinstance(values.dtype, pd.CategoricalDtype)
    distinct = values.drop_duplicates().sort_values() if is_ordered else values.drop_duplicates()
    names = list(dict.fromkeys(map(clean_text, as_labels(distinct))))
    require_few_conditions(names, "The table")
    looks: dict[str, str] = {}
    for name in names:
        if (first := looks.setdefault(look_of(name), name)) != name:
            warn(f"The conditions {first!r} and {name!r} look alike, and are taken as two.")
    return names


def with_formula_numbers(table: pd.DataFrame, formula: Formula) -> pd.DataFrame:
    """Text that a formula computes with becomes numbers, as in a study. A stray word is refused."""
    for name in dict.fromkeys(map(internal_name, formula.value_columns)):
        if name != CONDITION and is_text(values := table[name]):
            strays = stray_words(values.dropna().tolist())
            raise_if_any(
                [
                    f"Column {name}: '{word}' is not a number, as the others are. Mend it, or use "
                    f"factor({name})."
                    for word in strays
                ]
            )
            table[name] = typed_column(values, is_value=True)
    return table
