"""Matches the ids of people's rows to those of the stimuli."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable

from treeprobe._internal.errors import TreeprobeError
from treeprobe._internal.language.words import look_of
from treeprobe._internal.running.warnings import listed

_WHOLE_NUMBER = re.compile(r"0*(\d+?)(?:\.0+)?")


def respelled(
    given: Iterable[str], known: Collection[str], what: str, place: object
) -> tuple[dict[str, str], list[str]]:
    """The known id for each that differs from it only in case or as a number, and a warning.

    `what` is the ids' noun, such as "item". Where either side has two spellings of one id, that is
    an error, as they may be two things.
    """
    own, theirs = _by_look(given), _by_look(known)
    matches = {}
    for look, spellings in own.items():
        if look not in theirs or set(spellings) <= set(theirs[look]):
            continue
        if spellings[1:] or theirs[look][1:]:
            alike = " and ".join(map(repr, dict.fromkeys([*spellings, *theirs[look]])))
            raise TreeprobeError(
                f"{place}: the {what}s {alike} differ only in case, or in how a number is written. "
                f"If they are one {what}, spell it alike everywhere. If not, rename one."
            )
        matches[spellings[0]] = theirs[look][0]
    pairs = listed([f"{old!r} as {new!r}" for old, new in matches.items()])
    warning = (
        f"{place}: some {what}s differ from the stimuli's in case, or as numbers. "
        f"They are matched like this: {pairs}. If that is wrong, rename them."
    )
    return matches, [warning] * bool(matches)


def _by_look(ids: Iterable[str]) -> dict[str, list[str]]:
    found = defaultdict(list)
    for each in dict.fromkeys(ids):
        number = _WHOLE_NUMBER.fullmatch(each)
        found[number[1] if number else look_of(each)].append(each)
    return found
