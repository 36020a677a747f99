from pydantic import Json

from treeprobe.core._design.pairs import Pair
from treeprobe.core._language.sentences import read_sentences
from treeprobe.core._running.scripts import Input, Output
from treeprobe.core._stored.hashes import file_digest
from treeprobe.core._stored.probes import Probe
from treeprobe.core._stored.vectors import VectorFile
from treeprobe.scoring._pairs import Labels, measure_pairs


def main(
    sentences: Input,
    vectors: Input,
    probe: Input,
    pairs: Json[dict[str, Pair]],
    placebo: Json[list[str]],
    labels: Json[Labels],
    table: Output,
) -> None:
    corpus, file = read_sentences(sentences), VectorFile(vectors)
    measured = measure_pairs(
        corpus, file, Probe.load(probe), pairs, labels, placebo, file_digest(probe)
    )
    measured.save(table)
