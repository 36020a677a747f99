"""The predicted trees that go into the explorer."""

import pandas as pd

from treeprobe._internal.design.columns import PROBE, SENTENCE_KEYS
from treeprobe._internal.measures.distance.report.sections import DistanceResults
from treeprobe._internal.report.explorer_columns import for_each_sentence


def packed_trees(
    results: DistanceResults, sentences: pd.DataFrame
) -> tuple[dict[str, list[int]], list[str]]:
    """By probe, each sentence's place among the distinct trees; and those, as their words' heads.

    Sentences from templates share most of their trees.
    """
    tables = [*(each.table for each in results.with_trees), *results.other_trees]
    if not results.with_trees:
        return {}, []
    rows = pd.concat(each.select([PROBE, *SENTENCE_KEYS, "tree"]).to_pandas() for each in tables)
    rows = rows.drop_duplicates([PROBE, *SENTENCE_KEYS]).set_index(SENTENCE_KEYS)
    trees: dict[str, int] = {}
    places = {
        str(probe): [
            trees.setdefault(" ".join(map(str, heads.tolist())), len(trees)) if has else -1
            for heads, has in zip(own, own.notna(), strict=True)
        ]
        for probe, of_probe in rows.groupby(PROBE, sort=False)["tree"]
        for own in [for_each_sentence(of_probe, sentences)]
    }
    return places, list(trees)
