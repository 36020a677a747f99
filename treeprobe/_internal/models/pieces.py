"""Splits sentences into a model's pieces, and finds each word's pieces."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import accumulate, pairwise
from typing import Any

from treeprobe._internal.errors import TreeprobeError, raise_if_any
from treeprobe._internal.language.sentences import Sentence
from treeprobe._internal.language.words import word_spans
from treeprobe._internal.storage.encoding import Tokenization

SENTENCES_PER_CALL = 1000


@dataclass(slots=True)
class Pieces:
    """A piece that spans two words is among the pieces of both."""

    ids: list[int]  # with the model's special tokens
    starts: list[int]  # each word's first position in `ids`
    counts: list[int]  # each word's number of pieces
    tokenizer_starts: list[int] = field(default_factory=list)  # only for unsegmented text
    context: int = 0  # how many pieces of a context come just before the first word's

    @property
    def text(self) -> slice:
        """The positions of the sentence's words."""
        return slice(self.starts[0], self.starts[-1] + self.counts[-1])

    @property
    def with_context(self) -> slice:
        """The positions between the special tokens."""
        return slice(self.text.start - self.context, self.text.stop)

    @property
    def shares_first(self) -> list[bool]:
        """By word: whether its first piece begins in the word before it."""
        words = pairwise(zip(self.starts, self.counts, strict=True))
        return [False, *(size > 0 and at < start + count for (start, count), (at, size) in words)]

    def begin_with(self, start: list[int]) -> None:
        """In place of the special tokens that open it."""
        self.ids[: (before := self.with_context.start)] = start
        self.starts = [position - before + len(start) for position in self.starts]
        self.tokenizer_starts = [at - before + len(start) for at in self.tokenizer_starts]


def split_into_pieces(
    tokenizer: Any, sentences: Sequence[Sentence], tokenization: Tokenization, max_length: int
) -> list[Pieces]:
    return required_pieces(sentences, pieces_of(tokenizer, sentences, tokenization), max_length)


def required_pieces(
    sentences: Sequence[Sentence], pieces: list[Pieces], max_length: int
) -> list[Pieces]:
    faults = piece_faults(sentences, pieces, max_length)
    raise_if_any([f"{fault} Change or remove it." for fault in faults.values()])
    return pieces


def pieces_of(
    tokenizer: Any,
    sentences: Sequence[Sentence],
    tokenization: Tokenization,
    respaced: bool = False,
) -> list[Pieces]:
    """For vectors. In text that has spaces, or if `respaced`, no piece spans two words."""
    return [
        _kept_apart(tokenizer, sentence, item) if respaced or sentence.spacing == "spaced" else item
        for sentence, item in zip(
            sentences, as_typed(tokenizer, sentences, tokenization), strict=True
        )
    ]


def as_typed(
    tokenizer: Any,
    sentences: Sequence[Sentence],
    tokenization: Tokenization,
    leading_space: bool = False,
) -> list[Pieces]:
    """The tokenizer's own pieces for each sentence's text, after those of any context."""
    running = partial(_as_running_text, leading_space=leading_space)
    split = _wordpiece_only if tokenization == "wordpiece" else running
    return [
        item
        for start in range(0, len(sentences), SENTENCES_PER_CALL)
        for item in split(tokenizer, sentences[start : start + SENTENCES_PER_CALL])
    ]


def _kept_apart(tokenizer: Any, sentence: Sentence, item: Pieces) -> Pieces:
    """Puts in a space where a piece spans two words, as "don" does in "do" + "n't"."""
    shared = item.shares_first
    if not any(shared):
        return item
    spaced = [gap or is_shared for gap, is_shared in zip(sentence.spaced, shared, strict=True)]
    if spaced != sentence.spaced:
        sentence = replace(sentence, spaced=spaced)
        return _kept_apart(tokenizer, sentence, _as_running_text(tokenizer, [sentence])[0])
    for word, (start, later) in enumerate(pairwise(item.starts)):
        if shared[word + 1]:  # even across a space, so the piece goes to the later word
            item.counts[word] = later - start
    return item


def piece_faults(
    sentences: Sequence[Sentence], pieces: Sequence[Pieces], max_length: int
) -> dict[int, str]:
    """By position, why a sentence cannot have a vector for each word."""
    faults = {}
    for index, (sentence, item) in enumerate(zip(sentences, pieces, strict=True)):
        if len(item.ids) > max_length:
            faults[index] = (
                f"{sentence.place}: the sentence '{sentence.text[:50]}...' has {len(item.ids)} "
                f"pieces{' with its context' * bool(item.context)}, and the model takes at most "
                f"{max_length}."
            )
        elif 0 in item.counts:
            word = item.counts.index(0)
            faults[index] = (
                f"{sentence.place}: the tokenizer drops word {word + 1}, "
                f"{sentence.words[word]!a}, so the model would never read it."
            )
    return faults


