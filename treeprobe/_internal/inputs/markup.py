"""Turns a typed sentence, with target words marked as [name: word], into words."""

import re
from bisect import bisect_left
from collections.abc import Sequence

from treeprobe._internal.language.notation import without_notation
from treeprobe._internal.language.sentences import Sentence
from treeprobe._internal.language.words import clean_text, cut_spans, is_punctuation, word_spans
from treeprobe._internal.language.writing_systems import spacing_of_text

MOST_CHARACTERS = 20_000
_MARK = re.compile(r"\[ ?(\w+) ?[:：] ?([^\[\]]*?) ?\]")
_BROKEN_MARK = re.compile(r"\[ ?\w+ ?[:：]|\w: ?\S+\]")

_Span = tuple[int, int]


def parse_sentence(
    text: str,
    place: str = "",
    spaces: bool = True,
    marks: bool = True,
    remove_notation: bool = False,
) -> Sentence:
    """Raises ValueError with the cause. Without `spaces`, spaces only separate the words."""
    _require_length(len(text))
    text, marked = _strip_marks(clean_text(text)) if marks else (clean_text(text), {})
    return _sentence(text, marked, {}, place, spaces, remove_notation)


def parse_regions(
    regions: Sequence[tuple[str, str]], place: str, spaces: bool, remove_notation: bool = False
) -> Sentence:
    """The same from each region's name and clean text, which begins with any space before it."""
    _require_length(sum(len(own) for _, own in regions))
    text, marked, declared = "", dict[str, _Span](), dict[str, _Span]()
    for name, own in regions:
        plain, marks = _strip_marks(own)
        if twice := marked.keys() & marks:
            raise ValueError(f"two words are marked '{min(twice)}'. Mark one.")
        marked |= {mark: (len(text) + low, len(text) + high) for mark, (low, high) in marks.items()}
        declared[name] = len(text), len(text := text + plain)
    declared.pop("", None)
    return _sentence(text, marked, declared, place, spaces, remove_notation)


def parse_context(text: str, remove_notation: bool = False) -> str:
    """Raises ValueError."""
    if len(text) > MOST_CHARACTERS:
        raise ValueError(f"the context has over {MOST_CHARACTERS:,} characters.")
    if mark := _MARK.search(text := clean_text(text)):
        raise ValueError(
            f"the context has the mark {mark[0]}, but no word of a context is measured. Remove "
            "the mark, or move that word into the sentence."
        )
    return clean_text(without_notation(text)[0]) if remove_notation else text


def _require_length(characters: int) -> None:
    if characters > MOST_CHARACTERS:
        raise ValueError(f"the sentence has over {MOST_CHARACTERS:,} characters.")


def _sentence(
    text: str,
    marked: dict[str, _Span],
    declared: dict[str, _Span],
    place: str,
    spaces: bool,
    remove_notation: bool,
) -> Sentence:
    """The marks and regions are in characters. Either is a target if it has one word."""
    if remove_notation:
        text, moved = without_notation(text)
        marked, declared = (
            {name: (moved(low), moved(high)) for name, (low, high) in each.items()}
            for each in (marked, declared)
        )
    edges = {edge for span in (*marked.values(), *declared.values()) for edge in span}
    spans = cut_spans(word_spans(text), edges)
    if not spans:
        raise ValueError("the sentence is empty.")
    words = [text[start:end] for start, end in spans]
    punctuation = [is_punctuation(word) for word in words]
    targets, regions = {}, {}
    for name, (low, high) in (declared | marked).items():
        span = bisect_left(spans, (low,)), bisect_left(spans, (high,))
        if len(inside := words_of(punctuation, span)) == 1:
            targets[name] = inside[0]
        if name in declared or name not in targets or span[1] - span[0] > 1:
            regions[name] = span
    spaced = [spaces and i > 0 and text[start - 1] == " " for i, (start, _) in enumerate(spans)]
    spacing = spacing_of_text(text, spaces)
    return Sentence(
        words, spaced, punctuation, place, targets=targets, regions=regions, spacing=spacing
    )


def words_of(punctuation: Sequence[bool], span: _Span) -> list[int]:
    return [at for at in range(*span) if not punctuation[at]]


def _strip_marks(text: str) -> tuple[str, dict[str, tuple[int, int]]]:
    plain, position, marked = "", 0, {}
    for match in _MARK.finditer(text):
        plain += text[position : match.start()]
        if match[1].lower() in marked:
            raise ValueError(f"two words are marked '{match[1]}'. Mark one.")
        marked[match[1].lower()] = (len(plain), len(plain) + len(match[2]))
        plain += match[2]
        position = match.end()
    plain += text[position:]
    if broken := _BROKEN_MARK.search(plain):
        raise ValueError(
            f"the mark at '{broken[0]}' lacks a bracket, or has a space in its name. "
            "Write [name: word]."
        )
    return plain, marked
