"""Parses sentences with a distance probe and a depth probe.

import treeprobe
[tree] = treeprobe.parse("The chef who ran to the store was out of food.")
print(tree)
"""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from treeprobe.core._language.dependency_trees import Edge, directed_heads, spanning_edges
from treeprobe.core._language.sentences import Sentence
from treeprobe.core._running.warnings import listed, warn
from treeprobe.core._stored.probes import Probe, Task
from treeprobe.core.errors import TreeprobeError, raise_if_any, suggest
from treeprobe.corpora.markup import parse_sentence
from treeprobe.plan.config import load_config
from treeprobe.plan.models import Model, model_for
from treeprobe.plan.probes import shipped_probes
from treeprobe.report import tree_text

if TYPE_CHECKING:
    from matplotlib.figure import Figure

DEFAULT_MODEL = "bert-large-cased"


@dataclass(eq=False)
class Parse:
    sentence: Sentence
    distances: NDArray[np.float64]  # squared, (words, words)
    depths: NDArray[np.float64]  # (words,)

    @property
    def words(self) -> list[str]:
        return self.sentence.words

    @property
    def edges(self) -> list[Edge]:
        """The minimum spanning tree, as pairs of 0-based positions, without punctuation."""
        return spanning_edges(self.distances, self.sentence.punctuation)

    @property
    def heads(self) -> list[int]:
        """Each word's head, with -1 for the root."""
        return directed_heads(self.distances, self.depths, self.sentence.punctuation)

    def __repr__(self) -> str:
        return tree_text.as_outline(self.words, self.heads, self.depths.tolist())

    def to_dict(self) -> dict[str, Any]:
        measures = {"distances": self.distances.tolist(), "depths": self.depths.tolist()}
        return {"words": self.words, "edges": self.edges, "heads": self.heads, **measures}

    def to_conllu(self) -> str:
        return tree_text.as_conllu(self.sentence, self.heads, self.depths.tolist())

    def to_latex(self) -> str:
        return tree_text.as_tikz(self.words, self.heads)

    def figures(self) -> dict[str, "Figure"]:
        """Matplotlib figures named `tree`, `depths` and `distances`."""
        from treeprobe.report import style, tree_figures

        heads = self.heads
        arcs = [(a, b) if heads[b] == a else (b, a) for a, b in self.edges]
        with style.figure_style():
            return {
                "tree": tree_figures.arc_diagram(self.words, arcs, directed=True),
                "depths": tree_figures.depth_plot(self.words, {"Predicted": self.depths}),
                "distances": tree_figures.heat_maps(
                    self.words, {"Squared distance": self.distances}
                ),
            }


def parse(
    sentences: str | Iterable[str],
    model: str | None = None,
    *,
    distance_probe: str | Path | None = None,
    depth_probe: str | Path | None = None,
    device: str = "auto",
    config: Mapping[str, Any] | None = None,
    source: str = "The input",
) -> list[Parse]:
    """Parse each sentence, or each line of a text. Blank lines are skipped.

    The probes are the shipped ones for `model`, unless their files are given. `config` is
    needed only to define a model that the catalog lacks; `source` names the text in errors.
    """
    lines = sentences.splitlines() if isinstance(sentences, str) else sentences
    corpus = _read_lines(lines, source)
    settings = load_config(config or {})
    given = {"distance": distance_probe, "depth": depth_probe}
    own = {task: Probe.load(Path(path)) for task, path in given.items() if path}
    for task, probe in own.items():
        if probe.task != task:
            raise TreeprobeError(f"{given[task]}: this is a {probe.task} probe, not a {task} one.")
        model = model or model_for(probe.encoding, settings, given[task])
    chosen = Model.named(model or DEFAULT_MODEL, settings, "--model")
    if chosen.config.hdf5:
        raise TreeprobeError(f"{chosen.base} is a file of vectors, and cannot read new sentences.")
    tasks: tuple[Task, ...] = ("distance", "depth")
    distance, depth = (own.get(task) or _shipped(task, chosen) for task in tasks)
    for probe in (distance, depth):
        chosen.require_fit(probe.encoding, Path(given[probe.task] or "The shipped probe"))
    if not corpus:
        return []
    vectors = _embed(corpus, chosen, {distance.encoding.layer, depth.encoding.layer}, device)
    return [
        Parse(sentence, *(p.predict(vectors[p.encoding.layer, index]) for p in (distance, depth)))
        for index, sentence in enumerate(corpus)
    ]


def _read_lines(lines: Iterable[str], source: str) -> list[Sentence]:
    corpus, problems = [], []
    for number, line in enumerate(lines, start=1):
        place = f"{source}, line {number}"
        try:
            corpus += [parse_sentence(line, place, marks=False)] if line.strip() else []
        except ValueError as error:
            problems.append(f"{place}: {error}")
    raise_if_any(problems)
    return corpus


def _shipped(task: Task, model: Model) -> Probe:
    files = {h["encoding"].model: path for path, h in shipped_probes().items() if h["task"] == task}
    if model.encoding.model not in files:
        names = [name.rpartition("/")[2] for name in files]
        raise TreeprobeError(
            f"No {task} probe ships for {model.base}; give one with --{task}-probe. "
            + suggest("", names)
        )
    return Probe.load(files[model.encoding.model])


def _embed(
    corpus: list[Sentence], model: Model, layers: set[int], device: str
) -> dict[tuple[int, int], NDArray[np.float32]]:
    from treeprobe.neural.devices import claim_device, single_threaded, tensor_cores
    from treeprobe.neural.embedder import Embedder
    from treeprobe.neural.fetch import download_model
    from treeprobe.neural.pieces import _unknown_words

    remote_code = model.config.trust_remote_code
    folder = model.folder or download_model(model.config.source, model.config.revision, remote_code)
    vectors: dict[tuple[int, int], NDArray[np.float32]] = {}
    with claim_device(device) as claimed, single_threaded(), tensor_cores(False):
        embedder = Embedder(folder, model.encoding, claimed, remote_code)
        pieces = dict(enumerate(embedder.split(corpus)))
        if unknown := _unknown_words(embedder.network.tokenizer, corpus, list(pieces.values())):
            warn(f"{model.base} reads an unknown token such as [UNK] in: {listed(unknown)}.")
        embedder.stream(
            pieces, layers, lambda layer, index, rows: vectors.update({(layer, index): rows}),
            os.cpu_count() or 1,
        )  # fmt: skip
    return vectors
