"""How a measure's claims are put into words. A measure's `wording.py` may change any of them.

The report, the summary and the terminal all use it, so it loads neither pandas nor Matplotlib.
"""

import math
import re
from collections.abc import Iterator

from treeprobe._internal.design.columns import PAIR, REGION_JOIN, WHOLE_SENTENCE
from treeprobe._internal.design.contrasts import relation_of
from treeprobe._internal.design.measure import Measure
from treeprobe._internal.design.plans import StudyOutline
from treeprobe._internal.findings.analyses import SiteAnalysis
from treeprobe._internal.findings.differences import ClaimResult, LabelledResult
from treeprobe._internal.findings.fits import MeasureFits
from treeprobe._internal.findings.numbers import number
from treeprobe._internal.findings.thresholds import LEVEL
from treeprobe._internal.report.verdict_sentences import OBSTACLES
from treeprobe._internal.report.wording import level_of, upper_first
from treeprobe._internal.running.warnings import counted, joined

MOST_DIGITS = 6
MOST_NAMED_SOURCES = 2
_DIFFERENCE = re.compile(r"\(([^()]+) - ([^()]+)\)( in .+)?")


class MeasureWording:
    """In each method, `row` is a claim's result, and `site` the analysis that it belongs to."""

    def __init__(self, measure: Measure, study: StudyOutline, fits: MeasureFits) -> None:
        self.measure, self.study, self.fits = measure, study, fits
        self.label = study.figures.label

    @property
    def explanation(self) -> str:
        """What the measure is, for a reader who has not met it."""
        return ""

    @property
    def terms(self) -> list[str]:
        """Any more that a reader must know to weigh its verdicts."""
        return []

    @property
    def particulars(self) -> str:
        """What this study adds to the `explanation`."""
        return ""

    @property
    def unit(self) -> str:
        return self.measure.unit

    @property
    def general_warnings(self) -> list[str]:
        """Any that touch all of its claims, or that `warnings` sets beside some."""
        return []

    def row_noun(self, site: SiteAnalysis) -> str:
        """What a row of its table is; or nothing, if their number would mislead."""
        return "sentence"

    def regions(self, site: SiteAnalysis, row: ClaimResult) -> dict[str, list[str]]:
        """By condition, the marked words or regions that a claim is about."""
        pair = self.study.pairs.get(site.site) if self.measure.site == PAIR else None
        return {
            name: list(pair.words) if pair else site.site.split(REGION_JOIN)
            for name in row.all_weights
        }

    def noun(self, site: SiteAnalysis) -> str:
        """What is larger or smaller."""
        return self.measure.label if site.label == self.measure.label_with_unit else site.label

    def topic(self, site: SiteAnalysis) -> str:
        """The same, with where it is measured."""
        if site.site in ("", WHOLE_SENTENCE):
            return self.noun(site) + " over the whole sentence" * bool(site.site)
        return f"{self.noun(site)} at {quoted_regions(site.site)}"

    def comparative(self, site: SiteAnalysis, sign: int) -> str:
        return "higher" if sign > 0 else "lower"

    def prediction(self, site: SiteAnalysis, row: ClaimResult) -> str:
        topic = self.topic(site)
        if changes := _changes(row):
            first, second = (
                f"from {self.side(start)} to {self.side(end)}{self.label(where)}"
                for end, start, where in changes
            )
            if not row.sign:
                return f"Does {topic} change as much {first} as {second}?"
            more, less = ("rises", "falls")[:: row.sign]
            return f"{upper_first(topic)} {more} more, or {less} less, {first} than {second}."
        first, second = self.side(row.condition), self.side(row.baseline)
        if not row.sign:
            return f"Does {topic} differ between {first} and {second}?"
        comparative = self.comparative(site, row.sign)
        return f"{upper_first(topic)} is {comparative} in {first} than in {second}."

    def label_claim(self, row: ClaimResult) -> str:
        return f"{self.label(row.condition)} {relation_of(row.sign)} {self.label(row.baseline)}"

    def effect(self, site: SiteAnalysis, row: ClaimResult) -> str:
        """What an item's own effect is."""
        first, second = self.label(row.condition), self.label(row.baseline)
        return f"{self.topic(site)}: {first} minus {second}"

    def side(self, name: str) -> str:
        """Of a claim. A difference of differences stays as it was written."""
        if name in self.study.conditions or " - " in name or " + " not in name:
            return self.label(name)
        return joined([self.label(each) for each in name.strip("()").split(" + ")]) + " together"

    def finding(self, site: SiteAnalysis, row: ClaimResult) -> str:
        if not row.is_testable:
            return f"It cannot be tested, as {OBSTACLES.get(row.obstacle, row.weakness)}."
        size = self.size(site, row)
        if row.direction:
            lead = {"supported": "As predicted, ", "contradicted": "The opposite was found: "}
            return upper_first(f"{lead.get(row.verdict, '')}{size}.")
        if row.reason == "negligible":
            least = f"{row.smallest_effect:.3g}"
            return f"Any difference is under {least}, the least that would matter: {size}."
        if row.reason.startswith("depends"):
            rivals = row.disagreement.partition(" under ")[2]
            return f"It {row.reason}. Here {size}. But the opposite is found under {rivals}."
        against = ", against the prediction," * (row.sign * _shown_sign(row) < 0)
        return f"The data cannot tell. In this sample{against} {size}. {self.doubt(row)}"

    def doubt(self, row: ClaimResult) -> str:
        """Why the data cannot tell."""
        if not row.detectable:
            return "That could be chance."
        least = self._with_unit(row.detectable, row)
        return f"That could be chance. Only about {least} or more would be reliably detected."

    def size(self, site: SiteAnalysis, row: ClaimResult) -> str:
        """Which way the estimate goes and how far, with its interval."""
        if not (changes := _changes(row)):
            if not _shown_sign(row):
                return f"the difference is {self.amount(row)}"
            way, other = (self.comparative(site, sign * _shown_sign(row)) for sign in (1, -1))
            amount = self.amount(row, way, other)
            return f"{self.noun(site)} is {way} in {self.side(row.condition)}, by {amount}"
        means = {m.condition: m.mean for m in site.derived.means} if site.derived else {}
        steps = [means[a] - means[b] for a, b, _ in changes if {a, b} <= means.keys()]
        digits = digits_for(row)
        # The means do not give the estimate where the test matches the rows in some way.
        if len(steps) == 2 and abs(steps[0] - steps[1] - (row.estimate or 0)) < 10**-digits:
            first, second = (
                f"{'rises' if step >= 0 else 'falls'} by {self._with_unit(abs(step), row)}"
                if round(step, digits)
                else "hardly changes"
                for step in steps
            )
            return (
                f"{self.noun(site)} {first} in the first case, and {second} in the second. Those "
                f"differ by {self.amount(row)}"
            )
        way = (
            "rises more, or falls less,"
            if (row.estimate or 0) >= 0
            else "falls more, or rises less,"
        )
        return f"{self.noun(site)} {way} in the first case, by {self.amount(row)}"

    def amount(self, row: ClaimResult, way: str = "this way", other: str = "the other way") -> str:
        """Without the estimate's sign, which the words before it give."""
        sign, digits = -1 if (row.estimate or 0) < 0 else 1, digits_for(row)
        lower, upper = sorted(sign * (end or 0) for end in row.shown_interval[1:])
        ends = f"{number(lower, digits)} to {number(upper, digits)}"
        if lower < 0 and _shown_sign(row):
            ends = f"from {number(upper, digits)} {way} to {number(-lower, digits)} {other}"
        return f"{self._with_unit(abs(row.estimate or 0), row)} ({level_of(row)} interval {ends})"

    def brief_amount(self, row: ClaimResult) -> str:
        margin = (row.shown_interval[2] or 0) - (row.estimate or 0)
        return f"{number(abs(row.estimate or 0), digits_for(row))} ± {self._with_unit(margin, row)}"

    def _with_unit(self, size: float, row: ClaimResult) -> str:
        return f"{number(size, digits_for(row))} {self.unit}".strip()

    def source(self, site: SiteAnalysis) -> str:
        """The model that the verdict is about, as a sentence."""
        return f"{self.measure.source.capitalize()}: {site.source}." * bool(site.source)

    def basis(self, site: SiteAnalysis, row: ClaimResult) -> str:
        """What the estimate rests on."""
        own, other, rows = row.condition_rows, row.baseline_rows, ""
        if (noun := self.row_noun(site)) and own and other:
            rows = counted(own + other, noun)
            if own != other and not row.weights:
                rows = (
                    f"{counted(own, noun)} of {self.label(row.condition)} and {other:,} "
                    f"of {self.label(row.baseline)}"
                )
        units = "" if row.obstacle else row.rests_on.replace(" frames", " combinations of those")
        text = ", from ".join(filter(None, [rows, units]))
        return f"The estimate rests on {text}." * bool(text)

    def failed_checks(self, site: SiteAnalysis, row: ClaimResult) -> list[str]:
        """Each as a sentence."""
        return []

    def checks(self, site: SiteAnalysis, row: ClaimResult) -> str:
        if not row.controls or not row.is_testable:
            return ""
        if not row.direction and not row.survives:
            return "There is no clear difference to check, so no check is passed."
        subject = {
            "contradicted": "The opposite effect",
            "undecided": "With no clear difference, it",
        }
        passed = {0: "none of", row.controls: "all"}.get(row.survives, f"{row.survives} of")
        text = f"passes {passed} {counted(row.controls, 'check')}"
        if row.controls == 1:
            text = f"{'passes' if row.survives else 'fails'} its one check"
        return f"{subject.get(row.verdict, 'The effect')} {text}."

    def elsewhere(self, site: SiteAnalysis, row: ClaimResult) -> str:
        """The verdicts that other models or probes give."""
        key = site.site, row.condition, row.baseline
        verdicts = [
            (source, each.verdict)
            for source, rows in self.by_other_source(site).items()
            for each in rows
            if (each.site, each.condition, each.baseline) == key
        ]
        said = {"differs": "they differ"}
        if len(verdicts) <= MOST_NAMED_SOURCES and self.measure.source == "model":
            return " ".join(
                f"The verdict is the same in {name}."
                if own == row.verdict
                else f"But in {name}, {said.get(own, f'it is {own}')}."
                for name, own in verdicts
            )
        kinds = [own for _, own in verdicts]
        others = counted(len(kinds), f"other {self.measure.source}")
        if set(kinds) <= {row.verdict}:
            return f"The verdict is the same with {others}." * bool(kinds)
        counts = [f"{said.get(own, own)} with {kinds.count(own)}" for own in dict.fromkeys(kinds)]
        named = [f"{said.get(own, own)} with {self.title_of(name)}" for name, own in verdicts]
        found = "; ".join(named) if len(named) <= MOST_NAMED_SOURCES else joined(counts)
        return f"It was also tested with {others}: {found}."

    def title_of(self, source: str) -> str:
        return source

    def by_other_source(self, site: SiteAnalysis) -> dict[str, list[LabelledResult]]:
        return {name: rows for name, rows in self.fits.by_source.items() if name != site.source}

    def warnings(self, site: SiteAnalysis, row: ClaimResult) -> Iterator[str]:
        yield from row.cautions
        yield from site.notes
        yield from site.derived.notes if site.derived else ()


