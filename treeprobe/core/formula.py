"""Parses lme4 formulas. Nothing in a formula is ever evaluated as code.

Python's formula libraries evaluate function calls with `eval`, and a study file may come
from anyone.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, NoReturn

from treeprobe.core.errors import TreeprobeError

Coding = Literal["simple", "treatment", "sum"]

FUNCTIONS = ("log", "sqrt", "center", "scale", "factor")
MOST_TERMS = 256
MOST_CHARACTERS = 2000
_TOKEN = re.compile(r"`[^`]+`|[\w.]+|\|\||\S")


class Variable(NamedTuple):
    column: str
    function: str = ""

    def __str__(self) -> str:
        return f"{self.function}({self.column})" if self.function else self.column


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

    @property
    def predictors(self) -> list[Variable]:
        """The variables of the fixed and random effects, without grouping factors."""
        terms = [*self.fixed, *(term for part in self.random for term in part.terms)]
        return list(dict.fromkeys(variable for term in terms for variable in term))

    @property
    def labels(self) -> list[str]:
        """The columns whose values name levels, even if they look like numbers."""
        factors = [variable for variable in self.predictors if variable.function == "factor"]
        return [v.column for v in factors + [v for part in self.random for v in part.group]]

    @property
    def columns(self) -> list[str]:
        groups = [variable for part in self.random for variable in part.group]
        return list(dict.fromkeys(v.column for v in [self.response, *self.predictors, *groups]))

    def spelled(self, quote: Callable[[str], str] | None = None) -> str:
        """The formula written out term by term, with each column's name put through `quote`."""

        def variable(each: Variable) -> str:
            plain = each.column if each.column.isidentifier() else f"`{each.column}`"
            return str(each._replace(column=quote(each.column) if quote else plain))

        def model(terms: tuple[Term, ...]) -> str:
            effects = (":".join(map(variable, term)) for term in terms if term)
            return " + ".join([str(int(() in terms)), *effects])

        random = [
            f"({model(part.terms)} {'|' if part.correlated else '||'} "
            f"{':'.join(map(variable, part.group))})"
            for part in self.random
        ]
        fixed = model(self.fixed).removeprefix("1 + ")
        return " + ".join([f"{variable(self.response)} ~ {fixed}", *random])


def parse_formula(text: str) -> Formula:
    parser = _Parser(text)
    if len(text) > MOST_CHARACTERS or text.count("(") > 100:
        parser.fail(f"it has over {MOST_CHARACTERS} characters or 100 brackets")
    response = parser.variable()
    parser.expect("~")
    fixed = parser.model(parser.sum(intercept=True))
    parser.expect("")
    if not fixed:
        parser.fail("it has no fixed effect")
    return Formula(text, response, fixed, tuple(parser.random))


@dataclass
class _Parser:
    text: str
    random: list[RandomTerm] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.tokens: list[str] = ["", *reversed(_TOKEN.findall(self.text))]

    def fail(self, cause: str) -> NoReturn:
        raise TreeprobeError(f"The formula '{self.text[:200]}' cannot be read: {cause}.")

    def unexpected(self, wanted: str) -> NoReturn:
        found = f"'{self.tokens[-1]}'" if self.tokens[-1] else "its end"
        self.fail(f"expected {wanted}, found {found}")

    def take(self, *options: str) -> str:
        return self.tokens.pop() if self.tokens[-1] in options else ""

    def expect(self, token: str) -> None:
        if self.tokens[-1] != token:
            self.unexpected(f"'{token}'" if token else "'+' or the end")
        self.tokens.pop()

    def name(self) -> str:
        if not re.fullmatch(r"`.+`|[^\W\d][\w.]*", self.tokens[-1]):
            self.unexpected("a column name")
        return self.tokens.pop().strip("`")

    def variable(self) -> Variable:
        name = self.name()
        if not self.take("("):
            return Variable(name)
        if name not in FUNCTIONS:
            self.fail(f"'{name}' is not one of the functions {', '.join(FUNCTIONS)}")
        variable = Variable(self.name(), name)
        self.expect(")")
        return variable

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
                operand, adding = self.product(), sign == "+"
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
            return [(self.variable(),)]
        is_random = self.has_bar_ahead()
        terms = self.sum(intercept=is_random)
        if is_random:
            if not terms or not (bar := self.take("|", "||")):
                self.unexpected("an effect and '|'")
            groups = self.product()
            self.random += [RandomTerm(self.model(terms), group, bar == "|") for group in groups]
            terms = []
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
            self.fail("a random effect can only be joined to the rest with '+'")
        return self.distinct([tuple(dict.fromkeys(a + b)) for a in left for b in right])

    def distinct(self, terms: list[Term]) -> list[Term]:
        unique: dict[frozenset[Variable], Term] = {}
        for term in terms:
            unique.setdefault(frozenset(term), term)
        if len(unique) > MOST_TERMS:
            self.fail(f"it has over {MOST_TERMS} terms")
        return list(unique.values())
