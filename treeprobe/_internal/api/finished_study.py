"""A finished study's results, opened as an `Analysis`. Nothing is measured or fitted again."""

from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from treeprobe._internal.api.analysis import Analysis, power_table, verdict_table
from treeprobe._internal.api.by_item import side_of
from treeprobe._internal.design.columns import PAIR
from treeprobe._internal.design.measure import BUILT_IN_MEASURES
from treeprobe._internal.errors import TreeprobeError, suggest
from treeprobe._internal.findings.analyses import SiteAnalysis
from treeprobe._internal.inference.measure_analysis import MeasureAnalysis
from treeprobe._internal.measures.people.comparing import Side
from treeprobe._internal.records import replace
from treeprobe._internal.report.answers import Answers
from treeprobe._internal.report.measure_report import MeasureReport
from treeprobe._internal.report.sections import StudyResults
from treeprobe._internal.report.stored_study import StoredStudy

OUTLINE = "outline.json"


class FinishedStudy(Analysis):
    """A study's results. `verdicts`, `power`, `notes`, `figures` and `report` are of all its
    measures, and the rest of the first."""

    def __init__(self, folder: str | Path, measure: str | None) -> None:
        self._stored = stored = _with_only(measure, _load(Path(folder).expanduser()))
        self._results = stored.results()
        [self._measure, *_], self._study = stored.measures, stored.study
        self._plan = stored.plans[0].analysis
        self._fits = self._in_full = self._described = self._own_fits = self._results.fits.first  # type: ignore[assignment]
        if measure:  # they were with the study's first measure
            self._fits.agreements = []

    @cached_property
    def table(self) -> pd.DataFrame:
        return self._analysis().table

    def _analysis(self) -> Any:
        analysis = self._measure.part("analysis", MeasureAnalysis)
        return analysis.load(self._stored.plans[0], self._stored.files)

    def _side(self, item: str | None) -> Side:
        if not self._measure.compares_conditions and self._measure.is_computed:
            raise TreeprobeError(
                f"The table of {self._measure.name} has each item's effect already."
            )
        return side_of(self._analysis(), self._fits, item)

    def _with_site_named(self, table: pd.DataFrame) -> pd.DataFrame:
        return table.rename(columns={PAIR: self._measure.site})

    def _of_all_measures(
        self, table_of: Callable[[list[SiteAnalysis]], pd.DataFrame]
    ) -> pd.DataFrame:
        tables = [
            table_of(own.main).rename(columns={PAIR: "site"}).assign(measure=name)
            for name, own in self._results.fits.measures.items()
        ]
        table = pd.concat(tables, ignore_index=True)
        table = table.fillna({name: "" for name in ("name", "warning", "family") if name in table})
        first = [name for name in ("measure", "site", "name") if name in table]
        return table[[*first, *table.columns.drop(first)]]

    @property
    def verdicts(self) -> pd.DataFrame:
        return self._of_all_measures(
            lambda sites: verdict_table(
                [row for each in sites for row in each.claims],
                [each.site for each in sites for _ in each.claims],
            )
        )

    @property
    def power(self) -> pd.DataFrame:
        return self._of_all_measures(power_table)

    @property
    def notes(self) -> list[str]:
        results = self._results
        answers = Answers(results.study, results.design, results.fits, self._stored.measures)
        placed = [text for each in answers.statements for text in each.new_warnings.values()]
        return [answers.outcome, *answers.general_warnings, *placed]

    def _report_parts(self) -> tuple[StudyResults, list[MeasureReport]]:
        results = replace(self._results, study=replace(self._study, has_summary=False))
        return results, self._stored.parts(results)

    def _repr_html_(self) -> str:
        from treeprobe._internal.report import rendering

        table = self.verdicts.drop(columns="warning", errors="ignore")
        shown = table.to_html(index=False, float_format="%.4g", na_rep="")  # it escapes the text
        return rendering.render(
            "notebook_comparison.html", table=shown, notes=self.notes, images=[]
        )


def open_study(folder: str | Path, measure: str | None = None) -> Analysis:
    """Opens a finished study's results as an `Analysis`. It loads no model, and fits nothing again.

    `verdicts`, `power`, `notes`, `figures` and `report` are then about all the study's measures.
    The rest, such as `table` and `item_effects`, is about the first measure.

    Args:
        folder: The one that has the study's report.html.
        measure: Opens only this one: "distance", "surprisal", "patching" or "people".

    Example:
        >>> result = treeprobe.open_study("results/studies/example")  # doctest: +SKIP
        >>> result.figures()["means"].savefig("means.pdf")  # doctest: +SKIP
    """
    return FinishedStudy(folder, measure)


def _load(folder: Path) -> StoredStudy:
    folder = folder.parent if folder.is_file() else folder
    if not (folder / OUTLINE).is_file():
        if (folder / "fits.json").is_file():
            raise TreeprobeError(
                f"{folder}: it has no {OUTLINE}. The run did not reach its report, or an earlier "
                "release made it. Run the study again; that takes no model time."
            )
        known = sorted(str(path.parent) for path in Path("results/studies").glob(f"*/{OUTLINE}"))
        raise TreeprobeError(
            f"{folder} is not the folder of a finished study. Name one such as "
            f"results/studies/example. {suggest(str(folder), known) if known else ''}".strip()
        )
    stored = StoredStudy.load(folder / OUTLINE)
    # What lies outside the folder only adds to the report, and may not have been copied with it.
    for name in ("sentences", "scores"):
        if not all(path.is_file() for path in stored.files.get(name, ())):
            del stored.files[name]
    for path in (path for own in stored.files.values() for path in own if not path.is_file()):
        raise TreeprobeError(f"{path} is missing. Run the study again, or copy its whole folder.")
    return stored


def _with_only(measure: str | None, stored: StoredStudy) -> StoredStudy:
    """A project's own measure is left out, as opening results must run none of their code."""
    plans = {p.measure.name: p for p in stored.plans if p.measure.name in BUILT_IN_MEASURES}
    if measure is not None and measure not in plans:
        raise TreeprobeError(
            f"The study has no measure '{measure}' that can be opened. {suggest(measure, plans)}"
        )
    if not plans:
        raise TreeprobeError("The study has only measures of its project's own. Read its tables.")
    kept = [plans[measure]] if measure else list(plans.values())
    if (
        kept[0] is not stored.plans[0]
    ):  # an R script would take the first measure's rows for its own
        del stored.files["model_rows"]
    return replace(stored, plans=kept, measures=[each.measure for each in kept])
