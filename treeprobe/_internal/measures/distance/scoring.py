"""One condition's distances under one probe, from the probe's file and the vectors' file."""

from collections.abc import Sequence
from pathlib import Path

from treeprobe._internal.findings.scores import DevScore
from treeprobe._internal.language.sentences import Sentence
from treeprobe._internal.measures.distance.pairs import PairedWords, with_rotations
from treeprobe._internal.measures.distance.relations import with_relations
from treeprobe._internal.measures.distance.settings import Labels, PairSettings
from treeprobe._internal.measures.distance.table import Distances
from treeprobe._internal.models.vectors import VectorFile
from treeprobe._internal.probes.probe import Probe
from treeprobe._internal.storage.hashes import file_digest


class Scorer:
    def __init__(self, sentences: Sequence[Sentence], settings: PairSettings) -> None:
        self._sentences, self._settings = sentences, settings
        self._paired = PairedWords(sentences, settings.pairs, settings.placebo)

    def measure(
        self,
        probe: Probe,
        path: Path,
        vectors: VectorFile,
        labels: Labels,
        label_probe: Path | None,
    ) -> Distances:
        measured = self._paired.measure(vectors, probe, labels, file_digest(path))
        if not (label_probe and (relations := self._settings.relations)):
            return measured
        return with_relations(
            measured, self._sentences, vectors, Probe.load(label_probe), relations
        )

    def rotated(self, measured: Distances, probe: Probe, vectors: VectorFile) -> Distances:
        return with_rotations(measured, probe, vectors, self._sentences, self._settings.pairs)


def load_probe(path: Path, dev_score: DevScore | None) -> Probe:
    """A shipped probe's score lies beside its file, and a trained one's is in it."""
    probe = Probe.load(path)
    if dev_score:
        probe.provenance.setdefault("dev_score", dev_score.plain())
    return probe
