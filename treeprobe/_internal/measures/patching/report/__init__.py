"""Patching's part of a report: maps of layers by words, shares of the total, random subspaces."""

from functools import cached_property
from typing import Any, cast

import pandas as pd

from treeprobe._internal.measures.patching.report.figures import map_figure, ranks_figure
from treeprobe._internal.measures.patching.report.item_maps import (
    packed_maps,
    patched_sentences,
    with_items,
)
from treeprobe._internal.measures.patching.request import RANDOM_KINDS
from treeprobe._internal.measures.patching.results import PatchingFits
from treeprobe._internal.measures.patching.sentences import KINDS, describe_total
from treeprobe._internal.records import replace
from treeprobe._internal.report.measure_report import MeasureReport, verdict_rows
from treeprobe._internal.report.page import Page
from treeprobe._internal.report.sections import Section
from treeprobe._internal.running.warnings import joined

MAP_CAPTION = (
    "Each cell is the effect of patching one word at one layer, as a plain mean over the items. A "
    "frame marks a cell in which a claim has found an effect. The total is the effect of swapping "
    "the whole sentence."
)


class PatchingReport(MeasureReport):
    kinds, map_caption = KINDS, MAP_CAPTION

    @property
    def found(self) -> PatchingFits:
        return cast(PatchingFits, self.fits)

    @cached_property
    def totals(self) -> dict[str, str]:
        """In words, by swap."""
        return {each.swap: describe_total(each, self.found) for each in self.found.totals}

    def draw(self, page: Page) -> None:
        for number, swap in enumerate(self.totals, start=1):
            name = "patching-map" + f"-{number}" * (number > 1)
            self.images[swap] = page.figure(name, map_figure(self.found, swap))
        if self.found.ranks:
            self.images["random"] = page.figure("patching-random", ranks_figure(self.found))
        self.export(page)

    def export(self, page: Page) -> None:
        found = self.found
        page.table(self.name, self.table[~self.table["part"].isin(RANDOM_KINDS)])
        page.table("patching_verdicts", verdict_rows(self.measure, found))
        page.table("patching_means", [each.plain() for each in found.means])
        page.table("patching_shares", [each.model_dump() for each in found.shares])
        page.table(
            "patching_random",
            [
                {"patch": own.patch, "kind": own.kind, "rank": own.rank, "draw": n, "effect": mean}
                for own in found.ranks
                for n, mean in enumerate(own.draws, start=1)
            ],
        )

    @property
    def lead_figure(self) -> tuple[str, str] | None:
        swap = next(iter(self.totals))
        which = f"{swap}: " if len(self.totals) > 1 else ""
        return self.images[swap], f"{which}{MAP_CAPTION} {self.totals[swap]}"

    def sentences(self) -> pd.DataFrame:
        return patched_sentences(self.table, list(self.units))

    def with_units(self, sentences: pd.DataFrame) -> pd.DataFrame:
        return with_items(sentences, self.table)

    def explored(self, sentences: pd.DataFrame) -> dict[str, Any]:
        source = {"name": self.found.model, "values": {}}
        return {"sources": [source], "maps": packed_maps(self.table, sentences, self.found.unit)}

    @property
    def software(self) -> dict[str, str]:
        return {name: own for name, own in self.found.origin.made_with.items() if name != "device"}

    @property
    def described(self) -> list[Section]:
        """With every cell of a grid, as they all count in its correction."""
        [section] = super().described
        claims = [each.result for each in self.found.claims if each.result.p is not None]
        sites = joined(list(dict.fromkeys(each.site for each in self.found.means)))
        return [replace(section, claims=claims, site=sites)]
