"""Says what a claim's comparison could not match, and what it left aside."""

from collections.abc import Collection, Iterator

from treeprobe._internal.design.columns import CONDITION, LINEAR_DISTANCE
from treeprobe._internal.design.contrasts import Contrast
from treeprobe._internal.findings.verdict_model import WORD_UNITS
from treeprobe._internal.inference.claim_model import ClaimModel
from treeprobe._internal.inference.derived_model import CELL
from treeprobe._internal.inference.units import adds_nothing, levels_of
from treeprobe._internal.running.warnings import joined, listed

INDEPENDENT = (
    "No sampled unit is named or found, so the rows count as independent. If they share words, "
    "items or people, p is too small: name those columns as the items."
)


def cautions(model: ClaimModel, claim: Contrast) -> Iterator[str]:
    sides = f"{claim.condition} against {claim.baseline}"
    as_they_are = f"they are compared{' within items' * model.is_paired} all the same"
    slots = {code: name for name, code in model.filled.items()}
    for name in (name for at, name in enumerate(model.strata) if at not in model.keys):
        if name == LINEAR_DISTANCE:
            yield (
                f"{sides} cannot be matched in linear distance, the number of words between the "
                f"targets; {as_they_are}. A difference may come from that alone. To rule it out, "
                "put the same number of words between them in each condition."
            )
        else:
            yield (
                f"{sides} cannot be matched in whether '{slots[name]}' is filled; {as_they_are}. "
                "A difference may come from that alone. To rule it out, fill it alike in each."
            )
    for name, having in _slots_of_one_side(model, claim):
        yield (
            f"The slot '{name}' is filled only in {' and '.join(having)}. A difference may come "
            "from those extra words. To rule that out, give the other side such words too."
        )
    for name in single_levels(model, claim):
        yield (
            f"'{name}' has one level on each side of {sides}, so the result is about those words "
            "and no others. To say more, add other words."
        )
    for name in model.units.too_few:
        yield (
            f"The items have only 2 {WORD_UNITS[name]}. That is too few to generalise over, so the "
            "result is about those words and no others. To say more, add other words."
        )
    if not model.sampled:
        yield INDEPENDENT
    if others := [name for name in model.units.left_out if _says_more(model, name)]:
        names = joined([f"'{name}'" for name in others])
        yield (
            f"Rows also share their {names}, which the test leaves out. If such a column was "
            "sampled, as people and words are, add it to the items, or p may be too small; a "
            "comment, a response, a trial's number or the word that you manipulate needs no action."
        )


def _says_more(model: ClaimModel, name: str) -> bool:
    """Than the cells do, or than a unit under another name."""
    varies = levels_of(model.rows, [CELL.column, name]) > len(model.cells)
    return varies and not any(adds_nothing(model.rows, name, unit) for unit in model.units.names)


def _slots_of_one_side(model: ClaimModel, claim: Contrast) -> Iterator[tuple[str, list[str]]]:
    for name, code in model.filled.items():
        if name not in model.units.optional:
            filled = set(model.rows.loc[model.rows[code] == 1, CONDITION].unique())
            having = [condition for condition in claim.weights if condition in filled]
            if abs(sum(claim.weights[condition] for condition in having)) > 1e-9:
                yield name, having


def single_levels(model: ClaimModel, claim: Contrast) -> list[str]:
    """The units that have one level in each condition, and none on both of the claim's sides."""

    def side(name: str, sign: int) -> set[object]:
        return set(
            model.first_rows[name].reindex([c for c, w in claim.weights.items() if w * sign > 0])
        )

    return [
        name
        for name in model.units.names
        if name not in (*model.varying, *model.filled)
        and side(name, -1)
        and not side(name, 1) & side(name, -1)
    ]


def left_aside(model: ClaimModel, unused: Collection[int]) -> str:
    """`unused` are cells, by number."""
    slots = {code: name for name, code in model.filled.items()}
    places: dict[tuple[str, str], list[str]] = {}
    for condition, stratum in (model.cells[number] for number in sorted(unused)):
        values = dict(zip(model.strata, stratum, strict=True))
        filled = " and ".join(name for code, name in slots.items() if values.get(code))
        distance = [str(values[LINEAR_DISTANCE])] if LINEAR_DISTANCE in values else []
        places.setdefault((condition, filled), []).extend(distance)
    return listed(
        [
            condition
            + f" with {filled}" * bool(filled)
            + f" at distance {', '.join(at)}" * bool(at)
            for (condition, filled), at in places.items()
        ]
    )
