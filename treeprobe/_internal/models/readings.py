"""What patching reads from a model, as positions among a sentence's pieces."""

from typing import NamedTuple


class Term(NamedTuple):
    """A weight on one position: on its vector, or on the log probability of a piece after it."""

    position: int
    weight: float
    piece: int = 0


class Reading(NamedTuple):
    """One text, and the terms that an outcome takes from it."""

    ids: tuple[int, ...]
    terms: tuple[Term, ...]


class Side(NamedTuple):
    """A base or a source sentence. Its outcome is the sum over its readings.

    It has two of those if two continuations go on in different ways.
    """

    readings: tuple[Reading, ...]
    sites: dict[str, int]  # each one's last piece
