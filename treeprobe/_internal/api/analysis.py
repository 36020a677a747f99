"""What `judge` found, with its report and its figures."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from treeprobe._internal.api.by_item import (
    Comparison,
    accuracy_table,
    compared,
    effects_table,
    side_of,
)
from treeprobe._internal.api.participants import numbered
from treeprobe._internal.design.columns import CONDITION, PAIR
from treeprobe._internal.design.figures import FigureSettings
from treeprobe._internal.design.plans import AnalysisPlan, StudyOutline
from treeprobe._internal.errors import TreeprobeError
from treeprobe._internal.findings.analyses import Control, SiteAnalysis
from treeprobe._internal.findings.design_check import DesignCheck
from treeprobe._internal.findings.differences import ClaimResult
from treeprobe._internal.findings.probes import ProbeOrigin
from treeprobe._internal.findings.thresholds import LEVEL
from treeprobe._internal.inference.coefficients import coefficient_table, derived_table
from treeprobe._internal.measures.distance import MEASURE
from treeprobe._internal.measures.distance.analysis import DistanceAnalysis
from treeprobe._internal.measures.distance.results import DistanceFits
from treeprobe._internal.measures.people.comparing import Side
from treeprobe._internal.report.verdict_sentences import finding, origin_of_units, scope, unmatched
from treeprobe._internal.report.wording import claim_text
from treeprobe._internal.settings import validate
from treeprobe._internal.storage.own_files import replacing, require_own

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from treeprobe._internal.report.measure_report import MeasureReport
    from treeprobe._internal.report.page import Page
    from treeprobe._internal.report.sections import StudyResults


@dataclass(eq=False, repr=False)
class Analysis:
    """What `judge` found, or `open_study`. A notebook shows its verdicts, its notes and a figure.

    Attributes:
        table: The rows as they were analysed.

    Example:
        >>> import pandas as pd
        >>> table = pd.DataFrame({
        ...     "condition": ["long", "short"] * 4,
        ...     "item": [1, 1, 2, 2, 3, 3, 4, 4],
        ...     "rating": [6, 3, 5, 3, 7, 4, 6, 2],
        ... })
        >>> result = treeprobe.judge(table, "long > short", items="item", response="rating")
        >>> result.notes
        ['The verdicts generalise over 4 items.']
    """

    table: pd.DataFrame  # the rows as they were analysed
    _plan: AnalysisPlan
    _study: StudyOutline
    _probes: dict[str, ProbeOrigin]
    _remarks: list[str]
    _text_warnings: list[str] = field(default_factory=list)
    _fits: DistanceFits = field(init=False)

    def __post_init__(self) -> None:
        self._fits = self._analysis().verdicts()

    @property
    def formula(self) -> str:
        """The model of the whole table; with several word pairs, the first one's.

        Unless you gave a `formula`, each claim is tested on its own conditions' rows alone.
        """
        model = self._fits.main[0].derived
        return model.formula if model else self._plan.formula

    @property
    def verdicts(self) -> pd.DataFrame:
        """One row per claim. `p` is corrected for the other claims of its family.

        `lower` and `upper` are the ends of the uncorrected 95% interval. The corrected interval,
        at its `level`, excludes 0 just if `p` is under .05.
        """
        analyses = self._fits.main
        sites = [each.site for each in analyses for _ in each.claims]
        claims = [claim for each in analyses for claim in each.claims]
        return self._with_site_named(verdict_table(claims, sites))

    @property
    def controls(self) -> pd.DataFrame:
        """One row for each control and claim, with whether the claim `holds` under it.

        It runs every control that the table allows. One that it does not has only why it was
        `skipped`.
        """
        rows: list[dict[str, object]] = []
        for each in self._in_full.main:
            for control in each.controls:
                labels = {"control": control.name, PAIR: each.site}
                rows += [labels | {"claim": claim_text(row)} | row.plain() for row in control.rows]
                if isinstance(control, Control) and control.skipped:
                    rows.append(labels | {"skipped": control.skipped})
        names = ["control", "claim", "holds", "estimate", "effect_size", "percentile", "skipped"]
        table = pd.DataFrame(rows).reindex(columns=[*names, PAIR, "cautions"])
        warnings = [" ".join(own) if isinstance(own, list) else "" for own in table.pop("cautions")]
        table["warning"] = pd.Series(warnings, dtype=str).where(table["control"] == "placebo", "")
        return self._with_site_named(table)

    @property
    def power(self) -> pd.DataFrame:
        """For each claim, the smallest effect that would be decided 80% of the time.

        `detectable_sd` is in standard deviations of a row, even where each item is compared with
        itself. Set `detectable` against a smallest effect of interest.
        """
        return self._with_site_named(power_table(self._fits.main))

    def item_effects(self, item: str | None = None) -> pd.DataFrame:
        """Each item's own effect, in a table with a row for each claim and item.

        The effect is the item's mean on the claim's first side, less that on its second.

        Args:
            item: The column of the items. By default it is `item`, or the only one of `items`.

        Example:
            >>> import pandas as pd
            >>> table = pd.DataFrame({
            ...     "condition": ["long", "short"] * 4,
            ...     "item": [1, 1, 2, 2, 3, 3, 4, 4],
            ...     "rating": [6, 3, 5, 3, 7, 4, 2, 6],
            ... })
            >>> result = treeprobe.judge(table, "long > short", items="item", response="rating")
            >>> result.item_effects()["effect"].tolist()
            [3.0, 2.0, 3.0, -4.0]
        """
        return self._with_site_named(effects_table(self._side(item)))

    def accuracy(self, item: str | None = None) -> pd.DataFrame:
        """For each claim, the share of items that go as it says, and a list of those that fail.

        `lower` and `upper` are Wilson's 95% interval. An item with no difference fails.

        Args:
            item: The column of the items. By default it is `item`, or the only one of `items`.

        Example:
            >>> import pandas as pd
            >>> table = pd.DataFrame({
            ...     "condition": ["long", "short"] * 4,
            ...     "item": [1, 1, 2, 2, 3, 3, 4, 4],
            ...     "rating": [6, 3, 5, 3, 7, 4, 2, 6],
            ... })
            >>> result = treeprobe.judge(table, "long > short", items="item", response="rating")
            >>> result.accuracy()[["accuracy", "failing"]].values.tolist()
            [[0.75, [4]]]
        """
        return self._with_site_named(accuracy_table(self._side(item)))

    def compare(self, people: "Analysis", item: str | None = None) -> Comparison:
        """Sets this analysis, of a model, beside one of people on the same items and conditions.

        Args:
            people: The other analysis. If its table has trials, their reliability is given too.
            item: The column of the items in both tables. By default it is `item`, or the only one
                of `items`.

        Example:
            >>> import pandas as pd
            >>> table = pd.DataFrame({
            ...     "condition": ["long", "short"] * 4,
            ...     "item": [1, 1, 2, 2, 3, 3, 4, 4],
            ...     "bits": [6, 3, 5, 3, 7, 3, 6, 5],
            ...     "rt": [430, 400, 420, 400, 440, 400, 410, 400],
            ... })
            >>> model, people = (
            ...     treeprobe.judge(table, "long > short", "item", name) for name in ("bits", "rt")
            ... )
            >>> model.compare(people).table["r"].round(2).tolist()
            [1.0]
        """
        if not isinstance(people, Analysis):
            raise TreeprobeError("'compare' takes another Analysis. Give the table to judge first.")
        return compared(self._side(item), people._side(item))

    def _side(self, item: str | None) -> Side:
        return side_of(self._analysis(), self._fits, item)

    def _with_site_named(self, table: pd.DataFrame) -> pd.DataFrame:
        """A single word pair needs no column."""
        if self._study.site:
            return table.rename(columns={PAIR: self._study.site})
        return table.drop(columns=[PAIR] * (len(self._fits.main) < 2), errors="ignore")

    @property
    def coefficients(self) -> pd.DataFrame:
        """As coefficients.parquet: of `formula=`, or else of a model with random intercepts."""
        return coefficient_table(self._own_fits).to_pandas()

    @property
    def derived_coefficients(self) -> pd.DataFrame:
        """As derived_coefficients.parquet: of the model of the whole table."""
        return derived_table(self._described).to_pandas()

    @property
    def notes(self) -> list[str]:
        """What the verdicts generalise over, why one is undecided, and each warning."""
        notes = list(self._fits.probe_warnings)
        for each in self._fits.main:
            odd = [claim for claim in each.claims if _needs_explaining(claim)]
            own = [finding(claim, each.response, each.label) for claim in odd]
            own += [text for claim in each.claims for text in claim.cautions] + each.notes
            if model := each.derived:
                *others, last = scope(model, each.claims) or [""]
                own += [*others, " ".join([last, *origin_of_units(model)]).strip(), *model.notes]
            own += filter(None, map(unmatched, each.claims))
            prefix = f"{each.site}: " * (len(self._fits.main) > 1)
            notes += [prefix + note for note in dict.fromkeys(own) if note]
        return [*self._text_warnings, *notes, *self._remarks]

    def report(self, path: str | Path = "report.html", files: str | Path | None = None) -> Path:
        """Runs the controls, writes a web page with all the results, and gives its path.

        It replaces an earlier report and its files, and refuses to replace anything else.

        Args:
            path: Where the page goes. It needs no other file to open.
            files: A folder for its figures as PDF, its tables as CSV, and LaTeX for a paper.

        Example:
            >>> import pandas as pd
            >>> table = pd.DataFrame({
            ...     "condition": ["long", "short"] * 4,
            ...     "item": [1, 1, 2, 2, 3, 3, 4, 4],
            ...     "rating": [6, 3, 5, 3, 7, 4, 6, 2],
            ... })
            >>> result = treeprobe.judge(table, "long > short", items="item", response="rating")
            >>> result.report("ratings.html", files="ratings").name
            'ratings.html'
        """
        from treeprobe._internal.report.study import write_report

        with report_files(path, files) as (page, paper):
            write_report(page, *self._report_parts(), paper)
        return page.path

    def figures(self, width: float | str | None = None) -> dict[str, "Figure"]:
        """The report's figures by name, as Matplotlib figures that you can restyle and save.

        `means` has each condition's mean. Like `report`, this runs the controls.

        Args:
            width: That of every figure, in inches or as in "8.5 cm". Panels are arranged to fit.

        Example:
            >>> import pandas as pd
            >>> table = pd.DataFrame({
            ...     "condition": ["long", "short"] * 4,
            ...     "item": [1, 1, 2, 2, 3, 3, 4, 4],
            ...     "rating": [6, 3, 5, 3, 7, 4, 6, 2],
            ... })
            >>> result = treeprobe.judge(table, "long > short", items="item", response="rating")
            >>> figure = result.figures(width=3.3)["means"]
            >>> figure.axes[0].set_ylabel("Rating, from 1 to 7").get_text()
            'Rating, from 1 to 7'
            >>> figure.savefig("means.pdf")
        """
        from treeprobe._internal.report.page import Figures
        from treeprobe._internal.report.study import draw_study

        wanted = validate(FigureSettings, {"width": width}, "figures()")
        (results, parts), page = self._report_parts(), Figures()
        if wanted.width:
            settings = results.study.figures.model_copy(update={"width": wanted.width})
            results = replace(results, study=results.study.model_copy(update={"figures": settings}))
        draw_study(page, results, parts)
        return page.by_name

    def _report_parts(self) -> tuple["StudyResults", list["MeasureReport"]]:
        from treeprobe._internal.measures.distance.report import table_report
        from treeprobe._internal.measures.distance.report.sections import DistanceResults

        shown = self._without_ids
        results = DistanceResults(self._study, shown.table, shown._in_full, self._probes)
        rows = results.rows_of(self._fits.main[0])
        design = DesignCheck(sentences=len(rows))
        for name in self._plan.conditions:
            count = int((rows[CONDITION] == name).sum())
            design.conditions[name] = {"sentences": count, "samples": [], "covariates": []}
        design.add("warning", self._text_warnings, about_text=True)
        design.add("warning", self._remarks)
        return table_report(results, design)

    @cached_property
    def _without_ids(self) -> "Analysis":
        """The same with people's ids as numbers, for a page that may be passed round."""
        table = numbered(self.table, self._plan, self._fits)
        return self if table is self.table else replace(self, table=table)

    def _analysis(self) -> DistanceAnalysis:
        return DistanceAnalysis.of_table(self.table, self._plan, self._probes)

    @cached_property
    def _in_full(self) -> DistanceFits:
        analysis = self._analysis()
        fits = analysis.analyse()
        fits.item_effects = list(analysis.effects_of_items(fits))
        return fits

    @cached_property
    def _described(self) -> DistanceFits:
        return self._analysis().verdicts(with_fits=True)

    @cached_property
    def _own_fits(self) -> DistanceFits:
        return self._analysis().own_fits()

    def __repr__(self) -> str:
        verdicts = shown_table(self.verdicts)
        return "\n\n".join([verdicts, *self.notes, *filter(None, [self._plan.model])])

    def _repr_html_(self) -> str:
        from treeprobe._internal.report import page, rendering, style
        from treeprobe._internal.report.means_figure import means_figure

        analyses = self._described.main
        with style.figure_style(self._study.figures):
            images = [
                page.address_of(means_figure(each.derived, self._study.factors, each.label))
                for each in analyses
                if each.derived and each.derived.means
            ]
        shown = {"analyses": analyses, "notes": self.notes, "images": images}
        return rendering.render(
            "notebook_analysis.html", formula=self._plan.model, measure=MEASURE, **shown
        )


