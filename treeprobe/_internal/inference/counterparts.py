"""Completes a study's claims, so that each contrast is tested under every measure."""

from collections.abc import Collection, Mapping, Sequence

from treeprobe._internal.design.contrasts import Contrast, is_same_contrast
from treeprobe._internal.design.plans import AnalysisPlan
from treeprobe._internal.inference.families import claims_about
from treeprobe._internal.records import replace

Having = Mapping[str, Collection[str]]  # a measure's usual sites, and the conditions that have each


def with_counterparts(
    plans: Sequence[AnalysisPlan], having: Sequence[Having]
) -> list[AnalysisPlan]:
    """Each measure's plan, with all the claims that are to be tested under it.

    The first measure takes the others' claims, and the usual ones where it still has none. The
    others then take the first one's.
    """
    first, *others = plans
    first = _with_unclaimed(first, [c for plan in others for c in plan.hypotheses], having[0])
    claimed = dict.fromkeys(claim.site for claim in first.hypotheses)
    claims: list[Contrast] = []
    for site in first.sites or claimed or list(having[0])[:1]:
        lacking = sorted(set(first.conditions) - set(having[0].get(site, first.conditions)))
        own = claims_about(site, replace(first, absent={site: lacking}))
        claims += [replace(claim, site=site) for claim in own]
    rest = (_with_unclaimed(p, claims, own) for p, own in zip(others, having[1:], strict=True))
    return [replace(first, hypotheses=claims), *rest]


def _with_unclaimed(plan: AnalysisPlan, claims: Sequence[Contrast], having: Having) -> AnalysisPlan:
    """A direction that is claimed of one measure says nothing of another's."""
    every = list(plan.hypotheses)
    for site, conditions in having.items():
        for claim in (claim for claim in claims if claim.weights.keys() <= set(conditions)):
            if not any(is_same_contrast(claim.weights, each.weights) for each in every):
                every.append(replace(claim, sign=0, site=site))
    return replace(plan, hypotheses=every)
