"""The odd sentences of a treebank: a few are left out and listed, and many are an error."""

from collections.abc import Sequence

from treeprobe._internal.errors import TreeprobeError
from treeprobe._internal.running.warnings import counted, listed


def require_few(faults: Sequence[str], odd: int, total: int) -> None:
    """`faults` describe the `odd` sentences, of `total`."""
    allowed = min(max(1, min(5, total // 10), total // 100), (total - 1) // 2)
    if odd and odd > allowed:
        summary = (
            f"{odd:,} of the treebank's {counted(total, 'sentence')} cannot be used, and at most "
            f"{allowed:,} may be left out. Mend or remove these."
        )
        raise TreeprobeError(*[summary] * (odd > 1), *faults)


def describe_left_out(faults: Sequence[str]) -> str:
    causes = listed([fault.removesuffix(".") for fault in faults])
    return f"{counted(len(faults), 'sentence')} of the treebank left out: {causes}."
