"""Scoring that writes files or gives dicts."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from treeprobe._internal.design.pairs import Pair
from treeprobe._internal.language.sentences import Sentence
from treeprobe._internal.measures.distance.pairs import measure_pairs
from treeprobe._internal.measures.distance.settings import Labels
from treeprobe._internal.models.vectors import VectorFile
from treeprobe._internal.probes.evaluation import score_chain, score_probes
from treeprobe._internal.probes.probe import Probe
from treeprobe._internal.storage.hashes import sha256_of


def score_condition(
    sentences: Sequence[Sentence],
    vectors: VectorFile,
    probe_path: Path,
    pairs: Mapping[str, Pair],
    labels: Mapping[str, str],
    output: Path,
    placebo: Sequence[str] = (),
) -> None:
    """Replaced by `Prober.measure`."""
    named = Labels(labels.get("condition"), labels["probe"], labels.get("model"))
    probe, sha256 = Probe.load(probe_path), sha256_of(probe_path)
    measure_pairs(sentences, vectors, probe, pairs, named, placebo, sha256).save(output)


def evaluate_probes(
    probes: Sequence[Probe], sentences: Sequence[Sentence], vectors: VectorFile
) -> dict[str, Any]:
    """Replaced by `score_probes`."""
    return score_probes(probes, sentences, vectors).plain()


def evaluate_linear(sentences: Sequence[Sentence]) -> dict[str, Any]:
    """Replaced by `score_chain`."""
    return score_chain(sentences).plain()
