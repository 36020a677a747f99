"""The columns that treeprobe itself puts in a distance table."""

from collections.abc import Iterable

BUILT_IN = (
    "condition", "sentence_id", "sentence", "pair", "probe", "model", "layer", "rank", "seed",
    "first_word", "second_word", "first_position", "second_position", "first_pieces",
    "second_pieces", "linear_distance", "squared_distance", "path_length", "in_mst", "node_count",
    "placebo_squared_distance",
)  # fmt: skip


# A condition's own table also has each sentence's words and predicted tree.
TREE_COLUMNS = ("words", "tree")


def reserved_names(names: Iterable[str]) -> list[str]:
    """One complaint for each covariate that would hide a built-in column."""
    return [
        f"'{name}' is a column that treeprobe fills in. Use another name, such as 'my_{name}'."
        for name in names
        if name in BUILT_IN + TREE_COLUMNS
    ]
