"""Sets a model's effects beside people's, claim by claim and item by item."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import pandas as pd

from treeprobe._internal.design.contrasts import Contrast, is_same_contrast
from treeprobe._internal.findings.differences import LabelledResult
from treeprobe._internal.findings.fits import MeasureFits
from treeprobe._internal.inference.item_effects import (
    correlated,
    effects_by_item,
    split_half_reliability,
    without_baselines,
)
from treeprobe._internal.inference.measure_analysis import MeasureAnalysis
from treeprobe._internal.measures.people.ids import respelled
from treeprobe._internal.measures.people.results import Comparison
from treeprobe._internal.mixed.model_matrices import Matrix


@dataclass
class Side:
    """A measure with its verdicts, and the columns of its items and any participants."""

    analysis: MeasureAnalysis
    fits: MeasureFits
    label: str
    item: str
    participant: str = ""

    @property
    def claims(self) -> list[LabelledResult]:
        return [
            LabelledResult(**row.given(), site=each.site)
            for each in self.fits.main
            for row in each.claims
        ]


def trials_at(
    analysis: MeasureAnalysis, site: str, item: str, participant: str
) -> tuple[pd.DataFrame, Matrix]:
    """Those of every condition, as all of them tell of a participant's baseline."""
    everything = Contrast("", "", 0, site, dict.fromkeys(analysis.plan.conditions, 1))
    rows, values = analysis.item_values(everything, item)
    return rows, without_baselines(rows, values, participant) if participant else values


def comparisons(model: Side, people: Side, direction: int = 1) -> Iterator[Comparison]:
    """`direction` says how the two should relate, unless both claims have a direction."""
    for own, theirs in _paired(model.claims, people.claims):
        claim = Contrast(own.condition, own.baseline, 0, own.site, weights := own.all_weights)
        effects = model.analysis.item_effects(claim, model.item)
        rows, values = trials_at(people.analysis, theirs.site, people.item, people.participant)
        of_people = effects_by_item(rows, values, people.item, weights)
        spelled, _ = respelled(effects.index, list(of_people.index), "item", "The two tables")
        both = pd.concat([effects.rename(spelled), of_people], axis=1).dropna()
        is_aligned = weights == theirs.all_weights
        found = Comparison(
            first=own,
            second=theirs,
            is_aligned=is_aligned,
            measure=model.label,
            expected=own.sign * theirs.sign * (1 if is_aligned else -1) or direction,
            unit="items",
            column=people.item,
            effects={item: (x, y) for item, x, y in both.itertuples()},
        )
        if people.participant and len(both):
            found.reliability = split_half_reliability(
                rows, values, people.item, list(both.index), people.participant, weights
            )
        yield correlated(found)


def _paired(
    of_model: Sequence[LabelledResult], of_people: Sequence[LabelledResult]
) -> Iterator[tuple[LabelledResult, LabelledResult]]:
    """Claims of one contrast, at one site. A claim that the other side does not have at its site
    goes with each of theirs, as people's effect may spill over to a later word."""

    def alike(claim: LabelledResult, others: Sequence[LabelledResult]) -> list[LabelledResult]:
        return [each for each in others if is_same_contrast(claim.all_weights, each.all_weights)]

    for own in of_model:
        model_sites = {each.site for each in alike(own, of_model)}
        for theirs in alike(own, of_people):
            if theirs.site == own.site or theirs.site not in model_sites:
                yield own, theirs
