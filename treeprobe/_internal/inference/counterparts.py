"""Completes the claims of a study with surprisal, so that each contrast has both measures."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from treeprobe._internal.design.contrasts import Contrast
from treeprobe._internal.design.plans import AnalysisPlan
from treeprobe._internal.design.regions import WHOLE_SENTENCE, is_same_contrast
from treeprobe._internal.inference.families import claims_about


def with_counterparts(
    plan: AnalysisPlan,
    pairs: Sequence[str],
    stated: Sequence[Contrast],
    region: str,
    having: set[str],
) -> tuple[AnalysisPlan, list[Contrast]]:
    """The plan for distance, and the claims to add to those `stated` of surprisal.

    These are about `region`, which the conditions in `having` have, or else the whole sentence.
    """
    if not pairs:
        absent: Mapping[str, list[str]] = {region: sorted(set(plan.conditions) - having)}
        usual = [] if stated else claims_about(region, plan.but(absent=absent, hypotheses=[]))
        return plan, [replace(claim, pair=region) for claim in usual]
    for pair in pairs:  # each goes to the first that has its conditions
        added = _unclaimed(stated, plan.hypotheses, pair, set(plan.about(pair).conditions))
        plan = plan.but(hypotheses=[*plan.hypotheses, *added])
    claims = [claim for pair in pairs for claim in claims_about(pair, plan)]
    added = _unclaimed(claims, stated, region, having)
    return plan, added + _unclaimed(claims, [*stated, *added], WHOLE_SENTENCE, set(plan.conditions))


def _unclaimed(
    claims: Iterable[Contrast], known: Iterable[Contrast], pair: str, having: set[str]
) -> list[Contrast]:
    """A direction that is claimed of one measure says nothing of the other's."""
    found, seen = [], [claim.weights for claim in known]
    for claim in (claim for claim in claims if claim.weights.keys() <= having):
        if not any(is_same_contrast(claim.weights, weights) for weights in seen):
            seen.append(claim.weights)
            found.append(replace(claim, sign=0, pair=pair))
    return found
