"""A training epoch on EWT against training in padded batches."""

import multiprocessing
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing.synchronize import Barrier

import material
import numpy as np
import torch
from baselines import PaddedTraining
from measuring import CORES, Options, best_times, seconds, show

from treeprobe._internal.design import defaults
from treeprobe._internal.design.objectives import Recipe
from treeprobe._internal.language.sentences import Sentence
from treeprobe._internal.models.devices import keep_freed_memory, single_threaded
from treeprobe._internal.models.embed import embed_corpus
from treeprobe._internal.models.vectors import VectorFile
from treeprobe._internal.probes.evaluation import score_probes
from treeprobe._internal.probes.examples import Examples
from treeprobe._internal.probes.probe import Probe
from treeprobe._internal.probes.training import Descent

WIDTH, BATCH, MOST_JOBS = 1024, 20, 4
TARGETS = {1024: "70 x", 128: "25 x"}


def _start(width: int, rank: int, device: str) -> torch.Tensor:
    initial = np.random.default_rng(0).uniform(-0.05, 0.05, (width, rank)).astype(np.float32)
    return torch.from_numpy(initial).to(device)


def _random_examples(sentences: list[Sentence], device: str, head_weight: float = 0) -> Examples:
    """An epoch's time does not depend on the vectors' values, so no model has to run."""
    shape = sum(len(sentence.words) for sentence in sentences), WIDTH
    vectors = np.random.default_rng(0).random(shape, np.float32)
    return Examples(sentences, vectors, "distance", torch.device(device), head_weight)


def _our_epochs(sentences: list[Sentence], device: str, together: Barrier) -> dict[int, float]:
    keep_freed_memory()
    with single_threaded():
        examples, times = _random_examples(sentences, device), {}
        for rank in TARGETS:
            descent = Descent(_start(WIDTH, rank, device), Recipe())
            descent.epoch(examples, np.arange(BATCH))
            together.wait()
            times[rank] = seconds(lambda d=descent: d.epoch(examples, np.arange(len(sentences))))
    return times


def _their_epoch(trainer: PaddedTraining, examples: Examples, order: np.ndarray) -> None:
    vectors = examples.vectors.split(np.diff(examples.offsets).tolist())
    for batch in np.split(order, range(BATCH, len(order), BATCH)):
        trainer.step([vectors[i] for i in batch], [examples.gold[i] for i in batch])
    float(trainer.projection.detach().sum())  # waits for a GPU


def training(options: Options) -> None:
    """The baseline has all cores for one probe. We give each core a probe, as the workflow does."""
    corpus = material.ewt(options, "train")
    sentences = material.sample(corpus, len(corpus) // (4 if options.quick else 1))
    jobs = min(CORES, MOST_JOBS) if options.device == "cpu" else 1
    spawn = multiprocessing.get_context("spawn")
    with spawn.Manager() as manager, ProcessPoolExecutor(jobs, spawn) as pool:
        arguments = sentences, options.device, manager.Barrier(jobs)
        runs = [f.result() for f in [pool.submit(_our_epochs, *arguments) for _ in range(jobs)]]

    torch.set_num_threads(jobs)
    sizes = np.array([len(sentence.words) for sentence in material.sample(corpus, len(corpus))])
    # The baseline runs some batches. Its time is scaled up by the number of padded pairs.
    padded = [
        len(batch) * batch.max() ** 2 for batch in np.split(sizes, range(BATCH, len(sizes), BATCH))
    ]
    for rank, target in TARGETS.items():
        batches = min(options.sized(15 if rank == WIDTH else 90), len(sentences) // BATCH)
        examples = _random_examples(sentences[: batches * BATCH], options.device)
        trainer = PaddedTraining(_start(WIDTH, rank, options.device))
        _their_epoch(trainer, examples, np.arange(2))
        took = seconds(lambda t=trainer, e=examples: _their_epoch(t, e, np.arange(len(e.gold))))
        theirs = took * sum(padded) / sum(padded[:batches])
        alone = np.mean([run[rank] for run in runs]) * len(corpus) / len(sentences)
        show(f"rank {rank}: an epoch, with {jobs} probes side by side", f"{alone:.1f} s")
        show(
            f"rank {rank}: per probe, against padded batches ({theirs:.0f} s)",
            f"{theirs * jobs / alone:.0f} x",
            target,
        )
    _same_accuracy(options, sentences[:1500], material.ewt(options, "dev")[:500])


def head(options: Options) -> None:
    """An epoch with the head loss, against one with L1 alone, in turns."""
    corpus = material.ewt(options, "train")
    sentences = material.sample(corpus, len(corpus) // (4 if options.quick else 1))
    keep_freed_memory()
    with single_threaded():
        order, works = np.arange(len(sentences)), {}
        for name, weight in (("L1", 0), ("head", defaults.HEAD_WEIGHT)):
            examples = _random_examples(sentences, options.device, weight)
            descent = Descent(_start(WIDTH, defaults.RANK, options.device), Recipe())
            works[name] = partial(descent.epoch, examples, order)
        times = best_times(3, works)
    figure = (
        f"{times['head']:.2f} s against {times['L1']:.2f} s: {times['head'] / times['L1']:.2f} x"
    )
    show("an epoch with the head loss, at rank 128", figure, "1.5 x")


def _same_accuracy(options: Options, train: list[Sentence], dev: list[Sentence]) -> None:
    """Both ways from the same start through the same batches, on a small model's vectors."""
    files = []
    for name, sentences in (("train", train), ("dev", dev)):
        path = options.scratch / f"{name}-vectors"
        embed_corpus(
            sentences, {1: path}, *material.model("bert-tiny"), device="cpu", threads=CORES
        )
        files.append(VectorFile(path))
    examples = Examples(train, files[0].read(), "distance", torch.device(options.device))
    start = _start(files[0].width, 32, options.device)
    ours, theirs = Descent(start.clone(), Recipe()), PaddedTraining(start)
    with single_threaded():
        for seed in range(4):
            ours.epoch(examples, order := np.random.default_rng(seed).permutation(len(train)))
            _their_epoch(theirs, examples, order)
    probes = [
        Probe(each.detach().cpu().numpy(), "distance", files[0].encoding)
        for each in (start, ours.projection, theirs.projection)
    ]
    scores = [f"{score_probes([probe], dev, files[1]).uuas:.2%}" for probe in probes]
    show(
        "UUAS on bert-tiny: untrained, treeprobe, padded batches",
        ", ".join(scores),
        "the last two equal",
    )
