"""Splits sentences into a model's pieces, and tracks which word owns each piece."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import accumulate
from typing import Any

from treeprobe.core._language.sentences import Sentence
from treeprobe.core._stored.encoding import Tokenization
from treeprobe.core.errors import TreeprobeError, raise_if_any

SENTENCES_PER_CALL = 1000


@dataclass(slots=True)
class Pieces:
    ids: list[int]  # with the model's special tokens
    starts: list[int]  # each word's first position in `ids`
    counts: list[int]  # each word's number of pieces

    def _begin_with(self, start: list[int]) -> None:
        """In place of what comes before the first word."""
        self.ids[: (before := self.starts[0])] = start
        self.starts = [position - before + len(start) for position in self.starts]


def split_into_pieces(
    tokenizer: Any, sentences: Sequence[Sentence], tokenization: Tokenization, max_length: int
) -> list[Pieces]:
    return _required(sentences, _split(tokenizer, sentences, tokenization), max_length)


def _required(sentences: Sequence[Sentence], pieces: list[Pieces], max_length: int) -> list[Pieces]:
    faults = _faults(sentences, pieces, max_length)
    raise_if_any([f"{fault} Change or remove it." for fault in faults.values()])
    return pieces


def _split(
    tokenizer: Any, sentences: Sequence[Sentence], tokenization: Tokenization
) -> list[Pieces]:
    split = _wordpiece_only if tokenization == "wordpiece" else _as_running_text
    return [
        item
        for start in range(0, len(sentences), SENTENCES_PER_CALL)
        for item in split(tokenizer, sentences[start : start + SENTENCES_PER_CALL])
    ]


def _faults(
    sentences: Sequence[Sentence], pieces: Sequence[Pieces], max_length: int
) -> dict[int, str]:
    """By position, why a sentence cannot have a vector for each word."""
    faults = {}
    for index, (sentence, item) in enumerate(zip(sentences, pieces, strict=True)):
        if len(item.ids) > max_length:
            faults[index] = (
                f"{sentence.place}: the sentence '{sentence.text[:50]}...' has {len(item.ids)} "
                f"pieces, and the model takes at most {max_length}."
            )
        elif 0 in item.counts:
            word = item.counts.index(0)
            faults[index] = (
                f"{sentence.place}: the tokenizer drops word {word + 1}, "
                f"{sentence.words[word]!a}, so it would have no vector."
            )
    return faults


def _unknown_words(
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


def _as_running_text(tokenizer: Any, sentences: Sequence[Sentence]) -> list[Pieces]:
    batch = tokenizer(
        [sentence.text for sentence in sentences],
        return_offsets_mapping=True,
        return_special_tokens_mask=True,
        split_special_tokens=True,  # a word spelled "[SEP]" is text, not a separator
        verbose=False,
    )
    columns = batch["input_ids"], batch["offset_mapping"], batch["special_tokens_mask"]
    return [_align(tokenizer, *row) for row in zip(sentences, *columns, strict=True)]


def _align(
    tokenizer: Any,
    sentence: Sentence,
    ids: list[int],
    offsets: list[tuple[int, int]],
    special: list[int],
) -> Pieces:
    size = len(sentence.words)
    ends = list(accumulate(map(len, sentence._parts)))
    starts, counts, spaced = [0] * size, [0] * size, list(sentence.spaced)
    for position, (begin, end) in enumerate(offsets):
        if special[position]:
            continue
        # A piece that is only a space goes with the word after it.
        word = bisect_right(ends, end - 1 if end > begin else begin, 0, size - 1)
        if word and begin < ends[word - 1]:
            for straddled in range(bisect_right(ends, begin) + 1, word + 1):
                spaced[straddled] = True
        if not counts[word]:
            starts[word] = position
        counts[word] += 1
    if spaced != sentence.spaced:
        # A piece spans two words ("don" in "do" + "n't"); a space keeps them apart.
        return _as_running_text(tokenizer, [replace(sentence, spaced=spaced)])[0]
    for word, text in enumerate(() if "".join(sentence.words).isprintable() else sentence.words):
        own = ids[starts[word] : starts[word] + counts[word]]
        if not text.isprintable() and not tokenizer.decode(own).strip():
            counts[word] = 0  # SentencePiece leaves a bare space for a word that it erased
    return Pieces(ids, starts, counts)


def _wordpiece_only(tokenizer: Any, sentences: Sequence[Sentence]) -> list[Pieces]:
    """The original code's way: WordPiece on each word, with no cleaning or splitting first."""
    wordpiece = tokenizer.backend_tokenizer.model
    if type(wordpiece).__name__ != "WordPiece":
        raise TreeprobeError(
            f"{tokenizer.name_or_path}: 'tokenization: wordpiece' needs a WordPiece model such "
            "as BERT. Use 'tokenization: standard'."
        )
    result = []
    for sentence in sentences:
        item = Pieces([tokenizer.cls_token_id], [], [])
        for word in sentence.words:
            ids = [token.id for part in word.split() for token in wordpiece.tokenize(part)]
            item.starts.append(len(item.ids))
            item.counts.append(len(ids))
            item.ids += ids
        item.ids.append(tokenizer.sep_token_id)
        result.append(item)
    return result
