"""Verdicts on any table, and their report."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import pandas as pd

from treeprobe._api.tables import internal_name, prepared, with_formula_numbers
from treeprobe.core._design import columns, defaults
from treeprobe.core._design.columns import CONDITION, IN_MST, LINEAR_DISTANCE, PAIR, PROBE
from treeprobe.core._design.contrasts import read_hypotheses
from treeprobe.core._design.expressions import quoted
from treeprobe.core._design.formula import parse_formula
from treeprobe.core._design.study import AnalysisPlan, ConditionOutline, StudyOutline
from treeprobe.core._findings.analyses import Fits
from treeprobe.core._findings.design_check import Findings
from treeprobe.core._language.words import clean_text
from treeprobe.core._stored.distances import ProbeOrigin
from treeprobe.core.errors import TreeprobeError, suggest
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
        from treeprobe.report._study import write_report
        from treeprobe.report.page import Page

        path, folder = Path(path).expanduser(), Path(files).expanduser() if files else None
        if path.is_dir():
            raise TreeprobeError(
                f"{path} is a folder. Name the report's file, such as report.html."
            )
        first = self._fits.main[0]
        rows = self.table[(self.table[PROBE] == first.probe) & (self.table[PAIR] == first.pair)]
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


def judge(
    table: pd.DataFrame,
    hypotheses: str | Iterable[str] | None = None,
    items: str | Iterable[str] | None = None,
    response: str | None = None,
    filter: bool = False,
    *,
    label: str = "",
    formula: str = "",
    reference: str = "",
) -> Analysis:
    """A verdict on each claim about the table's conditions, such as "A > B".

    `items` names the columns of the sampled units, and `response` the measure, which `label`
    calls by another name. `formula` replaces the model that follows from them.
    """
    units = _listed(items)
    written = parse_formula(formula) if formula else None
    if (
        written
        and response
        and [columns.column_name(response)]
        != [*map(columns.column_name, written.response._columns)]
    ):
        raise TreeprobeError(f"The formula's response is {written.response}, and not {response}.")
    responses = written.response._columns if written else [response or defaults.RESPONSE]
    named = [*units, *(written.columns if written else ()), *[IN_MST] * bool(filter)]
    rows, conditions = prepared(table, responses, named)
    if written:
        rows = with_formula_numbers(rows, written)
    if len(conditions) < 2:
        raise TreeprobeError(f"The table has only the condition '{conditions[0]}'. Compare two.")
    if (reference := str(reference) or conditions[0]) not in conditions:
        raise TreeprobeError(
            f"There is no condition '{reference}'. {suggest(reference, conditions)}"
        )
    conditions.sort(key=lambda name: name != reference)

    stated = [
        (clean_text(text), pair, f"The hypothesis '{text}'")
        for pair in rows[PAIR].unique()
        for text in _listed(hypotheses)
    ]
    remarks = _remarks(rows)
    if written:
        formula = (
            written.spelled(lambda name: quoted(internal_name(name)))
            if {PAIR, PROBE} & {*map(columns.column_name, written.columns)}
            else formula
        )
    else:
        formula = _formula(rows, responses[0], units, remarks)
    is_built_in = columns.column_name(responses[0]) in columns.BUILT_IN
    plan = AnalysisPlan(
        conditions=conditions,
        formula=formula,
        label=label or ("" if written or is_built_in else responses[0]),
        filter=bool(filter),
        hypotheses=read_hypotheses(stated, conditions),
    )
    measured = table.attrs.get("treeprobe", {}) if is_built_in else {}
    study = StudyOutline(
        name="Verdicts on "
        + (plan.label or columns.label_of(str(parse_formula(formula).response))),
        conditions={name: ConditionOutline() for name in conditions},
        filter=plan.filter,
        **{key: value for key, value in measured.items() if key != "probes"},
    )
    probes = {name: ProbeOrigin(**origin) for name, origin in measured.get("probes", {}).items()}
    return Analysis(rows, plan, study, probes, remarks)


def _listed(given: str | Iterable[str] | None) -> list[str]:
    return [] if given is None else [given] if isinstance(given, str) else list(map(str, given))


def _formula(rows: pd.DataFrame, response: str, units: Sequence[str], remarks: list[str]) -> str:
    """Condition, linear distance if it varies within one, and an intercept for each unit."""
    terms = [CONDITION]
    if LINEAR_DISTANCE in rows and internal_name(response) != LINEAR_DISTANCE:
        spans = rows.groupby([PAIR, CONDITION])[LINEAR_DISTANCE].nunique()
        if spans.max() > 1:
            terms.append(LINEAR_DISTANCE)
        elif rows.groupby(PAIR)[LINEAR_DISTANCE].nunique().max() > 1:
            remarks.append(
                "Each condition has one linear distance, and they are not all the same. A "
                "difference between them cannot be told from an effect of distance."
            )
    terms += [f"(1 | {quoted(name)})" for name in dict.fromkeys(map(internal_name, units))]
    return f"{quoted(internal_name(response))} ~ {' + '.join(terms)}"


def _remarks(rows: pd.DataFrame) -> list[str]:
    remarks, first = [], rows[rows[PROBE] == rows[PROBE].iloc[0]]
    if len(first) < len(rows):
        remarks.append(
            f"The verdicts rest on the first of {rows[PROBE].nunique()} probes, "
            f"{first[PROBE].iloc[0]}. The report sets the others beside it."
        )
    if columns.SQUARED_DISTANCE in rows:
        remarks += [
            f"The rows of {first[name].nunique()} values of '{name}' are pooled, so a sentence "
            "may count several times. Judge each apart."
            for name in columns.PROBE_COLUMNS
            if name in first and first[name].nunique() > 1
        ]
    return remarks
