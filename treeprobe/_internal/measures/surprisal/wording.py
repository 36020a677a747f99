"""Claims about surprisal in words, with a suite's predictions among them."""

from functools import cached_property

from treeprobe._internal.design.columns import REGION_JOIN
from treeprobe._internal.design.contrasts import is_same_contrast, relation_of
from treeprobe._internal.design.predictions import Inequality
from treeprobe._internal.design.suites import SIDES
from treeprobe._internal.findings.analyses import SiteAnalysis
from treeprobe._internal.findings.differences import ClaimResult
from treeprobe._internal.measures.surprisal.results import SurprisalFits
from treeprobe._internal.report.measure_wording import MeasureWording, quoted_regions
from treeprobe._internal.running.warnings import joined


class SurprisalWording(MeasureWording):
    fits: SurprisalFits

    @property
    def explanation(self) -> str:
        return (
            "Surprisal is how unexpected some words are to the model, in bits. Each extra bit "
            "halves their probability."
        )

    @property
    def particulars(self) -> str:
        suite, sentences = self.fits.suite, []
        for name in (name for name, own in list(self.fits.origins.items())[:1] if own.is_masked):
            sentences.append(f"In {name} it is a pseudo-surprisal, as later words are seen too.")
        if suite:
            sentences.append(
                f"The sentences, their labels and the predictions are from the {suite.kind} "
                f"suite “{suite.name}”."
            )
        return " ".join(sentences)

    @cached_property
    def _sums(self) -> dict[str, Inequality]:
        """By site, the suite's predictions that compare one sum of regions with another."""
        claims = self.fits.suite.claims() if self.fits.suite else ()
        return {claim.site: sides for claim, sides in claims if sides}

    def regions(self, site: SiteAnalysis, row: ClaimResult) -> dict[str, list[str]]:
        if not (self.fits.suite and (sides := self._sums.get(site.site))):
            return super().regions(site, row)
        found: dict[str, list[str]] = {}
        for condition, number in sides.places:
            found.setdefault(condition, []).append(self.fits.suite.region_called(number))
        return found

    def prediction(self, site: SiteAnalysis, row: ClaimResult) -> str:
        if groups := self._groups(site):
            conditions: dict[str, list[str]] = {}
            for name, own in self.regions(site, row).items():
                conditions.setdefault(quoted_regions(REGION_JOIN.join(own)), []).append(
                    self.label(name)
                )
            where = ", and over ".join(
                f"{own} in {joined(names)}" for own, names in conditions.items()
            )
            relation = (
                f"{self.comparative(site, row.sign)} in {groups[0]} than"
                if row.sign
                else f"the same in {groups[0]} as"
            )
            return f"Surprisal is {relation} in {groups[1]}. It is summed over {where}."
        if sides := self._sums.get(site.site):
            first, second = (self._sum_in_words(sides, sign) for sign in (1, -1))
            relation = f"{self.comparative(site, row.sign)} than" if row.sign else "equal to"
            return (
                f"One sum of surprisals is {relation} another. The first is {first}. The second "
                f"is {second}."
            )
        is_equality = not row.sign and any(
            claim.site == site.site and is_same_contrast(claim.weights, row.all_weights)
            for claim, _ in (self.fits.suite.claims() if self.fits.suite else ())
        )
        return super().prediction(site, row) + " The suite predicts no difference." * is_equality

    def _groups(self, site: SiteAnalysis) -> list[str]:
        """The conditions of each sum, if it is a plain one and no condition is in both."""
        if not (sides := self._sums.get(site.site)):
            return []
        difference = sides.left.plus(sides.right, -1)
        first, second = (
            dict.fromkeys(
                name for (name, _), weight in difference.weights.items() if weight == sign
            )
            for sign in (1, -1)
        )
        is_plain = not difference.constant and {*difference.weights.values()} == {1, -1}
        if not is_plain or first.keys() & second:
            return []
        return [" plus ".join(map(self.label, names)) for names in (first, second)]

    def label_claim(self, row: ClaimResult) -> str:
        if row.condition == SIDES[0]:
            return f"one sum of regions {relation_of(row.sign)} another"
        return super().label_claim(row)

    def effect(self, site: SiteAnalysis, row: ClaimResult) -> str:
        if groups := self._groups(site):
            return f"the total in {groups[0]}, minus that in {groups[1]}"
        is_of_sums = site.site in self._sums
        return "the first sum minus the second" if is_of_sums else super().effect(site, row)

    def _sum_in_words(self, sides: Inequality, sign: int) -> str:
        """With the terms that are taken away moved to the other side."""
        assert self.fits.suite
        difference, regions = sides.left.plus(sides.right, -1), dict[tuple[str, float], list[str]]()
        for (condition, number), weight in difference.weights.items():
            if weight * sign > 0:
                name = self.fits.suite.region_called(number)
                regions.setdefault((condition, abs(weight)), []).append(name)
        terms = [
            f"{weight:g} times " * (weight != 1)
            + f"{quoted_regions(REGION_JOIN.join(names))} in {self.label(condition)}"
            for (condition, weight), names in regions.items()
        ]
        terms += [f"{abs(difference.constant):g} bits"] * (difference.constant * sign > 0)
        return ", plus ".join(terms) or "0"

    def size(self, site: SiteAnalysis, row: ClaimResult) -> str:
        if row.condition != SIDES[0] or site.site not in self._sums:
            return super().size(site, row)
        comparative = self.comparative(site, 1 if (row.estimate or 0) >= 0 else -1)
        if groups := self._groups(site):
            return f"the total is {comparative} in {groups[0]}, by {self.amount(row)}"
        return f"the first sum is {comparative}, by {self.amount(row)}"

    def basis(self, site: SiteAnalysis, row: ClaimResult) -> str:
        if site.site in self._sums:  # its rows are sums, and not sentences
            return f"The estimate rests on {row.rests_on}." * bool(row.rests_on)
        return super().basis(site, row)
