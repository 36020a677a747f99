"""What a design could detect, from its sentences alone."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from treeprobe._internal.controls.refits import rewritten
from treeprobe._internal.design.columns import CONDITION, SENTENCE, SQUARED_DISTANCE, column_name
from treeprobe._internal.design.formula import Formula, Term, Variable, parse_formula
from treeprobe._internal.design.pairs import Pair
from treeprobe._internal.design.plans import AnalysisPlan
from treeprobe._internal.design.regions import JOIN, SurprisalPlan
from treeprobe._internal.findings.design_check import ClaimForecast, DesignCheck, Forecast
from treeprobe._internal.inference.counterparts import with_counterparts
from treeprobe._internal.inference.derived_model import DerivedModel
from treeprobe._internal.inference.derived_tester import DerivedTester
from treeprobe._internal.inference.description import model_notes, units_of
from treeprobe._internal.inference.families import claims_about
from treeprobe._internal.inference.power import with_power
from treeprobe._internal.inference.units import find_units
from treeprobe._internal.language.sentences import Sentence
from treeprobe._internal.mixed.table_files import typed_column
from treeprobe._internal.running.warnings import joined

MOST_SENTENCES = 500_000
POSITIONS = "first_position", "second_position"


def add_forecasts(
    findings: DesignCheck,
    conditions: Mapping[str, Sequence[Sentence]],
    pairs: Mapping[str, Pair],
    plan: AnalysisPlan,
    predictors: Mapping[str, Mapping[str, str]],
    surprisal: SurprisalPlan | None = None,
) -> None:
    """Each pair's model and power, and as warnings, what its claims cannot match."""
    if findings.sentences > MOST_SENTENCES:
        findings.add("warning", [f"Power is not worked out past {MOST_SENTENCES:,} sentences."])
        return
    of_surprisal = list(surprisal.analysis.hypotheses) if surprisal else []
    if surprisal:
        regions = surprisal.region.split(JOIN)
        having = {name for name, own in conditions.items() if all(map(own[0].span_of, regions))}
        plan, added = with_counterparts(plan, list(pairs), of_surprisal, surprisal.region, having)
        of_surprisal += added
    claims = {pair: claims_about(pair, plan) for pair in pairs}
    measures: dict[str, tuple[Pair | None, AnalysisPlan]] = {
        name: (pair, plan.about(name)) for name, pair in pairs.items()
    }
    for claim in of_surprisal:
        claims.setdefault(name := f"surprisal in {claim.pair}", []).append(claim)
        measures[name] = None, surprisal.analysis if surprisal else plan
    family = sum(map(len, claims.values()))
    for name, (pair, plan) in ((name, own) for name, own in measures.items() if claims[name]):
        present = {each: own for each, own in conditions.items() if each in plan.conditions}
        rows = _table(present, pair, predictors)
        rows = rows.drop_duplicates(rows.columns.intersection([CONDITION, SENTENCE, *POSITIONS]))
        formula = _known_part(plan, rows)
        model = DerivedModel(rows, find_units(rows, plan, formula), formula, ())
        tester = DerivedTester(
            model.rows, model.formula, False, plan.coding, plan.predictors, claims[name], None,
            model=model, is_assumed=True, named=plan.units,
        )  # fmt: skip
        with threadpool_limits(1):
            found = tester.evidence(tester.main)
        units = units_of(tester, plan)
        real = DerivedModel(rows, model.units, formula, claims[name])
        response = parse_formula(plan.formula).response
        findings.forecasts[name] = Forecast(
            formula=rewritten(real.shown(real.formula), response=response).text,
            override=plan.model,
            units=[str(unit) for unit in units],
            are_detected=model.units.source == "detected",
            claims=[
                ClaimForecast(
                    claim=f"{row.condition} {'<≠>'[row.sign + 1]} {row.baseline}",
                    detectable_sd=row.detectable_sd,
                    df=row.df,
                    needs_more=next((u.plural for u in units if u.name == row.limited_by), "rows"),
                    limited_by=row.limited_by,
                    left_aside=row.left_aside,
                    obstacle=row.weakness or row.obstacle,
                )
                for row in (
                    with_power(r, family, tester.main.sd) if r.is_testable else r for r in found
                )
            ],
        )
        warnings = [*(text for row in found for text in row.cautions), *model_notes(tester, 0)]
        modelled = map(column_name, parse_formula(plan.model).columns) if plan.model else None
        if modelled is not None and (lacking := sorted(set(model.modelled) - set(modelled))):
            warnings.append(
                f"'analysis.model' leaves out {joined(lacking)}, which makes p too small."
            )
        findings.add("warning", [f"{name}: " * (len(measures) > 1) + text for text in warnings])


def _table(
    conditions: Mapping[str, Sequence[Sentence]],
    pair: Pair | None,
    predictors: Mapping[str, Mapping[str, str]],
) -> pd.DataFrame:
    """A distance table, with noise for its distances."""

    def measures() -> Iterator[dict[str, object]]:
        for name, sentences in conditions.items():
            for each in sentences:
                if not pair:
                    yield {CONDITION: name, SENTENCE: each.text}
                    continue
                first, second = each.targets[pair.first], each.targets[pair.second]
                yield {
                    CONDITION: name, SENTENCE: each.text,
                    "first_word": each.words[first], "second_word": each.words[second],
                    "first_position": first, "second_position": second,
                    "linear_distance": each.words_between(first, second),
                }  # fmt: skip

    own = pd.DataFrame(
        [{**predictors.get(n, {}), **s.covariates} for n in conditions for s in conditions[n]],
        dtype=str,
    )
    rows = pd.DataFrame(measures()).assign(**{n: typed_column(own[n], False) for n in own})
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
