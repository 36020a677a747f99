"""The sentences and models that the benchmarks run on."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from measuring import Options

from treeprobe._internal.api.probe_choice import choose
from treeprobe._internal.inputs.download import download
from treeprobe._internal.inputs.stimuli import read_condition
from treeprobe._internal.inputs.treebank import read_treebank
from treeprobe._internal.language.sentences import Sentence
from treeprobe._internal.measures.distance.planning import distance_of
from treeprobe._internal.models.fetch import download_model
from treeprobe._internal.project.project import Project
from treeprobe._internal.storage.encoding import Encoding

Item = TypeVar("Item")

STUDY = Project({}).study("wh-complements")
PROBE = next(iter(distance_of(STUDY).probes.by_name.values()))


def model(name: str) -> tuple[Path, Encoding]:
    found = Project({}).model(name)
    return download_model(found.config.source, found.config.revision), found.encoding


def conditions(**options: Any) -> dict[str, list[Sentence]]:
    return {n: read_condition(source.path, n, **options) for n, source in STUDY.sources.items()}


def wh_sentences() -> list[Sentence]:
    return [sentence for sentences in conditions().values() for sentence in sentences]


def whole_frames(count: int) -> list[Sentence]:
    """Wh-questions in random order: so many beginnings, each with all its verbs."""
    frames = defaultdict(list)
    for sentence in wh_sentences():
        frames[tuple(sentence.words[: sentence.targets["verb"]])].append(sentence)
    chosen = [sentence for frame in sample(list(frames.values()), count) for sentence in frame]
    return sample(chosen, len(chosen))


def shipped_layer(name: str) -> int:
    return choose(name, {}, None, {}).distance.encoding.layer


def ewt(options: Options, split: str) -> list[Sentence]:
    return read_treebank(ewt_file(options, split))


def ewt_file(options: Options, split: str) -> Path:
    bank = Project({"treebanks": {"ewt": {"folder": options.ewt}}}).treebank("ewt")
    if not (path := bank.local_path(split)):
        download(bank.file(split).url, bank.sha256(split), path := options.scratch / split)
    return path.resolve()


def sample(items: Sequence[Item], count: int) -> list[Item]:
    return [items[index] for index in np.random.default_rng(0).permutation(len(items))[:count]]
