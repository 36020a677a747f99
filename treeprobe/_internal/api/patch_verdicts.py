"""What `judge` does with a table from `Prober.patch`."""

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NoReturn

import pandas as pd

from treeprobe._internal.api.analysis import Analysis, shown_table, verdict_table
from treeprobe._internal.api.patching import PATCH_ORIGIN
from treeprobe._internal.api.stimuli import required_column, row_names
from treeprobe._internal.design.columns import CONDITION, column_name
from treeprobe._internal.design.plans import (
    AnalysisPlan,
    ConditionOutline,
    MeasurePlan,
    SmallestEffect,
    StudyOutline,
)
from treeprobe._internal.design.suites import ITEM
from treeprobe._internal.errors import TreeprobeError, raise_if_any
from treeprobe._internal.findings.design_check import DesignCheck
from treeprobe._internal.findings.fits import Fits
from treeprobe._internal.inference.coefficients import coefficient_table, derived_table
from treeprobe._internal.measures.patching import EFFECT, MEASURE
from treeprobe._internal.measures.patching.analysis import PatchingAnalysis
from treeprobe._internal.measures.patching.claims import GivenHypothesis, PatchHypothesis
from treeprobe._internal.measures.patching.request import PROBE, REST
from treeprobe._internal.measures.patching.results import PatchOrigin
from treeprobe._internal.measures.patching.sentences import describe_total
from treeprobe._internal.measures.patching.table import (
    COLUMNS,
    KEYS,
    MODEL,
    OUTCOME,
    REVERSED,
    SWAP,
    TOTAL,
)
from treeprobe._internal.mixed.column_values import is_number
from treeprobe._internal.report.verdict_sentences import plainly, scope
from treeprobe._internal.settings import validate

if TYPE_CHECKING:
    from treeprobe._internal.report.measure_report import MeasureReport
    from treeprobe._internal.report.sections import StudyResults

_PLACES = ["site", "layer", "part", "swap"]


def is_of_patches(table: object) -> bool:
    """With a `condition` column, the caller has said what to compare, as in any other table."""
    is_table = isinstance(table, pd.DataFrame) and CONDITION not in table
    return is_table and {*SWAP, "site", EFFECT} <= set(table)  # type: ignore[call-overload]


