"""Warnings about text that the model will not read as its writer meant it."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from treeprobe._internal.language.notation import DOUBTFUL, find_notation
from treeprobe._internal.language.sentences import Sentence
from treeprobe._internal.language.targets import HOW_TO_SEGMENT
from treeprobe._internal.language.words import has_two_sentences
from treeprobe._internal.language.writing_systems import has_added_spaces


def text_warnings(sentences: Sequence[Sentence], needs_words: bool) -> list[str]:
    """Distances and trees need words. Surprisal does not."""
    texts = [(each.place, each.text) for each in sentences]
    warnings = list(notation_warnings(texts))
    if spaced := [(place, text) for place, text in texts if has_added_spaces(text)]:
        warnings.append(
            f"{_seen(spaced, 'spaces between Chinese or Japanese words')} The model reads these "
            "spaces, which ordinary text does not have. If they only separate the words, set "
            "'spaces' to false, in study.yaml or as an argument in Python."
        )
    if several := [(place, text) for place, text in texts if has_two_sentences(text)]:
        warnings.append(
            f"{_seen(several, 'what looks like two sentences')} They are measured as one. If the "
            "first only sets the scene, move it to a column of its own. Then name that column as "
            "'context', in study.yaml or as an argument in Python."
        )
    whole = [(each.place, each.text) for each in sentences if each.spacing == "unsegmented"]
    if whole and needs_words:
        warnings.append(
            f"{_seen(whole, 'no breaks between its words')} All the text between two marks then "
            f"counts as one word, so trees and linear distances are wrong. {HOW_TO_SEGMENT}"
        )
    return warnings


def notation_warnings(texts: Iterable[tuple[str, str]]) -> Iterator[str]:
    """One for each kind. `texts` has each sentence's place and its text."""
    having: dict[str, list[tuple[str, str]]] = defaultdict(list)
    signs: dict[str, str] = {}
    for place, text in texts:
        for kind, start, end in {each.kind: each for each in find_notation(text)}.values():
            having[kind].append((place, text))
            signs.setdefault(kind, text[start:end].strip())
    for kind, own in having.items():
        mend = (
            "If it is notation, write the sentence as the model should read it."
            if kind == DOUBTFUL
            else "Delete such notation, or set 'remove_notation' to true, in study.yaml or as an "
            "argument in Python."
        )
        yield (
            f"{_seen(own, f'{kind} ({signs[kind]})')} The model reads it as text, and that alone "
            f"can make conditions differ. {mend}"
        )


def _seen(texts: Sequence[tuple[str, str]], what: str) -> str:
    (place, text), more = texts[0], len(texts) - 1
    shown = text if len(text) <= 80 else f"{text[:77]}..."
    others = {0: "", 1: " So has one other sentence."}.get(more, f" So have {more:,} others.")
    return f"{place}: '{shown}' has {what}.{others}"
