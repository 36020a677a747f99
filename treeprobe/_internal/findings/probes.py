"""How good each of a study's kinds of probe is, on its treebank and on the study's sentences."""

from collections.abc import Mapping, Sequence
from statistics import fmean

from treeprobe._internal.findings.scores import DevScore
from treeprobe._internal.records import Record

Shares = dict[str, dict[str, float]]  # by word pair and condition


class ProbeGroup(Record):
    """Probes that differ only in their seed. Each figure is their mean."""

    probes: list[str]
    place: str = ""  # the model and layer
    recipe: str = ""  # the rank, the treebank and any other loss
    treebank: str = ""
    has_added_source: bool = False
    dev_score: DevScore | None = None
    recovered: Shares = {}
    recovered_overall: dict[str, float] = {}  # by word pair
    labelled: Shares = {}  # recovered, and with the expected relation

    @property
    def title(self) -> str:
        return ", ".join(filter(None, [self.place, self.recipe])) or self.probes[0]


def best_layer(layers: Sequence[list[str]], scores: Mapping[str, DevScore | None]) -> list[str]:
    """Of each layer's probes, those with the best mean dev UUAS. The earlier layer wins a tie."""
    return max(layers, key=lambda seeds: fmean((scores[n] or DevScore()).uuas or 0 for n in seeds))
