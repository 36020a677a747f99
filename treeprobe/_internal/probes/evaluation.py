"""Scores probes, or the Linear baseline, on one split of a treebank."""

from collections.abc import Mapping, Sequence
from itertools import compress
from typing import Any

import numpy as np

from treeprobe._internal.findings.scores import SplitScores
from treeprobe._internal.language.control_task import with_control_trees
from treeprobe._internal.language.dependency_trees import directed_heads, spanning_edges
from treeprobe._internal.language.labels import LabelScores
from treeprobe._internal.language.relations import ROOT, UNLABELLED, gold_labels
from treeprobe._internal.language.sentences import Sentence
from treeprobe._internal.models.vectors import WordVectors
from treeprobe._internal.probes.edge_scores import attachment, chain_uuas, recall_by_wh_depth
from treeprobe._internal.probes.metrics import (
    Predictions,
    attachment_score,
    depth_metrics,
    distance_metrics,
)
from treeprobe._internal.probes.predictions import predict_corpus
from treeprobe._internal.probes.probe import Probe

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
    logits = predicted.pop("labels", None)
    scores = _evaluate(predicted, scored)
    if logits is None or "distance" not in predicted:
        return scores
    [relations] = [probe.provenance["relations"] for probe in probes if probe.task == "labels"]
    return scores.but(
        **_labelled(predicted, [LabelScores(relations, own) for own in logits], scored)
    )


def _labelled(
    predicted: Mapping[str, Predictions], labels: Sequence[LabelScores], gold: Sequence[Sentence]
) -> dict[str, float | None]:
    """As in a parse, a depth probe picks the root if there is one."""
    marks = [sentence.punctuation for sentence in gold]
    if "depth" in predicted:
        heads = list(map(directed_heads, predicted["distance"], predicted["depth"], marks))
    else:
        heads = list(map(LabelScores.tree, labels, predicted["distance"], marks))
    scores = attachment(heads, list(map(LabelScores.labels, labels, heads)), gold)
    named = {name for each in gold for name in gold_labels(each.heads, each.relations)}
    return scores if named.difference(UNLABELLED, [ROOT]) else {"uas": scores.get("uas")}


def score_chain(sentences: Sequence[Sentence]) -> SplitScores:
    """The scores of the left-to-right chain."""
    depths = [np.arange(len(sentence.words), dtype=float) for sentence in sentences]
    distances = [np.abs(positions[:, None] - positions) for positions in depths]
    return _evaluate({"distance": distances, "depth": depths}, sentences)


def _evaluate(predicted: Mapping[str, Predictions], sentences: Sequence[Sentence]) -> SplitScores:
    scores: dict[str, Any] = {"sentences": len(sentences)}
    if "distance" in predicted:
        scores |= distance_metrics(predicted["distance"], sentences)
        scores["recall_by_wh_depth"] = recall_by_wh_depth(predicted["distance"], sentences)
        scores["chain_uuas"] = chain_uuas(sentences)
    if "depth" in predicted:
        scores |= depth_metrics(predicted["depth"], sentences)
    if len(predicted) == 2:
        scores["uas"] = attachment_score(predicted["distance"], predicted["depth"], sentences)
    # The first sentences of a readable length, however well they were parsed.
    readable = [i for i, sentence in enumerate(sentences) if len(sentence.words) in EXAMPLE_LENGTHS]
    scores["examples"] = [
        _example(sentences[index], {task: values[index] for task, values in predicted.items()})
        for index in (readable or range(len(sentences)))[:EXAMPLES]
    ]
    return SplitScores(**scores)


def _example(sentence: Sentence, predicted: Mapping[str, Any]) -> dict[str, Any]:
    marks = sentence.punctuation
    example = {"words": sentence.words, "punctuation": marks, "gold_heads": sentence.heads}
    example |= {f"{task}s": np.round(values, 3).tolist() for task, values in predicted.items()}
    if "distance" in predicted:
        example["edges"] = spanning_edges(predicted["distance"], marks)
    if len(predicted) == 2:
        example["heads"] = directed_heads(predicted["distance"], predicted["depth"], marks)
    return example
