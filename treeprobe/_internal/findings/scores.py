"""How well a probe recovers a treebank's trees."""

from contextlib import suppress
from pathlib import Path
from typing import Any

from treeprobe._internal.errors import TreeprobeError
from treeprobe._internal.records import Record
from treeprobe._internal.storage.stamps import read_record, write_record


class LanguageScore(Record):
    split: str
    uuas: float | None
    chain_uuas: float | None


class DevScore(Record):
    """What a distance probe carries with it, beside the score of the left-to-right chain."""

    uuas: float | None = None
    chain_uuas: float | None = None
    by_language: dict[str, LanguageScore] = {}  # if the dev set has several

    def warnings(self, probe: str) -> list[str]:
        if self.uuas is None or not self.chain_uuas or self.uuas > self.chain_uuas:
            return []
        return [
            f"The probe ({probe}) is no better than joining each word to the next: its dev UUAS is "
            f"{100 * self.uuas:.1f}, and that chain's {100 * self.chain_uuas:.1f}. Its distances "
            "say little about syntax. Try another layer, or more training data."
        ]


class LayerSearch(Record):
    """Each layer's UUAS on a sample of the dev set, under a probe that was trained on a sample."""

    uuas: dict[int, float]  # by layer
    chain_uuas: float | None
    train_sentences: int
    dev_sentences: int

    @property
    def best(self) -> int:
        """The earlier layer wins a tie."""
        return max(sorted(self.uuas), key=self.uuas.__getitem__)

    def save(self, path: Path) -> None:
        write_record(path, "layer search", self.plain())

    @classmethod
    def load(cls, path: Path) -> "LayerSearch":
        return cls(**read_record(path, "layer search"))


class SplitScores(Record):
    """A distance probe has the first group of scores, and a depth probe the second."""

    sentences: int = 0
    uuas: float | None = None
    edges: list[int] = []  # found, and in all
    distance_spearman: float | None = None
    recall_by_relation: dict[str, list[int]] = {}
    recall_by_length: dict[str, list[int]] = {}
    recall_by_wh_depth: dict[str, list[int]] = {}
    chain_uuas: float | None = None

    root_accuracy: float | None = None
    depth_spearman: float | None = None

    uas: float | None = None
    label_accuracy: float | None = None
    las: float | None = None
    examples: list[dict[str, list[Any]]] = []


class Scores(Record):
    splits: dict[str, SplitScores]
    by_language: dict[str, dict[str, SplitScores]] = {}  # if the splits have several
    loss_curves: dict[str, list[dict[str, float]]] = {}  # by task
    precision: str = "float32"
    left_out: list[str] = []
    data_warnings: list[str] = []
    added: dict[str, int] = {}  # the sentences of added sources: trained on, and held out

    @property
    def dev_score(self) -> DevScore:
        """A language has its test score if there is one, as its part of the dev set is small."""
        score = DevScore(uuas=self.splits["dev"].uuas, chain_uuas=self.splits["dev"].chain_uuas)
        for language, splits in self.by_language.items():
            *_, (split, own) = splits.items()
            found = LanguageScore(split=split, uuas=own.uuas, chain_uuas=own.chain_uuas)
            score.by_language = score.by_language | {language: found}
        return score

    def save(self, path: Path) -> None:
        write_record(path, "scores", self.plain())

    @classmethod
    def load(cls, path: Path) -> "Scores":
        return cls(**read_record(path, "scores"))


def dev_score_beside(probe: Path) -> DevScore | None:
    """From the scores that lie beside a probe's file, as those of a shipped one do."""
    scores = probe.with_suffix(".json")
    with suppress(FileNotFoundError, TreeprobeError, KeyError):  # the report names a faulty file
        return Scores.load(scores).dev_score
    return None


class SweepLabel(Record):
    """Whose scores they are. The Linear baseline has no model, layer, rank or seed."""

    model: str = ""
    baseline: str = ""
    tested: str
    layer: int = -1
    rank: int = -1
    seed: int = -1
    head_weight: float = 0
