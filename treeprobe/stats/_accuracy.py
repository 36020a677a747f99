"""A suite's predictions, item by item."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from statsmodels.stats.proportion import proportion_confint

from treeprobe.core._design.columns import CONDITION, REGION, SURPRISAL
from treeprobe.core._design.predictions import Comparison, Place, Values, parse_prediction
from treeprobe.core._design.suites import ITEM, SIDES, SuiteOutline
from treeprobe.core._findings.surprisal import Accuracy
from treeprobe.stats._evaluation import as_labels


def accuracy_of(rows: pd.DataFrame, suite: SuiteOutline, model: str) -> Accuracy | None:
    """By the published criterion. `rows` are one model's."""
    predictions = list(map(parse_prediction, suite.formulas))
    held = {
        item: [each.holds(values) for each in predictions]
        for item, values in _items(rows, suite, [c for p in predictions for c in p.comparisons()])
    }
    if not held or not predictions:
        return None
    outcomes = {item: own[0] for item, own in held.items()}
    lower, upper = proportion_confint(sum(outcomes.values()), len(outcomes), method="wilson")
    by_prediction = np.mean(list(held.values()), axis=0).tolist()
    return Accuracy(
        model=model,
        outcomes=outcomes,
        by_prediction=by_prediction,
        by_all=float(np.mean(list(map(all, held.values())))),
        lower=lower,
        upper=upper,
    )


def side_rows(rows: pd.DataFrame, suite: SuiteOutline, comparison: Comparison) -> pd.DataFrame:
    """Each item's value of each side, as if those were conditions."""
    return pd.DataFrame(
        [
            {CONDITION: name, ITEM: item, SURPRISAL: side.value(values)}
            for item, values in _items(rows, suite, [comparison])
            for name, side in zip(SIDES, (comparison.left, comparison.right), strict=True)
        ],
        columns=[CONDITION, ITEM, SURPRISAL],
    )


def _items(
    rows: pd.DataFrame, suite: SuiteOutline, comparisons: list[Comparison]
) -> Iterator[tuple[str, Values]]:
    """Those that have every condition of the comparisons, as a sample may not."""
    needed = {name for each in comparisons for name, _ in each.left.weights | each.right.weights}
    items: dict[str, dict[Place, float]] = {}
    for item, condition, region, value in zip(
        as_labels(rows[ITEM]), rows[CONDITION], rows[REGION], rows[SURPRISAL], strict=True
    ):
        items.setdefault(item, {})[condition, region] = value

    def reader(own: dict[Place, float]) -> Values:
        return lambda place: own[place[0], suite.region_called(place[1])]

    for item, own in items.items():
        if needed <= {condition for condition, _ in own}:
            yield item, reader(own)
