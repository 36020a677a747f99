"""A verdict on patching in words. It says that the output shifts, and not what the model uses."""

from collections.abc import Sequence

from treeprobe._internal.findings.differences import ClaimResult
from treeprobe._internal.findings.numbers import interval, number, percent
from treeprobe._internal.measures.patching import EFFECT
from treeprobe._internal.measures.patching.claims import ZERO, PatchClaim
from treeprobe._internal.measures.patching.request import DIRECTION, ISOTROPIC, PROBE, SHAPED
from treeprobe._internal.measures.patching.results import PatchingFits, RandomRank, SwapTotal
from treeprobe._internal.running.warnings import counted, joined

AMONG_RANDOM = "like random subspaces"  # a reason to leave a claim undecided
KINDS = {ISOTROPIC: "isotropic", SHAPED: "shaped like the data"}
_SUBSPACES = {PROBE: "the probe's subspace", DIRECTION: "the learnt direction"}


def in_words(row: ClaimResult, claim: PatchClaim, outcome: str, ranks: Sequence[RandomRank]) -> str:
    """Nothing, where the words of any other measure will do."""
    if row.obstacle == "no variation" and row.baseline == ZERO:
        return "Patching here gives every item the same effect, which leaves nothing to test"
    if not row.is_testable or row.reason == "negligible":
        return ""
    if subspace := claim.subspace:
        return _of_a_subspace(row, _SUBSPACES[subspace.part], ranks)
    if row.baseline == ZERO:
        here = "here" if row.condition == EFFECT else f"here ({row.condition})"
        if not row.direction:
            return f"The data cannot tell whether patching {here} shifts the output"
        return f"Patching {here} shifts the output {way_of(outcome, row.direction)}"
    if not row.direction:
        return f"The data cannot tell whether “{row.condition}” and “{row.baseline}” differ"
    side = "larger" if row.direction > 0 else "smaller"
    return f"The effect of patching is {side} for “{row.condition}” than for “{row.baseline}”"


def way_of(outcome: str, direction: int) -> str:
    if outcome.startswith("odds"):
        return f"{'towards' if direction > 0 else 'away from'} the other condition's next word"
    return f"to a {'higher' if direction > 0 else 'lower'} {outcome}"


def _of_a_subspace(row: ClaimResult, subspace: str, ranks: Sequence[RandomRank]) -> str:
    counts = joined([f"{r.below} of the {len(r.draws)} that are {KINDS[r.kind]}" for r in ranks])
    if not row.direction:
        start = f"The data cannot tell whether {subspace} is special. Its effect"
    else:
        is_first = row.condition in _SUBSPACES
        side = "larger" if (row.direction > 0) == is_first else "smaller"
        [rival] = (KINDS[each.kind] for each in ranks if each.is_tested)
        kinds = f" that are {rival}" * (row.verdict != "supported")
        start = (
            f"Patching {subspace} has a {side} effect than patching random ones{kinds}. Its effect"
        )
    return f"{start} is above those of {counts}"


def of_a_grid(rows: Sequence[ClaimResult], shown: ClaimResult) -> str:
    """The words of the cell that is shown, and how many cells agree with it."""
    tested = counted(sum(row.is_testable for row in rows), "tested cell")
    if not shown.direction:
        return f"None of the grid's {tested} is decided. This one comes closest"
    same, opposite = (
        sum(row.direction == sign * shown.direction for row in rows) for sign in (1, -1)
    )
    alike = counted(same, "such effect")
    text = f"{shown.wording}. This is the largest of {alike} in the grid's {tested}"
    return text + f". The opposite holds in {opposite}" * bool(opposite)


def describe_total(own: SwapTotal, found: PatchingFits) -> str:
    total = own.total
    units = total.rests_on or counted(own.items, "item")
    text = f"Over {units}, the total is {number(total.estimate, 2)}"
    text += " bits" * (found.unit == "bits")
    text += f" (95% interval {interval(total, 2)})." if total.is_testable else "."
    if own.accuracy is None:
        return f"{text} It goes that way in {percent(own.agreeing, 0)}% of the items."
    return (
        f"{text} Unpatched, the model prefers the right continuation in "
        f"{percent(own.accuracy, 0)}% of the sentences."
    )
