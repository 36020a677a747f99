"""Why are doubly embedded questions so rarely recovered? Prints the tables of replication.md.

    .venv/bin/python benchmarks/suspects.py [FOLDER_WITH_EWT]

Crosses the input conventions, the treebank's scheme and the sentence's ending, on BERT-large at
layer 17. Its vectors are kept in results/suspects/.
"""

import os
import sys
from collections import Counter
from dataclasses import replace
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd

from treeprobe._internal.inputs.download import download
from treeprobe._internal.inputs.stimuli import read_condition
from treeprobe._internal.inputs.treebank import read_treebank
from treeprobe._internal.language.dependency_trees import path_length
from treeprobe._internal.language.sentences import Sentence
from treeprobe._internal.measures.distance.planning import distance_of
from treeprobe._internal.models.embed import embed_corpus
from treeprobe._internal.models.fetch import download_model
from treeprobe._internal.models.vectors import VectorFile, open_if_whole
from treeprobe._internal.probes.evaluation import score_probes
from treeprobe._internal.probes.predictions import predict_corpus
from treeprobe._internal.probes.probe import Probe
from treeprobe._internal.probes.spanning import undirected_trees
from treeprobe._internal.probes.training import train_probe
from treeprobe._internal.project.project import Project

PROJECT = Project({"treebanks": {"ewt": {"folder": (sys.argv[1:] or [None])[0]}}})
KEPT = Path("results/suspects")
LAYER, RANK, SEEDS = 17, 128, (0, 1, 2)
MODELS = {"standard": "bert-large-cased", "original": "bert-large-cased+original"}
SAMPLE = {"per_cell": 2, "cells": ["length", "verb"]}


def treebank(split: str) -> list[Sentence]:
    bank = PROJECT.treebank("ewt")
    if not (path := bank.local_path(split)):
        download(bank.file(split).url, bank.sha256(split), path := KEPT / f"{split}.conllu")
    return read_treebank(path)


def vectors(convention: str, name: str, sentences: list[Sentence]) -> VectorFile:
    model, path = PROJECT.model(MODELS[convention]), KEPT / convention / f"{name}.safetensors"
    file = open_if_whole(path)
    if not file or [key.tobytes() for key in file.keys] != [s.key for s in sentences]:
        folder = download_model(model.config.source, model.config.revision)
        embed_corpus(sentences, {LAYER: path}, folder, model.encoding, threads=os.cpu_count() or 1)
    return VectorFile(path)


def stanford_like(sentence: Sentence) -> Sentence:
    """Three model-written rules towards Stanford Dependencies: a preposition heads its object,
    a conjunction hangs from the first conjunct, and a name's last word is its head."""
    old, heads, relations = sentence.heads, list(sentence.heads), sentence.relations
    for head in range(len(old)):
        own = [word for word, above in enumerate(old) if above == head]
        rest = [word for word in own if relations[word].startswith("flat")]
        marks = [
            word
            for word in own
            if relations[word] == "case"
            and sentence.words[word].lower().strip("'’") not in ("", "s")
        ]
        top = head
        if rest:
            top, heads[rest[-1]] = rest[-1], heads[head]
            for word in {head, *own} - {top}:
                heads[word] = top if word == head or heads[word] == head else heads[word]
        if marks and heads[marks[-1]] == top:
            heads[marks[-1]], heads[top] = heads[top], marks[-1]
    for word, head in enumerate(old):
        if relations[word] == "cc" and head >= 0 and relations[head] == "conj":
            heads[word] = old[head]
    return replace(sentence, heads=heads)


def with_ending(sentence: Sentence, ending: str) -> Sentence:
    words, spaced, marks = sentence.words, sentence.spaced, sentence.punctuation
    if ending == "? in the tree":
        return replace(sentence, punctuation=[False] * len(words))
    if ending == "? apart":
        return sentence
    last = words[-2] + words[-1] if ending == "? on the verb" else words[-2]
    return replace(sentence, words=[*words[:-2], last], spaced=spaced[:-1], punctuation=marks[:-1])


def recovered(probe: Probe, sentences: list[Sentence], file: VectorFile) -> float:
    trees = undirected_trees(predict_corpus(probe, sentences, file), sentences)
    steps = [
        path_length(tree, sentence.targets["wh"], sentence.targets["verb"])
        for tree, sentence in zip(trees, sentences, strict=True)
    ]
    return 100 * steps.count(1) / len(steps)


def extractions(sentences: list[Sentence]) -> Counter[int]:
    """Fronted wh-objects, by the number of complement clauses that they have left."""
    counts: Counter[int] = Counter()
    for s in sentences:
        for word, verb in enumerate(s.heads):
            is_wh = s.words[word].lower() in ("what", "who", "whom", "which")
            if is_wh and s.relations[word] == "obj" and word < verb:
                depth = 0
                while s.relations[verb] in ("xcomp", "ccomp") and s.heads[verb] > word:
                    depth, verb = depth + 1, s.heads[verb]
                counts[depth] += 1
    return counts


def main() -> None:
    whole = {split: treebank(split) for split in ("train", "dev")}
    print("Fronted wh-objects in EWT train, by depth:", sorted(extractions(whole["train"]).items()))
    quarter = {split: sentences[::4] for split, sentences in whole.items()}
    study = PROJECT.study("wh-complements")
    stimuli = {n: read_condition(s.path, n, quick=SAMPLE) for n, s in study.sources.items()}
    endings = {"? apart": "apart", "? in the tree": "apart", "? on the verb": "on", "no ?": "none"}
    rows = []

    def measure(probe: Probe, convention: str, scheme: str, uuas: float) -> None:
        for ending, key in endings.items():
            row = {"convention": convention, "scheme": scheme, "ending": ending, "UUAS": uuas}
            for name, own in stimuli.items():
                ended = [with_ending(sentence, ending) for sentence in own]
                row[name] = recovered(probe, ended, vectors(convention, f"{name}-{key}", ended))
            rows.append(row)

    shipped = Probe.load(next(iter(distance_of(study).probes.by_name.values())).file)
    dev = quarter["dev"], vectors("standard", "dev", quarter["dev"])
    measure(shipped, "standard", "UD, shipped probe", 100 * score_probes([shipped], *dev).uuas)
    for convention, scheme in product(MODELS, ("UD", "Stanford-like")):
        train, dev = (
            (
                own if scheme == "UD" else list(map(stanford_like, own)),
                vectors(convention, split, own),
            )
            for split, own in quarter.items()
        )
        for seed in SEEDS:
            probe = train_probe(train, dev, "distance", RANK, seed)
            measure(probe, convention, scheme, 100 * score_probes([probe], *dev).uuas)
    groups = pd.DataFrame(rows).groupby(["convention", "scheme", "ending"], sort=False)
    print("Percent recovered, mean of the seeds:", groups.mean().round(1).to_string(), sep="\n")
    print("Range over the seeds:", groups.agg(np.ptp).round(1).to_string(), sep="\n")


if __name__ == "__main__":
    main()
