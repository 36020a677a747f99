"""A claim as weights over the cells of a design, and the hypotheses that state claims."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Annotated, NamedTuple

from treeprobe._internal.design.columns import column_name
from treeprobe._internal.design.factors import JOIN, Factors, crossed
from treeprobe._internal.errors import TreeprobeError, suggest
from treeprobe._internal.language.words import clean_text
from treeprobe._internal.records import stored_as

# A quote counts only round a whole name, so that X' and 's need none.
_QUOTED_OR_RELATION = re.compile(
    r"""(?<![^\s(<>&=+−–-])(["'`]).+?\1(?![^\s)<>&=+−–-])|(?P<relation>[<>]|(?<=\s)(?:≠|!=)(?=\s))"""
)
_IN_QUOTES = re.compile(r"""(["'`])((?:(?!\1\s*[&=+−–-]\s*\1).)+)\1""")
MOST_CHARACTERS = 2000
_QUOTING = """Put quotes round a name that has > or < in it: - '"S>O" > "O>S"'"""

MOST_WAYS = 4  # of an interaction
UNCLAIMED = "unclaimed"  # the family of the contrasts that are tested though nobody claimed them

Weights = dict[str, float]  # by condition


class Stated(NamedTuple):
    """A hypothesis as the user wrote it."""

    text: str
    site: str
    place: str  # for an error
    family: str = ""
    within: Mapping[str, str] = {}  # by factor, the level whose conditions alone it is about
    name: str = ""  # in the user's words


@dataclass(frozen=True)
class Contrast:
    """`condition` and `baseline` name its two sides: each some conditions, or a difference."""

    condition: str
    baseline: str
    sign: int = 0  # 1: the first side is claimed to be the larger; 0: only that the two differ
    site: Annotated[str, stored_as("site", "pair")] = ""  # a word pair, or a region
    weights: Weights = field(default_factory=dict, hash=False)
    family: str = ""  # the claims that are corrected together
    name: str = field(default="", compare=False)  # of its hypothesis, in the user's words

    def __post_init__(self) -> None:
        if not self.weights:
            self.weights.update({self.condition: 1, self.baseline: -1})

    @property
    def is_interaction(self) -> bool:
        """Or a main effect: anything but one condition against another, by their names."""
        return self.weights.keys() != {self.condition, self.baseline}

    @property
    def is_of_differences(self) -> bool:
        """As in (A - B) > (C - D)."""
        return self.condition not in self.weights and " - " in self.condition


def relation_of(sign: int) -> str:
    """The symbol that stands between a claim's two sides."""
    return "<≠>"[sign + 1]


def steps_of(hypothesis: str) -> list[tuple[str, str, str]]:
    """`A > B > C` is two claims. Raises ValueError if the text is no ordering."""
    if len(hypothesis) > MOST_CHARACTERS:
        raise ValueError(f"a hypothesis may have {MOST_CHARACTERS:,} characters.")
    parts, start = [], 0
    for match in _QUOTED_OR_RELATION.finditer(hypothesis):
        if match["relation"]:
            parts += [_unquoted(hypothesis[start : match.start()]), match["relation"]]
            start = match.end()
    parts.append(_unquoted(hypothesis[start:]))
    steps = list(zip(parts[::2], parts[1::2], parts[2::2], strict=False))
    if not steps or not all(a and b and a != b for a, _, b in steps):
        raise ValueError(
            f"expected two conditions around '>' or '<', or '!=' for no direction, found "
            f"'{hypothesis}'. {_QUOTING * (len(parts) > 1)}".strip()
        )
    return steps


def _unquoted(text: str) -> str:
    match = _IN_QUOTES.fullmatch(text := text.strip())
    return match[2] if match else text


def read_hypotheses(
    hypotheses: Iterable[Stated],
    conditions: Collection[str],
    factors: Factors | None = None,
) -> list[Contrast]:
    """Each claim once."""
    contrasts: list[Contrast] = []
    names = _Names(conditions, factors or {})
    for text, site, place, family, within, name in hypotheses:
        try:
            for contrast in names.within(within).contrasts(text, site):
                opposite = {cell: -weight for cell, weight in contrast.weights.items()}
                if any(
                    c.site == site and c.weights in (contrast.weights, opposite) for c in contrasts
                ):
                    raise ValueError(
                        f"{contrast.condition} and {contrast.baseline} are already compared. "
                        "State it once; the verdict also says if the opposite holds."
                    )
                contrasts.append(
                    replace(contrast, family=clean_text(family).lower(), name=clean_text(name))
                )
        except ValueError as error:
            raise TreeprobeError(f"{place}: {error}") from error
    return contrasts


def read_difference(text: str, conditions: Collection[str], factors: Factors) -> Weights:
    """Of `A - B`, or of a difference of differences. Raises ValueError."""
    if sum((weights := _Names(conditions, factors).side(f"({text})")[1]).values()) > 1e-9:
        raise ValueError(f"expected a difference of conditions, as in A - B, and found '{text}'.")
    return weights


def _minus(first: Weights, second: Weights) -> Weights:
    weights = {cell: first.get(cell, 0) - second.get(cell, 0) for cell in first | second}
    return {cell: weight for cell, weight in weights.items() if abs(weight) > 1e-9}


class _Names:
    """Reads one side of a claim. A name may itself have signs in it, so a sign is taken as an
    operator only where it leaves known names on both sides."""

    def __init__(self, conditions: Collection[str], factors: Factors, levels: str = "") -> None:
        """`levels` names what all the `conditions` share, if they are only some of the study's."""
        self._conditions, self._factors, self._levels = conditions, factors, levels
        self._cells, self._difference = cache(self._read_cells), cache(self._read_difference)

    def within(self, levels: Mapping[str, str]) -> "_Names":
        if not levels:
            return self
        shown = " & ".join(levels.values())
        conditions = [
            name
            for name in self._conditions
            if all(self._factors[factor].get(name) == level for factor, level in levels.items())
        ]
        if len(conditions) < 2:
            raise ValueError(f"{shown} has fewer than two conditions, so no claim can be about it.")
        factors = {
            factor: {name: own[name] for name in conditions if name in own}
            for factor, own in self._factors.items()
            if factor not in levels
        }
        return _Names(conditions, factors, shown)

    def contrasts(self, text: str, site: str) -> Iterator[Contrast]:
        for left, relation, right in steps_of(text):
            try:
                (first, above), (second, below) = self.side(left), self.side(right)
            except ValueError as error:
                raise ValueError(
                    f"for {self._levels}, " * bool(self._levels) + str(error)
                ) from None
            if round(sum(above.values())) != round(sum(below.values())):
                raise ValueError("compare a difference with a difference, as in (A - B) > (C - D).")
            if round(sum(above.values())):
                self.require_balance(first, second, above, below)
            if not (weights := _minus(above, below)):
                raise ValueError(f"both sides of '{text}' are the same.")
            sides = self._in_full(first, above), self._in_full(second, below)
            yield Contrast(*sides, {">": 1, "<": -1}.get(relation, 0), site, weights)

    def _in_full(self, name: str, weights: Weights) -> str:
        """A side's name, which must tell it from the same side at another level."""
        if not self._levels:
            return name
        return next(iter(weights)) if len(weights) == 1 else f"{name} in {self._levels}"

    def side(self, text: str) -> tuple[str, Weights]:
        """Its name and weights."""
        if name := self._spelling(text, self._conditions):
            return name, {name: 1}
        inside = _inside(text)
        if cells := self._cells(text) or self._cells(inside):
            return self._spelling(inside, self._conditions) or text, self._mean(cells)
        for ways in range(2, MOST_WAYS + 1):
            if difference := self._difference(text, ways):
                return difference
        for whole in (text, inside):
            for first, second in _splits(whole, r"(?<=\))\s*[-−–]\s*(?=\()"):
                if _is_bracketed(first) and _is_bracketed(second):
                    self.side(first), self.side(second)  # a fault in either is the better message
                    raise ValueError(
                        "write a three-way interaction with brackets round each difference, as in "
                        "((A - B) - (C - D)) > ((E - F) - (G - H))."
                    )
        raise ValueError(self._fault(inside or text))

    def _read_difference(self, text: str, ways: int) -> tuple[str, Weights] | None:
        """A side of an interaction: `(A - B)` in two `ways`, `((A - B) - (C - D))` in three."""
        for first, second in _splits(_inside(text), "[-−–]"):
            if ways > 2:
                if (a := self._difference(first, ways - 1)) and (
                    b := self._difference(second, ways - 1)
                ):
                    return f"({a[0]} - {b[0]})", _minus(a[1], b[1])
                continue
            above, below = (
                self._cells(each) or self._cells(_inside(each)) for each in (first, second)
            )
            if above and below and above != below:
                self.require_balance(first, second, above, below)
                names = (self._spelling(each, self._conditions) or each for each in (first, second))
                return "({} - {})".format(*names), _minus(self._mean(above), self._mean(below))
        return None

    def require_balance(
        self, first: str, second: str, above: Collection[str], below: Collection[str]
    ) -> None:
        """Where a factorial lacks a cell, a level's mean takes in another factor's effect."""
        is_listed = any(re.search(r"\s\+\s", text) for text in (first, second))
        if is_listed or len(above) == len(below) == 1 or crossed(self._factors, self._conditions):
            return
        for factor, levels in self._factors.items():
            own, other = ({levels.get(name) for name in side} for side in (above, below))
            if own != other and (shared := own & other):
                sides = (
                    " + ".join(n for n in self._conditions if n in side and levels.get(n) in shared)
                    for side in (above, below)
                )
                raise ValueError(
                    f"{first} and {second} do not have the same levels of '{factor}', whose effect "
                    f"would count as theirs. Name the conditions: ({') against ('.join(sides)})."
                )

    def _mean(self, cells: frozenset[str]) -> Weights:
        share = 1 if len(cells) == 1 else 1 / len(cells)
        return {name: share for name in self._conditions if name in cells}

    def _read_cells(self, text: str) -> frozenset[str]:
        """The conditions of `a & b + c`: those with both a and b, and those with c."""
        if named := self._named(text):
            return named
        for first, second in _splits(text, r"\+"):
            if self._cells(first) and self._cells(second):
                return self._cells(first) | self._cells(second)
        for first, second in _splits(text, "&"):
            if self._named(first) and self._cells(second):
                if not (both := self._named(first) & self._cells(second)):
                    raise ValueError(f"no condition is both {first} and {second}.")
                return both
        return frozenset()

    def _named(self, text: str) -> frozenset[str]:
        """Those of a condition's name, of `factor=level`, or of a level that one factor has."""
        if name := self._spelling(text, self._conditions):
            return frozenset([name])
        for first, second in _splits(text, "="):
            if (factor := column_name(_unquoted(first))) in self._factors:
                return self._with_level(factor, second)
        meanings = {own: name for name in self._factors if (own := self._with_level(name, text))}
        if len(meanings) > 1:
            ways = " or ".join(f"{factor}={text}" for factor in meanings.values())
            raise ValueError(f"'{text}' is a level of several factors. Write {ways}.")
        cells = (name for name in self._conditions if self._spelling(text, name.split(JOIN)))
        return next(iter(meanings), frozenset(cells))

    def _with_level(self, factor: str, text: str) -> frozenset[str]:
        levels = self._factors[factor]
        level = self._spelling(text, levels.values())
        return frozenset(name for name, own in levels.items() if own == level)

    @staticmethod
    def _spelling(text: str, known: Collection[str]) -> str | None:
        spellings = text, f'"{text}"', f"'{text}'", _unquoted(text)
        return next((spelling for spelling in spellings if spelling in known), None)

    def _fault(self, text: str) -> str:
        splits = (_splits(text, sign) for sign in (r"\s[-−–]\s", r"\s\+\s", "&", "[-−–+]"))
        for first, second in (split for each in splits for split in each):
            if first and second and (self._cells(first) or self._cells(second) or " " in text):
                if self._cells(first) and self._cells(second):
                    return f"write a difference of two different things in brackets: ({text})."
                return self._fault(second if self._cells(first) else first)
        for first, second in _splits(text, "="):
            if levels := self._factors.get(column_name(first)):
                return f"'{first}' has no level '{second}'. {suggest(second, set(levels.values()))}"
            if first:
                return (
                    f"there is no factor '{first}', with one level in each condition. "
                    f"{suggest(first, self._factors)} Name a column under 'factors' to split by it."
                )
        known = [*self._conditions, *(v for own in self._factors.values() for v in own.values())]
        needs_quotes = any(mark in each for each in known for mark in "<>")
        mend = _QUOTING if needs_quotes else suggest(text, dict.fromkeys(known))
        if text.startswith("="):
            mend = "Write '>' or '<', without '='."
        elif self._factors and not needs_quotes:
            mend += " A column's levels can be named once it is among the 'factors'."
        return f"there is no condition '{text}'. {mend}"


def _inside(text: str) -> str:
    return text[1:-1].strip() if text.startswith("(") and text.endswith(")") else ""


def _is_bracketed(text: str) -> bool:
    return bool(_inside(text)) and text.count("(") == text.count(")")


def _splits(text: str, sign: str) -> Iterator[tuple[str, str]]:
    for match in re.finditer(sign, text):
        yield text[: match.start()].strip(), text[match.end() :].strip()


def is_same_contrast(first: Mapping[str, float], second: Mapping[str, float]) -> bool:
    return first == second or first == {cell: -weight for cell, weight in second.items()}
