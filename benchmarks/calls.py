"""`Prober` against the forward pass alone, and against an embedding job."""

import contextlib
import io
import statistics
from dataclasses import replace

import material
import torch
from baselines import WholeModel
from forward import Product
from measuring import Options, best_times, seconds, show

import treeprobe
from treeprobe.core._language.sentences import Sentence

SENTENCE = "[wh: What] did she expect him to [verb: eat]?"


def prober(options: Options) -> None:
    for name in ("bert-large-cased", "bert-base-cased"):
        _one_sentence(options, name)
    sentences = material.sample(material.wh_sentences(), options.sized(2000))
    marked = list(map(_marked, sentences))
    loaded, job = treeprobe.Prober(device=options.device), Product(options, material.PROBE.model)
    works = {
        "job": lambda: job.embed(sentences, [material.PROBE.layer]),
        "measure": lambda: loaded.measure(marked, [("wh", "verb")]),
    }
    with contextlib.redirect_stderr(io.StringIO()):
        took = best_times(options.rounds, works)
    ratio = f"{took['measure']:.1f} s, {took['measure'] / took['job']:.2f} x"
    show(f"measuring {len(marked):,} sentences, over a job's embedding", ratio)


def _marked(sentence: Sentence) -> str:
    names = {position: name for name, position in sentence.targets.items()}
    words = [f"[{names[at]}: {w}]" if at in names else w for at, w in enumerate(sentence.words)]
    return replace(sentence, words=words).text


@torch.inference_mode()
def _one_sentence(options: Options, name: str) -> None:
    """Against transformers, cut at the probe's layer and given the pieces."""
    loaded, plain = (
        treeprobe.Prober(name, device=options.device),
        WholeModel(material.model(name)[0], options.device),
    )
    [row] = loaded.measure([SENTENCE]).itertuples()
    plain.model.encoder.layer = plain.model.encoder.layer[: row.layer]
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