def unknown_words_in(
    tokenizer: Any, sentences: Sequence[Sentence], pieces: Sequence[Pieces]
) -> list[str]:
    """The words of which the model reads some piece as its unknown token."""
    unknown = tokenizer.unk_token_id
    words = {
        word
        for sentence, item in zip(sentences, pieces, strict=True)
        if unknown in item.ids
        for word, start, count in zip(sentence.words, item.starts, item.counts, strict=True)
        if unknown in item.ids[start : start + count]
    }
    return sorted(words)


def _as_running_text(
    tokenizer: Any, sentences: Sequence[Sentence], leading_space: bool = False
) -> list[Pieces]:
    texts = [" " * leading_space + each.read_through(len(each.words)) for each in sentences]
    batch = tokenizer(
        texts,
        return_offsets_mapping=True,
        return_special_tokens_mask=True,
        split_special_tokens=True,  # a word spelled "[SEP]" is text, not a separator
        verbose=False,
    )
    columns = batch["input_ids"], batch["offset_mapping"], batch["special_tokens_mask"]
    found = [_align(tokenizer, *row) for row in zip(sentences, texts, *columns, strict=True)]
    for number, (sentence, item) in enumerate(zip(sentences, found, strict=True)):
        if sentence.spacing == "unsegmented":
            item.tokenizer_starts = _word_starts(tokenizer, batch[number], item.text)
    return found


def _align(
    tokenizer: Any,
    sentence: Sentence,
    whole: str,
    ids: list[int],
    offsets: list[tuple[int, int]],
    special: list[int],
) -> Pieces:
    """`whole` is all that was tokenized. It ends with the sentence."""
    size, parts = len(sentence.words), sentence.parts
    opening, *ends = accumulate(map(len, parts), initial=len(whole) - sum(map(len, parts)))
    starts, counts, context = [0] * size, [0] * size, 0
    for position, (begin, end) in enumerate(offsets):
        if special[position]:
            continue
        if sentence.context and end < opening:  # the space between them goes with the first word
            context += 1
            continue
        # A piece that is only a space goes with the word after it.
        first = last = bisect_right(ends, begin, 0, size - 1)
        if end > ends[first]:
            last = bisect_right(ends, end - 1, first, size - 1)
        for word in range(first, last + 1):
            if not counts[word]:
                starts[word] = position
            counts[word] += 1
    for word, text in enumerate(() if "".join(sentence.words).isprintable() else sentence.words):
        own = ids[starts[word] : starts[word] + counts[word]]
        if not text.isprintable() and not tokenizer.decode(own).strip():
            counts[word] = 0  # SentencePiece leaves a bare space for a word that it erased
    return Pieces(ids, starts, counts, context=context)


def _word_starts(tokenizer: Any, encoded: Any, text: slice) -> list[int]:
    """Where the tokenizer begins a word.

    Only WordPiece marks the pieces that continue a word. Any other tokenizer takes a clause for
    one, so there each piece is a word, unless it shares a character with the piece before it.
    """
    later, words, offsets = range(text.start + 1, text.stop), encoded.word_ids, encoded.offsets
    if _is_wordpiece(tokenizer):
        return [text.start, *(at for at in later if words[at] != words[at - 1])]
    return [text.start, *(at for at in later if offsets[at][0] >= offsets[at - 1][1])]


def _is_wordpiece(tokenizer: Any) -> bool:
    return type(tokenizer.backend_tokenizer.model).__name__ == "WordPiece"


def _wordpiece_only(tokenizer: Any, sentences: Sequence[Sentence]) -> list[Pieces]:
    """The original code's way: WordPiece on each word, with no cleaning or splitting first."""
    wordpiece = tokenizer.backend_tokenizer.model
    if not _is_wordpiece(tokenizer):
        raise TreeprobeError(
            f"{tokenizer.name_or_path}: 'tokenization: wordpiece' needs a WordPiece model such "
            "as BERT. Use 'tokenization: standard'."
        )

    def ids_of(word: str) -> list[int]:
        return [token.id for part in word.split() for token in wordpiece.tokenize(part)]

    result = []
    for sentence in sentences:
        before = [
            piece
            for start, stop in word_spans(sentence.context)
            for piece in ids_of(sentence.context[start:stop])
        ]
        item = Pieces([tokenizer.cls_token_id, *before], [], [], context=len(before))
        for ids in map(ids_of, sentence.words):
            item.starts.append(len(item.ids))
            item.counts.append(len(ids))
            item.ids += ids
        item.ids.append(tokenizer.sep_token_id)
        result.append(item)
    return result
