"""Checks that a study's regions are there, and that a decoder can tell its conditions apart."""

from collections import defaultdict
from collections.abc import Iterator

from treeprobe._internal.checks.design_faults import Conditions
from treeprobe._internal.design.regions import JOIN, WHOLE_SENTENCE, SurprisalPlan
from treeprobe._internal.errors import suggest
from treeprobe._internal.language.sentences import Sentence

FILLED_IN = ("region", "region_text", "region_words", "surprisal")


def region_faults(study_file: object, conditions: Conditions, plan: SurprisalPlan) -> Iterator[str]:
    everything = [each for own in conditions.values() for each in own]
    known = dict.fromkeys(name for each in everything for name in (*each.regions, *each.targets))
    for name in {name for each in everything for name in each.covariates}.intersection(FILLED_IN):
        yield f"{study_file}: surprisal fills in the column '{name}'. Rename yours."
    if WHOLE_SENTENCE in known:
        yield f"{study_file}: the region '{WHOLE_SENTENCE}' is all of it. Rename your mark."
    for region, needing in plan.regions_needed.items():
        if not any(each.span_of(region) for each in everything):
            others = suggest(region, [*known, WHOLE_SENTENCE])
            yield f"{study_file}: there is no region '{region}'. {others}"
            continue
        for name, own in conditions.items():
            lacking = [each for each in own if not each.span_of(region)]
            for each in lacking if name in needing or len(lacking) < len(own) else ():
                yield f"{each.place}: there is no region '{region}'. Write [{region}: its words]."


def unseen_regions(conditions: Conditions, plan: SurprisalPlan, decoder: str) -> Iterator[str]:
    for claim in plan.analysis.hypotheses:
        regions = claim.pair.split(JOIN)
        balance: dict[tuple[object, ...], float] = defaultdict(float)
        for name, weight in claim.weights.items():
            for beginning in {_through(each, regions) for each in conditions[name]}:
                balance[beginning] += weight
        if all(abs(weight) < 1e-9 for weight in balance.values()):
            yield (
                f"{claim.condition} and {claim.baseline} differ only after the region "
                f"{claim.pair}. A decoder ({decoder}) cannot see that far, so the claim cannot "
                "be tested. Choose a later region."
            )


def _through(sentence: Sentence, regions: list[str]) -> tuple[object, ...]:
    spans = [sentence.span_of(name) or (0, 0) for name in regions]
    return *spans, *sentence.parts[: max(stop for _, stop in spans)]
