"""A study's claims in words: what was asked, what came out, and how far to trust it."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from treeprobe._internal.design.contrasts import is_same_contrast
from treeprobe._internal.design.measure import Measure
from treeprobe._internal.design.plans import StudyOutline
from treeprobe._internal.findings.analyses import SiteAnalysis
from treeprobe._internal.findings.design_check import DesignCheck, Problem
from treeprobe._internal.findings.differences import ClaimResult, Verdict
from treeprobe._internal.findings.fits import Fits
from treeprobe._internal.findings.thresholds import LEVEL, TIE
from treeprobe._internal.findings.verdict_model import Unit
from treeprobe._internal.report.measure_wording import MeasureWording, quoted_regions
from treeprobe._internal.report.wording import upper_first
from treeprobe._internal.running.warnings import counted, joined

VERDICTS: tuple[Verdict, ...] = "supported", "contradicted", "differs", "undecided"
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


@dataclass
class Answer:
    """One contrast. If several measures test it, it has a statement for each."""

    statements: list[Statement]

    @property
    def name(self) -> str:
        """The user's, if the statements do not have several."""
        names = {each.row.name for each in self.statements} - {""}
        return names.pop() if len(names) == 1 else ""

    @property
    def agreement(self) -> str:
        """Whether the measures agree. Where they test the same regions, it is about those."""
        measures = {each.measure for each in self.statements}
        if len(measures) < 2:
            return ""
        by_site: dict[str, list[Statement]] = {}
        for each in self.statements:
            by_site.setdefault(each.site.site, []).append(each)
        shared = {s: own for s, own in by_site.items() if {e.measure for e in own} == measures}
        if not shared or len(by_site) == 1:
            return f"On this contrast, {_agreement(self.statements)}."
        return " ".join(f"At {quoted_regions(s)}, {_agreement(own)}." for s, own in shared.items())


class Answers:
    most_unfolded = 8  # of the `answers`, on a page

    def __init__(
        self, study: StudyOutline, design: DesignCheck, fits: Fits, measures: Sequence[Measure]
    ) -> None:
        self.wordings = [
            each.part("wording", MeasureWording)(each, study, fits.measures[each.name])
            for each in measures
        ]
        every = [
            Statement(own, site, row)
            for own in self.wordings
            for site in own.fits.main
            for row in site.claims
        ]
        # What the user predicted comes before what is tested unasked.
        self.answers = sorted(
            _grouped(every), key=lambda a: not any(s.row.sign for s in a.statements)
        )
        self.statements = [each for answer in self.answers for each in answer.statements]
        self.placed: set[str] = set()  # the warnings that stand beside a claim, as jobs gave them
        self._numbers: dict[str, int] = {}
        for number, each in enumerate(self.statements, start=1):
            each.number = number
            self._add_warnings(each, design)
        general = [own["message"] for own in design.problems if "about_text" in own]
        general += [text for own in self.wordings for text in own.general_warnings]
        self.general_warnings = [text for text in dict.fromkeys(general) if text not in self.placed]

    def _add_warnings(self, statement: Statement, design: DesignCheck) -> None:
        warnings = {
            text: text for text in statement.wording.warnings(statement.site, statement.row)
        }
        for problem in design.problems:
            if any(
                statement.row.all_weights.keys() >= {*own} for own in problem.get("between", ())
            ):
                warnings[problem["message"]] = _describe_nested(problem, statement.site)
        self.placed.update(warnings)
        for text in warnings.values():
            if text in self._numbers:
                statement.earlier_warnings.append(self._numbers[text])
            else:
                self._numbers[text] = len(self._numbers) + 1
                statement.new_warnings[self._numbers[text]] = text

    @property
    def outcome(self) -> str:
        """How many of the predictions got each verdict; with none, of the comparisons."""
        predicted = Counter(each.row.verdict for each in self.statements if each.row.sign)
        every = Counter(each.row.verdict for each in self.statements)
        tally = _tally(predicted, "prediction") or _tally(every, "comparison")
        return tally or "The study compares no conditions."

    @property
    def unpredicted(self) -> str:
        """The comparisons that the `outcome` leaves out."""
        count = sum(not each.row.sign for each in self.statements)
        text = f"{counted(count, 'comparison')} with no predicted direction"
        return f"The study also has {text}." * (0 < count < len(self.statements))

    @property
    def models(self) -> str:
        """Those that the verdicts are about."""
        sites = (site for own in self.wordings if own.measure.is_computed for site in own.fits.main)
        names = list(dict.fromkeys(site.model for site in sites if site.model))
        return f"The model{'s are' if names[1:] else ' is'} {joined(names)}." * bool(names)

    @property
    def checks_passed(self) -> str:
        """How the differences that were found fare under their checks, measure by measure."""
        found = [each for each in self.statements if each.row.direction]
        sentences, unchecked = [], dict.fromkeys(s.measure for s in found if not s.row.controls)
        for name in dict.fromkeys(each.measure for each in found if each.row.controls):
            rows = [each.row for each in found if each.measure == name]
            failing = sum(row.survives < row.controls for row in rows)
            where = f" in {name}" * (len(self.wordings) > 1)
            every = f"{'each' if rows[1:] else 'the'} difference found{where}"
            if not failing:
                sentences.append(f"{upper_first(every)} passes all its checks.")
                continue
            some = (
                every
                if failing == len(rows)
                else f"{failing} of the {len(rows)} differences{where}"
            )
            fails = "fails" if some == every or failing == 1 else "fail"
            sentences.append(
                f"Be careful: {some} {fails} at least one check, and may have another cause."
            )
        if unchecked:
            where = f" in {joined(list(unchecked))}" * bool(sentences)
            sentences.append(
                f"What was found{where} is unlikely to be chance, but has no further checks."
            )
        return " ".join(sentences)

    @property
    def trust(self) -> str:
        count = len(self._numbers) + len(self.general_warnings)
        warned = f"Read the {'warning' if count == 1 else f'{count} warnings'} below."
        undecided = any(
            s.row.verdict == "undecided" and s.row.reason != "negligible" for s in self.statements
        )
        sentences = [
            self.checks_passed or "No difference is established." * bool(self.statements),
            "“Undecided” does not mean that there is no difference." * undecided,
            warned if count else "There are no warnings.",
        ]
        return " ".join(filter(None, sentences))

    @property
    def terms(self) -> list[str]:
        """Explains those that the statements use."""
        rows = [each.row for each in self.statements]
        sentences = ["An interval is a confidence interval: the sizes that fit the data."]
        if any(row.shown_interval[0] > 1 - LEVEL for row in rows):
            sentences.append("Its level is above 95% where it allows for testing several claims.")
        if any(row.controls for row in rows):
            sentences.append("A difference passes a check if one rival explanation is ruled out.")
        return sentences + [text for own in self.wordings for text in own.terms]

    @property
    def marks(self) -> set[str]:
        """The marked words and regions that some claim is about."""
        regions = (s.wording.regions(s.site, s.row).values() for s in self.statements)
        return {name for own in regions for names in own for name in names}

    @property
    def listed(self) -> list[Statement]:
        """The named claims, if there are too many for a first screen to show in full."""
        named = [each for each in self.statements if each.row.name]
        names = {(each.row.name, each.measure) for each in named}
        is_mixed = len({each.row.verdict for each in named}) > 1
        return named if is_mixed and 2 < len(named) == len(names) <= self.most_unfolded else []


