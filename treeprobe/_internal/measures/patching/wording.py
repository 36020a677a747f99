"""Claims about patching in words. They say that the output shifts, and not what the model uses."""

from collections.abc import Iterator

from treeprobe._internal.findings.analyses import SiteAnalysis
from treeprobe._internal.findings.differences import ClaimResult
from treeprobe._internal.measures.patching import EFFECT
from treeprobe._internal.measures.patching.claims import ZERO
from treeprobe._internal.measures.patching.request import (
    DIRECTION,
    ISOTROPIC,
    PROBE,
    RANDOM,
    REST,
    SHAPED,
    WHOLE,
)
from treeprobe._internal.measures.patching.results import PatchingFits, RandomRank
from treeprobe._internal.measures.patching.sentences import AMONG_RANDOM, way_of
from treeprobe._internal.report.measure_wording import MeasureWording
from treeprobe._internal.running.warnings import counted, joined

_PARTS = {
    WHOLE: "the whole vector",
    PROBE: "the part of the vector that a syntactic probe reads",
    REST: "the rest of the vector",
    DIRECTION: "one direction that was learnt from other items",
    RANDOM: "a random part of that size",
}
_KINDS = {ISOTROPIC: "that point anywhere", SHAPED: "that follow how these sentences vary"}


class PatchingWording(MeasureWording):
    fits: PatchingFits

    @property
    def explanation(self) -> str:
        outcome = self.fits.outcome
        moved = "the odds of the next word" if outcome.startswith("odds") else f"the {outcome}"
        return (
            "At each of its layers, the model holds a word as a vector of numbers. Patching gives "
            "one word the vector that it has in another condition. The effect is how far that "
            f"moves {moved}."
        )

    @property
    def unit(self) -> str:
        return "bits" * (self.fits.unit == "bits")

    def row_noun(self, site: SiteAnalysis) -> str:
        return ""

    def regions(self, site: SiteAnalysis, row: ClaimResult) -> dict[str, list[str]]:
        sites = list(dict.fromkeys(each.site for each in self.fits.means))
        return dict.fromkeys(self.study.conditions, sites)

    def side(self, name: str) -> str:
        return _PARTS.get(name, name if name.startswith("layer ") else f"“{name}”")

    def effect(self, site: SiteAnalysis, row: ClaimResult) -> str:
        text = f"the effect of patching at {site.site}"
        return text + f": {row.condition} minus {row.baseline}" * (row.baseline != ZERO)

    def _grid(self, site: SiteAnalysis, row: ClaimResult) -> list[ClaimResult]:
        """All the cells that a claim stands for, if it is about several words or layers."""
        sides = row.condition, row.baseline, row.family
        same = [
            each
            for each in self.fits.claims
            if (each.result.condition, each.result.baseline, each.result.family) == sides
        ]
        grid = next((each.grid for each in same if each.patch == site.site), 0)
        return [each.result for each in same if grid and each.grid == grid]

    def prediction(self, site: SiteAnalysis, row: ClaimResult) -> str:
        where = "for some word and layer" if self._grid(site, row) else f"at {site.site}"
        first, second = self.side(row.condition), self.side(row.baseline)
        if row.baseline == ZERO:
            what = "" if row.condition == EFFECT else f" {first}"
            if row.sign:
                way = way_of(self.fits.outcome, row.sign)
                return f"Patching{what} shifts the output {way}, {where}."
            return f"Does patching{what} shift the output, {where}?"
        if not row.sign:
            return f"Does patching {first} do as much as patching {second}, {where}?"
        return f"Patching {first} {self._exceeds(row.sign)} than patching {second}, {where}."

    def _exceeds(self, sign: int) -> str:
        """A patch that does much may lower a surprisal or a distance, and so has a low effect."""
        if self.fits.outcome.startswith("odds"):
            return "does more" if sign > 0 else "does less"
        return f"has a {'higher' if sign > 0 else 'lower'} effect"

    def warnings(self, site: SiteAnalysis, row: ClaimResult) -> Iterator[str]:
        is_lowered = any((each.total.upper or 0) < 0 for each in self.fits.totals[:1])
        if row.sign and is_lowered and not self.fits.outcome.startswith("odds"):
            yield (
                f"Your first swap lowers the {self.fits.outcome}, so a patch that does much has a "
                "negative effect. Claims compare effects with their signs. For the opposite "
                "signs, exchange that swap's two conditions."
            )
        yield from super().warnings(site, row)

    def size(self, site: SiteAnalysis, row: ClaimResult) -> str:
        sign = 1 if (row.estimate or 0) >= 0 else -1
        if row.baseline == ZERO:
            text = f"the output shifts {way_of(self.fits.outcome, sign)}, by {self.amount(row)}"
        else:
            text = f"the first {self._exceeds(sign)}, by {self.amount(row)}"
        if not (cells := self._grid(site, row)):
            return text
        tested = counted(sum(cell.is_testable for cell in cells), "testable place")
        if not row.direction:
            return f"none of {tested} shows an effect. The closest is {site.site}, where {text}"
        same, opposite = (sum(c.direction == way * sign for c in cells) for way in (1, -1))
        return (
            f"{text}. That is at {site.site}, the largest of {counted(same, 'such effect')} in "
            f"{tested}" + f". The opposite holds in {opposite}" * bool(opposite)
        )

    def doubt(self, row: ClaimResult) -> str:
        if row.reason == AMONG_RANDOM:
            return "But too many single random parts do as much."
        return super().doubt(row)

    def _ranks(self, site: SiteAnalysis, row: ClaimResult) -> list[RandomRank]:
        sides = {row.condition, row.baseline}
        return [r for r in self.fits.ranks if r.patch == site.site and sides == {r.part, RANDOM}]

    def checks(self, site: SiteAnalysis, row: ClaimResult) -> str:
        if not (ranks := self._ranks(site, row)):
            return super().checks(site, row)
        counts = [f"{r.below} of {len(r.draws)} random parts {_KINDS[r.kind]}" for r in ranks]
        return f"It does more than {joined(counts)}."
