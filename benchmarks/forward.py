"""The forward pass against baselines A, B and D. No side is charged for loading its model."""

import contextlib
import io
import time
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import replace
from unittest import mock

import material
import numpy as np
import torch
from baselines import WholeModel, ceiling
from measuring import CORES, Options, best_times, seconds, show

from treeprobe.core._language.sentences import Sentence
from treeprobe.core._stored.encoding import Precision
from treeprobe.core._stored.vectors import VectorFile, create_vectors
from treeprobe.neural.devices import keep_freed_memory, single_threaded, tensor_cores
from treeprobe.neural.embedder import Embedder

LAYER = 17


class Product:
    """What an embedding job does once its model is loaded: split, embed, pool and write."""

    def __init__(self, options: Options, name: str, precision: Precision = "float32") -> None:
        keep_freed_memory()
        self.options, self.precision = options, precision
        folder, encoding = material.model(name)
        self.embedder = Embedder(folder, encoding, torch.device(options.device), False, precision)
        self.embedder.network.states([[1, 2, 3]], [self.embedder.network.depth])

    def embed(self, sentences: Sequence[Sentence], layers: Collection[int]) -> None:
        embedder = self.embedder
        with contextlib.ExitStack() as stack:
            stack.enter_context(single_threaded())
            stack.enter_context(tensor_cores(self.precision == "tf32"))
            stack.enter_context(contextlib.redirect_stderr(io.StringIO()))
            pieces = embedder.split(sentences)
            counts = np.array([count for item in pieces for count in item.counts], dtype=np.int32)
            writers = {
                layer: stack.enter_context(
                    create_vectors(
                        self.options.scratch / f"{self.precision}-{layer}", sentences, counts,
                        embedder.network.widths[layer], replace(embedder.encoding, layer=layer),
                    )
                )
                for layer in layers
            }  # fmt: skip
            embedder.stream(
                dict(enumerate(pieces)), layers, lambda n, *row: writers[n].write(*row), CORES
            )

    def error(self, layer: int, expected: np.ndarray) -> float:
        """The largest relative error of a word's vector, over the words in `expected`."""
        found = VectorFile(self.options.scratch / f"{self.precision}-{layer}").read()
        gaps = np.linalg.norm(found[: len(expected)] - expected, axis=1)
        return float((gaps / np.linalg.norm(expected, axis=1)).max())

    def pieces(self, sentences: Sequence[Sentence]) -> int:
        return sum(len(item.ids) for item in self.embedder.split(sentences))


