"""Comparisons of a model with people, as rows of a table."""

from collections.abc import Sequence

from treeprobe._internal.measures.people.results import Comparison
from treeprobe._internal.report.wording import difference


def comparison_rows(comparisons: Sequence[Comparison]) -> list[dict[str, object]]:
    return [
        _labels(each)
        | {
            "model_effect": each.first.estimate,
            "model_verdict": each.first.verdict,
            "people_effect": each.people_effect,
            "people_verdict": each.second.verdict,
            "outcome": each.outcome,
            "items": len(each.effects),
            "r": each.correlation,
            "lower": each.lower,
            "upper": each.upper,
            "rank_r": each.rank_correlation,
            "reliability": each.reliability,
            "ceiling": each.ceiling,
        }
        for each in comparisons
    ]


def effect_rows(comparisons: Sequence[Comparison]) -> list[dict[str, object]]:
    return [
        _labels(each) | {"item": item, "model": model, "people": people}
        for each in comparisons
        for item, (model, people) in each.effects.items()
    ]


def _labels(each: Comparison) -> dict[str, object]:
    return {
        "contrast": difference(each.first),
        "measure": each.measure,
        "model_at": each.first.site,
        "people_at": each.second.site,
    }