def digits_for(row: ClaimResult) -> int:
    """So that the interval's half-width has two significant ones."""
    _, lower, upper = row.shown_interval
    if not (margin := ((upper or 0) - (lower or 0)) / 2) > 0 or math.isinf(margin):
        return 2
    return min(MOST_DIGITS, max(0, 1 - math.floor(math.log10(margin))))


def _shown_sign(row: ClaimResult) -> int:
    """0 for an estimate that is shown as 0."""
    shown = round(row.estimate or 0, digits_for(row))
    return (shown > 0) - (shown < 0)


def is_reliable(row: ClaimResult) -> bool:
    """By its own test, whatever undid its verdict."""
    return row.is_testable and row.p_holm is not None and row.p_holm < LEVEL


def quoted_regions(site: str) -> str:
    return joined([f"“{name}”" for name in site.split(REGION_JOIN)])


def _changes(row: ClaimResult) -> list[tuple[str, str, str]]:
    """For each side of (A - B) > (C - D): its two names, and any level that it lies within."""
    found = [_DIFFERENCE.fullmatch(side) for side in (row.condition, row.baseline)]
    sides = [(m[1], m[2], m[3] or "") for m in found if m and m[0].count(" - ") == 1]
    return sides if row.weights and len(sides) == 2 else []
