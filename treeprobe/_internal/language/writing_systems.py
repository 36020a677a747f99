"""Scripts that are written without spaces between words, such as Chinese, Japanese and Thai."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import Literal

# spaced: the text has spaces, as English does.
# joined: it has none, and the user or a treebank has said where its words end.
# unsegmented: it has none, and nobody has, so that a "word" may be a whole clause.
Spacing = Literal["spaced", "joined", "unsegmented"]

_HAN_AND_KANA = (
    "\u3005-\u3007\u3041-\u30ff\u3400-\u9fff\uf900-\ufaff\uff66-\uff9f\U00020000-\U000323af"
)
_THAI_LAO_BURMESE_KHMER = "\u0e01-\u0eff\u1000-\u109f\u1780-\u17ff"
UNSPACED_LETTER = f"[{_HAN_AND_KANA}{_THAI_LAO_BURMESE_KHMER}]"

_LETTER = re.compile(UNSPACED_LETTER)
_SPACE_BETWEEN = re.compile(f"{UNSPACED_LETTER} {UNSPACED_LETTER}")
_SPACE_IN_HAN_OR_KANA = re.compile(f"[{_HAN_AND_KANA}] [{_HAN_AND_KANA}]")


def spacing_of_text(text: str, spaces: bool) -> Spacing:
    """Without `spaces`, the text's spaces only separate its words."""
    others, letters = (text, 0) if text.isascii() else _LETTER.subn(" ", text)
    if letters and letters > len(re.findall(r"\w+", others)) and not _SPACE_BETWEEN.search(text):
        return "unsegmented"
    return "spaced" if spaces else "joined"


def spacing_of_words(words: Sequence[str], spaced: Sequence[bool]) -> Spacing:
    """For a treebank, which says of each word whether a space comes before it."""
    is_joined = any(
        not gap and _LETTER.match(before[-1]) and _LETTER.match(word)
        for (before, word), gap in zip(pairwise(words), spaced[1:], strict=True)
    )
    return "joined" if is_joined else "spaced"


def has_added_spaces(text: str) -> bool:
    """Thai and its neighbours do have spaces between clauses, so only Han and kana count."""
    return _SPACE_IN_HAN_OR_KANA.search(text) is not None
