from pydantic import Json

from treeprobe.core._design.pairs import Pair
from treeprobe.core._findings.scores import DevScore
from treeprobe.core._language.sentences import read_sentences
from treeprobe.core._running.scripts import Input, Output
from treeprobe.core._stored.hashes import file_digest
from treeprobe.core._stored.probes import Probe
from treeprobe.core._stored.vectors import VectorFile
from treeprobe.scoring._pairs import Labels, measure_pairs, with_rotations
from treeprobe.scoring._relations import with_relations


def main(
    sentences: Input,
    vectors: Input,
    probe: Input,
    pairs: Json[dict[str, Pair]],
    placebo: Json[list[str]],
    labels: Json[Labels],
    table: Output,
    rotate: bool = False,
    dev_score: Json[DevScore | None] = None,
    label_probe: Input | None = None,
    relations: Json[dict[str, str]] | None = None,
) -> None:
    corpus, file, loaded = read_sentences(sentences), VectorFile(vectors), Probe.load(probe)
    if dev_score:
        loaded.provenance.setdefault("dev_score", dev_score.plain())
    measured = measure_pairs(corpus, file, loaded, pairs, labels, placebo, file_digest(probe))
    if label_probe and relations:
        measured = with_relations(measured, corpus, file, Probe.load(label_probe), relations)
    (with_rotations(measured, loaded, file, corpus, pairs) if rotate else measured).save(table)
