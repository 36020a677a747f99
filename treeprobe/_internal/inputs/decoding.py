"""Turns the bytes of a file, as people save it, into text."""

import math
import re

from charset_normalizer import from_bytes

from treeprobe._internal.errors import TreeprobeError

_USUAL = ["utf_8", "utf_16", "utf_32", "cp1252"]
_WIDE = ["utf_16_le", "utf_16_be", "utf_32"]
# Cyrillic, Greek, Mac Roman or some UTF-8 in a file that was read as Windows-1252.
_GARBLED = re.compile("[\xc0-\xff]{5}|[a-z][Žˆ˜‡]|[Žˆ˜‡][a-z]|[ÂÃ][\xa0-\xbf€‰ˆ‡œŸ–]|â€|\0")


def decode(data: bytes, name: object) -> str:
    """Text from UTF-8, UTF-16, UTF-32 or Windows-1252."""
    allowed = _WIDE if b"\0" in data[:2] else _USUAL
    readings = from_bytes(
        data, cp_isolation=allowed, threshold=math.inf, preemptive_behaviour=False
    )
    # The library ranks by likeness to prose, which can put valid UTF-8 second in a table.
    certain = (each for each in readings if each.bom or "utf_8" in each.could_be_from_charset)
    reading = next(certain, readings.best())
    if reading is None or (reading.encoding == "cp1252" and _GARBLED.search(str(reading))):
        line = data.decode(errors="replace").partition("\ufffd")[0].count("\n") + 1
        raise TreeprobeError(
            f"{name}, line {line}: the text is not in UTF-8, UTF-16 or Windows-1252, or mixes "
            "them. Save the file as UTF-8."
        )
    return str(reading)
