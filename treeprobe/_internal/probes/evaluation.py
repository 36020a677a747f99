"""Scores probes, or the Linear baseline, on one split of a treebank."""

from collections.abc import Mapping, Sequence
from itertools import compress
from typing import Any

import numpy as np

from treeprobe._internal.findings.scores import DevScore, Scores, SplitScores
from treeprobe._internal.language.control_task import with_control_trees
from treeprobe._internal.language.dependency_trees import directed_heads, spanning_edges
from treeprobe._internal.language.sentences import Sentence
from treeprobe._internal.models.vectors import WordVectors
from treeprobe._internal.probes.kinds import KINDS
from treeprobe._internal.probes.metrics import Predictions, chain_uuas, found_edges, uuas_of
from treeprobe._internal.probes.predictions import predict_corpus
from treeprobe._internal.probes.probe import Probe
from treeprobe._internal.probes.training_data import Corpus, grouped

EXAMPLES = 3
EXAMPLE_LENGTHS = range(10, 17)


def score_probes(
    probes: Sequence[Probe], sentences: Sequence[Sentence], vectors: WordVectors
) -> SplitScores:
    """The scores of up to one probe for each task. A control probe has its own task's trees."""
    kept = [index not in vectors.left_out for index in range(len(sentences))]
    predicted: dict[str, Predictions] = {
        probe.task: list(compress(predict_corpus(probe, sentences, vectors), kept))
        for probe in probes
    }
    scored = list(compress(sentences, kept))
    if probes[0].provenance.get("control_task"):
        scored = with_control_trees(scored, probes[0].provenance["seed"])
    classes = [name for probe in probes for name in probe.provenance.get("relations", ())]
    return _evaluate(predicted, scored, classes)


def score_splits(
    probes: Sequence[Probe],
    corpora: Sequence[Corpus],
    splits: Sequence[str],
    languages: Sequence[str] = (),
) -> Scores:
    """Each corpus is of one split and language. Several languages are also scored one by one."""

    def by_split(keys: Sequence[str]) -> dict[str, SplitScores]:
        return {split: score_probes(probes, *own) for split, own in grouped(corpora, keys).items()}

    first = probes[0].provenance
    left_out = [why for _, vectors in corpora for why in vectors.left_out.values()]
    scores = Scores(
        splits=by_split(splits),
        loss_curves={probe.task: probe.provenance["loss_curve"] for probe in probes},
        precision=corpora[0][1].precision,
        left_out=list(dict.fromkeys([*first.get("left_out", []), *left_out])),
        data_warnings=first.get("data_warnings", []),
        added=first.get("added", {}),
    )
    if len(set(languages)) > 1:
        scores.by_language = {
            language: by_split(
                [s * (own == language) for s, own in zip(splits, languages, strict=True)]
            )
            for language in dict.fromkeys(filter(None, languages))
        }
    return scores


def dev_score(probe: Probe, sentences: Sequence[Sentence], vectors: WordVectors) -> DevScore:
    predicted = predict_corpus(probe, sentences, vectors)
    kept = [index for index in range(len(sentences)) if index not in vectors.left_out]
    scored = [sentences[index] for index in kept]
    found = found_edges([predicted[index] for index in kept], scored)
    return DevScore(uuas=uuas_of(found, scored), chain_uuas=chain_uuas(scored))


def score_chain(sentences: Sequence[Sentence]) -> SplitScores:
    """The scores of the left-to-right chain."""
    depths = [np.arange(len(sentence.words), dtype=float) for sentence in sentences]
    distances = [np.abs(positions[:, None] - positions) for positions in depths]
    return _evaluate({"distance": distances, "depth": depths}, sentences)


def _evaluate(
    predicted: Mapping[str, Predictions], sentences: Sequence[Sentence], classes: Sequence[str] = ()
) -> SplitScores:
    scores: dict[str, Any] = {"sentences": len(sentences)}
    for kind in (kind for task, kind in KINDS.items() if task in predicted):
        scores |= kind.score(predicted, sentences, classes)
    drawn = {task: own for task, own in predicted.items() if KINDS[task].is_geometric}
    # The first sentences of a readable length, however well they were parsed.
    readable = [i for i, sentence in enumerate(sentences) if len(sentence.words) in EXAMPLE_LENGTHS]
    scores["examples"] = [
        _example(sentences[index], {task: values[index] for task, values in drawn.items()})
        for index in (readable or range(len(sentences)))[:EXAMPLES]
    ]
    return SplitScores(**scores)


def _example(sentence: Sentence, predicted: Mapping[str, Any]) -> dict[str, Any]:
    marks = sentence.punctuation
    example = {"words": sentence.words, "punctuation": marks, "gold_heads": sentence.heads}
    example |= {f"{task}s": np.round(values, 3).tolist() for task, values in predicted.items()}
    if "distance" in predicted:
        example["edges"] = spanning_edges(predicted["distance"], marks)
    if {"distance", "depth"} <= predicted.keys():
        example["heads"] = directed_heads(predicted["distance"], predicted["depth"], marks)
    return example
