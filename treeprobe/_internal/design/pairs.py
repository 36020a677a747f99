"""The two marked words that a measure is taken between."""

from typing import NamedTuple


class Pair(NamedTuple):
    """Two marks' names, and how many edges the theory puts between their words."""

    first: str
    second: str
    expected: int = 1

    @property
    def words(self) -> tuple[str, str]:
        return self.first, self.second
