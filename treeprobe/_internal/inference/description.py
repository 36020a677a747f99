"""Describes the model behind the verdicts: its units, its fits, and the conditions' means."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
import pandas as pd

from treeprobe._internal.design.columns import ALIKE, CONDITION, IN_MST, PAIR, column_name
from treeprobe._internal.design.contrasts import Contrast
from treeprobe._internal.design.formula import Formula
from treeprobe._internal.design.plans import AnalysisPlan
from treeprobe._internal.findings.analyses import SiteAnalysis
from treeprobe._internal.findings.differences import Decision
from treeprobe._internal.findings.fitted_models import ClaimInR, FitSummary, RefitInR
from treeprobe._internal.findings.verdict_model import ConditionMean, Unit, VerdictModel
from treeprobe._internal.inference.derived_model import CELL, UNFILLED
from treeprobe._internal.inference.derived_tester import DerivedEstimator, DerivedTester
from treeprobe._internal.inference.families import SiteVerdicts
from treeprobe._internal.inference.own_formula import listed_contrasts
from treeprobe._internal.inference.responses import complete_rows, values_of
from treeprobe._internal.inference.tester import ClaimTester
from treeprobe._internal.inference.verdicts import decide, p_values
from treeprobe._internal.mixed.column_values import as_labels, is_text
from treeprobe._internal.mixed.fit import Fit
from treeprobe._internal.mixed.model_matrices import UnfittableError
from treeprobe._internal.records import replace
from treeprobe._internal.running.warnings import counted

MOST_PLOTTED_ITEMS = 100
OVERRIDDEN = (
    "The verdicts rest on a model that was given in place of the one derived from the design. "
    "They are only as reliable as its random effects: whatever the rows share and it leaves out "
    "makes p too small."
)
_RESERVED_IN_R = ("if", "else", "for", "in", "while", "repeat", "break", "next", "function")


def describe_model(
    tester: ClaimTester, plan: AnalysisPlan, probes: Sequence[str], with_fits: bool
) -> VerdictModel:
    rows = complete_rows(tester.kept, tester.formula)
    described = VerdictModel(
        formula=tester.spelled(tester.formula),
        units=units_of(tester, plan),
        source=tester.model.units.source if isinstance(tester, DerivedTester) else "formula",
        rows=len(rows),
        is_binary=isinstance(tester, DerivedTester) and tester.is_binary,
        probes=list(probes),
        notes=list(model_notes(tester, len(tester.kept) - len(rows))),
    )
    if not with_fits:
        return described
    fits = _fits(tester)
    described.fits = [summary for fit in fits if (summary := summary_of(tester, fit))]
    described.plotted_unit = _plotted_unit(described.units, tester)
    try:
        described.means = list(_means(tester, rows, described.plotted_unit, described.is_binary))
        described.sd = tester.main.sd if described.means else None
    except UnfittableError:
        return described
    if fits and isinstance(tester, DerivedTester):
        shown = tester.model.shown(tester.formula)
        plain = replace(shown, fixed=((), *tester.model.covariates), random=())
        described.for_r = replace(
            refit_in_r(shown, tester.rows, fits[0]),
            claims=list(_claims_in_r(tester)),
            without_cells=plain.spelled(quoted_for_r),
            unit=next(iter(tester.model.levels), ""),
        )
        if ALIKE in tester.rows:
            described.for_r.columns.append(ALIKE)
        described.for_r.levels.pop(column_name(CELL.column))
        described.for_r.levels[CONDITION] = plan.conditions
    elif fits:
        described.for_r = refit_in_r(tester.formula, tester.rows, fits[0])
    return described


def units_of(tester: ClaimTester, plan: AnalysisPlan) -> list[Unit]:
    if isinstance(tester, DerivedTester):
        units = tester.model.sampled
    else:
        groups = (column_name(v.column) for part in tester.formula.random for v in part.group)
        names = [name for name in dict.fromkeys(groups) if name != CONDITION]
        units = [Unit(name=name, levels=tester.rows[name].nunique()) for name in names]
    return [replace(unit, label=plan.unit_labels.get(unit.name, unit.label)) for unit in units]


def model_notes(tester: ClaimTester, incomplete: int) -> Iterator[str]:
    if incomplete:
        verb = "was" if incomplete == 1 else "were"
        yield f"{counted(incomplete, 'row')} with missing values {verb} left out."
    if tester.main.failure:
        yield f"The model could not be fitted. {tester.main.failure}"
    if not isinstance(tester, DerivedTester):
        yield OVERRIDDEN
        yield from (
            [text for text in tester.fit.messages() if "missing" not in text] if tester.fit else ()
        )
        return
    model = tester.model
    if model.unidentified:
        missing = " or ".join(model.units.with_gaps)
        yield f"Left out, with no {missing}: {counted(model.unidentified, 'row')}."
    for name in model.units.optional:
        if name not in model.units.names and model.filled[name] in model.strata:
            yield (
                f"'{name}' is taken as an optional slot, so rows are compared only with rows that "
                "also fill it, or also leave it empty. If it is no part of the stimuli, drop it."
            )
    if others := model.units.unmodelled:
        yield (
            f"Rows also share their {', '.join(others)}, which the model leaves out. If such a "
            "column was sampled, add it to the items, or p may be too small."
        )


def _fits(tester: ClaimTester) -> list[Fit]:
    estimator = tester.main
    found = [estimator.fit]
    if isinstance(tester, DerivedTester) and isinstance(estimator, DerivedEstimator):
        modelled = [claim for claim in tester.claims if not tester.is_paired(claim)]
        found = list(map(estimator.fit_for, modelled)) or found
    return [fit for fit in dict.fromkeys(found) if fit]


def summary_of(tester: ClaimTester, fit: Fit | None) -> FitSummary | None:
    """Under the names that R would give."""
    if not fit:
        return None
    summary = FitSummary(**fit.summary())
    if isinstance(tester, DerivedTester):
        summary.formula = tester.spelled(fit.design.formula)
        cells = list(map(int, summary.levels.pop(CELL.column)))
        for effect, cell in zip(summary.fixed_effects, cells, strict=False):
            effect.term = tester.model.cell_name(cell)
        summary.messages = [text for text in summary.messages if "degree of freedom" not in text]
    return summary


def _plotted_unit(units: Sequence[Unit], tester: ClaimTester) -> str:
    """The one that most often limits the claims."""
    limits = [tester.main.of(claim).difference.limited_by for claim in tester.claims]
    return max((unit.name for unit in units), key=limits.count, default="")


def _means(
    tester: ClaimTester, rows: pd.DataFrame, unit: str, is_binary: bool
) -> Iterator[ConditionMean]:
    values = pd.Series(values_of(rows, tester.formula), rows.index)
    for name, own in values.groupby(rows[CONDITION], observed=True):
        [row] = tester.differences(tester.main, [Contrast(name, "", weights={name: 1})])
        mean = ConditionMean(
            condition=name, mean=own.mean() if row.estimate is None else row.estimate
        )
        if row.lower is not None and row.upper is not None and not row.weakness:
            bounds = np.clip([row.lower, row.upper], *((0, 1) if is_binary else (None, np.inf)))
            mean.lower, mean.upper = bounds.tolist()
        if unit:
            by_item = own.groupby(as_labels(rows.loc[own.index, unit])).mean()
            mean.items = dict(by_item.drop(UNFILLED, errors="ignore").head(MOST_PLOTTED_ITEMS))
        yield mean


def _claims_in_r(tester: DerivedTester) -> Iterator[ClaimInR]:
    estimator = tester.main
    assert isinstance(estimator, DerivedEstimator)
    for number, claim in enumerate(tester.claims, start=1):
        if tester.estimated(estimator, claim).row_weights:
            own = ClaimInR(name=f"{claim.condition} - {claim.baseline}", weights=f"weight {number}")
            if not tester.is_paired(claim) and (fit := estimator.fit_for(claim)):
                own.formula = _for_r(tester.model.shown(fit.design.formula), fit)
                own.conditions = list(map(str, estimator.conditions_for(claim)))
            yield own


def _for_r(formula: Formula, fit: Fit) -> str:
    """R refuses a factor with one level."""
    single = {str(variable) for variable, levels in fit.design.levels.items() if len(levels) < 2}
    fixed = tuple(term for term in formula.fixed if not single & set(map(str, term)))
    return replace(formula, fixed=fixed).spelled(quoted_for_r)


def model_rows(testers: Mapping[str, ClaimTester]) -> pd.DataFrame:
    """The rows behind the verdicts, with the columns that the model adds.

    Under a derived model, each claim's `weight` sums the rows' values to its raw contrast, or to
    an item's score.
    """
    parts = []
    for site, tester in testers.items():
        rows, formula, weights = complete_rows(tester.kept, tester.formula), tester.formula, {}
        if isinstance(tester, DerivedTester) and isinstance(
            estimator := tester.main, DerivedEstimator
        ):
            formula = tester.model.shown(formula)
            for number, claim in enumerate(tester.claims, start=1):
                of_rows = estimator.scoring if tester.is_paired(claim) else estimator.row_shares
                weights[f"weight {number}"] = of_rows(claim)
        names = [CONDITION, *map(column_name, formula.columns), *[IN_MST] * tester.filter]
        own = rows[list(dict.fromkeys([*names, *[ALIKE] * (ALIKE in rows)]))]
        labelled = {n: own[n].astype(str) for n in own.select_dtypes("category")}
        parts.append(own.assign(**labelled, **{PAIR: site}, **weights))
    return pd.concat(parts, ignore_index=True)


def with_differences(
    analysis: SiteAnalysis, tested: SiteVerdicts, plan: AnalysisPlan, by_distance: bool
) -> SiteAnalysis:
    """Each two conditions' difference, by the verdicts' method. One that is claimed has the
    claim's own p; any other is corrected as if it were the family's one further claim."""
    tester = tested.tester
    contrasts = listed_contrasts(plan) if tester.claims else []
    found = []
    for contrast, row in zip(contrasts, tester.differences(tester.main, contrasts), strict=True):
        same = [c for c in tested.claims if {c.condition, c.baseline} == set(contrast.weights)]
        if same:
            is_decided = bool(same[0].direction)
            decision = Decision(
                **row.given(),
                p_holm=same[0].p_holm,
                reason=same[0].reason,
                verdict="differs" if is_decided else "undecided",
                direction=int(np.sign(row.estimate or 0)) * is_decided,
            )
        else:
            [decision] = decide([row], [*p_values(tested.claims), *tester.other_p_values])
        found.append(decision)
    each = [
        tester.main.of(contrast, at).difference
        for contrast in contrasts
        for at in (tester.main.distances(contrast) if by_distance else ())
    ]
    return replace(analysis, contrasts=found, contrasts_by_distance=each)


def quoted_for_r(column: str) -> str:
    name = column_name(column)
    is_plain = name.isascii() and name.isidentifier() and name[0] != "_"
    if is_plain and name not in _RESERVED_IN_R:
        return name
    return "`" + name.replace("\\", "\\\\") + "`"


def refit_in_r(formula: Formula, rows: pd.DataFrame, fit: Fit | None) -> RefitInR:
    levels = fit.design.levels if fit else {}
    columns = list(dict.fromkeys(map(column_name, formula.columns)))
    return RefitInR(
        formula=formula.spelled(quoted_for_r),
        columns=columns,
        levels={
            column_name(variable.column): own
            for variable, own in levels.items()
            if not variable.is_computed
        },
        text=[name for name in columns if is_text(rows[name])],
        has_random_effects=bool(formula.random),
        splits_factors=any(
            not part.correlated and any(v in levels for term in part.terms for v in term)
            for part in formula.random
        ),
    )
