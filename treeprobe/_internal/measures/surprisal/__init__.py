"""How unexpected a region of a sentence is to a language model."""

from treeprobe._internal.design.columns import SURPRISAL
from treeprobe._internal.design.measure import Measure

# Stored surprisals are reused for as long as this stays. Raise it with any change to the numbers;
# tests/test_versions.py fails until you do.
SURPRISAL_VERSION = 1

MEASURE = Measure(
    name="surprisal",
    column=SURPRISAL,
    label="surprisal",
    unit="bits",
    other_columns=("region_words",),
    text_columns=("region_text",),
)
