"""A linguist's notation in a sentence: judgement marks, gaps, and separators between regions."""

import re
import unicodedata
from collections.abc import Callable, Iterator
from typing import NamedTuple

from treeprobe._internal.language.writing_systems import UNSPACED_LETTER

_STARS, _BARS, _SLASHES = "*∗＊", "|｜¦", "/／"
_GRADES = "?？⁇✓✔☑✗✘√"
# But "#1" is a number, and "*Sigh*" is emphasis.
_JUDGEMENT = rf"(?:[{_STARS}{_GRADES}]\ufe0f?|[#%＃％](?!\d))++(?!\w+\*+(?![\w*]))"
_KINDS = {
    "a judgement mark": re.compile(rf"^ ?(?:(?:{_JUDGEMENT}|\({_JUDGEMENT}\)) ?)+(?=.*\w)"),
    "a gap": re.compile(r"[_＿]{2,}(?:[ijk\d](?!\w))?"),  # with any index
    "a separator between regions": re.compile(
        rf"[{_BARS}]+"
        rf"|(?<=[^\s(/\"{_STARS}])[{_STARS}](?=[^\s(){_STARS}])|(?<= )[{_STARS}]+(?= |$)"
        rf"|(?<![^ ])[{_SLASHES}]+|[{_SLASHES}]+(?![^ ])"
        rf"|(?<={UNSPACED_LETTER})[{_SLASHES}]+|[{_SLASHES}]+(?={UNSPACED_LETTER})"
    ),
}
# These may be notation or text, as in "(*that)" and "he/she and his/her". They are never removed.
DOUBTFUL = "a sign that may be notation"
_DOUBTFUL = re.compile(
    rf"[{_STARS}]+"
    r"|(?<![^ ])(?:[_＿∅Ø〃#^\\]|PRO|-{3,})(?![\w-])"  # a gap or a separator
    r"|(?<=\w)(?:_[ijk]|[ᵢⱼₖ₀-₉])(?!\w)"  # an index
    r"|\[(?:e|t|gap)\]|\[[A-Za-z]{1,3}P\b|［\w+[:：]|<[/\w]+>|\{[^{}]*/[^{}]*\}"
    r"|^(?:\(\d+[a-z]?\)|\(?\d*[a-z]\)|\d*[a-z]\.)(?= )"  # an example's label
    r"|^!(?=\w)|^(?:#?N/A|NA|n/a)$"
)
_ANY_SIGN = re.compile(rf"[{_BARS}{_SLASHES}_＿]|^ ?\(?[{_GRADES}#%＃％]|{_DOUBTFUL.pattern}")
_SLASH_IN_WORD = re.compile(rf"(?<=[^\W\d]|[,;.])[{_SLASHES}](?=[^\W\d])")
_NOT_PROSE = re.compile(rf"\S+://\S+|\d ?[{_STARS}{_BARS}{_SLASHES}] ?\d")  # addresses, arithmetic
_CUT = "\0"  # which clean text never has


class Notation(NamedTuple):
    kind: str
    start: int
    end: int


def find_notation(text: str) -> Iterator[Notation]:
    """In clean text."""
    if not _ANY_SIGN.search(text):
        return
    rest = _NOT_PROSE.sub(lambda found: "0" * len(found[0]), text)
    for kind, pattern in _KINDS.items():
        yield from (Notation(kind, *found.span()) for found in pattern.finditer(rest))
        rest = pattern.sub(lambda found: " " * len(found[0]), rest)
    yield from (Notation(DOUBTFUL, *found.span()) for found in _DOUBTFUL.finditer(rest))
    if len(slashes := list(_SLASH_IN_WORD.finditer(rest))) > 1:
        kind = DOUBTFUL if " " in text.strip() else "a separator between regions"
        yield from (Notation(kind, *found.span()) for found in slashes)


def without_notation(text: str) -> tuple[str, Callable[[int], int]]:
    """The plain text, and a function that gives each old position's new one."""
    characters = list(text)
    for kind, start, end in find_notation(text):
        if kind != DOUBTFUL:
            characters[start:end] = _CUT * (end - start)
    for cut in re.finditer(f" ?{_CUT}[{_CUT} ]*", "".join(characters)):
        start, end = cut.span()
        space = " " * _leaves_space(text[:start][-1:], cut[0], text[end : end + 1])
        characters[start:end] = [""] * (end - start - 1) + [space]
    return "".join(characters), lambda position: len("".join(characters[:position]))


def _leaves_space(before: str, cut: str, after: str) -> bool:
    if not before or not after or unicodedata.category(before) in ("Ps", "Pi"):
        return False
    is_closing = after in ".,;:!?" or unicodedata.category(after) in ("Pe", "Pf")
    is_closing |= after in "\"'" and cut.startswith(" ")
    is_unspaced = " " not in cut and re.search(UNSPACED_LETTER, before + after)
    return cut.endswith(" ") or not (is_closing or is_unspaced)
