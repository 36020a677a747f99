"""Parses the part of R's syntax that formulas and row filters may use, into a tree.

`stats._evaluation` gives each node its value from a fixed table of functions.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NoReturn

from treeprobe._internal.errors import TreeprobeError

MOST_CHARACTERS = 2000
MOST_OPERATIONS = 100
MOST_DEGREE = 9

FACTORS = ("factor", "as.factor")
ELEMENTWISE = ("log2", "log10", "log1p", "exp", "abs", "sqrt")
# Each function's parameters in R's order. All but the first may be left out.
PARAMETERS = {
    **dict.fromkeys(("I", *ELEMENTWISE, *FACTORS, "as.numeric", "center", "offset"), ("x",)),
    "log": ("x", "base"),
    "scale": ("x", "center", "scale"),
    "poly": ("x", "degree", "raw"),
    "mean": ("x", "na.rm"),
    "sd": ("x", "na.rm"),
    "cbind": ("x", "failures"),
    "is.na": ("x",),
}
SWITCHES = ("center", "scale", "raw", "na.rm")
# The functions that have one place only, and what a message says of it.
PLACES = {
    "poly": "must be a predictor of its own",
    "offset": "must be added to the fixed effects with '+'",
    "cbind": "must be the whole response",
    "is.na": "is for row filters; a model leaves out the rows with missing values",
}
COMPARISONS = ("==", "!=", "<", "<=", ">", ">=")
BINDING = {
    "|": 1, "&": 2, **dict.fromkeys(COMPARISONS, 4), "+": 5, "-": 5, "*": 6, "/": 6, "%in%": 7,
    "^": 9,
}  # fmt: skip
PREFIX_BINDING = {"!": 3, "-": 8, "+": 8}

_LETTER = r"(?:[\w.]|[^\x00-\x7f\s])"  # with the vowel signs that \w leaves out
_NUMBER = r"(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?"
_NAME = rf"(?!\.?\d){_LETTER}+"
_TOKEN = re.compile(
    rf"""`[^`]+`|"[^"]*"|'[^']*'|{_NUMBER}(?!{_LETTER})|{_LETTER}+|%in%|[<>=!]=|\|\||&&|\*\*|\S"""
)


@dataclass(frozen=True)
class Column:
    name: str


@dataclass(frozen=True)
class Constant:
    value: float | str | bool
    spelling: str  # as typed, so that item 1.10 is not item 1.1


@dataclass(frozen=True)
class Call:
    """A function, an operator, or "(" for brackets."""

    function: str
    arguments: tuple["Node", ...]
    keywords: tuple[str, ...] = ()  # one for each of a function's arguments, or ""

    @property
    def bound(self) -> dict[str, "Node"]:
        """A function's arguments by parameter, matched as R does: by name, then by position."""
        free = (name for name in PARAMETERS[self.function] if name not in self.keywords)
        keywords = self.keywords or ("",) * len(self.arguments)
        return {k or next(free, ""): node for k, node in zip(keywords, self.arguments, strict=True)}

    def setting(self, name: str, default: float) -> float:
        node = self.bound.get(name)
        return float(node.value) if isinstance(node, Constant) else default


Node = Column | Constant | Call


def walk(node: Node) -> Iterator[Node]:
    yield node
    for argument in node.arguments if isinstance(node, Call) else ():
        yield from walk(argument)


def columns_of(node: Node) -> list[str]:
    return list(dict.fromkeys(each.name for each in walk(node) if isinstance(each, Column)))


def numbers_of(node: Node) -> list[str]:
    """The columns whose values are computed with, and not just named or matched."""
    if not isinstance(node, Call):
        return columns_of(node)
    matches = node.function in (*FACTORS, "==", "!=", "%in%", "is.na")
    inner = [each for each in node.arguments if isinstance(each, Call) or not matches]
    return [name for each in inner for name in numbers_of(each)]


def quoted(name: str) -> str:
    return name if re.fullmatch(_NAME, name) and name not in ("TRUE", "FALSE") else f"`{name}`"


def spell(node: Node, quote: Callable[[str], str] = quoted) -> str:
    """The text as R prints it, which is how R names a coefficient."""
    if isinstance(node, Column):
        return quote(node.name)
    if isinstance(node, Constant):
        return node.spelling
    function, parts = node.function, [spell(each, quote) for each in node.arguments]
    if function in PREFIX_BINDING and len(parts) == 1:
        return function + parts[0]
    if function in BINDING:
        return (function if function in "^/" else f" {function} ").join(parts)
    keywords = node.keywords or ("",) * len(parts)
    named = (f"{k} = {part}" if k else part for k, part in zip(keywords, parts, strict=True))
    return f"{function.strip('(')}({', '.join(named)})"


class ExpressionParser:
    def __init__(self, text: str, kind: str) -> None:
        self.text, self.kind, self._operations = text, kind, 0
        if len(text) > MOST_CHARACTERS or text.count("(") > 100:
            self.fail(f"it has over {MOST_CHARACTERS} characters or 100 brackets")
        tokens = ["^" if token == "**" else token for token in _TOKEN.findall(text)]
        self.tokens: list[str] = ["", *reversed(tokens)]

    def fail(self, cause: str) -> NoReturn:
        raise TreeprobeError(f"The {self.kind} '{self.text[:200]}' cannot be read: {cause}.")

    def unexpected(self, wanted: str) -> NoReturn:
        found = f"'{self.tokens[-1]}'" if self.tokens[-1] else "its end"
        self.fail(f"expected {wanted}, found {found}")

    def take(self, *options: str) -> str:
        return self.tokens.pop() if self.tokens[-1] in options else ""

    def expect(self, token: str) -> None:
        if not self.take(token):
            self.unexpected(f"'{token}'")

    def require_places(self, node: Node, whole: str = "", anywhere: str = "") -> None:
        """Of the functions in PLACES, `whole` may be the node itself, and `anywhere` inside it."""
        for each in walk(node):
            function = each.function if isinstance(each, Call) else ""
            if function in PLACES and function not in (anywhere, whole if each is node else ""):
                self.fail(f"{function}() {PLACES[function]}")

    def expression(self, above: int = 0) -> Node:
        """Reads on while the operators bind more tightly than `above`."""
        node: Node
        if sign := self.take(*PREFIX_BINDING):
            self._count()
            node = Call(sign, (self.expression(PREFIX_BINDING[sign]),))
        elif self.take("("):
            node = Call("(", (self.expression(),))
            self.expect(")")
        else:
            node = self._constant() or self.column_or_call()
        while BINDING.get(self.tokens[-1], 0) > above:
            self._count()
            operator = self.tokens.pop()
            if operator == "%in%":
                right = self._set()
            else:
                right = self.expression(BINDING[operator] - (operator == "^"))
            if operator in COMPARISONS and self.tokens[-1] in COMPARISONS:
                self.fail("join two comparisons with '&', as in x > 1 & x < 5")
            node = Call(operator, (node, right))
        return node

    def column_or_call(self) -> Column | Call:
        if not re.fullmatch(rf"`.+`|{_NAME}", self.tokens[-1]):
            self.unexpected("a column name")
        if self.tokens[-1] == ".":
            self.fail("'.' is not supported. Write the formula in full")
        if self.tokens[-1] == "NA" and self.kind == "filter":
            self.fail("NA is no value to compare with. Use is.na()")
        name = self.tokens.pop().strip("`")
        if not self.take("("):
            return Column(name)
        if name == "relevel":
            self.fail("relevel() is not supported. Use --reference, or a study's 'reference'")
        if name not in PARAMETERS:
            self.fail(f"'{name}' is not one of the functions {', '.join(PARAMETERS)}")
        keywords, arguments = list[str](), list[Node]()
        while not arguments or self.take(","):
            is_named = self.tokens[-2:-1] == ["="]
            keywords.append(self.tokens.pop() if is_named else "")
            if is_named:
                self.expect("=")
            if keywords[-1] in SWITCHES and self.tokens[-1] in ("T", "F"):
                self.tokens[-1] = str(self.tokens[-1] == "T").upper()
            arguments.append(self.expression())
        self.expect(")")
        call = Call(name, tuple(arguments), tuple(keywords) if any(keywords) else ())
        self._require_arguments(call)
        return call

    def _require_arguments(self, call: Call) -> None:
        function, bound = call.function, call.bound
        parameters = PARAMETERS[function]
        if len(bound) < len(call.arguments) or not {"x"} <= bound.keys() <= set(parameters):
            takes = f"the arguments {', '.join(parameters)}" if parameters[1:] else "one argument"
            self.fail(f"{function}() takes {takes}")
        for name, node in bound.items():
            value = node.value if isinstance(node, Constant) else None
            if name in SWITCHES and not isinstance(value, bool):
                self.fail(f"'{name}' in {function}() must be TRUE or FALSE")
            if name == "degree" and value not in range(1, MOST_DEGREE + 1):
                self.fail(f"poly() takes one column, and a degree from 1 to {MOST_DEGREE}")
        if function == "cbind" and len(bound) != 2:
            self.fail("cbind() takes two counts, the successes and the failures")
        if function in ("mean", "sd") and len(bound) == 2 and "na.rm" not in call.keywords:
            self.fail(f"{function}() takes one column")

    def _constant(self) -> Constant | None:
        token = self.tokens[-1]
        if re.fullmatch(_NUMBER, token):
            return Constant(float(token), self.tokens.pop())
        if self.take("TRUE", "FALSE"):
            return Constant(token == "TRUE", token)
        if len(token) > 1 and token[0] in "\"'":
            if "\\" in token:  # R would read it as an escape
                self.fail("text in quotes may not have a backslash")
            text = self.tokens.pop()[1:-1]
            return Constant(text, token if '"' in text else f'"{text}"')
        return None

    def _set(self) -> Node:
        if self.tokens[-2:-1] == [":"]:
            first, _, last = self.tokens.pop(), self.tokens.pop(), self.tokens[-1]
            if (
                not re.fullmatch("[0-9]{1,9} [0-9]{1,9}", f"{first} {last}")
                or not 0 <= int(last) - int(first) < MOST_OPERATIONS
            ):
                self.fail(
                    f"a range such as 1:3 must rise, over at most {MOST_OPERATIONS} whole numbers"
                )
            numbers = range(int(first), int(self.tokens.pop()) + 1)
            return Call("c", tuple(Constant(float(each), str(each)) for each in numbers))
        if not (self.take("c") and self.take("(")):
            self.unexpected('a list such as c("a", "b")')
        members: list[Constant] = []
        while not members or self.take(","):
            sign = self.take("-")
            member = self._constant()
            if member is None or (sign and not isinstance(member.value, float)):
                self.unexpected("a number, or text in quotes")
            members.append(
                Constant(-float(member.value), f"-{member.spelling}") if sign else member
            )
        self.expect(")")
        return Call("c", tuple(members))

    def _count(self) -> None:
        self._operations += 1
        if self._operations > MOST_OPERATIONS:
            self.fail(f"it has over {MOST_OPERATIONS} operations")


def parse_filter(text: str) -> Node:
    """A condition in R's syntax, or COLUMN=VALUE, where the value needs no quotes."""
    if plain := re.fullmatch(
        r"""\s*([^=<>!&|()"'%]+?)\s*=(?!=)\s*(.+?)\s*""", text[:MOST_CHARACTERS]
    ):
        value = re.sub(r"""^(["'])(.*)\1$""", r"\2", plain[2])
        return Call("==", (Column(plain[1].strip("`")), Constant(value, f'"{value}"')))
    parser = ExpressionParser(text, "filter")
    for at, token in enumerate(parser.tokens[:-1]):  # they run from the end to the start
        if token in ("T", "F") and parser.tokens[at + 1] in ("==", "!="):
            parser.tokens[at] = str(token == "T").upper()
    parser.tokens = [token[:1] if token in ("&&", "||") else token for token in parser.tokens]
    node = parser.expression()
    if parser.tokens[-1]:
        parser.unexpected("'&', '|', a comparison such as '==', or the end")
    parser.require_places(node, anywhere="is.na")
    return node
