"""A study's analysis under distance, surprisal or both. All its claims are one family."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import stats
from threadpoolctl import threadpool_limits

from treeprobe._internal.controls.refits import rewritten
from treeprobe._internal.design.columns import CONDITION, PAIR, PROBE, SURPRISAL
from treeprobe._internal.design.contrasts import Contrast
from treeprobe._internal.design.formula import Variable, parse_formula
from treeprobe._internal.design.plans import AnalysisPlan
from treeprobe._internal.design.regions import is_same_contrast
from treeprobe._internal.findings.analyses import Fits, SiteAnalysis
from treeprobe._internal.findings.differences import Evidence
from treeprobe._internal.inference.counterparts import with_counterparts
from treeprobe._internal.inference.families import claims_about, tester_for
from treeprobe._internal.inference.responses import complete_rows, values_of
from treeprobe._internal.inference.verdicts import p_values
from treeprobe._internal.measures.distance.analysis import analyse_table
from treeprobe._internal.measures.distance.table import Distances
from treeprobe._internal.measures.surprisal.analysis import KEYS, SurprisalAnalysis, labelled_claims
from treeprobe._internal.measures.surprisal.results import Agreement
from treeprobe._internal.mixed.column_values import as_labels
from treeprobe._internal.running.warnings import warn

FEWEST_ITEMS = 4  # for a correlation with an interval
ROUNDING = 1e-4  # of an item's effect


def analyse_study(
    measured: Distances | None,
    plan: AnalysisPlan,
    rotated: NDArray[np.float32] | None,
    tester: SurprisalAnalysis | None,
    others_rotated: Mapping[str, NDArray[np.float32]] | None = None,
) -> Fits:
    table = measured.table.to_pandas() if measured else pd.DataFrame(columns=[PAIR])
    probes = measured.probes if measured else {}
    if not tester:
        return analyse_table(table, plan, probes, rotated, others_rotated)
    pairs, having = plan.pairs or table[PAIR].unique().tolist(), tester.conditions_at_region
    stated = tester.contrasts if measured else tester.claims
    plan, added = with_counterparts(plan, pairs, stated, tester.region, having)
    tester.claims += added
    if not measured:
        with threadpool_limits(1):
            analyses, findings, rows = tester.judged((), with_own_formula=True)
        _warn_of(analyses)
        return Fits(analyses=[], by_region=analyses, surprisal=findings, model_rows=rows)
    with threadpool_limits(1):
        beside = p_values(labelled_claims(tester.decide_family(tester.plan.models[0])))
    fits = analyse_table(table, plan.but(beside=beside), probes, rotated, others_rotated)
    with threadpool_limits(1):
        beside = p_values(row for each in fits.main for row in each.claims)
        analyses, findings, rows = tester.judged(beside, with_own_formula=False)
        findings.comparisons = [
            c for each in fits.main for c in _compared(each, analyses, table, tester)
        ]
        if tester.plan.is_covariate:
            findings.covariate = tester.region
            findings.adjusted = [
                r for each in fits.main for r in _adjusted(each, table, plan, tester)
            ]
    _warn_of(analyses)
    rows[PAIR] = f"{SURPRISAL}: " + rows[PAIR]
    rows = pd.concat([fits.model_rows, rows], ignore_index=True)
    return fits.but(by_region=analyses, surprisal=findings, model_rows=rows)


def _warn_of(analyses: Sequence[SiteAnalysis]) -> None:
    for caution in dict.fromkeys(t for each in analyses for c in each.claims for t in c.cautions):
        warn(f"Surprisal: {caution}")


def _weights(row: Evidence) -> dict[str, float]:
    return Contrast(row.condition, row.baseline, weights=dict(row.weights)).weights


def _seeds(analysis: SiteAnalysis, table: pd.DataFrame) -> list[pd.DataFrame]:
    rows = table[table[PAIR] == analysis.pair]
    return [
        rows[rows[PROBE] == name] for name in (analysis.derived.probes if analysis.derived else ())
    ]


def _compared(
    analysis: SiteAnalysis,
    by_region: Sequence[SiteAnalysis],
    table: pd.DataFrame,
    tester: SurprisalAnalysis,
) -> Iterator[Agreement]:
    formula = parse_formula(analysis.fit.formula)
    rows = complete_rows(pd.concat(_seeds(analysis, table), ignore_index=True), formula)
    units = [u for u in (analysis.derived.units if analysis.derived else ()) if u.name in rows]
    for claim in analysis.claims:
        weights = _weights(claim)
        for region, other in ((each.pair, row) for each in by_region for row in each.claims):
            if not is_same_contrast(weights, _weights(other)):
                continue
            found = Agreement(
                distance=claim.but(pair=analysis.pair), surprisal=other.but(pair=region)
            )
            found.is_aligned, bits = weights == _weights(other), tester.rows_at(region)
            contrast = Contrast(claim.condition, claim.baseline, pair=region, weights=weights)
            for unit in (unit for unit in units if unit.name in bits):
                bits = tester.rows_for(contrast, unit.name)
                measures = (rows, values_of(rows, formula)), (bits, bits[SURPRISAL].to_numpy())
                each = [_effects(own, values, unit.name, weights) for own, values in measures]
                both = pd.concat(each, axis=1).dropna()
                if len(both) > max(len(found.effects), FEWEST_ITEMS - 1):
                    found.unit = unit.plural
                    found.effects = {item: (x, y) for item, x, y in both.itertuples()}
            yield _correlated(found)


def _effects(
    rows: pd.DataFrame, values: NDArray[np.floating], unit: str, weights: dict[str, float]
) -> pd.Series:
    """Each level's raw contrast, if it has all the conditions."""
    is_known = rows[unit].notna().to_numpy()
    keys = [np.asarray(as_labels(rows[unit]))[is_known], rows[CONDITION].to_numpy()[is_known]]
    means = pd.Series(values[is_known]).groupby(keys).mean().unstack()
    return means.reindex(columns=list(weights)).dropna() @ pd.Series(weights)


def _correlated(found: Agreement) -> Agreement:
    effects = np.array(list(found.effects.values())).T
    if not found.effects or (effects.std(axis=1) < ROUNDING).any():
        return found
    pearson = stats.pearsonr(*effects)
    lower, upper = map(float, pearson.confidence_interval())
    return found.but(
        correlation=float(pearson.statistic), lower=lower, upper=upper,
        rank_correlation=float(stats.spearmanr(*effects).statistic),
    )  # fmt: skip


def _adjusted(
    analysis: SiteAnalysis, table: pd.DataFrame, plan: AnalysisPlan, tester: SurprisalAnalysis
) -> list[Evidence]:
    """Estimates only: what the manipulation changes is no fair covariate for a verdict."""
    bits = tester.rows_at(tester.region)[[*KEYS, SURPRISAL]]
    seeds = [own.merge(bits, on=KEYS) for own in _seeds(analysis, table)]
    seeds = [s.assign(**{CONDITION: pd.Categorical(s[CONDITION], plan.conditions)}) for s in seeds]
    formula = parse_formula(plan.model or plan.formula)
    text = rewritten(formula, fixed=(*formula.fixed, (Variable(SURPRISAL),))).text
    plan = plan.but(formula=text, model=text if plan.model else "")
    having = tester.conditions_at_region
    claims = [c for c in claims_about(analysis.pair, plan) if c.weights.keys() <= having]
    if not claims:
        return []
    adjusted = tester_for(seeds, plan, claims)
    return [row.but(pair=analysis.pair) for row in adjusted.evidence(adjusted.main)]
