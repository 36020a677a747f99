"""How far an outcome moves when a word gets the vector that it has in another condition."""

from treeprobe._internal.design.measure import Measure

# Stored effects are reused for as long as this stays. Raise it with any change to the numbers;
# tests/test_versions.py fails until you do.
PATCHING_VERSION = 1

EFFECT = "effect"

MEASURE = Measure(
    name="patching",
    column=EFFECT,
    label="the effect of patching",
    site="patch",
    compares_conditions=False,
)
