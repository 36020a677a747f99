"""Claims about probe distance in words. `judge` words any other bare table here too."""

from collections.abc import Iterator
from functools import cached_property

from treeprobe._internal.design.columns import SQUARED_DISTANCE
from treeprobe._internal.findings.analyses import SiteAnalysis
from treeprobe._internal.findings.differences import ClaimResult, ControlResult, LabelledResult
from treeprobe._internal.findings.numbers import number
from treeprobe._internal.measures.distance.results import DistanceFits, published_difference
from treeprobe._internal.report.measure_wording import MeasureWording, digits_for, is_reliable

# By control: what it means to fail it.
FAILURES = {
    "filter": "It is not found if {other_rows} count.",
    "items": "It is not found once the items' own differences are allowed for.",
    "left_out": "It is not found if {unit} “{left_out}” is left out.",
    "pieces": "It is not found once the model's splitting of words into pieces is allowed for.",
    "placebo": "It is not reliably larger than for a control pair of words nearby.",
    "layer0": "It is not reliably larger than in the model's input, which sees no context.",
    "rotations": "Probes that point in random directions give as large a difference.",
    "untrained": "Models that were never trained give as large a difference.",
}
_LINKED = "the sentences where the probe finds the expected link"


class DistanceWording(MeasureWording):
    fits: DistanceFits

    @cached_property
    def _is_of_distance(self) -> bool:
        return all(each.response == SQUARED_DISTANCE for each in self.fits.main)

    @property
    def explanation(self) -> str:
        return self._is_of_distance * (
            "Probe distance is how far apart the model holds two words. A probe reads it from the "
            "model, and is trained so that words lie about 1 apart if a dependency tree links them."
        )

    @property
    def particulars(self) -> str:
        pairs = [f"“{each.first}” and “{each.second}”" for each in self.study.pairs.values()]
        return f"Here the two words are marked {pairs[0]}." if len(pairs) == 1 else ""

    @property
    def terms(self) -> list[str]:
        kept, rows = (sum(getattr(each, n) for each in self.fits.main) for n in ("kept", "rows"))
        if not self.study.filter or kept == rows:
            return []
        return [
            f"Each claim is tested on the {kept / rows:.0%} of sentences in which the probe links "
            "the two words as expected, and again on all sentences. The numbers are from the first "
            "test. Where the second disagrees, the claim says so."
        ]

    @property
    def general_warnings(self) -> list[str]:
        return self.fits.probe_warnings

    def row_noun(self, site: SiteAnalysis) -> str:
        return "sentence" if site.source else "row"

    def noun(self, site: SiteAnalysis) -> str:
        return "the distance" if self._is_of_distance else site.label

    def topic(self, site: SiteAnalysis) -> str:
        if not self._is_of_distance:
            return super().topic(site)
        if len(self.fits.main) == 1:
            return "the probe distance"
        if pair := self.study.pairs.get(site.site):
            return f"the probe distance from “{pair.first}” to “{pair.second}”"
        return f"the probe distance of {site.site}"

    def comparative(self, site: SiteAnalysis, sign: int) -> str:
        if self._is_of_distance:
            return "larger" if sign > 0 else "smaller"
        return super().comparative(site, sign)

    def finding(self, site: SiteAnalysis, row: ClaimResult) -> str:
        return f"{self._own_finding(site, row)} {self._published(site, row)}".strip()

    def _published(self, site: SiteAnalysis, row: ClaimResult) -> str:
        paper, is_first = self.study.published, site.site == self.fits.main[0].site
        if not paper or not is_first or row.weights:
            return ""
        if (size := published_difference(site.published_lines, row)) is None:
            return ""
        way = self.comparative(site, 1 if size > 0 else -1)
        return (
            f"In the published model, at these sentence lengths, {self.noun(site)} is {way} in "
            f"{self.label(row.condition)}, by {number(abs(size), digits_for(row))}."
        )

    def _own_finding(self, site: SiteAnalysis, row: ClaimResult) -> str:
        if row.reason != "depends on the filter" or not site.unfiltered_claims:
            return super().finding(site, row)
        kept, every = (
            self._on_its_own(site, each)
            for each in (row, site.unfiltered_claims[_place_of(row, site)])
        )
        return f"Two analyses disagree. In {_LINKED}, {kept}. In all sentences, {every}."

    def _on_its_own(self, site: SiteAnalysis, row: ClaimResult) -> str:
        if not row.is_testable:
            return "it cannot be tested"
        return self.size(site, row) + ", which could be chance" * (not is_reliable(row))

    def source(self, site: SiteAnalysis) -> str:
        if site.model and site.layer is not None:
            return f"Model: {site.model}, layer {site.layer}."
        return super().source(site)

    def failed_checks(self, site: SiteAnalysis, row: ClaimResult) -> list[str]:
        failures, other_rows = [], "all sentences" if self.study.filter else f"only {_LINKED}"
        for control in site.applied_controls:
            if not (own := control.rows[_place_of(row, site)]).holds:
                left_out = own.left_out if isinstance(own, ControlResult) else ""
                unit = control.title.removeprefix("Each ").removesuffix(" left out in turn")
                text = FAILURES[control.name].format(
                    other_rows=other_rows, unit=unit, left_out=left_out
                )
                cause = own.obstacle or (isinstance(own, ControlResult) and own.weakness)
                is_untested = cause and not control.is_null
                failures.append(
                    text.replace("is not found", "cannot be tested") if is_untested else text
                )
        return failures

    def by_other_source(self, site: SiteAnalysis) -> dict[str, list[LabelledResult]]:
        found: dict[str, list[LabelledResult]] = {}
        stages = set(self.study.checkpoints) - {site.model}  # they bear on no verdict
        for row in self.fits.robustness:
            if row.source != site.source and row.model not in stages:
                found.setdefault(row.source, []).append(row)
        return found

    def title_of(self, source: str) -> str:
        return next((own.title for own in self.fits.probe_groups if source in own.probes), source)

    def warnings(self, site: SiteAnalysis, row: ClaimResult) -> Iterator[str]:
        for group in self.fits.probe_groups[:1]:
            if group.seldom_found(site.site).keys() & row.all_weights:
                yield group.describe_seldom(site.site)
        yield from super().warnings(site, row)


def _place_of(row: ClaimResult, site: SiteAnalysis) -> int:
    return next(at for at, each in enumerate(site.claims) if each is row)
