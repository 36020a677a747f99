"""What a caller should know of a table of surprisals, when it is made and when it is judged."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache

import pandas as pd

from treeprobe._internal.design.columns import (
    REGION_START,
    REGION_TEXT,
    SENTENCE,
    SURPRISAL,
    column_name,
)
from treeprobe._internal.inference.alike import with_alike
from treeprobe._internal.inference.word_units import with_region_words
from treeprobe._internal.inputs.markup import parse_sentence
from treeprobe._internal.language.sentences import Sentence
from treeprobe._internal.measures.surprisal.tables import describe_crossing
from treeprobe._internal.mixed.column_values import is_number
from treeprobe._internal.models.piece_surprisals import PieceBits, SurprisalOrigin
from treeprobe._internal.running.warnings import counted, joined

SURPRISAL_ORIGIN = "treeprobe surprisal"  # these two are keys in the table's `attrs`
CONTEXT_COLUMN = "treeprobe context"
_WORD = [SENTENCE, "position", "word"]


def surprisal_warnings(
    sentences: Sequence[Sentence], found: Sequence[PieceBits], origin: SurprisalOrigin
) -> Iterator[str]:
    crossed = defaultdict(list)
    for sentence, bits in zip(sentences, found, strict=True):
        for name in dict.fromkeys([*sentence.regions, *sentence.targets]):
            if words := bits.crossed_edge(sentence, *sentence.span_of(name) or (0, 0)):
                crossed[name].append(words)
    for name, examples in crossed.items():
        yield describe_crossing(examples[0], name, len(examples), origin.model)
    if origin.boundaries and (names := _unevenly_charged(sentences)):
        yield (
            f"Some sentences are alike through the region {joined(names)}, but only some have a "
            "space after it. Only those pay for a word boundary there, which says nothing about "
            "the model. To compare sums over that region, pass boundaries=False."
        )
    if origin.long_texts:
        yield (
            f"{origin.model} reads {origin.window:,} pieces at once, so a sliding window was used "
            f"for {counted(origin.long_texts, 'longer text')}, in which distant words go unseen."
        )


def _unevenly_charged(sentences: Sequence[Sentence]) -> list[str]:
    follows: dict[tuple[str, str], set[bool]] = defaultdict(set)
    for each in sentences:
        for name in dict.fromkeys([*each.regions, *each.targets]):
            start, stop = each.span_of(name) or (0, 0)
            if start < stop:
                follows[name, each.read_through(stop)].add([*each.spaced, True][stop])
    return list({name: None for (name, _), spaces in follows.items() if len(spaces) > 1})


def with_alike_words(
    rows: pd.DataFrame, given: pd.DataFrame, responses: Sequence[str]
) -> pd.DataFrame:
    """If a decoder's words are judged, marks those whose sentences are alike up to them."""
    origin = given.attrs.get(SURPRISAL_ORIGIN)
    is_judged = list(map(column_name, responses)) == [SURPRISAL]
    before = list(filter(None, [given.attrs.get(CONTEXT_COLUMN)]))
    if not (origin and is_judged and {*_WORD, *before} <= set(rows)) or origin["is_masked"]:
        return rows
    parse = cache(lambda text: parse_sentence(text, marks=False))

    def text_through(text: str, position: float, word: str) -> str:
        """All of it, if marks cut the sentence into other words than it has without them."""
        sentence, at = parse(str(text)), int(position) if pd.notna(position) else -1
        words = str(word).split(" ")  # several, in the row of a whole region
        is_known = sentence.words[at : (stop := at + len(words))] == words
        return "".join(sentence.parts[:stop]) if is_known else f"{position} of {text}"

    texts = [text_through(*row) for row in rows[_WORD].itertuples(index=False)]
    return with_alike(rows, rows[before].assign(**{"so far": texts}))


def with_critical_words(rows: pd.DataFrame) -> pd.DataFrame:
    """If each row is a region or a word of its sentence, that is its critical part."""
    for text, start in ((REGION_TEXT, REGION_START), ("word", "position")):
        is_placed = {SENTENCE, text, start} <= set(rows) and is_number(rows[start])
        if is_placed and not rows[start].hasnans and not rows[text].equals(rows[SENTENCE]):
            return with_region_words(rows, text, start)
    return rows
