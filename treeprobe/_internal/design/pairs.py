"""The two marked words that a measure is taken between."""

from typing import NamedTuple


class Pair(NamedTuple):
    """Two marked words, between which `Prober.measure` takes the distance.

    Args:
        first: The name of one mark, such as "subject" in "The [subject: chef] left."
        second: The name of the other mark.
        expected: How many edges your theory puts between the two words.

    Example:
        >>> treeprobe.Pair("subject", "verb", expected=2).words
        ('subject', 'verb')
    """

    first: str
    second: str
    expected: int = 1

    @property
    def words(self) -> tuple[str, str]:
        """The two marks' names."""
        return self.first, self.second
