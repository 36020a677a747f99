"""Parses lme4 formulas. Nothing in a formula is ever evaluated as code.

Python's formula libraries evaluate function calls with `eval`, and a study file may come
from anyone.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, NamedTuple

from treeprobe._internal.design import expressions
from treeprobe._internal.design.columns import column_name
from treeprobe._internal.design.expressions import Call, Column, ExpressionParser, Node
from treeprobe._internal.records import replace

Coding = Literal["simple", "treatment", "sum"]

FUNCTIONS = tuple(name for name in expressions.PARAMETERS if name != "is.na")
MOST_TERMS = 256


class Variable(NamedTuple):
    column: str
    function: str = ""

    def __str__(self) -> str:
        return f"{self.function}({self.column})" if self.function else self.column

    @property
    def expression(self) -> Node:
        column = Column(self.column)
        return Call(self.function, (column,)) if self.function else column

    @property
    def columns(self) -> list[str]:
        return expressions.columns_of(self.expression)

    @property
    def is_computed(self) -> bool:
        """Whether it is more than a column as it stands, or as a factor."""
        return type(self) is not Variable or self.function not in ("", *expressions.FACTORS)


class _Compound(Variable):
    """More than one function of one column. `column` is the text inside the outer function."""

    @cached_property
    def expression(self) -> Node:
        return ExpressionParser(str(self), "formula").expression()


def _variable(node: Node) -> Variable:
    match node:
        case Column(name):
            return Variable(name)
        case Call(function, (Column(name),), ()) if function in FUNCTIONS:
            return Variable(name, function)
        case Call(function) if function in FUNCTIONS:
            return _Compound(expressions.spell(node)[len(function) + 1 : -1], function)
    return _Compound(expressions.spell(node))


Term = tuple[Variable, ...]  # the empty term is the intercept


@dataclass(frozen=True)
class RandomTerm:
    terms: tuple[Term, ...]
    group: Term
    correlated: bool


@dataclass(frozen=True)
class Formula:
    text: str
    response: Variable
    fixed: tuple[Term, ...]
    random: tuple[RandomTerm, ...]
    offsets: tuple[Variable, ...] = ()

    @property
    def predictors(self) -> list[Variable]:
        """The variables of the fixed and random effects, without grouping factors."""
        terms = [*self.fixed, *(term for part in self.random for term in part.terms)]
        return list(dict.fromkeys(variable for term in terms for variable in term))

    @property
    def labels(self) -> list[str]:
        """The columns whose values name levels, even if they look like numbers."""
        factors = [v for v in self.predictors if v.function and not v.is_computed]
        return [v.column for v in factors + [v for part in self.random for v in part.group]]

    @property
    def value_columns(self) -> list[str]:
        """The columns that are taken as numbers if they hold numbers."""
        variables = self.response, *self.predictors, *self.offsets
        return list(
            dict.fromkeys(c for v in variables for c in expressions.numbers_of(v.expression))
        )

    @property
    def columns(self) -> list[str]:
        groups = [variable for part in self.random for variable in part.group]
        variables = self.response, *self.predictors, *self.offsets, *groups
        return list(dict.fromkeys(column for v in variables for column in v.columns))

    def spelled(self, quote: Callable[[str], str] | None = None) -> str:
        """The formula written out term by term, with each column's name put through `quote`."""

        def variable(each: Variable) -> str:
            return expressions.spell(each.expression, quote or expressions.quoted)

        def model(terms: tuple[Term, ...]) -> str:
            effects = (":".join(map(variable, term)) for term in terms if term)
            return " + ".join([str(int(() in terms)), *effects])

        random = [
            f"({model(part.terms)} {'|' if part.correlated else '||'} "
            f"{':'.join(map(variable, part.group))})"
            for part in self.random
        ]
        fixed = model(self.fixed).removeprefix("1 + ")
        return " + ".join(
            [f"{variable(self.response)} ~ {fixed}", *map(variable, self.offsets), *random]
        )


def parse_formula(text: str) -> Formula:
    parser = _Parser(text)
    response = parser.variable(parser.expression(), "cbind")
    parser.expect("~")
    fixed = parser.model(parser.sum(intercept=True))
    if parser.tokens[-1]:
        parser.unexpected("'+' or the end")
    if not fixed:
        parser.fail("it has no fixed effect")
    return Formula(
        text, response, fixed, tuple(parser.random), tuple(dict.fromkeys(parser.offsets))
    )


