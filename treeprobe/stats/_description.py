"""Describes the model behind the verdicts: its units, its fits, and the conditions' means."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from treeprobe.core._design.columns import ALIKE, CONDITION, IN_MST, PAIR, column_name
from treeprobe.core._design.contrasts import Contrast
from treeprobe.core._design.formula import Formula
from treeprobe.core._design.study import AnalysisPlan
from treeprobe.core._findings.analyses import PairAnalysis
from treeprobe.core._findings.derived import ConditionMean, Unit, VerdictModel
from treeprobe.core._findings.fits import ClaimInR, FitSummary
from treeprobe.core._running.warnings import counted
from treeprobe.stats._derived.model import CELL, UNFILLED
from treeprobe.stats._derived.trial import Comparison, DesignTrial
from treeprobe.stats._evaluation import as_labels
from treeprobe.stats._for_r import quoted_for_r, refit_in_r
from treeprobe.stats._hearing import Hearing
from treeprobe.stats._own_formula import differences
from treeprobe.stats._responses import complete_rows, values_of
from treeprobe.stats._trial import Trial
from treeprobe.stats._verdicts import decide, p_values
from treeprobe.stats.design import UnfittableError
from treeprobe.stats.fit import Fit

MOST_PLOTTED_ITEMS = 100
OVERRIDDEN = (
    "The verdicts rest on a model that was given in place of the one derived from the design. "
    "They are only as reliable as its random effects: whatever the rows share and it leaves out "
    "makes p too small."
)


def describe_model(
    trial: Trial, plan: AnalysisPlan, probes: Sequence[str], with_fits: bool
) -> VerdictModel:
    rows = complete_rows(trial.kept, trial.formula)
    described = VerdictModel(
        formula=trial.spelled(trial.formula),
        units=units_of(trial, plan),
        source=trial.model.units.source if isinstance(trial, DesignTrial) else "formula",
        rows=len(rows),
        is_binary=isinstance(trial, DesignTrial) and trial.is_binary,
        probes=list(probes),
        notes=list(model_notes(trial, len(trial.kept) - len(rows))),
    )
    if not with_fits:
        return described
    fits = _fits(trial)
    described.fits = [summary for fit in fits if (summary := summary_of(trial, fit))]
    described.plotted_unit = _plotted_unit(described.units, trial)
    try:
        described.means = list(_means(trial, rows, described.plotted_unit, described.is_binary))
        described.sd = trial.main.sd if described.means else None
    except UnfittableError:
        return described
    if fits and isinstance(trial, DesignTrial):
        shown = trial.model.shown(trial.formula)
        plain = replace(shown, fixed=((), *trial.model.covariates), random=())
        described.for_r = refit_in_r(shown, trial.rows, fits[0]).but(
            claims=list(_claims_in_r(trial)),
            without_cells=plain.spelled(quoted_for_r),
            unit=next(iter(trial.model.levels), ""),
        )
        if ALIKE in trial.rows:
            described.for_r.columns.append(ALIKE)
        described.for_r.levels.pop(column_name(CELL.column))
        described.for_r.levels[CONDITION] = plan.conditions
    elif fits:
        described.for_r = refit_in_r(trial.formula, trial.rows, fits[0])
    return described


def units_of(trial: Trial, plan: AnalysisPlan) -> list[Unit]:
    if isinstance(trial, DesignTrial):
        units = trial.model.sampled
    else:
        groups = (column_name(v.column) for part in trial.formula.random for v in part.group)
        names = [name for name in dict.fromkeys(groups) if name != CONDITION]
        units = [Unit(name=name, levels=trial.rows[name].nunique()) for name in names]
    return [unit.but(label=plan.unit_labels.get(unit.name, unit.label)) for unit in units]


def model_notes(trial: Trial, incomplete: int) -> Iterator[str]:
    if incomplete:
        verb = "was" if incomplete == 1 else "were"
        yield f"{counted(incomplete, 'row')} with missing values {verb} left out."
    if trial.main.failure:
        yield f"The model could not be fitted. {trial.main.failure}"
    if not isinstance(trial, DesignTrial):
        yield OVERRIDDEN
        yield from (
            [text for text in trial.fit.messages() if "missing" not in text] if trial.fit else ()
        )
        return
    model = trial.model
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


def _fits(trial: Trial) -> list[Fit]:
    weighing = trial.main
    found = [weighing.fit]
    if isinstance(trial, DesignTrial) and isinstance(weighing, Comparison):
        modelled = [claim for claim in trial.claims if not trial.is_paired(claim)]
        found = list(map(weighing.fit_for, modelled)) or found
    return [fit for fit in dict.fromkeys(found) if fit]


def summary_of(trial: Trial, fit: Fit | None) -> FitSummary | None:
    """Under the names that R would give."""
    if not fit:
        return None
    summary = FitSummary(**fit.summary())
    if isinstance(trial, DesignTrial):
        summary.formula = trial.spelled(fit.design.formula)
        cells = list(map(int, summary.levels.pop(CELL.column)))
        for effect, cell in zip(summary.fixed_effects, cells, strict=False):
            effect.term = trial.model.cell_name(cell)
        summary.messages = [text for text in summary.messages if "degree of freedom" not in text]
    return summary


def _plotted_unit(units: Sequence[Unit], trial: Trial) -> str:
    """The one that most often limits the claims."""
    limits = [trial.main.of(claim).evidence.limited_by for claim in trial.claims]
    return max((unit.name for unit in units), key=limits.count, default="")


def _means(trial: Trial, rows: pd.DataFrame, unit: str, is_binary: bool) -> Iterator[ConditionMean]:
    values = pd.Series(values_of(rows, trial.formula), rows.index)
    for name, own in values.groupby(rows[CONDITION], observed=True):
        [row] = trial.evidence(trial.main, [Contrast(name, "", weights={name: 1})])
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


def _claims_in_r(trial: DesignTrial) -> Iterator[ClaimInR]:
    weighing = trial.main
    assert isinstance(weighing, Comparison)
    for number, claim in enumerate(trial.claims, start=1):
        if trial.weighed_claim(weighing, claim).row_weights:
            own = ClaimInR(name=f"{claim.condition} - {claim.baseline}", weights=f"weight {number}")
            if not trial.is_paired(claim) and (fit := weighing.fit_for(claim)):
                own.formula = _for_r(trial.model.shown(fit.design.formula), fit)
                own.conditions = list(map(str, weighing.conditions_for(claim)))
            yield own


def _for_r(formula: Formula, fit: Fit) -> str:
    """R refuses a factor with one level."""
    single = {str(variable) for variable, levels in fit.design.levels.items() if len(levels) < 2}
    fixed = tuple(term for term in formula.fixed if not single & set(map(str, term)))
    return replace(formula, fixed=fixed).spelled(quoted_for_r)


def model_rows(trials: Mapping[str, Trial]) -> pd.DataFrame:
    """The rows behind the verdicts, with the columns that the model adds.

    Under a derived model, each claim's `weight` sums the rows' values to its raw contrast, or to
    an item's score.
    """
    parts = []
    for pair, trial in trials.items():
        rows, formula, weights = complete_rows(trial.kept, trial.formula), trial.formula, {}
        if isinstance(trial, DesignTrial) and isinstance(weighing := trial.main, Comparison):
            formula = trial.model.shown(formula)
            for number, claim in enumerate(trial.claims, start=1):
                of_rows = weighing.scoring if trial.is_paired(claim) else weighing.row_shares
                weights[f"weight {number}"] = of_rows(claim)
        names = [CONDITION, *map(column_name, formula.columns), *[IN_MST] * trial.filter]
        own = rows[list(dict.fromkeys([*names, *[ALIKE] * (ALIKE in rows)]))]
        labelled = {n: own[n].astype(str) for n in own.select_dtypes("category")}
        parts.append(own.assign(**labelled, **{PAIR: pair}, **weights))
    return pd.concat(parts, ignore_index=True)


def with_differences(
    analysis: PairAnalysis, hearing: Hearing, plan: AnalysisPlan, by_distance: bool
) -> PairAnalysis:
    """Each two conditions' difference, by the verdicts' method. One that is claimed has the
    claim's own p; any other is corrected as if it were the family's one further claim."""
    trial = hearing.trial
    contrasts = differences(plan) if trial.claims else []
    found = []
    for contrast, row in zip(contrasts, trial.evidence(trial.main, contrasts), strict=True):
        same = [c for c in hearing.claims if {c.condition, c.baseline} == set(contrast.weights)]
        if same:
            is_decided = bool(same[0].direction)
            row = row.but(
                p_holm=same[0].p_holm,
                reason=same[0].reason,
                verdict="differs" if is_decided else "undecided",
                direction=int(np.sign(row.estimate or 0)) * is_decided,
            )
        else:
            [row] = decide([row], [*p_values(hearing.claims), *trial.beside])
        found.append(row)
    each = [
        trial.main.of(contrast, at).evidence
        for contrast in contrasts
        for at in (trial.main.distances(contrast) if by_distance else ())
    ]
    return analysis.but(contrasts=found, contrasts_by_distance=each)
