"""Finds each item's base and source sentence, and refuses what cannot be patched."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from functools import cached_property
from itertools import chain, product

from treeprobe._internal.design.suites import ITEM
from treeprobe._internal.errors import TreeprobeError, raise_if_any, suggest
from treeprobe._internal.language.sentences import Sentence
from treeprobe._internal.language.words import clean_text, is_punctuation
from treeprobe._internal.measures.patching.request import CONTINUATION, PAIR, REGION, Request, Swap
from treeprobe._internal.running.warnings import joined

Conditions = Mapping[str, Sequence[Sentence]]
_ENDS = ".", "?", "!", "。", "？", "！"
_OPENING_MARK = re.compile(r'[(\["„«¿¡]+\w')  # not ', which also starts 's
_NOTATION = re.compile(r"^ ?[*#%?]+ ?\w|\[\w+ ?:")


@dataclass
class Stimulus:
    sentence: Sentence  # up to its continuation, if that is one of its regions
    number: int  # its place in its condition
    continuation: str = ""  # with any space before it

    def last_word_of(self, site: str) -> int:
        return (self.sentence.span_of(site) or (0, 0))[1] - 1

    def text_of(self, name: str) -> str:
        return "".join(self.sentence.parts[slice(*self.sentence.span_of(name) or (0, 0))]).strip()


@dataclass
class ItemSwap:
    """One item under one swap."""

    item: str
    swap: Swap
    base: Stimulus
    source: Stimulus

    @cached_property
    def manipulated_words(self) -> frozenset[str]:
        """Those that one of its sentences has where the other has others, or none."""
        first, second = sorted(
            [word.lower() for word in each.sentence.words] for each in (self.base, self.source)
        )
        changes = SequenceMatcher(None, first, second, autojunk=False).get_opcodes()
        return frozenset(
            word
            for kind, start, stop, other_start, other_stop in changes
            if kind != "equal"
            for word in (*first[start:stop], *second[other_start:other_stop])
            if not is_punctuation(word)
        )


def item_swaps(
    conditions: Conditions, request: Request, swaps: Sequence[Swap], place: str
) -> list[ItemSwap]:
    """Swap by swap, in the order of the base's sentences. It names every faulty row."""
    names = list(dict.fromkeys(chain(*swaps)))
    _require_names([each for name in names for each in conditions[name]], request, place)
    faults, found = list[str](), []
    stimuli = {
        name: [_stimulus(each, n, request) for n, each in enumerate(conditions[name])]
        for name in names
    }
    for swap in swaps:
        columns = _item_columns(conditions, swap, request, place)
        bases, sources = (_by_item(stimuli[name], name, columns, faults) for name in swap)
        for own, others, lacking in ((bases, sources, swap[1]), (sources, bases, swap[0])):
            faults += [
                f"{each.sentence.place}: item {item} has no sentence in the condition {lacking} "
                "to swap with. Check its spelling, add one, or remove the item."
                for item, each in own.items()
                if item not in others
            ]
        found += [ItemSwap(n, swap, base, sources[n]) for n, base in bases.items() if n in sources]
    for each in found:
        faults += _faults(each, request)
    raise_if_any(list(dict.fromkeys(faults)))
    return found


def _require_names(sentences: Sequence[Sentence], request: Request, place: str) -> None:
    """A name that no sentence has is a slip in the request, and gets one message."""
    marks = list(dict.fromkeys(name for each in sentences for name in each.region_names))
    columns = list(dict.fromkeys(name for each in sentences for name in each.covariates))
    faults, is_continuation = [], request.outcome.kind == CONTINUATION
    for name in [*request.sites, *request.outcome.names]:
        if any(each.span_of(name) for each in sentences):
            continue
        if not is_continuation or name in request.sites:
            faults.append(f"no mark or region is called '{name}'. {suggest(name, marks)}")
        elif name not in columns:
            faults.append(
                f"no column or region '{name}' has the continuations. "
                + suggest(name, [*columns, *marks[:-1]])
            )
    faults += [
        f"there is no column '{name}'. {suggest(name, columns)}"
        for name in request.items
        if name not in columns
    ]
    raise_if_any([f"{place}: {fault}" for fault in faults])


def _item_columns(conditions: Conditions, swap: Swap, request: Request, place: str) -> list[str]:
    """Templates have no column of items. There, an item is its words in the slots of both."""
    own, other = ({n: None for each in conditions[c] for n in each.covariates} for c in swap)
    if request.items or ITEM in own | other:
        return request.items or [ITEM]
    # An item's continuation differs between its conditions, so it cannot identify the item.
    continuations = set(request.outcome.names if request.outcome.kind == CONTINUATION else ())
    varying = [
        name
        for name in sorted(own.keys() & other.keys() - continuations)
        if any(len({each.covariates.get(name) for each in conditions[c]}) > 1 for c in swap)
    ]
    if not varying:
        raise TreeprobeError(
            f"{place}: nothing says which sentence of {swap[1]} goes with which of {swap[0]}. "
            f"Add a column '{ITEM}'."
        )
    return varying


def _by_item(
    stimuli: Sequence[Stimulus], condition: str, columns: Sequence[str], faults: list[str]
) -> dict[str, Stimulus]:
    found: dict[str, Stimulus] = {}
    for each in stimuli:
        place, values = each.sentence.place, each.sentence.covariates
        if not (item := " / ".join(filter(None, map(values.get, columns)))):
            faults.append(f"{place}: it has no {joined(columns)}, and so no partner. Fill it in.")
        elif (first := found.setdefault(item, each)) is not each:
            faults.append(
                f"{place}: item {item} has a second sentence in the condition {condition}; the "
                f"first is at {first.sentence.place}. Remove one, or list under 'items' the "
                "columns that tell them apart."
            )
    return found


