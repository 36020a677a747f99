"""A suite's predictions, or a claim about minimal pairs, item by item."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from statistics import fmean

import numpy as np
import pandas as pd

from treeprobe._internal.design.columns import CONDITION, REGION, SENTENCE, SURPRISAL
from treeprobe._internal.design.contrasts import Contrast
from treeprobe._internal.design.predictions import Inequality, Place, Values, parse_prediction
from treeprobe._internal.design.suites import ITEM, SIDES, SuiteOutline
from treeprobe._internal.inference.item_effects import (
    as_claimed,
    effects_by_item,
    has_one_row_each,
    wilson_interval,
)
from treeprobe._internal.measures.surprisal.regions import CONTEXT, START
from treeprobe._internal.measures.surprisal.results import Accuracy
from treeprobe._internal.mixed.column_values import as_labels
from treeprobe._internal.mixed.model_matrices import Matrix

MOST_SHOWN = 50  # of the items that are wrong; tables/outcomes.csv has all

# By condition and region: its surprisal, and what it shares with those that are alike through it.
_Item = dict[Place, tuple[float, object]]


def accuracy_of(rows: pd.DataFrame, suite: SuiteOutline, model: str) -> Accuracy | None:
    """By the published criterion. `rows` are one model's."""
    predictions = list(map(parse_prediction, suite.formulas))
    held = {
        item: [each.holds(_values(own, suite, each.comparisons())) for each in predictions]
        for item, own in _items(rows, [c for each in predictions for c in each.comparisons()])
    }
    if not held or not predictions:
        return None
    outcomes = {item: own[0] for item, own in held.items()}
    lower, upper = wilson_interval(sum(outcomes.values()), len(outcomes))
    by_prediction = np.mean(list(held.values()), axis=0).tolist()
    return Accuracy(
        model=model,
        outcomes=outcomes,
        failing=_failing(
            rows, outcomes, {name for c in predictions[0].comparisons() for name, _ in c.places}
        ),
        by_prediction=by_prediction,
        by_all=float(np.mean(list(map(all, held.values())))),
        lower=lower,
        upper=upper,
    )


def accuracy_of_claim(
    rows: pd.DataFrame, values: Matrix, claim: Contrast, model: str
) -> Accuracy | None:
    """If each item has one sentence in each condition. An item with no difference is wrong."""
    effects = effects_by_item(rows, values, ITEM, claim.weights)
    if effects.empty or not has_one_row_each(rows, ITEM, claim.weights):
        return None
    outcomes = as_claimed(effects, claim.sign).to_dict()
    share = fmean(outcomes.values())
    lower, upper = wilson_interval(sum(outcomes.values()), len(outcomes))
    return Accuracy(
        model=model, claim=f"{claim.condition} {'<' if claim.sign < 0 else '>'} {claim.baseline}",
        region=claim.site, outcomes=outcomes, failing=_failing(rows, outcomes, claim.weights),
        by_prediction=[share], by_all=share, lower=lower, upper=upper,
    )  # fmt: skip


def _failing(
    rows: pd.DataFrame, outcomes: dict[str, bool], conditions: Collection[str]
) -> dict[str, list[str]]:
    wrong = [item for item, is_right in outcomes.items() if not is_right][:MOST_SHOWN]
    own = rows[rows[CONDITION].isin(conditions)].drop_duplicates([ITEM, CONDITION])
    texts = own[CONDITION].astype(str) + ": " + own[SENTENCE]
    by_item = texts.groupby(as_labels(own[ITEM])).indices
    return {item: texts.iloc[by_item[item]].tolist() for item in wrong}


def side_rows(rows: pd.DataFrame, suite: SuiteOutline, comparison: Inequality) -> pd.DataFrame:
    """Each item's value of each side, as if those were conditions."""
    items = {item: _values(own, suite, [comparison]) for item, own in _items(rows, [comparison])}
    return pd.DataFrame(
        [
            {CONDITION: name, ITEM: item, SURPRISAL: side.value(values)}
            for item, values in items.items()
            for name, side in zip(SIDES, (comparison.left, comparison.right), strict=True)
        ],
        columns=[CONDITION, ITEM, SURPRISAL],
    )


def _items(rows: pd.DataFrame, comparisons: list[Inequality]) -> Iterator[tuple[str, _Item]]:
    """Those that have every condition of the comparisons, as a sample may not."""
    needed = {name for each in comparisons for name, _ in each.places}
    contexts = zip(rows[CONTEXT], rows[START], strict=True) if CONTEXT in rows else rows.index
    items: dict[str, _Item] = {}
    for item, condition, region, value, context in zip(
        as_labels(rows[ITEM]), rows[CONDITION], rows[REGION], rows[SURPRISAL], contexts, strict=True
    ):
        items.setdefault(item, {})[condition, region] = value, context
    for item, own in items.items():
        if needed <= {condition for condition, _ in own}:
            yield item, own


def _values(item: _Item, suite: SuiteOutline, comparisons: Iterable[Inequality]) -> Values:
    """Compared sentences that are alike through a region get their mean there."""
    places = (place for each in comparisons for place in each.places)
    found = {place: item[place[0], suite.region_called(place[1])] for place in places}
    alike = defaultdict(list)
    for value, context in found.values():
        alike[context].append(value)
    return lambda place: fmean(alike[found[place][1]])
