"""What people did with the same items: their ratings, reading times or choices."""

from treeprobe._internal.design.measure import Measure

RESPONSE, PARTICIPANT, SOURCE = "response", "participant", "source"
FAMILY = "people"  # so that adding their data changes no verdict on a model

MEASURE = Measure(
    name="people",
    column=RESPONSE,
    label="people's response",
    source=SOURCE,
    is_computed=False,
    compares_conditions=False,  # it takes the other measures' claims, directions and all
)
