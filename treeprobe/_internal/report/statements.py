"""One claim in words, as the report, the summary and the terminal give it."""

from dataclasses import dataclass, field

from treeprobe._internal.findings.analyses import SiteAnalysis
from treeprobe._internal.findings.differences import ClaimResult
from treeprobe._internal.findings.thresholds import TIE
from treeprobe._internal.findings.verdict_model import Unit
from treeprobe._internal.report.measure_wording import MeasureWording
from treeprobe._internal.running.warnings import joined

LONGEST_TITLE = 120


@dataclass
class Statement:
    """One claim, under one measure and at one site."""

    wording: MeasureWording
    site: SiteAnalysis
    row: ClaimResult
    number: int = 0  # in the order that they are shown
    new_warnings: dict[int, str] = field(default_factory=dict)  # by number
    earlier_warnings: list[int] = field(default_factory=list)  # those that an earlier claim has

    @property
    def measure(self) -> str:
        return self.wording.measure.name

    @property
    def claim(self) -> str:
        return self.wording.label_claim(self.row)

    @property
    def title(self) -> str:
        """For a list, in which it must differ from the others."""
        where = self.wording.measure.at(self.site.site) if self.site.site else ""
        if len(self.claim) + len(where) > LONGEST_TITLE:
            where = self.measure
        claim = ", ".join(filter(None, [self.claim, where]))
        return f"{self.row.name} ({claim})" if self.row.name else claim

    @property
    def prediction(self) -> str:
        return self.wording.prediction(self.site, self.row)

    @property
    def verdict(self) -> str:
        return "They differ" if self.row.verdict == "differs" else self.row.verdict.capitalize()

    @property
    def finding(self) -> str:
        return self.wording.finding(self.site, self.row)

    @property
    def basis(self) -> str:
        own, site, row = self.wording, self.site, self.row
        parts = own.source(site), own.basis(site, row), own.elsewhere(site, row)
        return " ".join(filter(None, parts))

    @property
    def checks(self) -> str:
        return self.wording.checks(self.site, self.row)

    @property
    def failed_checks(self) -> list[str]:
        return self.wording.failed_checks(self.site, self.row)

    @property
    def repeated_warnings(self) -> str:
        numbers = list(map(str, sorted(self.earlier_warnings)))
        if len(numbers) == 1:
            return f"Warning {numbers[0]} applies here too."
        return f"Warnings {joined(numbers)} apply here too." * bool(numbers)

    @property
    def items_as_predicted(self) -> str:
        """Unless the test matches the rows in a way that the items' raw effects do not."""
        row, found = self.row, self.wording.fits.effects_of(self.site.site, self.row)
        is_matched = self.site.kept != self.site.rows or (
            row.distances[1:] and not row.scored_items
        )
        if not (row.sign and row.is_testable and found and found[0].by_unit) or is_matched:
            return ""
        name, effects = max(found[0].by_unit.items(), key=lambda each: len(each[1]))
        right = sum(effect * row.sign > TIE for effect in effects.values())
        unit = unit_called(name, self.site)
        return f"{right:,} of {len(effects):,} {unit.plural} go{'es' * (right == 1)} as predicted."


def unit_called(name: str, site: SiteAnalysis) -> Unit:
    units = site.derived.units if site.derived else []
    return next((unit for unit in units if unit.name == name), Unit(name=name, levels=0))
