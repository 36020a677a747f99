"""The squared distance of two words under a structural probe."""

from treeprobe._internal.design.columns import BUILT_IN, PAIR, PROBE, SQUARED_DISTANCE, label_of
from treeprobe._internal.design.measure import Measure

MEASURE = Measure(
    name="distance",
    column=SQUARED_DISTANCE,
    label=label_of(SQUARED_DISTANCE),
    site=PAIR,
    source=PROBE,
    other_columns=tuple(name for name in BUILT_IN if name != SQUARED_DISTANCE),
    digits=3,
)
