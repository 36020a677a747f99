"""Reads hypotheses about patching. Each is a contrast over places, where a place is a swap, a
layer, a site and a part."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, combinations, product
from typing import Annotated, Any, NamedTuple

from pydantic import BeforeValidator

from treeprobe._internal.design.contrasts import Contrast, Stated, read_hypotheses, steps_of
from treeprobe._internal.design.factors import cell_name
from treeprobe._internal.errors import TreeprobeError, suggest
from treeprobe._internal.language.words import clean_text
from treeprobe._internal.measures.patching import EFFECT
from treeprobe._internal.measures.patching.request import (
    DIRECTION,
    PARTS,
    PROBE,
    RANDOM,
    WHOLE,
    Name,
    Part,
    Swap,
)
from treeprobe._internal.project.config import Index
from treeprobe._internal.settings import Settings

ZERO, GRID = "0", "grid"
_LAYER = re.compile(r"\blayer\s*=?\s*(\d+)", re.IGNORECASE)


def _swap_name(value: Any) -> Any:
    """A base and a source stand for that one direction."""
    is_pair = isinstance(value, list | tuple) and len(value) == 2
    return swap_name([(clean_text(str(value[0])), clean_text(str(value[1])))]) if is_pair else value


class ClaimKeys(Settings):
    """Those that a hypothesis has beside its `claim`."""

    site: Name | None = None
    layer: Index | None = None
    part: Part | None = None
    swap: Annotated[str | None, BeforeValidator(_swap_name)] = None


class GivenHypothesis(ClaimKeys):
    claim: str
    name: str = ""
    family: str = ""


class PatchHypothesis(GivenHypothesis):
    place: str = ""  # for an error


class Place(NamedTuple):
    site: str
    layer: int
    part: str
    swaps: tuple[Swap, ...]  # one, or one and its reverse
    is_turned: bool = False  # to have the sign of its reverse, which a claim compares it with


class Grid(NamedTuple):
    """All that was patched."""

    sites: Sequence[str]
    layers: Sequence[int]
    parts: Sequence[str]
    swaps: Sequence[Swap]

    @property
    def both_ways(self) -> list[tuple[Swap, ...]]:
        """The swaps, each together with its reverse if that was patched too."""
        by_pair: dict[frozenset[str], list[Swap]] = {}
        for swap in self.swaps:
            by_pair.setdefault(frozenset(swap), []).append(swap)
        return list(map(tuple, by_pair.values()))


@dataclass
class PatchClaim:
    contrast: Contrast  # its `site` says in words what its places have in common
    places: dict[str, Place]  # by the names that its weights have
    grid: int = 0  # the number of its hypothesis, if that is about several sites or layers

    @property
    def subspace(self) -> Place | None:
        """The one that it sets against random subspaces."""
        parts = {place.part: place for place in self.places.values()}
        return (parts.get(PROBE) or parts.get(DIRECTION)) if RANDOM in parts else None


def swap_name(swaps: Sequence[Swap]) -> str:
    base, source = swaps[0]
    return f"{base} with {source}" if swaps[1:] else f"{source} into {base}"


def read_claims(hypotheses: Sequence[PatchHypothesis], grid: Grid) -> list[PatchClaim]:
    """With none, the claim is that patching has some effect, under each pair of conditions."""
    claims: list[PatchClaim] = []
    usual = [(PatchHypothesis(claim=f"{EFFECT} != {ZERO}"), each) for each in grid.both_ways]
    for number, (each, swaps) in enumerate([(h, None) for h in hypotheses] or usual, start=1):
        try:
            own = list(_claims_of(each, grid, swaps))
        except ValueError as error:
            raise TreeprobeError(f"{each.place}: {error}") from error
        if len({claim.contrast.site for claim in own}) > 1:
            count = len({claim.grid for claim in claims if claim.grid}) + 1
            family = clean_text(each.family).lower() or GRID + f" {count}" * (count > 1)
            own = [PatchClaim(replace(c.contrast, family=family), c.places, number) for c in own]
        for claim in own:
            if not claim.grid and any(_is_same(claim, c) for c in claims if not c.grid):
                raise TreeprobeError(
                    f"{each.place}: that is already tested. State it once; the verdict also says "
                    "if the opposite holds."
                )
        claims += own
    return claims


def _is_same(first: PatchClaim, second: PatchClaim) -> bool:
    own, other = (
        {each.places[name]: weight for name, weight in each.contrast.weights.items()}
        for each in (first, second)
    )
    return own in (other, {place: -weight for place, weight in other.items()})


def _claims_of(
    hypothesis: PatchHypothesis, grid: Grid, swaps: tuple[Swap, ...] | None
) -> Iterator[PatchClaim]:
    levels = _levels(grid)
    fixed = _fixed(hypothesis, grid, levels)
    for left, relation, right in steps_of(_LAYER.sub(r"layer \1", hypothesis.claim)):
        contrast, compared = _contrast(f"{left} {relation} {right}", hypothesis, levels, fixed)
        usual: dict[str, Any] = {
            "part": [min(grid.parts, key=_rank_of_part)],
            "swaps": [swaps or grid.both_ways[0]],
        }
        choices = {
            key: [fixed[key]] if key in fixed else usual.get(key, list(own.values()))
            for key, own in levels.items()
            if key not in next(iter(compared.values()))
        }
        common = [dict(zip(choices, each, strict=True)) for each in product(*choices.values())]
        for values in common:
            places = {name: Place(**values, **compared[name]) for name in contrast.weights}
            claim = PatchClaim(replace(contrast, site=_in_words(values, grid)), places)
            yield _with_random_checked(_with_one_sign(claim, grid), is_grid=len(common) > 1)


def _rank_of_part(name: str) -> int:
    return (*PARTS, name).index(name)


def _with_one_sign(claim: PatchClaim, grid: Grid) -> PatchClaim:
    """Where it compares a swap with its reverse, which moves a surprisal the other way."""
    used = {place.swaps for place in claim.places.values()}
    seconds = [both[1:] for both in grid.both_ways if both[1:] and both[:1] in used]
    turned = {name: f"{name}, turned" for name, own in claim.places.items() if own.swaps in seconds}
    places = {name: own._replace(is_turned=name in turned) for name, own in claim.places.items()}
    return _renamed(PatchClaim(claim.contrast, places), turned)


def _renamed(claim: PatchClaim, names: dict[str, str]) -> PatchClaim:
    weights = {names.get(name, name): weight for name, weight in claim.contrast.weights.items()}
    places = {names.get(name, name): place for name, place in claim.places.items()}
    return PatchClaim(replace(claim.contrast, weights=weights), places)


def _levels(grid: Grid) -> dict[str, dict[str, Any]]:
    """For each field of a place, its values by the names that a claim gives them."""
    swaps = [*grid.both_ways, *((swap,) for swap in grid.swaps)]
    swaps += [each[::-1] for each in grid.both_ways]
    return {
        "part": {name: name for name in (*grid.parts, RANDOM)},
        "site": {name: name for name in grid.sites},
        "layer": {f"layer {number}": number for number in grid.layers},
        "swaps": {swap_name(each): each for each in swaps},
    }


def _fixed(
    hypothesis: PatchHypothesis, grid: Grid, levels: dict[str, dict[str, Any]]
) -> dict[str, Any]:
    """What its keys settle."""
    fixed: dict[str, Any] = hypothesis.model_dump(
        include={"site", "layer", "part"}, exclude_none=True
    )
    for key, value in fixed.items():
        if value not in levels[key].values() or (key, value) == ("part", RANDOM):
            known = map(str, grid.parts if key == "part" else levels[key].values())
            raise ValueError(f"the {key} {value} is not patched. Choose from: {', '.join(known)}.")
    if swap := hypothesis.swap:
        if swap not in levels["swaps"]:
            raise ValueError(f"the swap '{swap}' is not patched. {suggest(swap, levels['swaps'])}")
        fixed["swaps"] = levels["swaps"][swap]
    return fixed


def _contrast(
    text: str, hypothesis: PatchHypothesis, levels: dict[str, dict[str, Any]], fixed: dict[str, Any]
) -> tuple[Contrast, dict[str, dict[str, Any]]]:
    """Over the fewest fields whose values the text names; and those values, for each weight."""
    [(left, _, right)] = steps_of(text)
    free = [key for key in levels if key not in fixed]
    for keys in chain(*(combinations(free, count) for count in range(len(free) + 1))):
        every = product(*(levels[key] for key in keys))
        cells = {cell_name(names) or EFFECT: names for names in every}
        factors = {
            key.removesuffix("s"): {cell: names[at] for cell, names in cells.items()}
            for at, key in enumerate(keys)
        }
        names = [*cells, *[ZERO] * (ZERO in (left, right))]
        try:
            stated = Stated(text, "", "", hypothesis.family, name=hypothesis.name)
            [found] = read_hypotheses([stated], names, factors)
        except TreeprobeError as error:
            fault = error.problems[0].removeprefix(": ")
            continue
        weights = {name: weight for name, weight in found.weights.items() if name != ZERO}
        if left == ZERO:  # so that the estimate is the effect itself
            weights = {name: -weight for name, weight in weights.items()}
            found = replace(found, condition=found.baseline, baseline=ZERO, sign=-found.sign)
        return replace(found, weights=weights), {
            cell: {key: levels[key][name] for key, name in zip(keys, cells[cell], strict=True)}
            for cell in weights
        }
    raise ValueError(_explained(fault, levels, fixed))


def _explained(fault: str, levels: dict[str, dict[str, Any]], fixed: dict[str, Any]) -> str:
    if re.search(r"there is no condition '(effect|total|[-−]?[\d.]+)'", fault):
        return (
            "compare the effect with 0, as in 'effect > 0', or one patch with another, as in "
            "'layer 3 > layer 9'. For a size that would matter, give a smallest effect."
        )
    if not (match := re.match("there is no condition '(.*?)'\\. ", fault)):
        return fault
    if match[1] in PARTS and "part" not in fixed:
        return f"the part '{match[1]}' is not patched. Add it to the parts."
    for key in (key for key in fixed if match[1] in levels[key]):
        key = key.removesuffix("s")
        return f"the claim names a {key}, and so does the key '{key}'. Remove one."
    return (
        f"'{match[1]}' is no site, layer, part or swap that is patched. "
        f"{suggest(match[1], [EFFECT, *chain(*levels.values())])} Write a claim as in "
        "'effect > 0', 'subject > noun', 'layer 3 > layer 9' or 'probe > random'."
    )


def _in_words(values: dict[str, Any], grid: Grid) -> str:
    words = [values.get("site"), f"layer {values['layer']}" if "layer" in values else None]
    if values.get("part", WHOLE) != WHOLE:
        words.append(f"part {values['part']}")
    if "swaps" in values and (grid.both_ways[1:] or values["swaps"] != grid.both_ways[0]):
        words.append(swap_name(values["swaps"]))
    return ", ".join(filter(None, words)) or "the places named"


def _with_random_checked(claim: PatchClaim, is_grid: bool) -> PatchClaim:
    """Its random side gets a name of its own, as each claim chooses its own kind and rank."""
    random = [name for name, place in claim.places.items() if place.part == RANDOM]
    if not random:
        return claim
    subspace = claim.subspace
    matches = subspace and {subspace, subspace._replace(part=RANDOM)}
    if not subspace or matches != set(claim.places.values()) or len(claim.places) != 2:
        raise ValueError(
            "random subspaces are compared with one subspace of their rank, at the same site and "
            "layer. Write 'probe > random' or 'direction > random'."
        )
    if is_grid:
        raise ValueError(
            "a claim about random subspaces needs one 'site' and one 'layer', as 200 of them "
            "cannot give a p that is small enough for a whole grid."
        )
    return _renamed(claim, {random[0]: f"{RANDOM} for {subspace.part}"})