def _stimulus(sentence: Sentence, number: int, request: Request) -> Stimulus:
    if request.outcome.kind != CONTINUATION:
        return Stimulus(sentence, number)
    [name] = request.outcome.names
    if text := clean_text(sentence.covariates.get(name, "")):
        is_closing = is_punctuation(text[0]) and not _OPENING_MARK.match(text)
        is_joined = sentence.spacing != "spaced" or is_closing
        return Stimulus(sentence, number, " " * (not is_joined) + text)
    start, stop = sentence.span_of(name) or (0, 0)
    if not 0 < start < stop:
        return Stimulus(sentence, number)
    spans = {n: (min(low, start), min(high, start)) for n, (low, high) in sentence.regions.items()}
    spans |= {n: (start, start) for n, at in sentence.targets.items() if at >= start}
    beginning = replace(
        sentence,
        words=sentence.words[:start],
        spaced=sentence.spaced[:start],
        punctuation=sentence.punctuation[:start],
        targets={n: at for n, at in sentence.targets.items() if at < start},
        regions=spans,
    )
    return Stimulus(beginning, number, "".join(sentence.parts[start:stop]))


def _faults(swap: ItemSwap, request: Request) -> Iterator[str]:
    kind, names = request.outcome.kind, request.outcome.names
    for each in (swap.base, swap.source):
        sentence, start = each.sentence, f"{each.sentence.place}: item {swap.item}"
        for name in [*request.sites, *names * (kind == REGION)]:
            if not (span := sentence.span_of(name)):
                yield f"{start} has no '{name}'. Write [{name}: its words]."
            elif span[0] == span[1]:
                before = " before its continuation" * (kind == CONTINUATION)
                yield f"{start} has no word in '{name}'{before}. Choose words that every item has."
        for name in names * (kind == PAIR):
            if name not in sentence.targets:
                yield (
                    f"{start} has no single word marked '{name}'. Mark one word, or say under "
                    f"'targets' whose vector it has, as in {name}: {{vector: last}}."
                )
        if kind == CONTINUATION and not each.continuation:
            yield f"{start} has no continuation in '{names[0]}'. Give what would rightly come next."
    text, conditions = swap.base.continuation, sorted(set(swap.swap))
    if text and text == swap.source.continuation and conditions[1:]:
        places = sorted(each.sentence.place for each in (swap.base, swap.source))
        yield (
            f"{joined(places)}: item {swap.item} has the continuation '{text.strip()}' in both "
            f"{joined(conditions)}, so its odds cannot move. Give each condition its own, or take "
            "the surprisal of a 'region' as the outcome."
        )


def outcome_warnings(swaps: Sequence[ItemSwap], request: Request) -> Iterator[str]:
    stimuli = [each for swap in swaps for each in (swap.base, swap.source)]
    if request.outcome.kind == CONTINUATION:
        for each in [own for own in stimuli if own.sentence.words[-1] in _ENDS][:1]:
            yield (
                f"{each.sentence.place}: the sentence has ended before its continuation, so the "
                f"model reads '{each.sentence.text}{each.continuation}'. End each sentence just "
                "before the critical word, or give that word's mark as the continuation."
            )
        for each in [own for own in stimuli if _NOTATION.search(own.continuation)][:1]:
            yield (
                f"{each.sentence.place}: the model reads the continuation "
                f"'{each.continuation.strip()}' as it is. Remove any mark or judgement from it."
            )
    elif request.outcome.kind == REGION:
        [name] = request.outcome.names
        for swap in [s for s in swaps if s.base.text_of(name) != s.source.text_of(name)][:1]:
            yield (
                f"{swap.base.sentence.place}: '{name}' has other words in the base than in the "
                "source. The total is then partly a difference between those words, which no "
                "patch can bring about. To set two words against each other, give the region as "
                "the 'continuation'."
            )


def can_reach(base: Stimulus, layer: int, site: str, request: Request) -> bool:
    """Whether anything that the outcome is read from comes after the patch."""
    sentence, at, outcome = base.sentence, base.last_word_of(site), request.outcome
    if outcome.kind == PAIR:
        read = [word for name in outcome.names for word in sentence.vector_words(name)]
    elif outcome.kind == REGION:
        read = [word - 1 for word in range(*sentence.span_of(outcome.names[0]) or (0, 0))]
    else:
        read = [len(sentence.words) - 1]
    if layer >= request.last_layer:
        return layer == request.last_layer and at in read
    return at <= max(read) or not request.is_decoder


def require_reach(swaps: Sequence[ItemSwap], request: Request, place: str) -> None:
    places = product(swaps, request.layers, request.sites)
    if any(can_reach(each.base, layer, site, request) for each, layer, site in places):
        return
    last = request.last_layer
    if min(request.layers) > last:
        cause = f"It is read at layer {last}, so patch an earlier layer."
    elif min(request.layers) == last:
        cause = (
            f"It is read at layer {last}, where no word acts on another. Patch an earlier layer."
        )
    else:
        cause = "A decoder reads from left to right, so patch a word that comes before it."
    raise TreeprobeError(
        f"{place}: no patch at these layers and sites can reach the {request.outcome}. {cause}"
    )
