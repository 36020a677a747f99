"""Sorts a table's probes into groups, and pools the seeds of a group."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import asdict

import numpy as np
import pandas as pd

from treeprobe._internal.design import columns
from treeprobe._internal.design.columns import CONDITION, IN_MST, PROBE, SENTENCE, SENTENCE_ID
from treeprobe._internal.findings.differences import Difference
from treeprobe._internal.findings.probes import ProbeOrigin
from treeprobe._internal.mixed.column_values import is_number
from treeprobe._internal.mixed.fit import Estimate
from treeprobe._internal.records import replace

_SEED_IN_NAME = re.compile(r"-seed\d+$")
_MEASURES = (columns.SQUARED_DISTANCE, columns.PLACEBO, columns.PATH_LENGTH)


def seed_groups(table: pd.DataFrame, probes: Mapping[str, ProbeOrigin]) -> list[list[str]]:
    """The probes that differ only in their seed, in the table's order."""
    groups: dict[object, dict[object, str]] = {}
    named = [name for name in columns.PROBE_COLUMNS if name in table]
    for row in table[named].drop_duplicates(PROBE).to_dict("records"):
        name, seed = row.pop(PROBE), row.pop("seed", None)
        origin = probes.get(name)
        group: object = (
            tuple(map(str, row.values())),
            origin and (origin.encoding, str(origin.treebank), origin.head_weight),
        )
        if _SEED_IN_NAME.search(name):
            group, seed = _SEED_IN_NAME.sub("", name), name
        elif pd.isna(seed) or seed in groups.get(group, ()):
            group = (name,)
        groups.setdefault(group, {})[seed] = name
    return [list(own.values()) for own in groups.values()]


def aligned(rows: pd.DataFrame, main: pd.DataFrame) -> pd.DataFrame:
    """Another probe's rows, under the index of the `main` probe's rows of the same sentences."""

    def keys(own: pd.DataFrame) -> pd.MultiIndex:
        names = [CONDITION, *[name for name in (SENTENCE, SENTENCE_ID) if name in own][:1]]
        repeat = own.groupby(names, observed=True, dropna=False).cumcount()
        return pd.MultiIndex.from_frame(own[names].assign(repeat=repeat))

    positions = keys(rows).get_indexer(keys(main))
    return rows.iloc[positions[positions >= 0]].set_axis(main.index[positions >= 0])


def pooled(
    seeds: Sequence[pd.DataFrame], responses: Sequence[str]
) -> tuple[pd.DataFrame, list[pd.DataFrame]]:
    """Each sentence's mean over the seeds, and each seed's own responses for those sentences.

    A sentence passes the filter if it does under at least half of them.
    """
    rows = seeds[0]
    if len(seeds) == 1:
        return rows, []
    parts = [rows, *(aligned(each, rows) for each in seeds[1:])]
    for part in parts[1:]:
        rows = rows[rows.index.isin(part.index)]
    parts = [part.loc[rows.index] for part in parts]
    means = {
        name: sum(part[name].astype(float) for part in parts) / len(parts)
        for name in dict.fromkeys([*_MEASURES, IN_MST, *responses])
        if name in rows and (name == IN_MST or name in responses or is_number(rows[name]))
    }
    if IN_MST in means:
        means[IN_MST] = means[IN_MST] >= 0.5
    return rows.assign(**means), [part[list(responses)] for part in parts]


def with_seed_variation(row: Difference, estimates: Sequence[float]) -> Difference:
    """Adds the variance of the seeds' mean, with Welch and Satterthwaite's df."""
    assert row.se is not None and row.df is not None
    sd, count = float(np.std(estimates, ddof=1)), len(estimates)
    own, between = row.se**2, sd**2 / count
    df = (own + between) ** 2 / (own**2 / row.df + between**2 / (count - 1))
    return replace(
        row,
        **asdict(Estimate.of(row.estimate, own + between, min(df, row.df))),
        seeds=count,
        seed_sd=sd,
        limited_by="seed" if between > own else row.limited_by,
    )
