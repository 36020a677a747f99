from pydantic import Json

from treeprobe._internal.design.pairs import Pair
from treeprobe._internal.findings.scores import DevScore
from treeprobe._internal.language.sentences import read_sentences
from treeprobe._internal.measures.distance.pairs import Labels, measure_pairs, with_rotations
from treeprobe._internal.measures.distance.relations import with_relations
from treeprobe._internal.models.vectors import VectorFile
from treeprobe._internal.probes.probe import Probe
from treeprobe._internal.storage.hashes import file_digest
from treeprobe._internal.workflow.script_flags import Input, Output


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
