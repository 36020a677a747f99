"""Which of a treebank's sentences to use."""

from typing import Self

from pydantic import model_validator

from treeprobe._internal.settings import Count, OneOrMore, Settings


class Selection(Settings):
    """A sentence must meet every key. Punctuation marks count as words, and case is ignored."""

    min_words: Count | None = None
    max_words: Count | None = None
    has_word: OneOrMore[str] = []
    among_first: Count | None = None
    last_word: OneOrMore[str] = []
    has_relation: OneOrMore[str] = []
    unique: bool = False

    @model_validator(mode="after")
    def _places_a_word(self) -> Self:
        if self.among_first and not self.has_word:
            raise ValueError("'among_first' says where 'has_word' must stand, so give that too.")
        return self


class Choosing(Settings):
    """A source's selections, then the most sentences to keep. `place` is its key in the config."""

    selections: list[Selection] = []
    cap: int | None = None
    place: str = ""