class PatchVerdicts(Analysis):
    """What `judge` found in a table of patches. A notebook shows its verdicts and its maps."""

    def __init__(
        self,
        table: pd.DataFrame,
        hypotheses: Iterable[Any],
        units: Sequence[str],
        smallest_effect: SmallestEffect | None,
    ) -> None:
        self.table = _prepared(table, units)
        stated = [_hypothesis(each).model_dump(exclude_unset=True) for each in hypotheses]
        plan = AnalysisPlan(
            conditions=[], formula=f"{EFFECT} ~ {CONDITION}", filter=False, computed=(),
            units=list(map(column_name, units)), smallest_effect=smallest_effect,
        )  # fmt: skip
        analysis = PatchingAnalysis(
            MeasurePlan(
                measure=MEASURE, analysis=plan, usual_sites=[], options={"hypotheses": stated}
            ),
            self.table,
            PatchOrigin(**table.attrs.get(PATCH_ORIGIN, {})),
        )
        self._found = analysis.verdicts()
        self._found.item_effects = list(analysis.effects_of_items(self._found))
        self._smallest_effect = smallest_effect

    @property
    def formula(self) -> str:
        model = self._found.analyses[0].derived
        return model.formula if model else ""

    def _side(self, item: str | None) -> NoReturn:
        raise TreeprobeError("A table of patches has each item's effect already, in its rows.")

    def _with_places(self, table: pd.DataFrame) -> pd.DataFrame:
        places = pd.DataFrame([each.model_dump(include={*_PLACES}) for each in self._found.claims])
        return table.join(places[_PLACES].astype({"layer": "Int64"}))

    @property
    def verdicts(self) -> pd.DataFrame:
        return self._with_places(verdict_table([each.result for each in self._found.claims]))

    @property
    def power(self) -> pd.DataFrame:
        names = ["detectable", "detectable_sd", "se", "df", "limited_by"]
        rows = [[getattr(each.result, name) for name in names] for each in self._found.claims]
        table = pd.DataFrame(rows, columns=names).astype(dict.fromkeys(names[:-1], float))
        return self._with_places(self.verdicts[["claim"]].join(table))

    @property
    def controls(self) -> pd.DataFrame:
        """A subspace's mean effect among those of each kind of random subspace."""
        rows = [
            (own.kind, own.patch, own.part, own.effect, 100 * own.below / len(own.draws))
            for own in self._found.ranks
        ]
        return pd.DataFrame(rows, columns=["control", "patch", "part", "estimate", "percentile"])

    @property
    def coefficients(self) -> pd.DataFrame:
        return coefficient_table(self._found).to_pandas()

    @property
    def derived_coefficients(self) -> pd.DataFrame:
        return derived_table(self._found).to_pandas()

    @property
    def notes(self) -> list[str]:
        found, notes = self._found, []
        for each in found.analyses:
            notes += [f"{each.site}: {plainly(c, each.response, each.label)}" for c in each.claims]
        for each in found.analyses:
            notes += [text for claim in each.claims for text in claim.cautions]
            notes += scope(each.derived, each.claims) if each.derived else ()
        totals = [f"{each.swap}: {describe_total(each, found)}" for each in found.totals]
        return list(dict.fromkeys([*notes, *totals]))

    def _report_parts(self) -> tuple["StudyResults", list["MeasureReport"]]:
        from treeprobe._internal.measures.patching.report import PatchingReport
        from treeprobe._internal.report.sections import StudyResults

        sides = (self.table[[ITEM, side]].set_axis([ITEM, CONDITION], axis=1) for side in SWAP)
        counts = pd.concat(sides).drop_duplicates()[CONDITION].value_counts(sort=False)
        design = DesignCheck(sentences=int(counts.sum()))
        for name, count in counts.items():
            design.conditions[name] = {"sentences": count, "samples": [], "covariates": []}
        study = StudyOutline(
            name=f"Patching {self._found.model}",
            filter=False,
            smallest_effect=self._smallest_effect,
            conditions={name: ConditionOutline() for name in design.conditions},
        )
        fits = Fits({MEASURE.name: self._found})
        results = StudyResults(study, design, fits, self._found.model_rows)
        return results, [PatchingReport(MEASURE, results, self.table)]

    def __repr__(self) -> str:
        """Of a grid, only the cells that can be tested."""
        is_named = pd.Series([not each.grid for each in self._found.claims], self.verdicts.index)
        table = self.verdicts[(self.verdicts["reason"] != "untestable") | is_named]
        table = table.drop(columns=[name for name in _PLACES if table[name].nunique() < 2])
        return "\n\n".join([shown_table(table), *self.notes])

    def _repr_html_(self) -> str:
        from treeprobe._internal.measures.patching.report.figures import map_figure, ranks_figure
        from treeprobe._internal.report import page, rendering, style

        found = self._found
        with style.figure_style():
            figures = [map_figure(found, each.swap) for each in found.totals]
            figures += [ranks_figure(found)] if found.ranks else []
            images = list(map(page.address_of, figures))
        shown = {"analyses": found.analyses, "notes": self.notes, "images": images}
        return rendering.render("notebook_analysis.html", formula="", measure=MEASURE, **shown)


def _hypothesis(stated: object) -> PatchHypothesis:
    keys = dict(stated) if isinstance(stated, Mapping) else {"claim": stated}
    place = f"The hypothesis {keys.get('claim')!r}"
    given = validate(GivenHypothesis, keys, place).model_dump(exclude_unset=True)
    return PatchHypothesis(**given, place=place)


def _prepared(given: pd.DataFrame, units: Sequence[str]) -> pd.DataFrame:
    for name in (*KEYS, EFFECT, TOTAL, OUTCOME, MODEL, REVERSED, "rank", "draw", *units):
        required_column(name, given)
    table = given.rename(columns=lambda name: column_name(str(name)))
    if table.empty:
        raise TreeprobeError("The table has no rows.")
    for name in (MODEL, OUTCOME):
        if table[name].nunique() > 1:
            raise TreeprobeError(f"The table has more than one {name}. Judge each by itself.")
    if table.loc[table["part"].isin([PROBE, REST]), "rank"].nunique() > 1:
        raise TreeprobeError(
            "The table has the probe's subspace at several ranks. Judge each apart."
        )
    for name in (EFFECT, TOTAL, "layer"):
        if not is_number(table[name]):
            raise TreeprobeError(f"The column {name} must hold numbers.")
    faults = {
        **{f"its {name} is missing": table[name].isna() for name in (*KEYS, EFFECT, TOTAL)},
        "an earlier row has the same patch": table.duplicated([*KEYS, "rank", "draw"]),
    }
    for cause, is_faulty in faults.items():
        places = pd.Series(row_names(table.index))[is_faulty.to_numpy()] if is_faulty.any() else ()
        raise_if_any([f"{place}: {cause}. Remove the row." for place in places])
    is_plain = [n in COLUMNS or table[n].map(pd.api.types.is_scalar).all() for n in table]
    table = table.loc[:, is_plain].astype(dict.fromkeys([*SWAP, "site", "part"], str))
    return table.reset_index(drop=True)
