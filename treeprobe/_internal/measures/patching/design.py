"""A request applied to its sentences: the items to test, and those to learn a direction from."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from treeprobe._internal.errors import TreeprobeError
from treeprobe._internal.language.sentences import Sentence
from treeprobe._internal.measures.patching.items import (
    Conditions,
    ItemSwap,
    item_swaps,
    require_reach,
)
from treeprobe._internal.measures.patching.request import DIRECTION, Request
from treeprobe._internal.running.warnings import listed
from treeprobe._internal.storage.hashes import digest_of


@dataclass
class PatchDesign:
    request: Request
    swaps: list[ItemSwap]
    # For each pair of conditions, the items whose mean difference is its direction.
    learning: dict[frozenset[str], list[ItemSwap]]
    held_out: list[bool]  # for each of the `swaps`, whether a direction may be tested on it

    @property
    def sentences(self) -> list[Sentence]:
        """Each once, in an order that does not depend on that of the rows."""
        every = (each.sentence for swap in self.swaps for each in (swap.base, swap.source))
        return [sentence for _, sentence in sorted({s.key: s for s in every}.items())]


def design_of(
    conditions: Conditions, request: Request, place: str, others: Conditions | None = None
) -> PatchDesign:
    """`others` are sentences to learn directions from, under the same conditions' names."""
    swaps = item_swaps(conditions, request, request.swaps, place)
    require_reach(swaps, request, place)
    design = PatchDesign(request, swaps, {}, [True] * len(swaps))
    if others and DIRECTION not in request.parts:
        raise TreeprobeError(
            f"{place}: 'learn_from' says where a direction is learnt. Ask for that part."
        )
    if DIRECTION in request.parts:
        _choose_learning(design, conditions, others, place)
    beginnings = {tuple(s.words[: n + 1]) for s in design.sentences for n in range(len(s.words))}
    if (rank := max((rank for *_, rank in request.random_at), default=0)) >= len(beginnings):
        raise TreeprobeError(
            f"{place}: the sentences have {len(beginnings)} different word vectors, which are too "
            f"few to shape random subspaces of rank {rank}. Add items, or choose a lower 'rank'."
        )
    return design


def _choose_learning(
    design: PatchDesign, conditions: Conditions, others: Conditions | None, place: str
) -> None:
    request, swaps = design.request, design.swaps
    # One direction of each swap will do, as the other has the opposite difference.
    one_way = list({frozenset(swap): swap for swap in sorted(request.swaps)}.values())
    if request.learn_from or others:
        asked = [request.learn_from] if request.learn_from else one_way
        if lacking := [name for swap in asked for name in swap if others and name not in others]:
            raise TreeprobeError(
                f"{place}: the table to learn from has no condition '{lacking[0]}'. Give its "
                "conditions the names of those that are swapped."
            )
        learning = item_swaps(others or conditions, request, asked, place)
        if shared := sorted(_words_of(learning) & _words_of(swaps)):
            raise TreeprobeError(
                f"{place}: it is circular to test a direction on the words that it was learnt "
                f"from, and both sets of items manipulate these: {listed(shared)}. Give one set "
                "other words."
            )
    else:
        taught = _learning_half(swaps, place)
        learning = [each for each in swaps if each.item in taught and each.swap in one_way]
        design.held_out = [each.item not in taught for each in swaps]
    for swap in one_way:
        own = [each for each in learning if request.learn_from or each.swap == swap]
        if not own:
            raise TreeprobeError(
                f"{place}: the swap of {swap[0]} and {swap[1]} has too few items to learn a "
                "direction from some and test it on others. Add items."
            )
        design.learning[frozenset(swap)] = own


def _words_of(swaps: Iterable[ItemSwap]) -> set[str]:
    return {word for each in swaps for word in each.manipulated_words}


def _learning_half(swaps: Sequence[ItemSwap], place: str) -> set[str]:
    """About half of the items, which share no manipulated word with the others.

    The choice follows from those words alone, so nobody can try several and keep the best.
    """
    words_of, items_with = (defaultdict[str, set[str]](set) for _ in range(2))
    for each in swaps:
        words_of[each.item] |= each.manipulated_words
        for word in each.manipulated_words:
            items_with[word].add(each.item)
    groups, left = dict[str, set[str]](), {item for item, words in words_of.items() if words}
    while left:
        group, words = {left.pop()}, set[str]()
        while new := {word for item in group for word in words_of[item]} - words:
            words |= new
            group.update(*(items_with[word] for word in new))
        groups[digest_of(sorted(words))] = group
        left -= group
    if len(groups) < 2:
        common = sorted(items_with, key=lambda word: (-len(items_with[word]), word))[:2]
        raise TreeprobeError(
            f"{place}: it is circular to test a direction on the words that it was learnt from, "
            f"and these items cannot be split without sharing one ({listed(common)}). Vary the "
            "manipulated words, or give 'learn_from' another construction."
        )
    tested, learning = set[str](), set[str]()
    for _, group in sorted(groups.items(), key=lambda each: (-len(each[1]), each[0])):
        min(tested, learning, key=len).update(group)
    return learning
