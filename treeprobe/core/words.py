"""What counts as a word, and as punctuation, in text that a user typed."""

import re
import unicodedata
from functools import lru_cache

_TYPOGRAPHY = str.maketrans(
    {"\u2019": "'", "\u2018": "'", "\u02bc": "'", "\u201c": '"', "\u201d": '"', "\0": ""}
)
_MARKS = r"""!?;"()\[\]{}«»‹›„¿¡…—–。、，！？；：「」『』（）،؟।"""
_WORD_CHARACTER = rf"[^\s{_MARKS},:.]"
_TOKEN = re.compile(
    # Commas and colons stay between digits (1,000; 9:30), and a lone full stop stays put.
    rf"(?:{_WORD_CHARACTER}|(?<=\d)[,:](?=\d)|(?<!\.)\.(?!\.))+|\.{{2,}}|\S"
)
_INITIALS = re.compile(r"(?:\w\.){2,}")
_CLOSERS = frozenset("\"')]}»›」』）")


def clean_text(text: str) -> str:
    """Undo what editors do to text: decomposed accents, curly quotes and odd spaces."""
    return " ".join(unicodedata.normalize("NFC", text).translate(_TYPOGRAPHY).split())


@lru_cache(maxsize=65536)
def is_punctuation(word: str) -> bool:
    """Whether a word is all punctuation. Signs that are read aloud (& % # @ §) are words."""
    return all(unicodedata.category(c).startswith("P") and c not in "&%#@§" for c in word)


def word_spans(text: str) -> list[tuple[int, int]]:
    """The start and end of each word and punctuation mark in clean text.

    Apostrophes and hyphens belong to their word (teacher's, l'homme, well-known), and so
    does a full stop inside the sentence (Dr.).
    """
    spans = _split_single_quotes(text, [match.span() for match in _TOKEN.finditer(text)])
    for index in reversed(range(len(spans))):
        start, end = spans[index]
        word = text[start:end]
        if word.endswith(".") and word.strip(".") and not _INITIALS.fullmatch(word):
            spans[index : index + 1] = [(start, end - 1), (end - 1, end)]
        if word not in _CLOSERS:
            break
    return _split_single_quotes(text, spans)


def _split_single_quotes(text: str, spans: list[tuple[int, int]]) -> list[tuple[int, int]]:
    """Detach apostrophes that pair up as quotation marks."""
    if "'" not in text:
        return spans
    cuts: set[int] = set()
    opening = None
    for start, end in spans:
        if opening is None and text[start] == "'":
            opening = start
        if opening is not None and text[end - 1] == "'" and end - 1 > opening:
            cuts |= {opening + 1, end - 1}
            opening = None
    return cut_spans(spans, cuts)


def cut_spans(spans: list[tuple[int, int]], cuts: set[int]) -> list[tuple[int, int]]:
    """Split spans at the given character positions."""
    result = []
    for start, end in spans:
        for cut in cuts and sorted(cut for cut in cuts if start < cut < end):
            result.append((start, cut))
            start = cut
        result.append((start, end))
    return result
