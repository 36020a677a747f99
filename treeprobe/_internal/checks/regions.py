"""Checks that a study's regions are there, and that a decoder can tell its conditions apart."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations

from treeprobe._internal.checks.design_faults import Conditions, Marks
from treeprobe._internal.design.columns import REGION_JOIN, WHOLE_SENTENCE
from treeprobe._internal.design.plans import MeasurePlan
from treeprobe._internal.errors import suggest
from treeprobe._internal.language.sentences import Sentence
from treeprobe._internal.running.warnings import joined, listed

NOTABLE_SHARE = 0.5  # of the smaller condition; a sample of each need not have the same beginnings


def region_faults(study_file: object, conditions: Conditions, plan: MeasurePlan) -> Iterator[str]:
    everything = [each for own in conditions.values() for each in own]
    known = dict.fromkeys(name for each in everything for name in (*each.regions, *each.targets))
    filled_in = {plan.measure.site, *plan.measure.columns, *plan.measure.text_columns}
    for name in {name for each in everything for name in each.covariates} & filled_in:
        yield f"{study_file}: {plan.measure.name} fills in the column '{name}'. Rename yours."
    if WHOLE_SENTENCE in known:
        yield f"{study_file}: the region '{WHOLE_SENTENCE}' is all of it. Rename your mark."
    for region, needing in _regions_needed(plan).items():
        if not any(each.span_of(region) for each in everything):
            others = suggest(region, [*known, WHOLE_SENTENCE])
            yield f"{study_file}: there is no region '{region}'. {others}"
            continue
        for name, own in conditions.items():
            lacking = [each for each in own if not each.span_of(region)]
            for each in lacking if name in needing or len(lacking) < len(own) else ():
                yield f"{each.place}: there is no region '{region}'. Write [{region}: its words]."


def _regions_needed(plan: MeasurePlan) -> dict[str, set[str]]:
    """The conditions that must have each."""
    needed: dict[str, set[str]] = {name: set() for name in plan.usual_sites[0].split(REGION_JOIN)}
    for claim in plan.analysis.hypotheses:
        for name in claim.site.split(REGION_JOIN):
            needed.setdefault(name, set()).update(claim.weights)
    return needed


def unseen_differences(
    conditions: Conditions, pairs: Mapping[str, Marks], decoders: Sequence[str]
) -> Iterator[str]:
    for pair, marks in pairs.items() if decoders else ():
        seen = {name: {_seen(each, marks) for each in own} for name, own in conditions.items()}
        alike = [
            f"{first} and {second}"
            for (first, own), (second, other) in combinations(seen.items(), 2)
            if len(own & other) >= NOTABLE_SHARE * min(len(own), len(other))
        ]
        if alike:
            yield (
                f"For {pair}, most sentences of these conditions differ only after the last "
                f"target: {listed(alike)}. A decoder ({joined(decoders[:3])}) cannot see that far, "
                "so it gives them the same distance. Put the manipulation before a target, or use "
                "an encoder."
            )


def _seen(sentence: Sentence, marks: Marks) -> tuple[object, ...]:
    positions = sorted(sentence.targets[name] for name in marks)
    end = positions[-1] + 1
    return *positions, sentence.context, *sentence.words[:end], *sentence.spaced[:end]


def unseen_regions(conditions: Conditions, plan: MeasurePlan) -> Iterator[str]:
    for claim in plan.analysis.hypotheses:
        regions = claim.site.split(REGION_JOIN)
        balance: dict[tuple[object, ...], float] = defaultdict(float)
        for name, weight in claim.weights.items():
            for beginning in {_through(each, regions) for each in conditions[name]}:
                balance[beginning] += weight
        if all(abs(weight) < 1e-9 for weight in balance.values()):
            yield (
                f"{claim.condition} and {claim.baseline} differ only after the region "
                f"{claim.site}. A decoder ({plan.decoder}) cannot see that far, so the claim "
                "cannot be tested. Choose a later region."
            )


def _through(sentence: Sentence, regions: list[str]) -> tuple[object, ...]:
    spans = [sentence.span_of(name) or (0, 0) for name in regions]
    return *spans, sentence.read_through(max(stop for _, stop in spans))
