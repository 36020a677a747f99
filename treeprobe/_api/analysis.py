"""What `judge` found, and its report."""

from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import pandas as pd

from treeprobe.core._design.columns import CONDITION, PAIR
from treeprobe.core._design.formula import parse_formula
from treeprobe.core._design.study import AnalysisPlan, StudyOutline
from treeprobe.core._findings.analyses import Fits
from treeprobe.core._findings.design_check import Findings
from treeprobe.core._stored.distances import ProbeOrigin
from treeprobe.core.errors import TreeprobeError
from treeprobe.report._findings import finding
from treeprobe.report._sections import StudyResults
from treeprobe.report._wording import claim_text
from treeprobe.stats._analysis import analyse_table
from treeprobe.stats._coefficients import coefficient_table

_CAUTION = (
    "Read these p values with care: they count rows as independent{}. Where rows share words or "
    "frames, this rule finds differences that are not there far more often than 5% of the time."
)


@dataclass(eq=False, repr=False)
class Analysis:
    """What `judge` found. The controls are run when a report is asked for."""

    table: pd.DataFrame  # the rows as they were analysed
    _plan: AnalysisPlan
    _study: StudyOutline
    _probes: dict[str, ProbeOrigin]
    _remarks: list[str]
    _fits: Fits = field(init=False)

    def __post_init__(self) -> None:
        self._fits = analyse_table(self.table, self._plan, self._probes, in_full=False)

    @property
    def formula(self) -> str:
        return self._plan.formula

    @property
    def verdicts(self) -> pd.DataFrame:
        """One row per claim. `p` is corrected for the other claims about its word pair."""
        analyses = self._fits.main
        numbers = ["estimate", "lower", "upper", "p"]
        table = pd.DataFrame(
            [
                (claim_text(c), c.verdict, c.reason, c.estimate, c.lower, c.upper, c.p_holm, a.pair)
                for a in analyses
                for c in a.claims
            ],
            columns=["claim", "verdict", "reason", *numbers, PAIR],
        ).astype(dict.fromkeys(numbers, float))
        return table if len(analyses) > 1 else table.drop(columns=PAIR)

    @property
    def coefficients(self) -> pd.DataFrame:
        """The model's fixed effects, with the columns of coefficients.parquet."""
        return coefficient_table(self._fits).to_pandas()

    @property
    def notes(self) -> list[str]:
        """Why a claim is untestable, and all else that a reader of the verdicts should know."""
        notes = []
        for each in self._fits.main:
            untestable = [claim for claim in each.claims if not claim.is_testable]
            own = [finding(claim, each.response, each.label) for claim in untestable]
            own += [*filter(None, [each.fit.failure]), *each.notes, *each.fit.messages]
            notes += [f"{each.pair}: " * (len(self._fits.main) > 1) + note for note in own]
        has_random = bool(parse_formula(self.formula).random)
        return [
            *notes,
            *self._remarks,
            _CAUTION.format(", but for the random effects" * has_random),
        ]

    def report(self, path: str | Path = "report.html", files: str | Path | None = None) -> Path:
        """Write one self-contained page. Into `files` go its PDF figures, CSV tables and LaTeX."""
        from treeprobe.report._study import rows_of, write_report
        from treeprobe.report.page import Page

        if not isinstance(files, str | Path | None):
            raise TreeprobeError(
                "'files' names a folder for the figures and tables, such as 'out'."
            )
        path, folder = Path(path).expanduser(), Path(files).expanduser() if files else None
        if path.suffix.lower() not in (".html", ".htm"):
            raise TreeprobeError(f"{path}: the report is a web page. Name it like report.html.")
        rows = rows_of(self.table, self._fits.main[0])
        design = Findings(sentences=len(rows))
        for name in self._plan.conditions:
            count = int((rows[CONDITION] == name).sum())
            design.conditions[name] = {"sentences": count, "samples": [], "covariates": []}
        design.add("warning", self._remarks)
        results = StudyResults(self._study, design, self.table, self._in_full, self._probes)
        page = Page(path, folder / "figures", folder / "tables") if folder else Page(path)
        write_report(page, results, folder / "paper" if folder else None)
        return path

    @cached_property
    def _in_full(self) -> Fits:
        return analyse_table(self.table, self._plan, self._probes)

    def __repr__(self) -> str:
        verdicts = self.verdicts.to_string(index=False, float_format="%.4g", na_rep="")
        return "\n\n".join([self.formula, verdicts, *self.notes])

    def _repr_html_(self) -> str:
        from treeprobe.report import _study, _templates, page, style

        with style.figure_style():
            figures = [_study.rows_figure(self.table, self._study, a)[0] for a in self._fits.main]
            images = list(map(page._address_of, figures))
        shown = {"analyses": self._fits.main, "notes": self.notes, "images": images}
        return _templates.render("notebook_analysis.html", **shown)
