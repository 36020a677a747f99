"""Finds a sentence's targets by region, column or position, and settles those of several words."""

import re
from bisect import bisect_left
from collections.abc import Collection, Mapping

from treeprobe._internal.design.materials import TargetKeys, in_condition
from treeprobe._internal.errors import suggest
from treeprobe._internal.inputs.markup import parse_sentence, words_of
from treeprobe._internal.language.sentences import Sentence
from treeprobe._internal.language.targets import HOW_TO_SEGMENT

Span = tuple[int, int]


def place_targets(sentence: Sentence, targets: Mapping[str, TargetKeys], condition: str) -> None:
    """Raises ValueError. One that is not found stays absent, and a pair that needs it says so."""
    try:
        found = {name: _placed(sentence, name, targets, condition, ()) for name in targets}
    except ValueError as error:
        if sentence.spacing != "unsegmented":
            raise
        raise ValueError(f"{error} The text has no word breaks. {HOW_TO_SEGMENT}") from error
    for name, span in found.items():
        if not span:
            continue
        sentence.regions[name] = span
        sentence.targets.pop(name, None)
        inside, vector = words_of(sentence.punctuation, span), targets[name].vector
        if len(inside) == 1 or (inside and vector):
            sentence.targets[name] = inside[0 if vector == "first" else -1]
        if inside[1:] and vector == "mean":
            sentence.averaged.append(name)


def unknown_columns(targets: Mapping[str, TargetKeys], known: Collection[str]) -> list[str]:
    return [
        f"key targets.{name}: no row has anything in a column '{column}'. {suggest(column, known)}"
        for name, keys in targets.items()
        for column in (*keys.column.values(), *keys.position.values())
        if column not in known and not _is_whole(column)
    ]


def _placed(
    sentence: Sentence,
    name: str,
    targets: Mapping[str, TargetKeys],
    condition: str,
    waiting: tuple[str, ...],
) -> Span | None:
    """`waiting` are the targets that take their place from this one."""
    keys = targets[name]
    region = in_condition(keys.region, condition) or ""
    if region in targets and not sentence.span_of(region):
        if region in (*waiting, name):
            raise ValueError(f"the place of '{name}' depends on itself, through '{region}'.")
        span = _placed(sentence, region, targets, condition, (*waiting, name))
    else:
        span = _span(sentence, name, targets, condition)
    return _moved(sentence, span, name, keys) if span and (keys.offset or keys.words) else span


def _moved(sentence: Sentence, span: Span, name: str, keys: TargetKeys) -> Span:
    """An offset counts on from the span's last word, or back from its first."""
    words = words_of(sentence.punctuation, (0, len(sentence.words)))
    start, stop = (bisect_left(words, edge) for edge in span)
    first = stop + keys.offset - 1 if keys.offset > 0 else start + keys.offset
    last = first + (keys.words or 1) - 1
    if first < 0 or last >= len(words):
        raise ValueError(
            f"'{name}' would lie {'before the first' if first < 0 else 'after the last'} word, as "
            f"the sentence has {start} words before its place and {len(words) - stop} after it. "
            "Change its 'offset' or 'words', or lengthen the sentence."
        )
    return words[first], words[last] + 1


def _span(
    sentence: Sentence, name: str, targets: Mapping[str, TargetKeys], condition: str
) -> Span | None:
    keys = targets[name]
    if region := in_condition(keys.region, condition):
        if not (span := sentence.span_of(region)):
            known = [*sentence.regions, *sentence.targets, *targets.keys() - {name}]
            raise ValueError(
                f"there is no region '{region}', for '{name}'. {suggest(region, known)}"
            )
        return span
    if column := in_condition(keys.column, condition):
        word = sentence.covariates.get(column)
        return _holding(sentence, word, f"the column {column}") if word else None
    if text := in_condition(keys.text, condition):
        return _holding(sentence, text, f"the target {name}")
    if position := in_condition(keys.position, condition):
        number = position if _is_whole(position) else sentence.covariates.get(position)
        return _at(sentence, number, name, keys.counts_from) if number else None
    return sentence.span_of(name)


def _holding(sentence: Sentence, text: str, origin: str) -> Span:
    """Case does not count, nor punctuation at either end."""

    def plain(own: Sentence) -> dict[int, str]:
        kept = words_of(own.punctuation, (0, len(own.words)))
        return {at: own.words[at].casefold().removesuffix(".") for at in kept}

    wanted, words = [*plain(parse_sentence(text, marks=False)).values()], plain(sentence)
    places, known = list(words), list(words.values())
    starts = [at for at in range(len(known)) if wanted and known[at : at + len(wanted)] == wanted]
    if not starts:
        raise ValueError(f"'{text}', of {origin}, is not in the sentence.")
    if starts[1:]:
        raise ValueError(
            f"'{text}', of {origin}, is in the sentence {len(starts)} times, as words "
            f"{' and '.join(str(at + 1) for at in starts)}. Give its 'position', or mark it."
        )
    return places[starts[0]], places[starts[0] + len(wanted) - 1] + 1


def _at(sentence: Sentence, number: str, name: str, first: int) -> Span:
    words = words_of(sentence.punctuation, (0, len(sentence.words)))
    places = dict(enumerate(words, start=first)) | dict(enumerate(words, start=-len(words)))
    if not _is_whole(number) or (at := places.get(int(float(number)))) is None:
        mend = " If the first word is 0, add 'counts_from: 0'." * (number in ("0", "0.0"))
        raise ValueError(
            f"the position of '{name}' is '{number}'. The words are {first} to "
            f"{len(words) + first - 1}, or from the end -1 to -{len(words)}, punctuation aside."
            + mend
        )
    return at, at + 1


def _is_whole(text: str) -> bool:
    return re.fullmatch(r"-?\d{1,9}(\.0+)?", text) is not None
