from treeprobe._internal.language.sentences import read_sentences
from treeprobe._internal.measures.distance.scoring import Scorer, load_probe
from treeprobe._internal.measures.distance.settings import ScorePairsSettings
from treeprobe._internal.models.vectors import VectorFile
from treeprobe._internal.workflow.script_flags import Input, Output


def main(
    settings: ScorePairsSettings,
    sentences: Input,
    vectors: Input,
    probe: Input,
    table: Output,
    label_probe: Input | None = None,
) -> None:
    scorer, file = Scorer(read_sentences(sentences), settings), VectorFile(vectors)
    loaded = load_probe(probe, settings.dev_score)
    measured = scorer.measure(loaded, probe, file, settings.labels, label_probe)
    (scorer.rotated(measured, loaded, file) if settings.rotate else measured).save(table)
