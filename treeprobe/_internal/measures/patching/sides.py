"""Finds a site and an outcome among a sentence's pieces. Base and source each have their own."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace

from treeprobe._internal.errors import TreeprobeError
from treeprobe._internal.language.sentences import Sentence
from treeprobe._internal.measures.patching.items import ItemSwap, Stimulus
from treeprobe._internal.measures.patching.request import CONTINUATION, PAIR, Request
from treeprobe._internal.models.pieces import Pieces
from treeprobe._internal.models.readings import Reading, Side, Term
from treeprobe._internal.storage.encoding import Pooling

Split = Callable[[Sequence[Sentence]], list[Pieces]]


def sides_of(
    swaps: Sequence[ItemSwap], request: Request, split: Split, pooling: Pooling
) -> list[tuple[Side, Side]]:
    """The base's and the source's, for each."""
    texts = {
        text.key: text
        for swap in swaps
        for each in (swap.base, swap.source)
        for ending in {"", swap.base.continuation, swap.source.continuation}
        for text in [_continued(each.sentence, ending)]
    }
    pieces = dict(zip(texts, split(list(texts.values())), strict=True))

    def side(stimulus: Stimulus, swap: ItemSwap) -> Side:
        sentence, outcome = stimulus.sentence, request.outcome
        own = pieces[sentence.key]
        words = {site: stimulus.last_word_of(site) for site in request.sites}
        sites = {site: own.starts[at] + own.counts[at] - 1 for site, at in words.items()}
        if outcome.kind == CONTINUATION:
            endings = (swap.source.continuation, 1), (swap.base.continuation, -1)
            longer = [(pieces[_continued(sentence, text).key], sign) for text, sign in endings]
            readings = _odds(own, longer, sentence)
        elif outcome.kind == PAIR:
            readings = [_difference(own, sentence, outcome.names, pooling)]
        else:
            readings = [_surprisal(own, *sentence.span_of(outcome.names[0]) or (0, 0))]
        if request.is_decoder:  # nothing after the last piece that is read or patched can matter
            ends = (max([*sites.values(), *(t.position for t in r.terms)]) for r in readings)
            readings = [r._replace(ids=r.ids[: n + 1]) for r, n in zip(readings, ends, strict=True)]
        return Side(tuple(readings), sites)

    return [(side(swap.base, swap), side(swap.source, swap)) for swap in swaps]


def _continued(sentence: Sentence, ending: str) -> Sentence:
    """The ending counts as one word."""
    if not ending:
        return sentence
    return replace(
        sentence,
        words=[*sentence.words, ending.lstrip()],
        spaced=[*sentence.spaced, ending.startswith(" ")],
        punctuation=[*sentence.punctuation, False],
    )


def _odds(own: Pieces, longer: Sequence[tuple[Pieces, int]], sentence: Sentence) -> list[Reading]:
    """One reading serves both continuations, unless each has several pieces."""
    size, readings = len(own.ids), list[Reading]()
    for pieces, sign in sorted(longer, key=lambda each: -len(each[0].ids)):
        if pieces.ids[:size] != own.ids or len(pieces.ids) == size:
            raise TreeprobeError(
                f"{sentence.place}: the model reads the sentence's last word and a continuation "
                "as one piece, so it does not predict one from the other. End the sentence earlier."
            )
        ids = tuple(pieces.ids[:-1])
        terms = tuple(Term(at - 1, sign, pieces.ids[at]) for at in range(size, len(pieces.ids)))
        if readings and readings[0].ids[: len(ids)] == ids:
            readings[0] = Reading(readings[0].ids, readings[0].terms + terms)
        else:
            readings.append(Reading(ids, terms))
    return readings


def _surprisal(own: Pieces, start: int, stop: int) -> Reading:
    """As in the surprisal tables, a piece that spans two words goes to the later one."""
    bounds = [*own.starts, own.text.stop]
    places = range(max(1, bounds[start]), bounds[stop])
    terms = tuple(Term(at - 1, -1, own.ids[at]) for at in places)
    return Reading(tuple(own.ids), terms or (Term(0, 0),))


def _difference(own: Pieces, sentence: Sentence, marks: Sequence[str], pooling: Pooling) -> Reading:
    """The first word's vector less the second's, each pooled as for the probe."""
    weights: dict[int, float] = defaultdict(float)
    for mark, sign in zip(marks, (1, -1), strict=True):
        for word in (words := sentence.vector_words(mark)):
            places = range(own.starts[word], own.starts[word] + own.counts[word])
            places = {"mean": places, "first": places[:1], "last": places[-1:]}[pooling]
            for at in places:
                weights[at] += sign / len(words) / len(places)
    return Reading(tuple(own.ids), tuple(Term(*each) for each in weights.items()))
