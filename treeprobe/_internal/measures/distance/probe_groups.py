"""Describes a study's groups of probes, and says when one should not be trusted."""

from collections.abc import Iterator, Mapping, Sequence
from statistics import fmean

import pandas as pd

from treeprobe._internal.design.columns import CONDITION, HAS_LABEL, IN_MST, PAIR, PROBE
from treeprobe._internal.design.objectives import loss_label
from treeprobe._internal.findings.probes import ProbeGroup, ProbeOrigin, Shares
from treeprobe._internal.findings.scores import DevScore
from treeprobe._internal.measures.distance.table import describe_seen


def describe_group(
    names: Sequence[str], table: pd.DataFrame, origins: Mapping[str, ProbeOrigin]
) -> ProbeGroup:
    rows, group = table[table[PROBE].isin(names)], ProbeGroup(probes=list(names))
    if IN_MST in rows:
        group.recovered = _shares(rows, IN_MST)
        group.recovered_overall = rows.groupby(PAIR, sort=False)[IN_MST].mean().to_dict()
    if HAS_LABEL in rows:
        group.labelled = _shares(rows.dropna(subset=HAS_LABEL), HAS_LABEL)
    if not (origin := origins.get(names[0])):
        return group
    first, bank = rows.iloc[0], origin.treebank
    group.place = f"{first.get('model', origin.encoding.model)}, layer {origin.encoding.layer}"
    by_language = origin.dev_score.by_language if origin.dev_score else {}
    group.treebank = bank.name if bank else ""
    group.has_added_source = bool(origin.added and not by_language)
    parts = [f"rank {first['rank']}" if "rank" in first else "", group.treebank or names[0]]
    group.recipe = ", ".join(filter(None, [*parts, loss_label(origin.head_weight)]))
    scores = [score for name in names if name in origins and (score := origins[name].dev_score)]
    if found := [score.uuas for score in scores if score.uuas is not None]:
        group.dev_score = DevScore(uuas=fmean(found), chain_uuas=scores[0].chain_uuas)
        if by_language:
            group.dev_score.by_language = by_language
    return group


def _shares(rows: pd.DataFrame, column: str) -> Shares:
    shares: Shares = {}
    means = rows[column].astype(float).groupby([rows[PAIR], rows[CONDITION]], observed=True).mean()
    for (pair, condition), share in means.items():
        shares.setdefault(pair, {})[condition] = share
    return shares


def probe_warnings(
    groups: Sequence[ProbeGroup], origins: Mapping[str, ProbeOrigin]
) -> Iterator[str]:
    """Any group can undo a verdict, but only the first one's filter decides what is tested."""
    for group in groups:
        yield from (group.dev_score or DevScore()).warnings(group.title)
        for name in group.probes:
            if name in origins and origins[name].seen_stimuli:
                yield describe_seen(origins[name])
    first = groups[0]
    yield from (first.describe_seldom(pair) for pair in first.recovered if first.seldom_found(pair))
