"""The forward pass against transformers and CTranslate2. No side is charged for loading."""

import contextlib
import io
import time
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from functools import partial
from importlib.util import find_spec
from unittest import mock

import material
import numpy as np
import torch
from baselines import CutModel, Translated, ceiling
from measuring import CORES, Options, best_times, seconds, show

from treeprobe._internal.language.sentences import Sentence
from treeprobe._internal.models import packed
from treeprobe._internal.models.devices import keep_freed_memory, single_threaded, tensor_cores
from treeprobe._internal.models.embedder import Embedder
from treeprobe._internal.models.vectors import VectorFile, create_vectors
from treeprobe._internal.storage.encoding import Precision

LAYER = 17

PLAIN, CT2 = "transformers", "CTranslate2"


class Product:
    """What an embedding job does once its model is loaded: split, embed, pool and write."""

    def __init__(
        self, options: Options, name: str, layer: int, precision: Precision = "float32"
    ) -> None:
        keep_freed_memory()
        self.options, self.layer, self.precision = options, layer, precision
        folder, encoding = material.model(name)
        self.embedder = Embedder(
            folder, encoding, torch.device(options.device), False, precision, layer
        )
        self.embedder.network.states([[1, 2, 3]], [layer])

    def embed(self, sentences: Sequence[Sentence], layers: Collection[int] = ()) -> None:
        embedder, layers = self.embedder, layers or [self.layer]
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

    def vectors(self) -> np.ndarray:
        return VectorFile(self.options.scratch / f"{self.precision}-{self.layer}").read()

    def pieces(self, sentences: Sequence[Sentence]) -> int:
        return sum(len(item.ids) for item in self.embedder.split(sentences))


def _relative_errors(found: np.ndarray, expected: np.ndarray) -> np.ndarray:
    return np.linalg.norm(found - expected, axis=1) / np.linalg.norm(expected, axis=1)


def _show_ratios(times: dict[str, float], count: int, targets: dict[str, str]) -> None:
    show(f"treeprobe, {count:,} sentences", f"{count / times['ours']:.1f} a second")
    for name, target in targets.items():
        best = min(took for key, took in times.items() if key.startswith(name))
        show(
            f"  against {name} ({count / best:.1f} a second)",
            f"{best / times['ours']:.2f} x",
            target,
        )


def _translated(
    options: Options, plain: CutModel, sentences: list[Sentence], precision: str, found: dict
) -> dict[str, Callable[[], object]]:
    """Both ways of using the cores, of which the faster counts."""
    if options.device != "cpu" or not find_spec("ctranslate2"):
        show("CTranslate2 is left out", "it needs a CPU, and: pip install '.[benchmarks]'")
        return {}
    ways = {
        f"{CT2}{int(side)}": Translated(plain, options.scratch, precision, side)
        for side in (False, True)
    }
    return {n: lambda way=way: found.update(way.states(sentences)) for n, way in ways.items()}


def _with_products(work: Callable[[], object]) -> tuple[float, float]:
    """Its seconds, and the share of them that each core spends in the linear layers."""
    inside, make = [], packed.make_linear

    def timed(*arguments: object) -> Callable[[torch.Tensor], torch.Tensor]:
        def product(rows: torch.Tensor) -> torch.Tensor:
            start, result = time.perf_counter(), linear(rows)
            inside.append(time.perf_counter() - start)
            return result

        linear = make(*arguments)
        return product

    with mock.patch.object(packed, "make_linear", timed):
        run = work()
    inside.clear()
    took = seconds(run)
    return took, sum(inside) / CORES / took


def embedding(options: Options) -> None:
    """BERT-large to layer 17, on wh-questions in random order."""
    everything, name = material.wh_sentences(), "bert-large-cased"
    sentences = material.sample(everything, options.sized(384))
    ours, plain = (
        Product(options, name, LAYER),
        CutModel(material.model(name)[0], LAYER, options.device),
    )
    states: dict[int, np.ndarray] = {}
    works = {
        "ours": lambda: ours.embed(sentences),
        PLAIN: lambda: states.update(plain.states(sentences)),
    }
    works |= (others := _translated(options, plain, sentences, "float32", {}))
    times = best_times(options.rounds + 1, works)
    _show_ratios(times, len(sentences), {PLAIN: "1.2 x"} | ({CT2: "1.05 x"} if others else {}))
    errors = _relative_errors(ours.vectors(), plain.words(sentences, states))
    show("  largest relative error of a vector", f"{errors.max():.1e}")
    if options.device == "cpu":
        took, share = _with_products(
            lambda: partial(Product(options, name, LAYER).embed, sentences)
        )
        rate = ours.pieces(sentences) * LAYER * 24 * 1024**2 / (took * share)
        show("  time inside the linear layers", f"{share:.0%}, at {rate / 1e9:.0f} GFLOP/s")
        show("  the best float32 product", f"{ceiling(options.device) / 1e9:.0f} GFLOP/s")
        return
    for precision in ("tf32", "bf16"):
        reduced = Product(options, name, LAYER, precision)
        whole = min(seconds(partial(reduced.embed, everything)) for _ in range(options.rounds))
        show(f"all {len(everything):,} in {precision}", f"{whole:.1f} s", "5 s on an H100, in bf16")


