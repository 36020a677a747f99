"""The columns that treeprobe itself puts in a distance table."""

from collections.abc import Collection, Iterable

from treeprobe._internal.language.words import clean_text

CONDITION = "condition"
SENTENCE_ID = "sentence_id"
SENTENCE = "sentence"
PAIR = "pair"
PROBE = "probe"
LINEAR_DISTANCE = "linear_distance"
SQUARED_DISTANCE = "squared_distance"
PATH_LENGTH = "path_length"
IN_MST = "in_mst"
PLACEBO = "placebo_squared_distance"
PLACEBO_WORDS = "placebo_words"
NODE_COUNT = "node_count"  # only where a study gives its conditions trees
EDGE_LABEL = "predicted_edge_label"  # these two, only where a pair states its relation
HAS_LABEL = "has_expected_label"
SURPRISAL = "surprisal"  # these two, in a table of their own
REGION = "region"
WHOLE_SENTENCE = "sentence"  # the region that is all of it
REGION_JOIN = " + "  # between regions that are measured as one

SENTENCE_KEYS = [CONDITION, SENTENCE_ID]
LABEL_COLUMNS = (EDGE_LABEL, HAS_LABEL)
PROBE_COLUMNS = (PROBE, "model", "layer", "rank", "seed")
PIECE_COLUMNS = ("first_pieces", "second_pieces")
TREE_COLUMNS = ("words", "tree")  # only in a condition's own table
ROTATED = "rotated distances"  # likewise, under the first probe; no covariate's name has a space
ALIKE = "alike set"  # the same number for rows that a decoder cannot tell apart
CRITICAL, WORD_BEFORE = "critical words", "word before"  # a region's words, and the one before them
REGION_TEXT, REGION_START = "region_text", "region_start"
# They describe a measurement, so none is a sampled unit.
FOR_ANALYSIS = (
    ALIKE, CRITICAL, WORD_BEFORE, REGION_TEXT, REGION_START, "region_words", "region_context",
)  # fmt: skip

# In the table's order, with their types as Arrow names them.
TYPES = {
    CONDITION: "string",
    SENTENCE_ID: "int64",
    SENTENCE: "string",
    PAIR: "string",
    **dict(zip(PROBE_COLUMNS, ("string", "string", "int64", "int64", "int64"), strict=True)),
    "first_word": "string",
    "second_word": "string",
    "first_position": "int64",
    "second_position": "int64",
    **dict.fromkeys(PIECE_COLUMNS, "int64"),
    LINEAR_DISTANCE: "int64",
    SQUARED_DISTANCE: "float64",
    PATH_LENGTH: "int64",
    IN_MST: "bool",
    PLACEBO: "float64",
    PLACEBO_WORDS: "string",
}
BUILT_IN = (*TYPES, NODE_COUNT, *LABEL_COLUMNS)
# A bare table does not say which of its columns a model gave, so these names stand for that.
USUALLY_COMPUTED = (*BUILT_IN, SURPRISAL)

_LABELS = {
    SQUARED_DISTANCE: "squared probe distance",
    PLACEBO: "squared probe distance of the placebo pair",
    PATH_LENGTH: "path length",
    HAS_LABEL: "share with the expected relation",
    LINEAR_DISTANCE: "linear distance (words between)",
}


def column_name(text: str) -> str:
    """The name that a heading goes by: ' Word Length' is `word_length`."""
    return clean_text(text).lower().replace(" ", "_")


def label_of(column: str) -> str:
    """What prose and axes call a column. One that is not built in goes by its name."""
    return _LABELS.get(column, column)


def reserved_names(names: Iterable[str], taken: Collection[str] = ()) -> list[str]:
    """One complaint for each covariate that would hide a column: `taken`, or else built in."""
    taken = taken or {*BUILT_IN, *TREE_COLUMNS} - {*LABEL_COLUMNS}
    return [
        f"'{name}' is a column that treeprobe fills in. Use another name, such as 'my_{name}'."
        for name in names
        if name in taken
    ]
