"""A test suite's predictions: SyntaxGym's formulas, parsed into weights over regions."""

import math
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

WHOLE = "*"
MOST_CHARACTERS, MOST_DEPTH = 5000, 50
ABSOLUTE_TOLERANCE, RELATIVE_TOLERANCE = 1e-3, 1e-5  # of `=`, as SyntaxGym has them

_TOKEN = re.compile(
    r"\s*(?:\(\s*(?P<region>\d+|\*)\s*;\s*%(?P<condition>[^%]+)%\s*\)"
    r"|(?P<number>(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)|(?P<sign>\S))"
)
_CLOSING = {"(": ")", "[": "]"}

Place = tuple[str, str]  # a condition, and a region's number or WHOLE
Values = Callable[[Place], float]


@dataclass
class Sum:
    weights: dict[Place, float] = field(default_factory=dict)
    constant: float = 0

    def plus(self, other: "Sum", sign: int = 1) -> "Sum":
        weights = {
            place: self.weights.get(place, 0) + sign * other.weights.get(place, 0)
            for place in self.weights | other.weights
        }
        kept = {place: weight for place, weight in weights.items() if weight}
        return Sum(kept, self.constant + sign * other.constant)

    def value(self, values: Values) -> float:
        return self.constant + sum(w * values(place) for place, w in self.weights.items())


@dataclass
class Inequality:
    left: Sum
    relation: str  # <, > or =
    right: Sum

    @property
    def places(self) -> list[Place]:
        return list(self.left.weights | self.right.weights)

    def holds(self, values: Values) -> bool:
        left, right = self.left.value(values), self.right.value(values)
        if self.relation == "=":
            return abs(left - right) <= ABSOLUTE_TOLERANCE + RELATIVE_TOLERANCE * abs(right)
        return left < right if self.relation == "<" else left > right

    def comparisons(self) -> Iterator["Inequality"]:
        yield self


@dataclass
class Junction:
    parts: list["Prediction"]
    operator: str  # & or |

    def holds(self, values: Values) -> bool:
        return (all if self.operator == "&" else any)(part.holds(values) for part in self.parts)

    def comparisons(self) -> Iterator[Inequality]:
        for part in self.parts:
            yield from part.comparisons()


Prediction = Inequality | Junction


def parse_prediction(formula: str) -> Prediction:
    """Raises ValueError with the cause."""
    if len(formula) > MOST_CHARACTERS:
        raise ValueError(f"a formula may have {MOST_CHARACTERS:,} characters.")
    reader = _Reader(formula)
    found = reader.junction(0)
    if reader.tokens:
        raise reader.fault("an operator")
    return _as_truth(found)


def _as_truth(node: Prediction | Sum) -> Prediction:
    if isinstance(node, Sum):
        raise ValueError("a number stands where a comparison by <, > or = is needed.")
    return node


def _as_sum(node: Prediction | Sum) -> Sum:
    if not isinstance(node, Sum):
        raise ValueError("a comparison stands where a number is needed.")
    return node


class _Reader:
    """From loosest to tightest: & and |, from left to right; comparisons; + and -."""

    def __init__(self, formula: str) -> None:
        self.tokens = list(_TOKEN.finditer(formula))[::-1]

    def junction(self, depth: int) -> Prediction | Sum:
        node = self._comparison(depth)
        while operator := self._take("&|"):
            following = _as_truth(self._comparison(depth))
            if isinstance(node, Junction) and node.operator == operator:
                node.parts.append(following)
            else:
                node = Junction([_as_truth(node), following], operator)
        return node

    def _comparison(self, depth: int) -> Prediction | Sum:
        node = self._sum(depth)
        if relation := self._take("<>="):
            return Inequality(_as_sum(node), relation, _as_sum(self._sum(depth)))
        return node

    def _sum(self, depth: int) -> Prediction | Sum:
        node = self._atom(depth)
        while sign := self._take("+-"):
            node = _as_sum(node).plus(_as_sum(self._atom(depth)), 1 if sign == "+" else -1)
        return node

    def _atom(self, depth: int) -> Prediction | Sum:
        if depth > MOST_DEPTH:
            raise ValueError("the formula nests too deeply.")
        if sign := self._take("+-"):
            return Sum().plus(_as_sum(self._atom(depth + 1)), 1 if sign == "+" else -1)
        if opening := self._take("(["):
            node = self.junction(depth + 1)
            if not self._take(_CLOSING[opening]):
                raise self.fault(f"'{_CLOSING[opening]}'")
            return node
        token = self.tokens[-1] if self.tokens else None
        if not token or token["sign"] or not math.isfinite(float(token["number"] or 0)):
            raise self.fault("a number, or a region such as (2;%match%)")
        self.tokens.pop()
        if token["number"]:
            return Sum(constant=float(token["number"]))
        return Sum({(token["condition"].strip(), token["region"].lstrip("0")): 1})

    def _take(self, signs: str) -> str:
        is_next = self.tokens and (self.tokens[-1]["sign"] or " ") in signs
        return self.tokens.pop()["sign"] if is_next else ""

    def fault(self, expected: str) -> ValueError:
        rest = self.tokens[-1].string[self.tokens[-1].start() :].strip() if self.tokens else ""
        where = f"at '{rest[:30]}'" if rest else "at the end"
        return ValueError(f"expected {expected} {where}.")