def int8(options: Options) -> None:
    """The same in int8. Errors are against the vectors of transformers."""
    sentences, name = (
        material.sample(material.wh_sentences(), options.sized(384)),
        "bert-large-cased",
    )
    ours, plain = (
        Product(options, name, LAYER, "int8"),
        CutModel(material.model(name)[0], LAYER, "cpu"),
    )
    expected, theirs = plain.words(sentences, plain.states(sentences)), {}
    others = _translated(options, plain, sentences, "int8", theirs)
    times = best_times(options.rounds + 1, {"ours": lambda: ours.embed(sentences), **others})
    _show_ratios(times, len(sentences), {CT2: "1.0 x"} if others else {})
    found = {"ours": ours.vectors()} | ({CT2: plain.words(sentences, theirs)} if others else {})
    for side, vectors in found.items():
        errors = _relative_errors(vectors, expected)
        show(f"  relative error, {side}: mean, largest", f"{errors.mean():.1%}, {errors.max():.1%}")


def treebank(options: Options) -> None:
    """On sentences from EWT's training set, where little is shared."""
    sentences = material.sample(material.ewt(options, "train"), options.sized(4000))
    for name, count in (("smollm2-135m", 500), ("pythia-70m", 4000)):
        part = sentences[: options.sized(count)]
        _against_plain(options, name, part, part, "1 x")


def decoder(options: Options) -> None:
    """On as many wh-questions as a condition has. Each comes with its 26 verbs, as in the study."""
    sentences = material.whole_frames(options.sized(140))
    for name, count in (("smollm2-135m", 800), ("pythia-70m", 3640), ("gpt2", 800)):
        _against_plain(options, name, sentences, sentences[: options.sized(count)], "4 x")


def _against_plain(
    options: Options, name: str, sentences: list[Sentence], part: list[Sentence], target: str
) -> None:
    """At the layer of the model's probe. Transformers reads a `part`, and is scaled up."""
    layer, states = material.shipped_layer(name), {}
    ours = Product(options, name, layer)
    plain = CutModel(material.model(name)[0], layer, options.device, start_token=True)
    works = {
        "ours": lambda: ours.embed(sentences),
        PLAIN: lambda: states.update(plain.states(part)),
    }
    times = best_times(options.rounds + 1, works)
    times[PLAIN] *= ours.pieces(sentences) / ours.pieces(part)
    print(f"  {name}, layer {layer}")
    _show_ratios(times, len(sentences), {PLAIN: target})
    if not part[0].heads:  # a treebank's words may need a space that transformers lacks
        expected = plain.words(part, states)
        errors = _relative_errors(found := ours.vectors()[: len(expected)], expected)
        show("  largest relative error of a vector", f"{errors.max():.1e}", "1e-4")
        plain.model.double()
        exact = plain.words(part[:200], plain.states(part[:200]))
        worst = (_relative_errors(own[: len(exact)], exact).max() for own in (found, expected))
        show(
            "  the same against float64: ours, that of transformers",
            "{:.1e}, {:.1e}".format(*worst),
        )


def layers(options: Options) -> None:
    """All 25 layers of BERT-large, each written to its file, against the last alone."""
    sentences = material.sample(material.wh_sentences(), options.sized(128))
    ours = Product(options, "bert-large-cased", 24)
    works = {
        "last": lambda: ours.embed(sentences, [24]),
        "all": lambda: ours.embed(sentences, range(25)),
    }
    times = best_times(options.rounds + 1, works)
    show(
        "all 25 layers against the last", f"{times['all'] / times['last']:.2f} x", "at most 1.15 x"
    )
