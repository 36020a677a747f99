"""Each item's score at a place, from a table of effects. Both directions of a swap give one."""

from collections.abc import Mapping, Sequence

import pandas as pd

from treeprobe._internal.design.columns import CONDITION
from treeprobe._internal.design.plans import AnalysisPlan
from treeprobe._internal.design.suites import ITEM
from treeprobe._internal.errors import TreeprobeError
from treeprobe._internal.inference.units import FEWEST_WORDS, levels_of
from treeprobe._internal.inference.word_units import recurs
from treeprobe._internal.measures.patching import EFFECT
from treeprobe._internal.measures.patching.claims import Grid, Place, swap_name
from treeprobe._internal.measures.patching.request import RANDOM_KINDS, WHOLE, Swap
from treeprobe._internal.measures.patching.results import MeanEffect
from treeprobe._internal.measures.patching.table import (
    COLUMNS,
    MODEL,
    OUTCOME,
    REVERSED,
    SHARED_WORDS,
    SITE_WORDS,
    SWAP,
)

_PLURALS = "sets of manipulated words", "sets of outcome words", "words before the outcome"


class ItemScores:
    def __init__(self, table: pd.DataFrame, plan: AnalysisPlan) -> None:
        self._table, self.model, self.outcome = table, table[MODEL].iloc[0], table[OUTCOME].iloc[0]
        self.has_odds = self.outcome.startswith("odds")
        self._usual = table[~table["part"].isin(RANDOM_KINDS)]
        self._by_place = table.groupby(["site", "layer", "part"], sort=False).indices
        if self._usual.empty:
            raise TreeprobeError("The table has only random subspaces. Patch another part too.")
        sites, layers, parts = (self._usual[n].unique().tolist() for n in ("site", "layer", "part"))
        self.grid = Grid(sites, sorted(layers), parts, _swaps_in(table, self.has_odds))
        own = [n for n in table if n not in COLUMNS or n in (ITEM, *SHARED_WORDS)]
        self._items = _of_items(table[own].drop_duplicates())
        # A template's slots already stand for its words.
        words = [n for n in SHARED_WORDS if n in table and not plan.slots]
        counts = {n: self._items[n].nunique() for n in words if recurs(self._items[n])}
        labels = {n: f"different {each}" for n, each in zip(SHARED_WORDS, _PLURALS, strict=True)}
        shared = [name for name, count in counts.items() if count >= FEWEST_WORDS]
        self._items = self._items.drop(columns=list({*SHARED_WORDS} - {*shared}), errors="ignore")
        self.units = list(
            dict.fromkeys([ITEM, *(n for n in plan.units if n in self._items), *shared])
        )
        self.unit_labels = labels | plan.unit_labels
        self.cautions = [
            f"The items have only 2 {labels[name]}. That is too few to generalise over, so the "
            "result is about those words and no others. To say more, add other words."
            for name in counts
            if name not in shared
        ]

    def at(self, place: Place, column: str = EFFECT) -> pd.Series:
        scores = self.by_item(self._rows_at(place), place.swaps, column)
        return -scores if place.is_turned and not self.has_odds else scores

    def _rows_at(self, place: Place) -> pd.DataFrame:
        return self._table.iloc[self._by_place.get(place[:3], [])]

    def by_item(self, rows: pd.DataFrame, swaps: Sequence[Swap], column: str) -> pd.Series:
        return self._signed(rows, swaps, column).groupby(rows[ITEM], sort=False).mean().dropna()

    def _signed(self, rows: pd.DataFrame, swaps: Sequence[Swap], column: str) -> pd.Series:
        """NaN for other swaps. The odds are always those of the source's continuation, but a
        surprisal or a distance moves the other way when a swap is reversed."""
        signs = pd.Series(float("nan"), rows.index)
        for (base, source), sign in zip(swaps, (1, 1 if self.has_odds else -1), strict=False):
            signs[(rows["base"] == base) & (rows["source"] == source)] = sign
        return rows[column] * signs

    def of_swaps(self, swaps: Sequence[Swap]) -> pd.DataFrame:
        """One row for each item and swap."""
        rows = self._usual.drop_duplicates([ITEM, *SWAP])
        return rows[pd.MultiIndex.from_frame(rows[SWAP]).isin(swaps)]

    def rank_of(self, part: str) -> int:
        return int(self._usual.loc[self._usual["part"] == part, "rank"].iloc[0])

    def random(self, place: Place) -> dict[str, pd.DataFrame]:
        """For each kind, the scores (items, draws) of the subspaces that match the place's own."""
        found = {}
        for kind in RANDOM_KINDS:
            rows = self._rows_at(place._replace(part=kind))
            if rows.empty or (rows := rows[rows["rank"] == self.rank_of(place.part)]).empty:
                raise TreeprobeError(
                    f"The table has no random subspaces to match the part '{place.part}' at "
                    f"{place.site}, layer {place.layer}. Patch with "
                    f"part=['{place.part}', 'random']."
                )
            values = self._signed(rows, place.swaps, EFFECT)
            found[kind] = values.groupby([rows[ITEM], rows["draw"]]).mean().dropna().unstack()
        return found

    def rows(self, scores: Mapping[str, pd.Series]) -> pd.DataFrame:
        """As the tests take them: each of the `scores` is a condition."""
        rows = pd.concat(scores, names=[CONDITION, ITEM]).rename(EFFECT).reset_index()
        rows[CONDITION] = pd.Categorical(rows[CONDITION], list(scores))
        return rows.merge(self._items, on=ITEM, how="left")

    def name_of(self, place: Place) -> str:
        words = [
            place.site,
            f"layer {place.layer}",
            *[f"part {place.part}"] * (place.part != WHOLE),
        ]
        is_usual = [place.swaps] == self.grid.both_ways
        words += [swap_name(place.swaps)] * (not is_usual)
        return ", ".join(words + ["sign turned"] * (place.is_turned and not self.has_odds))

    def means(self) -> list[MeanEffect]:
        rows = self._usual
        keys = [rows[name] for name in ("part", "layer", "site")]
        return [
            MeanEffect(swap=swap_name(swaps), part=part, layer=layer, site=site, effect=mean)
            for swaps in self.grid.both_ways
            for means in [self._signed(rows, swaps, EFFECT).groupby(keys, sort=False).mean()]
            for (part, layer, site), mean in means.dropna().items()
        ]

    def examples(self) -> dict[str, dict[str, str]]:
        found = {}
        for swaps in self.grid.both_ways if SITE_WORDS in self._usual else ():
            rows = self._usual[(self._usual[SWAP] == swaps[0]).all(axis=1)]
            rows = rows[rows[ITEM] == rows[ITEM].iloc[0]]
            found[swap_name(swaps)] = dict(zip(rows["site"], rows[SITE_WORDS], strict=True))
        return found


