"""Decides which columns of text hold numbers, and reads their decimal marks."""

import re
from collections import Counter
from collections.abc import Collection, Sequence

from treeprobe._internal.design.materials import Decimal

MISSING = frozenset(["", "NA", "N/A", "n/a", "#N/A", "NaN", "nan"])
MISSING_TEXT = MISSING - {"nan"}  # among words, that is a word
LONG_ID = re.compile(r"[0-9]{16,}")  # more digits than a float keeps
_SAME_WHOLE = re.compile(r"[-+]?([0-9]+)(?:\.0*)? [-+]?\1(?:\.0*)?")  # 2 and 2.0 are one label
_FULL_WIDTH = str.maketrans("０１２３４５６７８９．，－", "0123456789.,-")
_WHOLE = r"(?:0|[1-9][0-9]*)"  # no leading zero: 007 is a word
_EXPONENT = r"(?:[eE][-+]?[0-9]+)?"
_PLAIN = re.compile(rf"[-+]?(?:{_WHOLE}(?:\.[0-9]*)?|\.[0-9]+){_EXPONENT}")
_MARKS = {"point": (".", ", '"), "comma": (",", ". '")}  # decimal mark, thousands marks
_STYLES = {
    style: re.compile(
        rf"[-+\u2212]?(?:(?:{_WHOLE}|[1-9][0-9]{{0,2}}(?:[{thousands}][0-9]{{3}})+)"
        rf"(?:[{mark}][0-9]+)?|[{mark}][0-9]+){_EXPONENT}"
    )
    for style, (mark, thousands) in _MARKS.items()
}


def is_number(text: str) -> bool:
    return _PLAIN.fullmatch(text) is not None


def holds_numbers(values: Collection[str]) -> bool:
    """Whether a column has numbers and, apart from missing values, nothing else."""
    present = set(values) - MISSING
    return bool(present) and all(map(is_number, present))


def confused_labels(values: Collection[str]) -> list[str]:
    """Two labels, such as 1.1 and 1.10, that would become one number; else nothing."""
    spellings: dict[float, str] = {}
    for value in sorted(set(values) - MISSING) if holds_numbers(values) else ():
        first = spellings.setdefault(float(value), value)
        if first != value and not _SAME_WHOLE.fullmatch(f"{first} {value}"):
            return [first, value]
    return []


def describe_merged(name: str, pair: Sequence[str]) -> str:
    """The warning for a slope on a column that has `confused_labels`."""
    return (
        f"'{name}' is fitted as a number, so {' and '.join(pair)} are one. If it names levels, "
        f"write factor({name})."
    )


def are_labels(values: Collection[str]) -> bool:
    """Whether reading a column of numbers as numbers could merge two of its values."""
    return any(map(LONG_ID.fullmatch, values)) or bool(confused_labels(values))


def stray_words(values: Collection[str]) -> list[str]:
    """The few values that keep a column of numbers from being read as numbers.

    `values` has one entry per row. A word about as common as each number is a factor's level.
    """
    counts = Counter(value for value in values if value not in MISSING)
    words = [value for value in counts if not is_number(value)]
    numbers, of_numbers = (
        len(counts) - len(words),
        counts.total() - sum(map(counts.__getitem__, words)),
    )
    if numbers > max(len(words), 2):
        return words
    if 2 * of_numbers <= counts.total():
        return []
    usual = of_numbers / numbers
    return [
        word
        for word in words
        if counts[word] <= usual / 4
        or (counts[word] < usual and (counts[word] == 1 or not any(map(str.isalnum, word))))
    ]


def plain_numbers(values: Sequence[str], decimal: Decimal, usual: Decimal) -> list[str]:
    """A column of numbers respelled with decimal points only; any other column as it is.

    `usual` is the style that the file's kind makes safe to assume for 1.234.
    Raises ValueError with the position and cause where the column cannot settle it.
    """
    present = {value.translate(_FULL_WIDTH) for value in set(values) - MISSING}
    if not all(any(p.fullmatch(value) for p in _STYLES.values()) for value in present):
        return list(values)
    values = [value.translate(_FULL_WIDTH) for value in values]
    styles = list(_STYLES) if decimal == "auto" else [decimal]
    readings = {
        style: {value: _respell(value, style) for value in present}
        for style in styles
        if all(map(_STYLES[style].fullmatch, present))
    }
    if not readings:
        stray = next(v for v in values if v in present and not _STYLES[styles[0]].fullmatch(v))
        raise ValueError(values.index(stray), f"'{stray}' has another decimal mark than the rest")
    first, *others = readings.values()
    if others and others[0] != first:
        unclear = [v for v in values if v in present and first[v] != others[0][v]]
        if usual != "point" or any("," in value for value in unclear):
            raise ValueError(
                values.index(unclear[0]),
                f"'{unclear[0]}' could be {first[unclear[0]]} or {others[0][unclear[0]]}",
            )
    return [first.get(value, value) for value in values]


def _respell(value: str, style: str) -> str:
    mark, thousands = _MARKS[style]
    return value.translate(str.maketrans(mark + "\u2212", ".-", thousands))