def verdict_table(claims: Sequence[ClaimResult], pairs: Sequence[str] = ()) -> pd.DataFrame:
    numbers = ["estimate", "lower", "upper", "p"]
    corrected = ["level", "corrected_lower", "corrected_upper"]
    table = pd.DataFrame(
        [
            (claim_text(c), c.verdict, c.reason, c.estimate, c.lower, c.upper, c.p_holm,
             " ".join(c.cautions), c.level, c.corrected_lower, c.corrected_upper, c.family, c.name)
            for c in claims
        ],
        columns=["claim", "verdict", "reason", *numbers, "warning", *corrected, "family", "name"],
    ).astype(dict.fromkeys([*numbers, *corrected], float))  # fmt: skip
    if pairs:
        table.insert(table.columns.get_loc("warning"), PAIR, pairs)
    return table.drop(
        columns=[name for name in ("warning", "family", "name") if not table[name].any()]
    )


def power_table(analyses: Sequence[SiteAnalysis]) -> pd.DataFrame:
    names = "detectable", "detectable_sd", "se", "df", "limited_by"
    rows = [
        (claim_text(claim), *(getattr(claim, name) for name in names), each.site)
        for each in analyses
        for claim in each.claims
    ]
    table = pd.DataFrame(rows, columns=["claim", *names, PAIR])
    return table.astype(dict.fromkeys(names[:-1], float))


