"""The parts in which a model reads a text that is longer than its window.

Each part keeps the text's special tokens, as some models fail without their start token.
"""

from collections.abc import Iterator
from typing import NamedTuple

from treeprobe._internal.models.pieces import Pieces


class Window(NamedTuple):
    ids: list[int]
    scored: int  # its last pieces, that no earlier window holds


def sliding_windows(item: Pieces, max_length: int) -> Iterator[Window]:
    """For a decoder. Each window starts half a window after the one before it."""
    start_tokens, text = item.ids[: item.with_context.start], item.ids[item.with_context]
    room = max_length - len(start_tokens)
    first = done = 0
    while done < len(text):
        stop = min(first + room, len(text))
        yield Window(start_tokens + text[first:stop], stop - done)
        first, done = first + max(1, room // 2), stop


def centred_window(ids: list[int], text: slice, at: int, max_length: int) -> tuple[list[int], int]:
    """For a masked model: the window with position `at` in its middle, and its position there."""
    if (excess := len(ids) - max_length) <= 0:
        return ids, at
    room = text.stop - text.start - excess
    skipped = min(max(at - text.start - room // 2, 0), excess)
    first = text.start + skipped
    return [*ids[: text.start], *ids[first : first + room], *ids[text.stop :]], at - skipped
