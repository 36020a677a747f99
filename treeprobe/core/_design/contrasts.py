"""A claim as weights over the cells of a design, and the hypotheses that state claims."""

import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field

from treeprobe.core.errors import TreeprobeError, suggest

_SIDE_AND_RELATION = re.compile(
    r"""\s*(?:(?P<quote>["'`])(?P<quoted>.+?)(?P=quote)"""
    r"""|(?P<plain>\((?:"[^"]*"|[^<>"])*\)|[^<>]*?))\s*(?P<relation>[<>]|$)"""
)
_QUOTING = """Put quotes round a name that has > or < in it: - '"S>O" > "O>S"'"""

Weights = dict[str, float]  # by condition


@dataclass(frozen=True)
class Contrast:
    """`condition` and `baseline` name its two sides: each a condition, or a difference of two."""

    condition: str
    baseline: str
    sign: int = 0  # 1: the first side is claimed to be the larger; 0: only that the two differ
    pair: str = ""
    weights: Weights = field(default_factory=dict, hash=False)

    def __post_init__(self) -> None:
        if not self.weights:
            self.weights.update({self.condition: 1, self.baseline: -1})

    @property
    def is_interaction(self) -> bool:
        return self.weights.keys() != {self.condition, self.baseline}


def steps_of(hypothesis: str) -> list[tuple[str, str, str]]:
    """`A > B > C` is two claims. Raises ValueError if the text is no ordering."""
    parts, rest = [], hypothesis
    while match := _SIDE_AND_RELATION.match(rest):
        parts += [match["quoted"] or match["plain"], match["relation"]]
        rest = rest[match.end() :]
        if not match["relation"]:
            break
    steps = list(zip(parts[::2], parts[1::2], parts[2::2], strict=False))
    if not steps or not all(a and b and a != b for a, _, b in steps):
        raise ValueError(
            f"expected two conditions around '>' or '<', found '{hypothesis}'. {_QUOTING}"
        )
    return steps


def read_hypotheses(
    hypotheses: Iterable[tuple[str, str, str]], conditions: Collection[str]
) -> list[Contrast]:
    """Each claim once. A hypothesis is given as its text, its word pair, and where it stands."""
    contrasts: list[Contrast] = []
    for text, pair, place in hypotheses:
        try:
            for contrast in _contrasts(text, pair, conditions):
                opposite = {cell: -weight for cell, weight in contrast.weights.items()}
                if any(
                    c.pair == pair and c.weights in (contrast.weights, opposite) for c in contrasts
                ):
                    raise ValueError(
                        f"{contrast.condition} and {contrast.baseline} are already compared. "
                        "State it once; the verdict also says if the opposite holds."
                    )
                contrasts.append(contrast)
        except ValueError as error:
            raise TreeprobeError(f"{place}: {error}") from error
    return contrasts


def _contrasts(text: str, pair: str, conditions: Collection[str]) -> Iterator[Contrast]:
    for left, relation, right in steps_of(text):
        (first, above), (second, below) = _side(left, conditions), _side(right, conditions)
        if len(above) != len(below):
            raise ValueError("compare a difference with a difference, as in (A - B) > (C - D).")
        weights = {cell: above.get(cell, 0) - below.get(cell, 0) for cell in above | below}
        if not any(weights.values()):
            raise ValueError(f"both sides of '{text}' are the same.")
        weights = {cell: weight for cell, weight in weights.items() if weight}
        yield Contrast(first, second, 1 if relation == ">" else -1, pair, weights)


def _side(text: str, conditions: Collection[str]) -> tuple[str, Weights]:
    """Its name and weights. A condition's own name may have quotes, brackets or hyphens."""

    def known(name: str) -> str | None:
        spellings = name, f'"{name}"', f"'{name}'", re.sub(r"""^(["'`])(.*)\1$""", r"\2", name)
        return next((spelling for spelling in spellings if spelling in conditions), None)

    if name := known(text):
        return name, {name: 1}
    inside = text[1:-1] if text.startswith("(") and text.endswith(")") else ""
    splits = [
        (inside[: minus.start()].strip(), inside[minus.end() :].strip())
        for minus in re.finditer("[-−–]", inside)
    ]
    for first, second in (map(known, split) for split in splits):
        if first and second and first != second:
            return f"({first} - {second})", {first: 1, second: -1}
    strangers = [b if known(a) else a for a, b in splits if bool(known(a)) != bool(known(b))]
    name = next(iter(strangers), text)
    needs_quotes = any(mark in each for each in conditions for mark in "<>")
    mend = _QUOTING if needs_quotes else suggest(name, conditions)
    if name.startswith("="):
        mend = "Write '>' or '<', without '='."
    raise ValueError(f"there is no condition '{name}'. {mend}")
