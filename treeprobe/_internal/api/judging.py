"""Verdicts on any table: turns the arguments of `judge` into what a study would have said."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np
import pandas as pd

from treeprobe._internal.api.analysis import Analysis
from treeprobe._internal.api.cells import (
    factors_of,
    figure_settings,
    origins_in_columns,
    require_one_region,
    with_factors,
    with_probes_apart,
)
from treeprobe._internal.api.effects_tables import NOTE, from_effects, require_known
from treeprobe._internal.api.hypotheses import (
    Hypothesis,
    claims_of,
    names_regions,
    read_given,
    with_regions_as_sites,
)
from treeprobe._internal.api.patch_verdicts import PatchVerdicts, is_of_patches
from treeprobe._internal.api.remarks import notation_in, remarks_on
from treeprobe._internal.api.surprisals import with_alike_words, with_critical_words
from treeprobe._internal.api.tables import PROVENANCE, internal_name, prepared, with_formula_numbers
from treeprobe._internal.design import defaults
from treeprobe._internal.design.columns import (
    BUILT_IN,
    CONDITION,
    IN_MST,
    LINEAR_DISTANCE,
    PAIR,
    REGION,
    column_name,
    label_of,
)
from treeprobe._internal.design.contrasts import Weights
from treeprobe._internal.design.expressions import quoted
from treeprobe._internal.design.factors import crossed
from treeprobe._internal.design.formula import Formula, parse_formula
from treeprobe._internal.design.plans import (
    AnalysisPlan,
    ConditionOutline,
    SmallestEffect,
    StudyOutline,
)
from treeprobe._internal.errors import TreeprobeError, raise_if_any, suggest
from treeprobe._internal.findings.probes import ProbeOrigin


def judge(
    table: pd.DataFrame,
    hypotheses: Hypothesis | Iterable[Hypothesis] | None = None,
    items: str | Iterable[str] | None = None,
    response: str | None = None,
    filter: bool = False,
    *,
    label: str = "",
    formula: str = "",
    reference: str = "",
    factors: str | Iterable[str] | None = None,
    smallest_effect: float | str | None = None,
    effects: str | Mapping[str, Mapping[str, str]] | None = None,
) -> Analysis:
    """Tests claims about a table's conditions, and gives an `Analysis` with a verdict on each.

    Args:
        table: A DataFrame with a `condition` column and a numeric or 0/1 response. It may
            come from a `Prober`, or hold people's data. A table from `Prober.patch` needs no
            conditions: its claims are as in {"claim": "effect > 0", "site": "verb", "layer": 3}.
        hypotheses: One claim or a list of them, such as "A > B" or "(A - B) > (C - D)". The
            default is that each condition differs from the reference. For just one of several
            word pairs, write {"claim": "A > B", "pair": "wh-verb"}. With a key such as
            "family": "exploratory", a claim is corrected only for the others of that family.
            "region": "verb" chooses one region's rows. A model's words are summed over it, and
            "sentence" is all of them. "for_each" repeats a claim over "region", "pair" or a
            factor, or over some of their values, as in {"region": ["verb", "next"]}. "name"
            says what a claim means in your own words, for the report.
        items: The columns of what you sampled, such as items and participants. The verdicts
            generalise over them. By default they are detected.
        response: The column that the claims are about. The default is "squared_distance".
        filter: True keeps only the sentences whose predicted tree has the expected path. A
            claim is then decided only if the analysis of all sentences agrees.
        label: What the figures and the report call the response.
        formula: A model in lme4's syntax, in place of the one that follows from the design.
        reference: The condition that the others are compared with. The default is the first.
        factors: Columns that make up the conditions. A claim may then name their levels.
        smallest_effect: The smallest difference that would matter, in the response's units or
            as in "0.2 sd". A claim whose interval lies within it is called negligible. Where
            each item is compared with itself, the sd is that of the items' differences.
        effects: For a table that has each item's effect in place of conditions: which difference
            that is, as in "A - B". For several, a column and what each of its values stands for,
            as in {"coef": {"first": "A - B", "second": "C - D"}}.

    Example:
        >>> import pandas as pd
        >>> table = pd.DataFrame({
        ...     "condition": ["long", "short"] * 4,
        ...     "item": [1, 1, 2, 2, 3, 3, 4, 4],
        ...     "rating": [6, 3, 5, 3, 7, 4, 6, 2],
        ... })
        >>> result = treeprobe.judge(table, "long > short", items="item", response="rating")
        >>> result.verdicts[["verdict", "estimate"]].round(2).values.tolist()
        [['supported', 3.0]]
    """
    if not isinstance(filter, bool | np.bool_):
        raise TreeprobeError(
            f"'filter' is True or False: whether to keep only the rows where {IN_MST} is true. "
            "Choose other rows from the table first, as with table.query(...)."
        )
    units, factors = _names(items), _names(factors)
    try:
        smallest = None if smallest_effect is None else SmallestEffect.read(smallest_effect)
    except ValueError as error:
        raise TreeprobeError(f"'smallest_effect': {error}") from None
    if is_of_patches(table):
        if formula or factors or reference or filter or response not in (None, "effect"):
            raise TreeprobeError(
                "A table of patches has no conditions, so it takes only hypotheses, items and a "
                "smallest effect. To analyse it in another way, give it a column 'condition'."
            )
        return PatchVerdicts(table, _listed(hypotheses), units, smallest)
    given = table
    stated, known = read_given(_listed(hypotheses)), list[Weights]()
    if effects is not None:
        table, known = from_effects(table, effects, units, response)
    written = parse_formula(formula) if formula else None
    if written:
        _require_agreement(written, response, units)
    responses = written.response.columns if written else [response or defaults.RESPONSE]
    named = [*units, *(written.columns if written else ()), *[IN_MST] * bool(filter)]
    rows, conditions = prepared(with_factors(table, factors), responses, [*named, *factors])
    if names_regions(stated):
        rows = with_regions_as_sites(rows, stated, responses[0])
    if written:
        rows = with_formula_numbers(rows, written)
        if any(internal_name(name) != column_name(name) for name in written.columns):
            formula = written.spelled(lambda name: quoted(internal_name(name)))
    else:
        rows = with_probes_apart(rows, list(map(internal_name, units)))
        formula = _usual_formula(rows, responses[0], units)
    is_built_in = column_name(responses[0]) in BUILT_IN
    conditions = _with_reference_first(conditions, str(reference))
    levels = factors_of(rows, responses)
    claims = claims_of(stated, rows, conditions, levels)
    if known:
        require_known(claims, known)
    differences = [(each.condition, each.baseline) for each in claims if not each.is_interaction]
    plan = AnalysisPlan(
        conditions=conditions,
        formula=formula,
        label=label or ("" if written or is_built_in else responses[0]),
        filter=bool(filter),
        hypotheses=claims,
        compare=list(dict.fromkeys(differences)),
        predictors=_predictors(rows, parse_formula(formula)),
        units=list(dict.fromkeys(map(internal_name, units))),
        items=internal_name(units[0]) if len(units) == 1 else "",
        model=formula if written else "",
        smallest_effect=smallest,
        is_continuous=bool(known),
    )
    measured = dict(table.attrs.get(PROVENANCE, {}) if is_built_in else {})
    probes = {name: ProbeOrigin(**origin) for name, origin in measured.pop("probes", {}).items()}
    probes = (origins_in_columns(rows) if is_built_in else {}) | probes
    require_one_region(rows, plan)
    study = StudyOutline(
        name=f"Verdicts on {plan.label or label_of(str(parse_formula(formula).response))}",
        conditions={name: ConditionOutline() for name in conditions},
        filter=plan.filter,
        compare=plan.compare,
        factors=crossed(levels, conditions, list(map(internal_name, factors))),
        smallest_effect=smallest,
        figures=figure_settings(given, levels),
        site=REGION * names_regions(stated),
        **measured,
    )
    remarks, notation = list(remarks_on(rows, plan)), notation_in(rows, responses)
    remarks += [NOTE] * bool(known)
    rows = with_critical_words(with_alike_words(rows, table, responses))
    return Analysis(rows, plan, study, probes, remarks, notation)


def _names(given: str | Iterable[str] | None) -> list[str]:
    return [] if given is None else [given] if isinstance(given, str) else list(map(str, given))


def _listed(given: Hypothesis | Iterable[Hypothesis] | None) -> list[Hypothesis]:
    return [] if given is None else [given] if isinstance(given, str | Mapping) else list(given)


def _require_agreement(formula: Formula, response: str | None, units: Sequence[str]) -> None:
    if response and [column_name(response)] != list(map(column_name, formula.response.columns)):
        raise TreeprobeError(f"The formula's response is {formula.response}, and not {response}.")
    groups = {column_name(each.column) for part in formula.random for each in part.group}
    raise_if_any(
        [
            f"The formula has no random effect of the item '{name}'. Add (1 | {quoted(name)})."
            for name in units
            if column_name(name) not in groups
        ]
    )


def _usual_formula(rows: pd.DataFrame, response: str, units: Sequence[str]) -> str:
    """What stands for a study's own formula: it is shown, and decides nothing."""
    terms = [CONDITION]
    if (
        LINEAR_DISTANCE in rows
        and internal_name(response) != LINEAR_DISTANCE
        and rows.groupby([PAIR, CONDITION])[LINEAR_DISTANCE].nunique().max() > 1
    ):
        terms.append(LINEAR_DISTANCE)
    terms += [f"(1 | {quoted(name)})" for name in dict.fromkeys(map(internal_name, units))]
    return f"{quoted(internal_name(response))} ~ {' + '.join(terms)}"


def _with_reference_first(conditions: list[str], reference: str) -> list[str]:
    if len(conditions) < 2:
        raise TreeprobeError(f"The table has only the condition '{conditions[0]}'. Compare two.")
    if reference and reference not in conditions:
        raise TreeprobeError(
            f"There is no condition '{reference}'. {suggest(reference, conditions)}"
        )
    return sorted(conditions, key=lambda name: name != reference)


def _predictors(rows: pd.DataFrame, formula: Formula) -> list[str]:
    """Where a formula has no `condition`, the factors that tell the conditions apart for it."""
    names = [column_name(c) for term in formula.fixed for each in term for c in each.columns]
    if CONDITION in names:
        return []
    by_condition = rows.groupby(CONDITION)
    constant = [name for name in dict.fromkeys(names) if by_condition[name].nunique().max() == 1]
    if not constant:
        raise TreeprobeError(
            f"The formula {formula.text} cannot tell the conditions apart. Give it 'condition', "
            "or columns that have one value in each condition."
        )
    return constant
