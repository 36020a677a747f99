"""What `judge` does with a table that has each item's effect, and no conditions."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from treeprobe._internal.api.stimuli import column_called, required_column, row_names
from treeprobe._internal.design.columns import CONDITION, REGION
from treeprobe._internal.design.contrasts import Contrast, Weights, read_difference
from treeprobe._internal.errors import TreeprobeError, suggest
from treeprobe._internal.measures.people.keys import EVERY_ROW, Effects
from treeprobe._internal.measures.people.published_effects import as_conditions, follows_from
from treeprobe._internal.mixed.column_values import as_labels, is_number
from treeprobe._internal.running.warnings import listed, warn
from treeprobe._internal.settings import Settings, validate

NOTE = "The table had only effects, so each condition's mean is given relative to another's."


class _Given(Settings):
    effects: Effects


def from_effects(
    table: pd.DataFrame, given: str | Mapping[str, Any], units: Sequence[str], response: str | None
) -> tuple[pd.DataFrame, list[Weights]]:
    """A table with conditions that has the same effects, and those effects."""
    stated = validate(_Given, {"effects": given}, "judge").effects
    if not (stated and units and response and isinstance(table, pd.DataFrame)):
        raise TreeprobeError("A DataFrame of effects needs its 'items' and its 'response' named.")
    [(column, differences)] = stated.items()
    sides = (re.split(r"[()]|\s[-−–+]\s", text) for text in differences.values())
    conditions = list(dict.fromkeys(filter(None, (name.strip() for own in sides for name in own))))
    try:
        effects = {
            name: read_difference(text, conditions, {}) for name, text in differences.items()
        }
    except ValueError as error:
        raise TreeprobeError(f"'effects': {error}") from error
    keys = [*units, *[REGION] * (column_called(REGION, table) is not None)]
    rows = pd.DataFrame({name: required_column(name, table) for name in [*keys, response]})
    if not is_number(rows[response]):
        raise TreeprobeError(f"The column {response} must hold the effects as numbers.")
    rows[CONDITION] = as_labels(required_column(column, table)) if column else EVERY_ROW
    present = rows[CONDITION].unique().tolist()
    for name in (name for name in effects if name not in present):
        raise TreeprobeError(f"No row has the effect '{name}'. {suggest(name, present)}")
    if others := [name for name in present if name not in effects]:
        warn(f"'effects' does not list these, so their rows are left out: {listed(others)}.")
    rows = rows[rows[CONDITION].isin(effects)]
    for at in np.flatnonzero(rows.duplicated([*keys, CONDITION]))[:1]:
        raise TreeprobeError(
            f"{row_names(rows.index)[at]}: an earlier row has the same item and effect. If the "
            f"rows are of several regions, call that column '{REGION}'."
        )
    return as_conditions(rows, keys, CONDITION, response, effects), list(effects.values())


def require_known(claims: Sequence[Contrast], effects: Sequence[Weights]) -> None:
    if not claims:
        raise TreeprobeError("A table of effects needs a hypothesis, such as 'A > B' for A - B.")
    for claim in (claim for claim in claims if not follows_from(claim.weights, effects)):
        raise TreeprobeError(
            f"{claim.condition} against {claim.baseline} does not follow from the table's effects."
        )
