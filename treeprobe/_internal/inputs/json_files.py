"""Reads JSON files and JSON lines as people save them."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from treeprobe._internal.errors import TreeprobeError
from treeprobe._internal.inputs.decoding import decode

JSON_SUFFIXES = (".json", ".jsonl")
MOST_BYTES = 200_000_000
_SPACE = re.compile(r"\s*")


def read_values(path: Path) -> dict[str, Any]:
    """By their places: the values that follow each other in a file, or those of its one list."""
    if path.stat().st_size > MOST_BYTES:
        raise TreeprobeError(f"{path}: a suite may have {MOST_BYTES // 10**6} MB. Use a sample.")
    values = dict(_values_in(path))
    first = next(iter(values.values()), None)
    if isinstance(first, list) and len(values) == 1:
        return {f"entry {number}": each for number, each in enumerate(first, start=1)}
    return values


def _values_in(path: Path) -> Iterator[tuple[str, Any]]:
    text = re.sub("\r\n?", "\n", decode(path.read_bytes(), path))
    decoder, at, line, on_line = json.JSONDecoder(), 0, 1, 0
    while (gap := _SPACE.match(text, at)) and gap.end() < len(text):
        try:
            value, end = decoder.raw_decode(text, gap.end())
        except json.JSONDecodeError as error:
            cause = f"line {error.lineno}: not valid JSON ({error.msg})"
            raise TreeprobeError(f"{path}, {cause}.") from error
        except (RecursionError, ValueError) as error:
            raise TreeprobeError(
                f"{path}: the JSON nests too deeply or has a vast number."
            ) from error
        breaks = gap[0].count("\n")
        on_line = 1 if breaks else on_line + 1
        yield f"line {line + breaks}" + f", value {on_line}" * (on_line > 1), value
        at, line = end, line + text.count("\n", at, end)