class _Parser(ExpressionParser):
    def __init__(self, text: str) -> None:
        super().__init__(text, "formula")
        self.random: list[RandomTerm] = []
        self.offsets: list[Variable] = []

    def variable(self, node: Node, whole: str) -> Variable:
        self.require_places(node, whole)
        if not expressions.columns_of(node):
            self.fail(f"'{expressions.spell(node)}' names no column")
        return _variable(node)

    def model(self, terms: list[Term]) -> tuple[Term, ...]:
        """R's order: by degree, and within a term by each variable's first mention."""
        order = list(dict.fromkeys(variable for term in terms for variable in term))
        return tuple(sorted((tuple(sorted(t, key=order.index)) for t in terms), key=len))

    def sum(self, intercept: bool = False) -> list[Term]:
        terms: list[Term] = [()] if intercept else []
        sign = self.take("-") or "+"
        while sign:
            if constant := self.take("0", "1"):
                operand: list[Term] = [()]
                adding = (sign == "+") == (constant == "1")
            else:
                apart = len(self.random) + len(self.offsets)
                operand, adding = self.product(), sign == "+"
                if not adding and apart < len(self.random) + len(self.offsets):
                    self.fail("'-' cannot remove a random effect or an offset. Leave it out")
            removed = set() if adding else {frozenset(term) for term in operand}
            terms = self.distinct([t for t in terms + operand if frozenset(t) not in removed])
            sign = self.take("+", "-")
        return terms

    def product(self) -> list[Term]:
        terms = self.interaction()
        while operator := self.take("*", "/"):
            right = self.interaction()
            if operator == "*":
                terms = self.distinct(terms + right + self.crossed(terms, right))
            else:
                everything = tuple(variable for term in terms for variable in term)
                terms = self.distinct(terms + self.crossed([everything], right))
        return terms

    def interaction(self) -> list[Term]:
        terms = self.power()
        while self.take(":"):
            terms = self.crossed(terms, self.power())
        return terms

    def power(self) -> list[Term]:
        terms = base = self.atom()
        if self.take("^"):
            if not (degree := self.take(*"23456789")):
                self.unexpected("a power from 2 to 9")
            for _ in range(int(degree) - 1):
                terms = self.distinct(terms + self.crossed(terms, base))
        return terms

    def atom(self) -> list[Term]:
        if not self.take("("):
            node = self.column_or_call()
            if isinstance(node, Call) and node.function == "offset":
                self.offsets.append(self.variable(node, "offset"))
                return []
            return [(self.variable(node, "poly"),)]
        is_random, offsets = self.has_bar_ahead(), len(self.offsets)
        terms = self.sum(intercept=is_random)
        if is_random:
            if not terms or not (bar := self.take("|", "||")):
                self.unexpected("an effect and '|'")
            groups = self.product()
            if len(self.offsets) > offsets:
                self.fail(f"offset() {expressions.PLACES['offset']}")
            if any(isinstance(variable, _Compound) for group in groups for variable in group):
                self.fail("a grouping factor must be a column, or columns joined by ':' or '/'")
            self.random += [RandomTerm(self.model(terms), group, bar == "|") for group in groups]
            terms = []
        if self.tokens[-1] in expressions.COMPARISONS:
            self.fail("a comparison needs I(), as in I(x > 5)")
        self.expect(")")
        return terms

    def has_bar_ahead(self) -> bool:
        depth = 0
        for token in reversed(self.tokens):
            depth += (token == "(") - (token == ")")
            if depth < 0 or (depth == 0 and token in ("|", "||")):
                break
        return token in ("|", "||")

    def crossed(self, left: list[Term], right: list[Term]) -> list[Term]:
        if not left or not right:
            self.fail("a random effect or an offset can only be joined to the rest with '+'")
        return self.distinct([tuple(dict.fromkeys(a + b)) for a in left for b in right])

    def distinct(self, terms: list[Term]) -> list[Term]:
        unique: dict[frozenset[Variable], Term] = {}
        for term in terms:
            unique.setdefault(frozenset(term), term)
        if len(unique) > MOST_TERMS:
            self.fail(f"it has over {MOST_TERMS} terms")
        return list(unique.values())


def rewritten(formula: Formula, **parts: Any) -> Formula:
    changed = replace(formula, **parts)
    return replace(changed, text=changed.spelled())


def mentions(terms: Sequence[Term], column: str) -> bool:
    return any(column in map(column_name, v.columns) for term in terms for v in term)
