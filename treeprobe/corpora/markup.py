"""Turns a typed sentence, with target words marked as [name: word], into words."""

import re

from treeprobe.core._language.sentences import Sentence
from treeprobe.core._language.words import clean_text, cut_spans, is_punctuation, word_spans

MOST_CHARACTERS = 20_000
_MARK = re.compile(r"\[ ?(\w+) ?[:：] ?([^\[\]]*?) ?\]")
_BROKEN_MARK = re.compile(r"\[ ?\w+ ?[:：]|\w: ?\S+\]")


def parse_sentence(text: str, place: str = "", spaces: bool = True, marks: bool = True) -> Sentence:
    """Raises ValueError with the cause. Without `spaces`, spaces only separate the words."""
    if len(text) > MOST_CHARACTERS:
        raise ValueError(f"the sentence has over {MOST_CHARACTERS:,} characters.")
    text, marked = _strip_marks(clean_text(text)) if marks else (clean_text(text), {})
    spans = cut_spans(word_spans(text), {edge for span in marked.values() for edge in span})
    if not spans:
        raise ValueError("the sentence is empty.")
    words = [text[start:end] for start, end in spans]
    punctuation = [is_punctuation(word) for word in words]
    targets = {}
    for name, (low, high) in marked.items():
        inside = [i for i, (at, _) in enumerate(spans) if low <= at < high and not punctuation[i]]
        if len(inside) != 1:
            raise ValueError(f"[{name}: {text[low:high]}] must mark exactly one word.")
        targets[name] = inside[0]
    spaced = [spaces and i > 0 and text[start - 1] == " " for i, (start, _) in enumerate(spans)]
    return Sentence(words, spaced, punctuation, place, targets=targets)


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
        raise ValueError(f"the mark at '{broken[0]}' lacks a bracket. Write [name: word].")
    return plain, marked
