"""Where a study's probes came from, and how good each is on its treebank and on the stimuli."""

from collections.abc import Mapping, Sequence
from statistics import fmean
from typing import Any

from pydantic import ConfigDict

from treeprobe._internal.findings.scores import DevScore, LayerSearch
from treeprobe._internal.findings.thresholds import SELDOM
from treeprobe._internal.records import Record
from treeprobe._internal.running.warnings import MOST_NAMED, joined
from treeprobe._internal.storage.encoding import Encoding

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

    def seldom_found(self, pair: str) -> dict[str, float]:
        """The conditions in which few trees have the expected path, with their share."""
        return {n: share for n, share in self.recovered.get(pair, {}).items() if share < SELDOM}

    def describe_seldom(self, pair: str) -> str:
        seldom = self.seldom_found(pair)
        shares = "only in " + joined([f"{share:.1%} of {name}" for name, share in seldom.items()])
        if len(seldom) == len(self.recovered[pair]) > 2:
            most = max(seldom.values())
            shares = f"in at most {most:.1%} of any condition" if most else "here in no sentence"
        elif len(seldom) > MOST_NAMED:
            count = f"{len(seldom)} of the {len(self.recovered[pair])} conditions"
            shares = f"in under {SELDOM:.0%} of the sentences of {count}"
        words = f"the words of {pair}" if len(self.recovered) > 1 else "the two words"
        return (
            f"The probe seldom links {words} as expected: {shares}. Their distance may "
            "then not reflect that dependency. The report's explorer shows what it links instead."
        )


def best_layer(layers: Sequence[list[str]], scores: Mapping[str, DevScore | None]) -> list[str]:
    """Of each layer's probes, those with the best mean dev UUAS. The earlier layer wins a tie."""
    return max(layers, key=lambda seeds: fmean((scores[n] or DevScore()).uuas or 0 for n in seeds))


class TrainedOn(Record):
    model_config = ConfigDict(extra="allow")

    name: str = ""
    credit: str = ""
    sources: list["TrainedOn"] = []

    @property
    def cited(self) -> str:
        """Without the licences."""
        own = dict.fromkeys((s.credit or s.name).split("; ")[0] for s in self.sources or [self])
        return ", together with added sentences from ".join(own) if len(own) < 3 else "; ".join(own)


class ProbeOrigin(Record):
    """A probe and the vectors that it was applied to. Its file's other provenance comes along."""

    model_config = ConfigDict(extra="allow")

    encoding: Encoding
    storage: str = "float32"
    vector_precision: str = "float32"
    made_with: dict[str, str] = {}
    sha256: str = ""
    seed: int | None = None
    best_epoch: int | None = None
    treebank: TrainedOn | None = None
    left_out: list[str] = []
    imported_from: dict[str, str] = {}
    recipe: dict[str, Any] = {}
    dev_score: DevScore | None = None
    best_of_layers: int = 0  # their number, if its layer was chosen for its dev score
    layer_search: LayerSearch | None = None
    added: dict[str, int] = {}  # the sentences of added sources: trained on, and held out
    label_probe: str = ""  # described, if a pair states its relation
    data_warnings: list[str] = []
    seen_stimuli: list[str] = []  # the measured sentences that are among those trained on

    @property
    def head_weight(self) -> float:
        return float(self.recipe.get("head_weight", 0))
