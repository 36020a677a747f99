"""What patching changes in a model and reads from it, as positions among a sentence's pieces."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Vectors = NDArray[np.float32]  # (rows, width)
Numbers = NDArray[np.intp]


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


class Patch(NamedTuple):
    layer: int
    site: str
    # From some pairs' numbers, and their sources' vectors less their bases', to what is added.
    part: Callable[[Numbers, Vectors], Vectors]
    pairs: Numbers  # those that it is wanted for
