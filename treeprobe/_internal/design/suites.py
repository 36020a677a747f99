"""What a test suite says besides its sentences, and the claims in its predictions."""

from collections.abc import Iterator
from typing import Literal

from treeprobe._internal.design.columns import REGION_JOIN, WHOLE_SENTENCE
from treeprobe._internal.design.contrasts import Contrast, is_same_contrast
from treeprobe._internal.design.predictions import WHOLE, Inequality, Sum, parse_prediction
from treeprobe._internal.records import Record

Metric = Literal["sum", "mean", "median", "range", "max", "min"]  # over a region's pieces

ITEM = "item"
SIDES = "left side", "right side"  # the conditions of a comparison that is no contrast


class SuiteOutline(Record):
    name: str
    kind: Literal["SyntaxGym", "BLiMP"]
    reference: str = ""
    metric: Metric = "sum"
    regions: list[str]
    formulas: list[str]

    def region_called(self, number: str) -> str:
        return WHOLE_SENTENCE if number == WHOLE else self.regions[int(number) - 1]

    def claims(self) -> Iterator[tuple[Contrast, Inequality | None]]:
        """Each contrast once. One that is no contrast of conditions in one stretch of the
        sentence is a claim about its two SIDES, and comes with it."""
        seen: list[Contrast] = []
        for formula in self.formulas:
            for comparison in parse_prediction(formula).comparisons():
                claim = self._as_contrast(comparison)
                own = None if claim else comparison
                sides = map(self._spelled, (comparison.left, comparison.right))
                claim = claim or Contrast(*SIDES, _sign(comparison), " against ".join(sides))
                if not any(
                    claim.site == c.site and is_same_contrast(claim.weights, c.weights)
                    for c in seen
                ):
                    seen.append(claim)
                    yield claim, own

    def _as_contrast(self, comparison: Inequality) -> Contrast | None:
        difference = comparison.left.plus(comparison.right, -1)
        weights = {condition: w for (condition, _), w in difference.weights.items()}
        numbers = list(dict.fromkeys(number for _, number in difference.weights))
        uniform = {(name, number): w for name, w in weights.items() for number in numbers}
        is_balanced = sum(weights.values()) == 0
        if not weights or difference != Sum(uniform) or not is_balanced:
            return None
        region = REGION_JOIN.join(
            map(self.region_called, sorted(numbers, key=lambda n: (len(n), n)))
        )
        left = {condition for condition, _ in comparison.left.weights}
        first = {name: w for name, w in weights.items() if name in left}
        if not first or first == weights:
            first = {name: w for name, w in weights.items() if w > 0}
        second = {name: -w for name, w in weights.items() if name not in first}
        return Contrast(_side(first), _side(second), _sign(comparison), region, weights)

    def _spelled(self, side: Sum) -> str:
        terms = {f"{self.region_called(n)} in {name}": w for (name, n), w in side.weights.items()}
        if side.constant or not terms:
            terms[f"{abs(side.constant):g}"] = -1 if side.constant < 0 else 1
        return _side(terms)


def _sign(comparison: Inequality) -> int:
    return {">": 1, "<": -1}.get(comparison.relation, 0)


def _side(weights: dict[str, float]) -> str:
    terms = (
        f"{'-' if weight < 0 else '+'} {f'{abs(weight):g} × ' * (abs(weight) != 1)}{name}"
        for name, weight in weights.items()
    )
    text = " ".join(terms).removeprefix("+ ")
    return f"({text})" if len(weights) > 1 else text