def unit_called(name: str, site: SiteAnalysis) -> Unit:
    units = site.derived.units if site.derived else []
    return next((unit for unit in units if unit.name == name), Unit(name=name, levels=0))


def _grouped(statements: Sequence[Statement]) -> Iterator[Answer]:
    """Those of one contrast go together, if they are of more than one measure."""
    groups: list[list[Statement]] = []
    for each in statements:
        same = (g for g in groups if is_same_contrast(g[0].row.all_weights, each.row.all_weights))
        if group := next(same, None):
            group.append(each)
        else:
            groups.append([each])
    for group in groups:
        if len({each.measure for each in group}) > 1:
            yield Answer(sorted(group, key=lambda each: not each.row.sign))
        else:
            yield from (Answer([each]) for each in group)


def _agreement(statements: Sequence[Statement]) -> str:
    decided = [each for each in statements if each.row.direction]
    deciding = list(dict.fromkeys(each.measure for each in decided))
    if not decided:
        return "no measure settles it"
    if len(deciding) == 1:
        return f"a difference is found only in {deciding[0]}, which need not be a disagreement"
    first, is_predicted = statements[0].row.all_weights, all(each.row.sign for each in decided)
    outcomes = {
        (
            s.measure,
            s.row.direction
            * (s.row.sign if is_predicted else 1 if s.row.all_weights == first else -1),
        )
        for s in decided
    }
    if len(outcomes) > len(deciding):
        return "the answer depends on where it is measured"
    names, is_split = joined(deciding), len({way for _, way in outcomes}) > 1
    apart = ", leaving aside what is undecided" * (len(decided) < len(statements))
    if is_split and is_predicted:
        return f"{names} disagree: the prediction holds in one, and fails in another"
    if is_split:
        return f"{names} each show a difference, but in opposite directions"
    if is_predicted:
        return f"{names} agree{apart}: the prediction is {decided[0].row.verdict} in each"
    return f"{names} agree{apart}: each shows a difference, in the same direction"


def _tally(verdicts: Counter[Verdict], noun: str) -> str:
    def said(verdict: str, count: int) -> str:
        if verdict == "differs":
            return f"show{'s' * (count == 1)} a difference"
        return f"{'is' if count == 1 else 'are'} {verdict}"

    if len(verdicts) == 1:
        [(verdict, count)] = verdicts.items()
        every = {1: f"The one {noun}", 2: f"Both {noun}s"}.get(count, f"All {count} {noun}s")
        return f"{every} {said(verdict, count)}."
    counts = [f"{verdicts[v]} {said(v, verdicts[v])}" for v in VERDICTS if v in verdicts]
    return f"Of {counted(verdicts.total(), noun)}, {joined(counts)}." * bool(counts)


def _describe_nested(problem: Problem, site: SiteAnalysis) -> str:
    name = problem["nested"]
    levels = unit_called(name, site).label or f"values of '{name}'"
    return (
        f"The conditions have no {levels} in common. A difference may come from those, and not "
        "from the structure. To rule that out, use the same ones in each condition."
    )
