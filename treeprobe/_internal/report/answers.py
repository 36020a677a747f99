"""A study's claims in words: what was asked, what came out, and how far to trust it."""

from collections import Counter
from collections.abc import Sequence

from treeprobe._internal.design.contrasts import Contrast
from treeprobe._internal.design.measure import Measure
from treeprobe._internal.design.plans import StudyOutline
from treeprobe._internal.findings.analyses import Control, SiteAnalysis
from treeprobe._internal.findings.design_check import DesignCheck, Problem
from treeprobe._internal.findings.differences import Verdict
from treeprobe._internal.findings.fits import Fits
from treeprobe._internal.findings.thresholds import LEVEL
from treeprobe._internal.report.agreement import grouped
from treeprobe._internal.report.measure_wording import MeasureWording
from treeprobe._internal.report.statements import Statement, unit_called
from treeprobe._internal.report.wording import upper_first
from treeprobe._internal.running.warnings import counted, joined

VERDICTS: tuple[Verdict, ...] = "supported", "contradicted", "differs", "undecided"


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
            grouped(every), key=lambda a: not any(s.row.sign for s in a.statements)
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
        self._folded_warnings = len({*design.messages("warning")} - {*general, *self.placed})

    def _add_warnings(self, statement: Statement, design: DesignCheck) -> None:
        warnings = {
            text: text for text in statement.wording.warnings(statement.site, statement.row)
        }
        row = statement.row
        claim = Contrast(row.condition, row.baseline, weights=row.all_weights)
        for problem in design.problems:
            if _is_confounded(claim, problem.get("between", [])):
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
        count, folded = len(self._numbers) + len(self.general_warnings), self._folded_warnings
        warned = f"Read the {'warning' if count == 1 else f'{count} warnings'} below."
        others = counted(folded, "further warning" if count else "warning")
        undecided = any(
            s.row.verdict == "undecided" and s.row.reason != "negligible" for s in self.statements
        )
        controls = (c for s in self.statements for c in s.site.controls if isinstance(c, Control))
        is_flagged = any(row.cautions for control in controls for row in control.rows)
        sentences = [
            self.checks_passed or "No difference is established." * bool(self.statements),
            "“Undecided” does not mean that there is no difference." * undecided,
            warned * bool(count),
            f"The design has {others}, under “Details”." * bool(folded),
            "A check has a warning, under “Details”." * (is_flagged and not count),
            "There are no warnings." * (not count and not folded and not is_flagged),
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


def _is_confounded(claim: Contrast, apart: Sequence[Sequence[str]]) -> bool:
    """`apart` has the pairs of conditions that share no level of some column.

    A main effect is safe if each of its conditions shares levels with one on the other side.
    """
    weights, pairs = claim.weights, [{*pair} for pair in apart]
    if claim.is_of_differences:
        return any(pair <= weights.keys() for pair in pairs)
    opposite = {a: [b for b in weights if weights[a] * weights[b] < 0] for a in weights}
    return any(own and all({a, b} in pairs for b in own) for a, own in opposite.items())


def _describe_nested(problem: Problem, site: SiteAnalysis) -> str:
    name = problem["nested"]
    levels = unit_called(name, site).label or f"values of '{name}'"
    return (
        f"Some of the conditions have no {levels} in common. A difference may come from those, "
        "and not from the structure. Unless they are your manipulation, use the same ones in each."
    )
