"""Runs each computation on a device, compares it with a plain one on the CPU, and times it."""

import io
import math
import os
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import redirect_stderr
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import torch
import transformers
from numpy.typing import NDArray

from treeprobe._internal.design.objectives import Recipe, Task
from treeprobe._internal.language.dependency_trees import tree_depths, tree_distances
from treeprobe._internal.language.sentences import Sentence
from treeprobe._internal.models.devices import (
    claim_device,
    keep_freed_memory,
    single_threaded,
    tensor_cores,
)
from treeprobe._internal.models.embed import embed_corpus
from treeprobe._internal.models.embedder import Embedder
from treeprobe._internal.models.patch_check import patch_error_and_speed
from treeprobe._internal.models.random_models import STAND_INS, StandIn, random_sentences
from treeprobe._internal.models.surprisal import SurprisalReader
from treeprobe._internal.models.vectors import VectorFile
from treeprobe._internal.probes.examples import Examples
from treeprobe._internal.probes.training import Descent
from treeprobe._internal.storage.encoding import Encoding, Precision

Vectors = NDArray[np.float32]

CPU = torch.device("cpu")
COMPARED, COMPARED_PATCHES = 40, 10  # sentences
STUDY_WORDS, TREEBANK_WORDS = range(7, 13), range(4, 30)
# Sentences to time: on a GPU, as many as the wh-study and EWT's training set have.
TIMED = {"small": (64, 100), "cpu": (400, 2000), "gpu": (18_252, 12_544)}
# A word's error, as a share of how far the words lie from their mean. On a CPU, bf16 gives
# 0.025, and tf32 has three more bits.
ALLOWED: dict[Precision, float] = {"float32": 2e-4, "tf32": 0.01, "bf16": 0.08}
ALLOWED_IN_TRAINING, ALLOWED_IN_PATCHING = 2e-3, 5e-3
# A piece's error in surprisal, in bits.
ALLOWED_BITS: dict[Precision, float] = {"float32": 1e-3, "tf32": 0.05, "bf16": 0.4}
MASKED_SHARE = 10  # a masked model reads a sentence once for each piece, so it gets a tenth


@dataclass(frozen=True)
class Outcome:
    work: str
    error: float
    allowed: float
    sentences_per_second: float

    @property
    def passes(self) -> bool:
        return self.error <= self.allowed  # false for NaN


def describe_device(name: str) -> str:
    with claim_device(name) as device:
        found = torch.cuda.get_device_name(device) if device.type == "cuda" else device.type
    cuda = f", CUDA {torch.version.cuda}" if device.type == "cuda" else ""
    return f"{found}: PyTorch {torch.__version__}{cuda}, transformers {transformers.__version__}"


