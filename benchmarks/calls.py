"""`Prober` against the forward pass alone."""

import contextlib
import io
import statistics
from dataclasses import replace

import material
import torch
from baselines import CutModel
from measuring import CORES, Options, best_times, seconds, show

import treeprobe
from treeprobe._internal.api.probe_choice import choose, load_model
from treeprobe._internal.language.sentences import Sentence
from treeprobe._internal.models.devices import single_threaded

SENTENCE = "[wh: What] did she expect him to [verb: eat]?"


def prober(options: Options) -> None:
    for name in ("bert-large-cased", "bert-base-cased"):
        _one_sentence(options, name)
    for name, frames in (("bert-large-cased", 12), ("smollm2-135m", 140), ("pythia-70m", 140)):
        _many_sentences(options, name, material.whole_frames(options.sized(frames)))


def _many_sentences(options: Options, name: str, sentences: list[Sentence]) -> None:
    """Against its own forward pass, given the pieces and keeping nothing."""
    marked, loaded = list(map(_marked, sentences)), treeprobe.Prober(name, device=options.device)
    embedder = load_model(choose(name, {}, None, {}), options.device, "float32").embedder
    layer = material.shipped_layer(name)
    pieces = dict(enumerate(embedder.split(sentences)))

    def forward() -> None:
        with single_threaded():
            embedder.stream(pieces, [layer], lambda *_: None, CORES)

    works = {"forward": forward, "measure": lambda: loaded.measure(marked, [("wh", "verb")])}
    with contextlib.redirect_stderr(io.StringIO()):
        took = best_times(options.rounds + 1, works)
    ratio = f"{took['measure']:.1f} s, {took['measure'] / took['forward']:.2f} x"
    show(f"{name}: measure {len(marked):,}, over their pass", ratio, "at most 1.05 x")


def _marked(sentence: Sentence) -> str:
    names = {position: name for name, position in sentence.targets.items()}
    words = [f"[{names[at]}: {w}]" if at in names else w for at, w in enumerate(sentence.words)]
    return replace(sentence, words=words).text


@torch.inference_mode()
def _one_sentence(options: Options, name: str) -> None:
    """Against transformers, cut at the probe's layer and given the pieces."""
    loaded = treeprobe.Prober(name, device=options.device)
    [row] = loaded.measure([SENTENCE]).itertuples()
    plain = CutModel(material.model(name)[0], row.layer, options.device)
    pieces = plain.tokenizer(row.sentence, return_tensors="pt").to(options.device)
    works = {
        "forward": lambda: plain.model(**pieces).last_hidden_state.cpu(),
        "measure": lambda: loaded.measure([SENTENCE]),
        "parse": lambda: loaded.parse([SENTENCE]),
    }
    # Not in turns, where one's idle threads could slow the other and hide their own cost.
    took = {
        key: statistics.median(seconds(work) for _ in range(20 * options.rounds))
        for key, work in works.items()
    }
    for call in ("measure", "parse"):
        ratio = f"{1000 * took[call]:.0f} ms, {took[call] / took['forward']:.2f} x"
        show(f"{name}: {call} one sentence, over its pass", ratio, "at most 1.5 x")
