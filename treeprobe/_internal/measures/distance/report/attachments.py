"""For the sentences that lack the expected path: what the first word attached to instead."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from treeprobe._internal.design.columns import BUILT_IN, CONDITION, IN_MST, TREE_COLUMNS
from treeprobe._internal.language.dependency_trees import path_length
from treeprobe._internal.records import Record


class Attachment(Record):
    condition: str
    word: str
    slot: str  # the slot or column that has this word, if any
    sentences: int
    share: float  # of the condition's sentences that lack the path


def attachments(rows: pd.DataFrame, conditions: Sequence[str]) -> list[Attachment]:
    """`rows` have their trees. Each condition's most frequent come first."""
    slots = [name for name in rows if name not in BUILT_IN + TREE_COLUMNS]
    found = []
    for condition in conditions:
        missed = rows[(rows[CONDITION] == condition) & ~rows[IN_MST]]
        counts = Counter(_attached_to(row, slots) for row in missed.to_dict("records"))
        found += [
            Attachment(
                condition=condition, word=word, slot=slot, sentences=n, share=n / len(missed)
            )
            for (word, slot), n in counts.most_common()
        ]
    return found


def _attached_to(row: Mapping[str, Any], slots: Sequence[str]) -> tuple[str, str]:
    """The first word's neighbour on the way to the second."""
    tree, first = row["tree"].tolist(), row["first_position"]
    neighbours = [word for word, head in enumerate(tree) if head == first or tree[first] == word]
    nearest = min(neighbours, key=lambda word: path_length(tree, word, row["second_position"]))
    word = row["words"][nearest]
    return word, next((name for name in slots if row[name] == word), "")
