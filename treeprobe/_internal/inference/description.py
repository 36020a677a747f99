"""Describes the model behind the verdicts: its units, its fits, and the conditions' means."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from treeprobe._internal.design.columns import CONDITION, column_name
from treeprobe._internal.design.contrasts import Contrast
from treeprobe._internal.design.plans import AnalysisPlan
from treeprobe._internal.findings.analyses import SiteAnalysis
from treeprobe._internal.findings.differences import Decision
from treeprobe._internal.findings.fitted_models import FitSummary
from treeprobe._internal.findings.thresholds import MOST_PLOTTED_ITEMS
from treeprobe._internal.findings.verdict_model import ConditionMean, Unit, UnitSource, VerdictModel
from treeprobe._internal.inference.claim_model import ClaimModel
from treeprobe._internal.inference.derived_model import CELL, UNFILLED, DerivedModel
from treeprobe._internal.inference.derived_tester import DerivedTester
from treeprobe._internal.inference.own_formula import listed_contrasts
from treeprobe._internal.inference.refit_rows import claim_refits, refit_in_r
from treeprobe._internal.inference.responses import complete_rows, values_of
from treeprobe._internal.inference.source_tests import SiteVerdicts
from treeprobe._internal.inference.tester import ClaimTester
from treeprobe._internal.inference.verdicts import decide, with_interval
from treeprobe._internal.mixed.column_values import as_labels
from treeprobe._internal.mixed.fit import Fit
from treeprobe._internal.mixed.model_matrices import UnfittableError
from treeprobe._internal.records import replace
from treeprobe._internal.running.warnings import counted

OVERRIDDEN = (
    "The verdicts rest on a model that was given in place of the one derived from the design. "
    "They are only as reliable as its random effects: whatever the rows share and it leaves out "
    "makes p too small."
)


def describe_model(
    tester: ClaimTester, plan: AnalysisPlan, probes: Sequence[str], with_fits: bool
) -> VerdictModel:
    rows = complete_rows(tester.kept, tester.formula)
    described = VerdictModel(
        formula=tester.spelled(tester.formula),
        units=units_of(tester, plan),
        source=_source_of_units(tester) if isinstance(tester, DerivedTester) else "formula",
        rows=len(rows),
        is_binary=isinstance(tester, DerivedTester) and tester.is_binary,
        probes=list(probes),
        notes=list(model_notes(tester, len(tester.kept) - len(rows))),
    )
    if not with_fits:
        return described
    fit = tester.main.fit
    described.fits = [summary] if (summary := summary_of(tester, fit)) else []
    described.plotted_unit = _plotted_unit(described.units, tester)
    try:
        described.means = list(_means(tester, rows, described.plotted_unit, described.is_binary))
        described.sd = tester.main.sd if described.means else None
    except UnfittableError:
        return described
    if isinstance(tester, DerivedTester):
        claims = [own.in_r if own else None for own in claim_refits(tester)]
        described.claim_models = [each.description if each else "" for each in claims]
        if any(claims):
            shown = tester.model.shown(tester.formula)
            described.for_r = refit_in_r(shown, tester.rows, None)
            described.for_r.claims = list(filter(None, claims))
    elif fit:
        described.for_r = refit_in_r(tester.formula, tester.rows, fit)
    return described


def _claim_models(tester: DerivedTester) -> list[ClaimModel]:
    return list(filter(None, map(tester.model_of, tester.claims)))


def _source_of_units(tester: DerivedTester) -> UnitSource:
    sources = [model.units.source for model in (tester.model, *_claim_models(tester))]
    return "detected" if "detected" in sources else sources[0]


def units_of(tester: ClaimTester, plan: AnalysisPlan) -> list[Unit]:
    """Under the derived model, with only the levels that some claim rests on."""
    if isinstance(tester, DerivedTester):
        found: dict[str, tuple[Unit, set[str]]] = {}
        models: Sequence[DerivedModel] = _claim_models(tester)
        for model in models or [tester.model]:
            for unit in model.sampled:
                levels = found.setdefault(unit.name, (unit, set()))[1]
                levels.update(model.rows[unit.name].astype(str))
        whole = {unit.name: unit for unit in tester.model.sampled}
        units = [
            replace(whole.get(name, unit), levels=len(levels - {UNFILLED}))
            for name, (unit, levels) in found.items()
        ]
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
                f"'{name}' is empty in some rows, so rows are compared only with rows that also "
                "fill it, or also leave it empty. If it has no bearing on the stimuli, drop it."
            )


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
    names = (unit.name for unit in units if unit.name in tester.rows)
    return max(names, key=limits.count, default="")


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


def with_differences(
    analysis: SiteAnalysis, tested: SiteVerdicts, plan: AnalysisPlan, by_distance: bool
) -> SiteAnalysis:
    """Each two conditions' difference, by the verdicts' method. One that is claimed has the
    claim's own p; any other is corrected as one more claim of the first one's family."""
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
            decision = with_interval(decision, same[0].shown_interval[0])
        else:
            row = replace(row, family=family) if (family := tested.claims[0].family) else row
            [decision] = decide([row], [*tested.claims, *tester.other_tests])
        found.append(decision)
    each = [
        tester.main.of(contrast, at).difference
        for contrast in contrasts
        for at in (tester.main.distances(contrast) if by_distance else ())
    ]
    return replace(analysis, contrasts=found, contrasts_by_distance=each)