def check_device(name: str, small: bool = False) -> Iterator[Outcome]:
    keep_freed_memory()
    with claim_device(name) as device:
        name = device.type
    embedded, trained = TIMED["small" if small else "cpu" if name == "cpu" else "gpu"]
    sentences = random_sentences(embedded, STUDY_WORDS)
    precisions = [each for each in ALLOWED if each == "float32" or name == "cuda"]
    for model in STAND_INS:
        with tempfile.TemporaryDirectory(prefix="treeprobe-") as place:
            own = Encoding(model.name, "", model.save(folder := Path(place), small))
            yield from _embedding(model, folder, own, sentences, name, precisions)
            yield from _surprisal(model, folder, sentences, name, precisions)
            if not model.is_masked:
                yield _patching(model, folder, sentences[: embedded // 4], name)
    sentences = random_sentences(trained, TREEBANK_WORDS)
    for task in ("distance", "depth"):
        with single_threaded(), claim_device(name) as device:
            yield _training(device, task, sentences, 64 if small else 1024)


def _embedding(
    model: StandIn,
    folder: Path,
    own: Encoding,
    sentences: Sequence[Sentence],
    device: str,
    precisions: Sequence[Precision],
) -> Iterator[Outcome]:
    compared = sentences[:COMPARED]
    plain = _plain_vectors(folder, own.layer, compared)
    cases = [(own, precision, plain) for precision in precisions]
    for variant in ("decay0", "proj0") if model is STAND_INS[0] else ():
        baseline = replace(own, layer=0, variant=variant)
        cases.append((baseline, "float32", _vectors(folder, baseline, compared, "cpu")))
    for encoding, precision, expected in cases:
        errors = _vectors(folder, encoding, compared, device, precision) - expected
        spread = np.linalg.norm(expected - expected.mean(axis=0), axis=1).mean()
        part = f"layer {encoding.layer}" if encoding is own else encoding.variant
        yield Outcome(
            f"{model.name}, {part}, {precision}",
            float(np.linalg.norm(errors, axis=1).max() / spread),
            ALLOWED[precision],
            _embedding_speed(folder, encoding, sentences, device, precision),
        )


def _surprisal(
    model: StandIn,
    folder: Path,
    sentences: Sequence[Sentence],
    name: str,
    precisions: Sequence[Precision],
) -> Iterator[Outcome]:
    share = MASKED_SHARE if model.is_masked else 1
    compared, timed = sentences[: COMPARED // share], sentences[: len(sentences) // share]
    expected = _plain_bits(model, folder, compared)
    encoding = Encoding(model.name, start_token=None if model.is_masked else True)
    for precision in precisions:
        with claim_device(name) as device:
            reader = SurprisalReader(folder, encoding, [device], precision=precision)
            found = [each.bits for each in reader.read(compared, False, True)]  # and it warms up
            start = time.perf_counter()
            reader.read(timed, False, True)
        yield Outcome(
            f"{model.name}, surprisal, {precision}",
            float(np.abs(np.concatenate(found) - expected).max()),
            ALLOWED_BITS[precision],
            len(timed) / (time.perf_counter() - start),
        )


def _patching(model: StandIn, folder: Path, sentences: Sequence[Sentence], name: str) -> Outcome:
    with claim_device(name) as device:
        reader = SurprisalReader(folder, Encoding(model.name, start_token=True), [device])
        error, speed = patch_error_and_speed(reader, folder, sentences, COMPARED_PATCHES)
    return Outcome(f"{model.name}, patching, float32", error, ALLOWED_IN_PATCHING, speed)


@torch.inference_mode()
def _plain_bits(model: StandIn, folder: Path, sentences: Sequence[Sentence]) -> NDArray[np.float64]:
    """Each piece's surprisal, one sentence at a time, through transformers alone."""
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    plain = model.with_head.from_pretrained(folder, dtype=torch.float32)
    nats = []
    for sentence in sentences:
        encoded = tokenizer(sentence.text, return_tensors="pt")
        ids, owners = encoded["input_ids"], torch.tensor(encoded.word_ids()[1:-1])
        if model.is_masked:  # each piece is masked with the later pieces of its word
            copies, places = ids.repeat(len(owners), 1), torch.arange(len(owners))
            copies[:, 1:-1][(owners[:, None] == owners).triu()] = tokenizer.mask_token_id
            logits = plain(copies).logits[places, places + 1]
        else:
            logits = plain(ids).logits[0, :-2]
        nats.append(torch.nn.functional.cross_entropy(logits, ids[0, 1:-1], reduction="none"))
    return (torch.cat(nats).double() / math.log(2)).numpy()


@torch.inference_mode()
def _plain_vectors(folder: Path, layer: int, sentences: Sequence[Sentence]) -> Vectors:
    """One sentence at a time, through transformers alone."""
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    model = transformers.AutoModel.from_pretrained(folder, dtype=torch.float32)
    words = []
    for sentence in sentences:
        encoded = tokenizer(sentence.text, return_tensors="pt")
        states = model(encoded["input_ids"], output_hidden_states=True).hidden_states[layer][0]
        owners = np.array(encoded.word_ids())
        words += [states.numpy()[owners == n].mean(axis=0) for n in range(len(sentence.words))]
    return np.array(words)


def _vectors(
    folder: Path,
    encoding: Encoding,
    sentences: Sequence[Sentence],
    device: str,
    precision: Precision = "float32",
) -> Vectors:
    """By the function that the workflow's jobs call."""
    path = folder / "vectors"
    path.unlink(missing_ok=True)  # or it would lend its vectors
    with redirect_stderr(io.StringIO()):
        embed_corpus(
            sentences, {encoding.layer: path}, folder, encoding, device=device, precision=precision
        )
    return VectorFile(path).read()


def _embedding_speed(
    folder: Path, encoding: Encoding, sentences: Sequence[Sentence], name: str, precision: Precision
) -> float:
    """From pieces to word vectors in the CPU's memory, so the GPU has finished."""
    with single_threaded(), claim_device(name) as device, tensor_cores(precision == "tf32"):
        embedder = Embedder(folder, encoding, device, precision=precision, deepest=encoding.layer)
        pieces = list(enumerate(embedder.split(sentences)))
        for part in (pieces[:COMPARED], pieces):  # the first warms it up
            start = time.perf_counter()
            with redirect_stderr(io.StringIO()):
                embedder.stream(dict(part), [encoding.layer], lambda *_: None, os.cpu_count() or 1)
    return len(sentences) / (time.perf_counter() - start)


def _training(
    device: torch.device, task: Task, sentences: Sequence[Sentence], width: int
) -> Outcome:
    """The loss and gradient against autograd, and some steps of Adam against the CPU's."""
    draw, recipe = np.random.default_rng(0), Recipe()
    vectors = draw.standard_normal((sum(len(s.words) for s in sentences), width), dtype=np.float32)
    initial = torch.from_numpy(draw.uniform(-0.05, 0.05, (width, width)).astype(np.float32))
    batch = np.arange(recipe.batch_sentences)
    loss, gradient = _plain_loss(task, sentences[: len(batch)], vectors, initial)

    examples, on_cpu = (Examples(sentences, vectors.copy(), task, d) for d in (device, CPU))
    usual, examples.by_sentence = examples.by_sentence, False  # the GPU's form, on any device
    found = torch.zeros_like(initial, device=device)
    errors = [abs(float(examples.loss(batch, initial.to(device), found)) / loss - 1)]
    errors.append(float((found.cpu() - gradient).norm() / gradient.norm()))
    descents = [Descent(initial.clone().to(each), recipe) for each in (device, CPU)]
    own, theirs = (
        d.epoch(e, np.tile(batch, 5)) for d, e in zip(descents, (examples, on_cpu), strict=True)
    )
    errors.append(abs(own / theirs - 1))

    examples.by_sentence, start = usual, time.perf_counter()
    descents[0].epoch(examples, draw.permutation(len(sentences)))
    speed = len(sentences) / (time.perf_counter() - start)
    return Outcome(
        f"Training a {task} probe, rank {width}", float(np.max(errors)), ALLOWED_IN_TRAINING, speed
    )


def _plain_loss(
    task: Task, sentences: Sequence[Sentence], vectors: Vectors, initial: torch.Tensor
) -> tuple[float, torch.Tensor]:
    projection, sizes = initial.double().requires_grad_(), [len(s.words) for s in sentences]
    points, losses = torch.from_numpy(vectors[: sum(sizes)]).double() @ projection, []
    for sentence, own in zip(sentences, points.split(sizes), strict=True):
        spans = own if task == "depth" else own[:, None] - own
        gold = (tree_depths if task == "depth" else tree_distances)(sentence.heads)
        losses.append((spans.square().sum(dim=-1) - torch.from_numpy(gold)).abs().mean())
    loss = torch.stack(losses).mean()
    return loss.item(), torch.autograd.grad(loss, projection)[0].float()