def shown_table(verdicts: pd.DataFrame) -> str:
    """With one interval for each claim. The notes have the warnings."""
    is_plain = (verdicts["level"].dropna() == 1 - LEVEL).all()
    unused = ["level", "corrected_lower", "corrected_upper"] if is_plain else ["lower", "upper"]
    shown = verdicts.drop(columns=["warning", *unused], errors="ignore")
    return str(shown.to_string(index=False, float_format="%.4g", na_rep=""))


@contextmanager
def report_files(
    path: str | Path, files: str | Path | None
) -> Iterator[tuple["Page", Path | None]]:
    """The page, and any folder for a paper's files."""
    from treeprobe._internal.report.page import Page

    if not isinstance(files, str | Path | None):
        raise TreeprobeError("'files' names a folder for the figures and tables, such as 'out'.")
    if (path := Path(path).expanduser()).suffix.lower() not in (".html", ".htm"):
        raise TreeprobeError(f"{path}: the report is a web page. Name it like report.html.")
    require_own([path])  # before the controls take their time
    if not files:
        yield Page(path), None
        return
    figures, tables, paper = (Path(files).expanduser() / n for n in ("figures", "tables", "paper"))
    with replacing(figures, tables, paper):
        yield Page(path, figures, tables), paper


def _needs_explaining(claim: ClaimResult) -> bool:
    return not claim.is_testable or bool(claim.disagreement or claim.smallest_effect_is)