def _against_baselines(
    options: Options, sentences: list[Sentence], sizes: dict[str, int], targets: dict[str, str]
) -> tuple[float, np.ndarray]:
    """Our seconds, and B's vectors. The baselines take the first sentences, `sizes` of them."""
    ours = Product(options, "bert-large-cased")
    theirs = WholeModel(material.model("bert-large-cased")[0], options.device)
    theirs.embed(sentences[:2], LAYER, 2)
    parts = {name: sentences[: max(size // 32, 1) * 32] for name, size in sizes.items()}
    ceilings, vectors, inside = [], {}, []

    def timed_product(*arguments: torch.Tensor) -> torch.Tensor:
        start = time.perf_counter()
        product = multiply(*arguments)
        inside[-1].append(time.perf_counter() - start)
        return product

    def run_ours() -> None:
        inside.append([])
        with mock.patch.object(torch.nn.functional, "linear", timed_product):
            ours.embed(sentences, [LAYER])

    def run_theirs(name: str) -> None:
        if name == "D":
            theirs.embed_well(parts[name], LAYER)
        else:
            vectors[name] = theirs.embed(parts[name], LAYER, 1 if name == "A" else 32)

    multiply = torch.nn.functional.linear
    works = {"ceiling": lambda: ceilings.append(ceiling(options.device)), "ours": run_ours}
    times = best_times(options.rounds, works | {n: lambda n=n: run_theirs(n) for n in parts})
    rate = ours.pieces(sentences) / times["ours"]
    flops = rate * LAYER * 24 * ours.embedder.network.widths[0] ** 2  # the linear layers alone
    show("ceiling", f"{max(ceilings) / 1e9:.0f} GFLOP/s")
    show(
        f"treeprobe, {len(sentences):,} sentences", f"{len(sentences) / times['ours']:.1f} a second"
    )
    show("share of the ceiling", f"{flops / max(ceilings):.0%}", targets["ceiling"])
    if options.device == "cpu":
        show("time inside matrix products", f"{min(map(sum, inside)) / CORES / times['ours']:.0%}")
    for name, part in parts.items():
        ratio = rate / (ours.pieces(part) / times[name])
        show(
            f"against {name} ({len(part) / times[name]:.1f} a second)",
            f"{ratio:.2f} x",
            targets[name],
        )
    return times["ours"], vectors["B"]


def embedding(options: Options) -> None:
    """BERT-large to layer 17, on wh-questions in random order."""
    everything = material.wh_sentences()
    sentences = material.sample(everything, options.sized(448))
    sizes = {"A": min(options.sized(32), 256), "B": options.sized(160), "D": len(sentences)}
    targets = {"ceiling": "85%", "A": "7 x", "B": "2.3 x", "D": ""}
    took, expected = _against_baselines(options, sentences, sizes, targets)
    found = VectorFile(options.scratch / f"float32-{LAYER}").read()[: len(expected)]
    show("largest difference from B's vectors", f"{np.abs(found - expected).max():.1e}")
    precisions: list[Precision] = ["int8"] if options.device == "cpu" else ["tf32", "bf16"]
    for precision in precisions:
        reduced = Product(options, "bert-large-cased", precision)
        less = min(
            seconds(lambda r=reduced: r.embed(sentences, [LAYER])) for _ in range(options.rounds)
        )
        show(
            f"{precision} against float32", f"{took / less:.2f} x", "1.5 x" * (precision == "int8")
        )
    if options.device == "cuda":
        whole = seconds(lambda: reduced.embed(everything, [LAYER]))
        show(f"all {len(everything):,} sentences in bf16", f"{whole:.1f} s", "5 s on an H100")


def treebank(options: Options) -> None:
    """The same on sentences from EWT's training set."""
    sentences = material.sample(material.ewt(options, "train"), options.sized(288))
    _against_baselines(options, sentences, {"B": options.sized(96)}, {"ceiling": "80%", "B": "4 x"})


def decoder(options: Options) -> None:
    """GPT-2 through all its layers. A sample keeps each sentence's 26 verbs, as the study does."""
    frames = defaultdict(list)
    for sentence in material.wh_sentences():
        frames[tuple(sentence.words[: sentence.targets["verb"]])].append(sentence)
    chosen = [
        s for frame in material.sample(list(frames.values()), options.sized(72)) for s in frame
    ]
    sentences = material.sample(chosen, len(chosen))
    part, vectors = sentences[: options.sized(384)], []
    ours, theirs = Product(options, "gpt2"), WholeModel(material.model("gpt2")[0], options.device)
    theirs.embed(part[:2], 12, 2)
    works = {
        "ours": lambda: ours.embed(sentences, [12]),
        "B": lambda: vectors.append(theirs.embed(part, 12, 32)),
    }
    times = best_times(options.rounds, works)
    rate, base = len(sentences) / times["ours"], len(part) / times["B"]
    show(f"treeprobe, {len(sentences):,} sentences", f"{rate:.0f} a second")
    show(f"against B ({base:.0f} a second)", f"{rate / base:.2f} x", "4 x")
    show("largest relative error of a vector", f"{ours.error(12, vectors[0]):.1e}", "1e-4")


def layers(options: Options) -> None:
    """All 25 layers of BERT-large, each written to its file, against the last alone."""
    sentences = material.sample(material.wh_sentences(), options.sized(128))
    ours = Product(options, "bert-large-cased")
    works = {
        "last": lambda: ours.embed(sentences, [24]),
        "all": lambda: ours.embed(sentences, range(25)),
    }
    times = best_times(options.rounds + 1, works)
    show(
        "all 25 layers against the last", f"{times['all'] / times['last']:.2f} x", "at most 1.15 x"
    )
