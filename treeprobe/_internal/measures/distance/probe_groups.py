"""Describes a study's kinds of probe, and says when one should not be trusted."""

from collections.abc import Iterator, Mapping, Sequence
from statistics import fmean

import pandas as pd

from treeprobe._internal.design.columns import CONDITION, HAS_LABEL, IN_MST, PAIR, PROBE
from treeprobe._internal.design.objectives import loss_label
from treeprobe._internal.findings.probes import ProbeGroup, Shares
from treeprobe._internal.findings.scores import DevScore
from treeprobe._internal.findings.thresholds import SELDOM
from treeprobe._internal.measures.distance.table import ProbeOrigin, describe_seen
from treeprobe._internal.running.warnings import joined


def describe_group(
    names: Sequence[str], table: pd.DataFrame, origins: Mapping[str, ProbeOrigin]
) -> ProbeGroup:
    rows, kind = table[table[PROBE].isin(names)], ProbeGroup(probes=list(names))
    if IN_MST in rows:
        kind.recovered = _shares(rows, IN_MST)
        kind.recovered_overall = rows.groupby(PAIR, sort=False)[IN_MST].mean().to_dict()
    if HAS_LABEL in rows:
        kind.labelled = _shares(rows.dropna(subset=HAS_LABEL), HAS_LABEL)
    if not (origin := origins.get(names[0])):
        return kind
    first, bank = rows.iloc[0], origin.treebank
    kind.place = f"{first.get('model', origin.encoding.model)}, layer {origin.encoding.layer}"
    kind.treebank, kind.has_added_source = bank.name if bank else "", bool(origin.added)
    parts = [f"rank {first['rank']}" if "rank" in first else "", kind.treebank or names[0]]
    kind.recipe = ", ".join(filter(None, [*parts, loss_label(origin.head_weight)]))
    scores = [score for name in names if name in origins and (score := origins[name].dev_score)]
    if found := [score.uuas for score in scores if score.uuas is not None]:
        kind.dev_score = DevScore(uuas=fmean(found), chain_uuas=scores[0].chain_uuas)
    return kind


def _shares(rows: pd.DataFrame, column: str) -> Shares:
    shares: Shares = {}
    means = rows[column].astype(float).groupby([rows[PAIR], rows[CONDITION]], observed=True).mean()
    for (pair, condition), share in means.items():
        shares.setdefault(pair, {})[condition] = share
    return shares


def probe_warnings(
    kinds: Sequence[ProbeGroup], origins: Mapping[str, ProbeOrigin]
) -> Iterator[str]:
    """Any kind can undo a verdict, but only the first one's filter decides what is tested."""
    for kind in kinds:
        yield from (kind.dev_score or DevScore()).warnings(kind.title)
        for name in kind.probes:
            if name in origins and origins[name].seen_stimuli:
                yield describe_seen(origins[name])
    for pair, shares in kinds[0].recovered.items():
        if seldom := [f"{share:.1%} of {name}" for name, share in shares.items() if share < SELDOM]:
            yield (
                f"The {'first ' * (len(kinds) > 1)}probe seldom finds the expected path"
                f"{f' of {pair}' * bool(pair)}: in {joined(seldom)}. A distance there may not be "
                "that of the dependency under study."
            )
