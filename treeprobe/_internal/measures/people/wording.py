"""Claims about people's responses in words."""

from collections.abc import Iterator

from treeprobe._internal.findings.analyses import SiteAnalysis
from treeprobe._internal.findings.differences import ClaimResult
from treeprobe._internal.measures.people.results import PeopleFits
from treeprobe._internal.report.measure_wording import MeasureWording


class PeopleWording(MeasureWording):
    fits: PeopleFits

    @property
    def terms(self) -> list[str]:
        return [
            "People's data does not say who gave each response. So the verdicts allow for "
            "variation among items, and not among people."
        ] * (not self.fits.participants)

    def row_noun(self, site: SiteAnalysis) -> str:
        return "" if self.fits.origin.effects else "response"

    def noun(self, site: SiteAnalysis) -> str:
        return f"people's {site.label}"

    def effect(self, site: SiteAnalysis, row: ClaimResult) -> str:
        baselines = ", once each participant's baseline is taken out" * bool(self.fits.participants)
        return super().effect(site, row) + baselines

    def source(self, site: SiteAnalysis) -> str:
        return ""

    def warnings(self, site: SiteAnalysis, row: ClaimResult) -> Iterator[str]:
        yield from super().warnings(site, row)
        yield from self.fits.origin.warnings
