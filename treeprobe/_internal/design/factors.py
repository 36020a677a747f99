"""The factors of a design: columns that have one level in each condition."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import chain, combinations
from math import prod

Factors = dict[str, dict[str, str]]  # each one's level, by condition

JOIN = " & "
MOST_TRIED = 12  # columns, in looking for those that make up the conditions


def cell_name(levels: Iterable[str]) -> str:
    return JOIN.join(levels)


def constant_columns(rows: Mapping[str, Iterable[Mapping[str, str]]]) -> Factors:
    """`rows` are each condition's. A condition that leaves a column empty has no level of it."""
    levels: dict[str, dict[str, str]] = {}
    varying = set()
    for condition, own in rows.items():
        first, *others = [*own] or [{}]
        for row in others:
            if row != first:
                varying |= {name for name, _ in row.items() ^ first.items()}
        for name, level in first.items():
            levels.setdefault(name, {})[condition] = level
    return {name: own for name, own in levels.items() if name not in varying}


def crossed(factors: Factors, conditions: Collection[str], named: Sequence[str] = ()) -> Factors:
    """Two or more whose combinations are just the conditions, the `named` first; or none."""
    factors = _name_parts(conditions) | factors
    whole = [
        name
        for name in sorted(factors, key=lambda n: ([*named, n].index(n), n.startswith(" ")))
        if len(factors[name]) == len(conditions)
        and 1 < len(set(factors[name].values())) < len(conditions)
    ][:MOST_TRIED]
    for names in chain(*(combinations(whole, count) for count in (2, 3, 4))):
        cells = {tuple(factors[name][each] for name in names) for each in conditions}
        if len(cells) == len(conditions) == prod(len(set(factors[n].values())) for n in names):
            return {name.strip(): factors[name] for name in names}
    return {}


def _name_parts(conditions: Collection[str]) -> Factors:
    """Where factors split a `condition` column, its levels live on in the cells' names."""
    firsts = {name: name.partition(JOIN)[0] for name in conditions if JOIN in name}
    return {" condition": firsts}
