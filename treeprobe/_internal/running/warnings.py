"""Warnings that do not stop the work. A run repeats those of its jobs at its end."""

import sys
from collections.abc import Iterable, Sequence
from pathlib import Path

PREFIX = "Warning: "
MOST_NAMED = 8


def warn(message: str) -> None:
    print(f"{PREFIX}{message}", file=sys.stderr, flush=True)


def logged_warnings(logs: Iterable[Path]) -> list[str]:
    texts = (log.read_text(encoding="utf-8") for log in logs if log.is_file())
    lines = (line for text in texts for line in text.splitlines() if line.startswith(PREFIX))
    return list(dict.fromkeys(line.removeprefix(PREFIX) for line in lines))


def listed(items: Sequence[str]) -> str:
    more = f" and {len(items) - MOST_NAMED:,} more" if len(items) > MOST_NAMED else ""
    return "; ".join(items[:MOST_NAMED]) + more


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def joined(items: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))
