"""A study's regression: one model per probe and word pair, with its follow-ups."""

import re
from collections.abc import Mapping, Sequence
from itertools import combinations

import pandas as pd
import pyarrow as pa
from threadpoolctl import threadpool_limits

from treeprobe.core._design import columns
from treeprobe.core._design.columns import (
    CONDITION,
    IN_MST,
    PAIR,
    PROBE,
    column_name,
)
from treeprobe.core._design.contrasts import Contrast
from treeprobe.core._design.formula import Coding, Formula, parse_formula
from treeprobe.core._design.study import AnalysisPlan
from treeprobe.core._findings.analyses import Fits, PairAnalysis
from treeprobe.core._findings.fits import FitSummary
from treeprobe.core._running.progress import progress
from treeprobe.core._running.warnings import warn
from treeprobe.core._stored.distances import ProbeOrigin
from treeprobe.stats._comparisons import Comparer
from treeprobe.stats._controls import null_kind, null_probes
from treeprobe.stats._lines import fitted_lines, published_lines, spans_of
from treeprobe.stats._scrutiny import scrutinise
from treeprobe.stats._trial import Trial
from treeprobe.stats._verdicts import across_probes, decide
from treeprobe.stats.design import UnfittableError
from treeprobe.stats.fit import Fit
from treeprobe.stats.mixed import fit_mixed

_GROWS_WITH_DISTANCE = re.compile(
    rf"((log\w*|sqrt|scale|center)\()*{columns.SQUARED_DISTANCE}\)*", re.IGNORECASE
)


def analyse_table(
    table: pd.DataFrame,
    plan: AnalysisPlan,
    probes: Mapping[str, ProbeOrigin],
    in_full: bool = True,
) -> Fits:
    """The first probe's verdicts. In full, also their controls, and the other probes beside it.

    `table` needs its probe, pair and condition columns, and those of the plan's formula.
    """
    table = table.assign(**{CONDITION: pd.Categorical(table[CONDITION], plan.conditions)})
    main = table[PROBE].iloc[0]
    groups = (table if in_full else table[table[PROBE] == main]).groupby([PROBE, PAIR], sort=False)
    nulls = null_probes(probes, main) if main in probes else {}
    has_peers = table[PROBE].nunique() > 1 + len(nulls)
    featured = plan.compare or [(name, plan.conditions[0]) for name in plan.conditions[1:]]
    analyses = []
    # On one thread, as in a job: where a likelihood has a ridge, rounding decides where a fit ends.
    with threadpool_limits(1), progress("Fitting", groups.ngroups, "probes and pairs") as bar:
        for (probe, pair), rows in groups:
            claims = [claim for claim in plan.hypotheses if claim.pair == pair]
            analysis, trial = analyse_pair(rows, plan, claims or [Contrast(*f) for f in featured])
            is_null = probe != main and probe in probes and bool(null_kind(probes[probe]))
            analysis = analysis.but(**_labels(rows), is_null=is_null)
            if in_full and plan.filter and has_peers and not is_null:
                analysis.unfiltered_claims = trial.unfiltered()
            if in_full and probe == main:
                references = {kind: groups.get_group((n, pair)) for kind, n in nulls.items()}
                analysis = scrutinise(analysis, trial, plan.items, references)
            if probe == main and analysis.fit.failure:
                model = f"The model of {pair}" if pair else "The model"
                warn(f"{model} could not be fitted. {analysis.fit.failure}")
            analyses.append(analysis)
            bar.update()
    return Fits(
        analyses=analyses,
        robustness=across_probes(analyses) if in_full else [],
        robustness_unfiltered=across_probes(analyses, unfiltered=True),
        precision={name: origin.vector_precision for name, origin in probes.items()},
    )


def _labels(rows: pd.DataFrame) -> dict[str, object]:
    """The probe and pair, through Arrow, so that a missing seed is None and not NaN."""
    of_probe = columns.PROBE_COLUMNS if rows[PROBE].iloc[0] else [PROBE]
    names = [name for name in (*of_probe, PAIR) if name in rows]
    return dict(pa.Table.from_pandas(rows[names].head(1), preserve_index=False).to_pylist()[0])


def analyse_pair(
    rows: pd.DataFrame, plan: AnalysisPlan, claims: Sequence[Contrast]
) -> tuple[PairAnalysis, Trial]:
    """`rows` are those of one probe and word pair."""
    formula, spans = parse_formula(plan.formula), spans_of(rows, plan.conditions)
    common = sorted(set.intersection(*map(set, spans.values())))
    kept = rows[rows[IN_MST]] if plan.filter else rows
    fit, summary = _try_fit(kept, plan.formula, plan.coding)
    trial = Trial(rows, formula, plan.filter, plan.coding, plan.predictors, claims, fit, [], common)
    analysis = PairAnalysis(
        rows=len(rows),
        kept=len(kept),
        common_distances=common,
        notes=_notes(kept, plan, formula if claims else None),
        contrasts=[],
        contrasts_by_distance=[],
        lines=[],
        response=str(formula.response),
        response_label=plan.label or columns.label_of(str(formula.response)),
        fit=summary,
        published_lines=published_lines(rows, formula, plan, spans),
        follow_ups={
            name: _try_fit(kept[kept[CONDITION] == name], plan.follow_up, plan.coding)[1]
            for name in plan.conditions
            if plan.follow_up
        },
        claims=trial.open(),
    )
    if fit:
        try:
            _compare_conditions(analysis, trial, Comparer(fit, kept, plan.predictors), plan)
        except UnfittableError as error:
            analysis.notes.append(f"The conditions were not compared. {error}")
    return analysis, trial


def _compare_conditions(
    analysis: PairAnalysis, trial: Trial, comparer: Comparer, plan: AnalysisPlan
) -> None:
    """Each two conditions' difference: once overall, and once at each linear distance."""
    pairs = plan.compare or [pair[::-1] for pair in combinations(plan.conditions, 2)]
    contrasts = [Contrast(*pair) for pair in pairs] if comparer.columns else []
    analysis.contrasts = decide(
        [trial.weigh(comparer, each, comparer.usual(each, trial.common)) for each in contrasts]
    )
    analysis.contrasts_by_distance = [
        trial.weigh(comparer, each, [at]) for each in contrasts for at in comparer.shared(each)
    ]
    analysis.lines = fitted_lines(comparer.fit, spans_of(comparer.rows, plan.conditions))


def _notes(kept: pd.DataFrame, plan: AnalysisPlan, claimed: Formula | None) -> list[str]:
    found = set(kept[CONDITION].unique())
    present = [name for name in plan.conditions if name in found]
    cause = "sentence that passes the spanning-tree filter" if plan.filter else "row"
    notes = [
        f"{name} has no {cause}, so the model omits it."
        for name in plan.conditions
        if name not in found
    ]
    if present and present[0] != plan.conditions[0]:
        notes.append(f"{present[0]} replaces {plan.conditions[0]} as the reference.")
    if (
        claimed
        and any(column_name(name) in columns.BUILT_IN for name in claimed.response._columns)
        and not _GROWS_WITH_DISTANCE.fullmatch(str(claimed.response))
    ):
        notes.append(
            f"The claims are about {claimed.response}: A > B says that this is larger in A, which "
            "need not mean that the words are farther apart."
        )
    return notes


def _try_fit(rows: pd.DataFrame, formula: str, coding: Coding) -> tuple[Fit | None, FitSummary]:
    try:
        fit = fit_mixed(rows, formula, coding=coding)
    except UnfittableError as error:
        return None, FitSummary(formula=formula, n_obs=len(rows), failure=str(error))
    return fit, FitSummary(**fit.summary())
