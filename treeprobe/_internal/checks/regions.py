"""Checks that a study's regions are in its sentences."""

from collections.abc import Iterator

from treeprobe._internal.checks.design_faults import Conditions
from treeprobe._internal.design.columns import REGION_JOIN, WHOLE_SENTENCE
from treeprobe._internal.design.plans import MeasurePlan
from treeprobe._internal.errors import suggest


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