def _swaps_in(table: pd.DataFrame, has_odds: bool) -> list[Swap]:
    """Each before its reverse, whatever the order of the rows."""
    rows = table[[*SWAP, REVERSED]].drop_duplicates().sort_values(REVERSED, kind="stable")
    listed = list(rows.itertuples(index=False, name=None))
    for base, source, is_reversed in () if has_odds else listed:
        if base != source and (source, base, is_reversed) in listed:
            raise TreeprobeError(
                f"The table swaps {base} and {source} both ways, and does not say which way gives "
                f"the effect its sign. Set '{REVERSED}' to True in the rows of the other way."
            )
    return list(dict.fromkeys((base, source) for base, source, _ in listed))


def _of_items(rows: pd.DataFrame) -> pd.DataFrame:
    """One row for each item. Words that differ between its swaps are taken together."""
    is_constant = {n: levels_of(rows, [ITEM, n]) == levels_of(rows, [ITEM]) for n in rows}
    items = rows.drop_duplicates(ITEM)[[name for name in rows if is_constant[name]]]
    for name in (name for name in SHARED_WORDS if name in rows and name not in items):
        words = rows[name].fillna("").groupby(rows[ITEM]).agg(lambda own: "; ".join(sorted({*own})))
        items = items.assign(**{name: items[ITEM].map(words)})
    return items
