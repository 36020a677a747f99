"""The errors that users see as a message, without a traceback."""

import re
from collections.abc import Iterable, Sequence
from difflib import get_close_matches
from pathlib import Path

MOST_PROBLEMS_SHOWN = 50
_CONTROLS = re.compile("[\0-\x08\x0b-\x1f\x7f-\x9f]")  # they would act on the terminal


class TreeprobeError(Exception):
    """A mistake that you can mend, such as a missing column. It says where and why.

    Args:
        problems: One message for each mistake. They are also in the attribute of this name.

    Example:
        >>> try:
        ...     treeprobe.Prober("gpt2", device="gpu")
        ... except treeprobe.TreeprobeError as error:
        ...     print(error.problems[0].split(".")[0])
        There is no device 'gpu'
    """

    def __init__(self, *problems: str) -> None:
        self.problems = [_CONTROLS.sub(lambda m: ascii(m[0])[1:-1], text) for text in problems]
        shown = self.problems[:MOST_PROBLEMS_SHOWN]
        if hidden := len(problems) - len(shown):
            shown.append(f"... and {hidden} more problems")
        super().__init__("\n".join(shown))


class DamagedFileError(TreeprobeError):
    """A file that is cut short or corrupt. A workflow job removes it if a rule can remake it."""

    def __init__(self, path: Path, cause: object) -> None:
        self.path = path
        super().__init__(f"{path}: the file is damaged ({cause}).")


def raise_if_any(problems: Sequence[str]) -> None:
    if problems:
        raise TreeprobeError(*problems)


def suggest(name: str, known: Iterable[str]) -> str:
    """A sentence that offers the nearest known name, or else lists them all."""
    by_lower = {candidate.lower(): candidate for candidate in known}
    if close := get_close_matches(name.lower(), by_lower, n=1):
        return f"Did you mean '{by_lower[close[0]]}'?"
    names = list(by_lower.values())
    more = f" and {len(names) - 30:,} more" * (len(names) > 30)
    return f"Choose from: {', '.join(names[:30])}{more}." if names else "None is defined."
