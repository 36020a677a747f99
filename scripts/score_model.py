from pathlib import Path

from pydantic import Json

from treeprobe._internal.design.pairs import Pair
from treeprobe._internal.findings.probes import best_layer
from treeprobe._internal.findings.scores import DevScore
from treeprobe._internal.language.sentences import read_sentences
from treeprobe._internal.measures.distance.pairs import Labels, PairedWords, with_rotations
from treeprobe._internal.measures.distance.relations import with_relations
from treeprobe._internal.measures.distance.table import with_rotated_as_lists, without_trees
from treeprobe._internal.models.vectors import VectorFile
from treeprobe._internal.probes.probe import Probe
from treeprobe._internal.running.progress import progress
from treeprobe._internal.storage.hashes import file_digest
from treeprobe._internal.workflow.script_flags import Input, Output


def main(
    sentences: Input,
    vectors: list[Input],
    probes: list[Input],
    pairs: Json[dict[str, Pair]],
    placebo: Json[list[str]],
    labels: Json[list[Labels]],
    dev_scores: Json[list[DevScore | None]],
    with_trees: Path,
    table: Output,
    label_probes: list[Input] = [],  # noqa: B006
    relations: Json[dict[str, str]] | None = None,
    rotate: list[str] = [],  # noqa: B006
    candidates: Json[list[list[str]]] = [],  # noqa: B006
) -> None:
    """Each probe has its own `vectors`, `labels` and so on, and a table in `with_trees`.

    `candidates` has the probes of each layer, of which the best is rotated too.
    """
    corpus, parts = read_sentences(sentences), []
    paired = PairedWords(corpus, pairs, placebo)
    if candidates:
        scores = {
            own.probe: _dev_score(Probe.load(path)) or score
            for own, path, score in zip(labels, probes, dev_scores, strict=True)
        }
        rotate = [*rotate, best_layer(candidates, scores)[0]]
    with progress(f"Scoring {labels[0].condition}", len(probes), "probes") as bar:
        for at, own in enumerate(labels):
            file, probe = VectorFile(vectors[at]), Probe.load(probes[at])
            if score := dev_scores[at]:
                probe.provenance.setdefault("dev_score", score.plain())
            measured = paired.measure(file, probe, own, file_digest(probes[at]))
            if relations:
                labeller = Probe.load(label_probes[at])
                measured = with_relations(measured, corpus, file, labeller, relations)
            measured.save(with_trees / f"{own.probe}.parquet")
            if own.probe in rotate:
                rotated = with_rotations(measured, probe, file, corpus, pairs)
                measured = with_rotated_as_lists(rotated)
            parts.append(measured)
            bar.update()
    without_trees(parts, bulky=["words"]).save(table)


def _dev_score(probe: Probe) -> DevScore | None:
    return DevScore(**own) if (own := probe.provenance.get("dev_score")) else None
