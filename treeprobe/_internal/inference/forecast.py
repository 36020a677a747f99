"""What a design could detect, from its sentences alone."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from treeprobe._internal.design.columns import (
    CONDITION,
    PAIR,
    REGION,
    REGION_JOIN,
    SENTENCE,
    SQUARED_DISTANCE,
    column_name,
)
from treeprobe._internal.design.contrasts import Contrast, relation_of
from treeprobe._internal.design.formula import Formula, Term, Variable, parse_formula, rewritten
from treeprobe._internal.design.pairs import Pair
from treeprobe._internal.design.plans import AnalysisPlan, MeasurePlan
from treeprobe._internal.findings.design_check import ClaimForecast, DesignCheck, Forecast
from treeprobe._internal.inference.derived_model import DerivedModel
from treeprobe._internal.inference.derived_tester import DerivedTester
from treeprobe._internal.inference.description import model_notes, units_of
from treeprobe._internal.inference.source_tests import claims_about, with_counterparts
from treeprobe._internal.inference.units import find_units
from treeprobe._internal.inference.verdicts import detectable_effect
from treeprobe._internal.language.sentences import Sentence
from treeprobe._internal.mixed.table_files import typed_column
from treeprobe._internal.running.warnings import joined

MOST_SENTENCES = 500_000
POSITIONS = "first_position", "second_position"


def add_forecasts(
    findings: DesignCheck,
    conditions: Mapping[str, Sequence[Sentence]],
    pairs: Mapping[str, Pair],
    measures: Sequence[MeasurePlan],
    predictors: Mapping[str, Mapping[str, str]],
) -> None:
    """Each site's model and power, and as warnings, what its claims cannot match."""
    if findings.sentences > MOST_SENTENCES:
        findings.add("warning", [f"Power is not worked out past {MOST_SENTENCES:,} sentences."])
        return
    measures = [each for each in measures if each.measure.compares_conditions]
    having = [
        {site: _having(each, site, conditions) for site in each.usual_sites} for each in measures
    ]
    plans = with_counterparts([each.analysis for each in measures], having)
    sites: dict[str, tuple[Pair | None, AnalysisPlan, list[Contrast]]] = {}
    for measure, plan in zip((each.measure for each in measures), plans, strict=True):
        for site in plan.sites or [claim.site for claim in plan.hypotheses]:
            pair = pairs[site] if measure.site == PAIR else None
            claims = claims_about(site, plan)
            sites[site if pair else f"{measure.name} in {site}"] = pair, plan.about(site), claims
    family_sizes = Counter(claim.family for _, _, claims in sites.values() for claim in claims)
    for name, (pair, plan, claims) in sites.items():
        if not claims:
            continue
        present = {each: own for each, own in conditions.items() if each in plan.conditions}
        rows = _table(present, pair, predictors)
        rows = rows.drop_duplicates(rows.columns.intersection([CONDITION, SENTENCE, *POSITIONS]))
        formula = _known_part(plan, rows)
        model = DerivedModel(rows, find_units(rows, plan, formula), formula)
        tester = DerivedTester(
            model.rows, model.formula, False, plan.coding, plan.predictors, claims, None,
            model=model, given_rows=rows.loc[model.rows.index], given_formula=formula, plan=plan,
            is_assumed=True,
        )  # fmt: skip
        with threadpool_limits(1):
            found = tester.differences(tester.main)
        units = units_of(tester, plan)
        response = parse_formula(plan.formula).response
        findings.forecasts[name] = Forecast(
            formula=rewritten(model.shown(model.formula), response=response).text,
            override=plan.model,
            units=[str(unit) for unit in units],
            are_detected=model.units.source == "detected",
            claims=[
                ClaimForecast(
                    claim=f"{row.condition} {relation_of(row.sign)} {row.baseline}",
                    detectable_sd=size / row.sd if size and row.sd else None,
                    df=row.df,
                    needs_more=next((u.plural for u in units if u.name == row.limited_by), "rows"),
                    limited_by=row.limited_by,
                    left_aside=row.left_aside,
                    obstacle=row.weakness or row.obstacle,
                )
                for row in found
                for size in [detectable_effect(row, family_sizes[row.family])]
            ],
        )
        warnings = [*(text for row in found for text in row.cautions), *model_notes(tester, 0)]
        modelled = map(column_name, parse_formula(plan.model).columns) if plan.model else None
        if modelled is not None and (lacking := sorted(set(model.modelled) - set(modelled))):
            warnings.append(
                f"'analysis.model' leaves out {joined(lacking)}, which makes p too small."
            )
        findings.add("warning", [f"{name}: " * (len(sites) > 1) + text for text in warnings])


def _having(
    plan: MeasurePlan, site: str, conditions: Mapping[str, Sequence[Sentence]]
) -> list[str]:
    if plan.measure.site != REGION:
        return plan.analysis.about(site).conditions
    return [n for n, own in conditions.items() if all(map(own[0].span_of, site.split(REGION_JOIN)))]


def _table(
    conditions: Mapping[str, Sequence[Sentence]],
    pair: Pair | None,
    predictors: Mapping[str, Mapping[str, str]],
) -> pd.DataFrame:
    """A distance table, with noise for its distances."""

    def columns() -> Iterator[dict[str, object]]:
        for name, sentences in conditions.items():
            for each in sentences:
                if not pair:
                    yield {CONDITION: name, SENTENCE: each.read_through(len(each.words))}
                    continue
                first, second = each.targets[pair.first], each.targets[pair.second]
                yield {
                    CONDITION: name, SENTENCE: each.read_through(len(each.words)),
                    "first_word": each.words[first], "second_word": each.words[second],
                    "first_position": first, "second_position": second,
                    "linear_distance": each.words_between(first, second),
                }  # fmt: skip

    own = pd.DataFrame(
        [{**predictors.get(n, {}), **s.covariates} for n in conditions for s in conditions[n]],
        dtype=str,
    )
    rows = pd.DataFrame(columns()).assign(**{n: typed_column(own[n], False) for n in own})
    rows[SQUARED_DISTANCE] = np.random.default_rng(0).normal(size=len(rows))
    return rows.assign(**{CONDITION: pd.Categorical(rows[CONDITION], list(conditions))})


def _known_part(plan: AnalysisPlan, rows: pd.DataFrame) -> Formula:
    """The study's formula, as far as it needs no model."""

    def is_known(term: Term) -> bool:
        return all(column_name(name) in rows for each in term for name in each.columns)

    formula = parse_formula(plan.formula)
    return rewritten(
        formula,
        response=Variable(SQUARED_DISTANCE),
        fixed=tuple(filter(is_known, formula.fixed)),
        random=tuple(part for part in formula.random if is_known(part.group)),
        offsets=(),
    )
