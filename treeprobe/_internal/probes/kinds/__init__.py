"""One module for each kind of probe. `design/objectives.py` has their names for the planner."""

from treeprobe._internal.probes.kinds.base import ProbeKind
from treeprobe._internal.probes.kinds.depth import DepthProbe
from treeprobe._internal.probes.kinds.distance import DistanceProbe
from treeprobe._internal.probes.kinds.labels import LabelProbe

KINDS: dict[str, ProbeKind] = {
    kind.task: kind for kind in (DistanceProbe(), DepthProbe(), LabelProbe())
}
