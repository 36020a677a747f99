"""One claim's model. It is derived from the rows of the conditions that the claim weighs."""

from collections.abc import Collection, Mapping, Sequence
from functools import cached_property

import pandas as pd

from treeprobe._internal.design.columns import CONDITION, LINEAR_DISTANCE
from treeprobe._internal.design.contrasts import Weights
from treeprobe._internal.design.formula import Formula
from treeprobe._internal.findings.verdict_model import in_words
from treeprobe._internal.inference.derived_model import CELL, UNFILLED, DerivedModel
from treeprobe._internal.inference.item_scores import ItemCells
from treeprobe._internal.inference.matching import Keys, cell_weights, counts_by_cell, matched_keys
from treeprobe._internal.inference.units import Units, levels_of
from treeprobe._internal.records import replace


class ClaimModel(DerivedModel):
    """Each condition has its own variances. Conditions share only the effect of a shared level."""

    def __init__(
        self,
        rows: pd.DataFrame,
        units: Units,
        own: Formula,
        weights: Weights,
        labels: Mapping[str, str],
        slopes: bool = True,
    ) -> None:
        """`labels` has the units' plurals."""
        self.weights, self._has_slopes = weights, slopes
        self._effects: dict[tuple[object, ...], str] = {}
        super().__init__(rows, units, own)
        self.sampled = [replace(u, label=labels.get(u.name, u.label)) for u in self.sampled]
        self.own_columns = list(
            dict.fromkeys([*(n for n in self.rows if n not in rows), *units.names])
        )

    def described_units(self, rows: pd.DataFrame) -> str:
        """With the levels that some of its rows have."""
        counts = (rows[unit.name].loc[lambda v: v != UNFILLED].nunique() for unit in self.sampled)
        units = zip(self.sampled, counts, strict=True)
        return in_words([replace(unit, levels=count) for unit, count in units if count])

    def add_terms_of(self, name: str, is_shared: bool) -> None:
        levels, rows = self.levels_by_condition(name), self.filled_rows(name)
        if min(map(len, levels.values())) < 2:  # that condition has no variance of its own
            return super().add_terms_of(name, is_shared)
        for linked in _linked(levels):
            is_linked = len(linked) > 1
            if is_shared and is_linked and self.is_new(rows[rows[CONDITION].isin(linked)], (name,)):
                self.add_term(self._effect(dict.fromkeys(linked, 1), name), (name,))
            own = [c for c in linked if self.is_new(rows[rows[CONDITION] == c], (name,))]
            for condition in own:
                self.add_term(self._effect({condition: 1}, name), (name,))
            # The contrast varies more than those terms imply if a level that raises one side
            # lowers the other.
            has_room = is_shared and is_linked and bool(own or linked[2:])
            slope = {condition: self.weights[condition] for condition in linked}
            is_crossed = _mostly_shared(levels, linked) and len(set(slope.values())) > 1
            is_modelled = any(part.group[-1].column == name for part in self.random_terms)
            if self._has_slopes and has_room and is_crossed and is_modelled:
                self.add_term(self._effect(slope, name), (name,))
        return None

    def _effect(self, by_condition: Weights, unit: str) -> str:
        """The column that has these values where the unit is filled; none for an intercept."""
        key = (*by_condition.items(), filled := self.filled.get(unit, ""))
        if by_condition == dict.fromkeys(self.weights, 1):
            return filled
        if key not in self._effects:
            values = self.rows[CONDITION].astype(str).map(by_condition).fillna(0)
            is_slope = set(by_condition.values()) != {1}
            name = "claim" if is_slope else "in_" + "_".join(by_condition)
            self._effects[key] = self.add_column(
                _identifier(f"{name}_{filled}"), values * self.rows[filled] if filled else values
            )
        return self._effects[key]

    @cached_property
    def nested(self) -> list[str]:
        """The units of which some conditions have no level in common with the others."""
        return [name for name, levels in self.levels.items() if len(_linked(levels)) > 1]

    @cached_property
    def item(self) -> str:
        """The unit whose levels each get a score, if those scores hold all that there is to know.

        Any other unit must then be a property of its levels, as a verb may be of an item.
        """
        if not self.levels or self.filled.keys() & self.levels.keys():
            return ""
        name = max(self.levels, key=lambda each: levels_of(self.rows, [each]))
        groups, levels = _linked(self.levels[name]), levels_of(self.rows, [name])
        is_finest = levels_of(self.rows, self.levels) == levels
        if not is_finest or not all(_mostly_shared(self.levels[name], own) for own in groups):
            return ""
        if len(groups) == 1:
            return name
        # Scores cannot be matched across items, and so only where each group has its contrast.
        is_matched = not self.strata or all(self.is_balanced(own) for own in groups)
        return name if len(self.levels) == 1 and is_matched else ""

    @property
    def outer_units(self) -> list[str]:
        """Those that several of the scored items share."""
        return [name for name in self.levels if name != self.item and self.item]

    @cached_property
    def groups(self) -> list[list[str]]:
        """The conditions that share their items. Each group's scores have their own variance."""
        return _linked(self.levels[self.item]) if self.item else [[c] for c in self.weights]

    def is_balanced(self, conditions: Collection[str]) -> bool:
        return abs(sum(self.weights[name] for name in conditions)) < 1e-9

    @property
    def is_paired(self) -> bool:
        """Whether each item is compared with itself."""
        return bool(self.item) and all(map(self.is_balanced, self.groups))

    @cached_property
    def keys(self) -> Keys:
        """What the design, before any filter, lets the claim match in. Optional slots come first:
        padding that evens out the distances would itself be compared."""
        order = sorted(range(len(self.strata)), key=lambda at: self.strata[at] == LINEAR_DISTANCE)
        if not order:
            return ()
        if not self.item:
            counts = counts_by_cell(self.cells, self.rows[CELL.column].to_numpy(int))
            return matched_keys(order, lambda keys: bool(cell_weights(self.weights, counts, keys)))
        items = ItemCells(self.rows, self.item, self.cells)
        by_group = [{name: self.weights[name] for name in own} for own in self.groups]
        return matched_keys(order, lambda keys: all(items.suffice(w, keys) for w in by_group))


def _linked(levels: Mapping[str, set[str]]) -> list[list[str]]:
    """The conditions in groups, of which no two have a level in common."""
    groups: list[list[str]] = []
    for name, own in levels.items():
        met = [group for group in groups if any(own & levels[other] for other in group)]
        merged = {name, *(other for group in met for other in group)}
        groups = [*(g for g in groups if g not in met), [each for each in levels if each in merged]]
    return groups


def _mostly_shared(levels: Mapping[str, set[str]], conditions: Sequence[str]) -> bool:
    own = [levels[name] for name in conditions]
    return 2 * len(set.intersection(*own)) >= max(4, len(set.union(*own)))


def _identifier(text: str) -> str:
    return "_".join("".join(c if c.isalnum() else " " for c in text.lower()).split())
