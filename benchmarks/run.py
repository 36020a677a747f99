"""Measures what docs/performance.md reports. Run it on a machine that is otherwise idle.

.venv/bin/python benchmarks/run.py [embedding] [float16] [fitting] [stimuli]
"""

import json
import os
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np

from treeprobe.core.sentences import Sentence
from treeprobe.core.vectors import Storage, VectorFile
from treeprobe.corpora.stimuli import read_condition
from treeprobe.neural.fetch import download_model
from treeprobe.plan.project import Project

ROOT = Path(__file__).resolve().parents[1]
LAYER = 17
SAMPLE = 640


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


class WhSample:
    """A random sample of the wh-study, and BERT-large."""

    def __init__(self) -> None:
        project = Project({})
        self.study = project.study("wh-complements")
        self.model = project.model("bert-large-cased")
        self.folder = download_model(self.model.config.source, self.model.config.revision)
        everything = [
            sentence
            for name, source in self.study.sources.items()
            for sentence in read_condition(source.path, name)
        ]
        chosen = np.random.default_rng(0).choice(len(everything), SAMPLE, replace=False)
        self.sentences: list[Sentence] = [everything[index] for index in chosen]

    def embed(self, path: Path, storage: Storage = "float32") -> None:
        from treeprobe.neural.embed import embed_corpus

        embed_corpus(
            self.sentences, {LAYER: path}, self.folder, self.model.encoding,
            storage=storage, device="cpu", threads=os.cpu_count() or 1,
        )  # fmt: skip


def embedding(scratch: Path) -> None:
    """The product, model loading and writing included, against padded batches without them."""
    import torch
    import transformers

    sample = WhSample()
    tokenizer = transformers.AutoTokenizer.from_pretrained(sample.folder)
    _ = transformers.BertModel  # imported now, so that neither side is charged for it
    ours = seconds(lambda: sample.embed(scratch / "vectors"))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6

    model = transformers.AutoModel.from_pretrained(sample.folder)
    words = []

    def padded() -> None:
        for start in range(0, SAMPLE, 32):
            batch = [sentence.words for sentence in sample.sentences[start : start + 32]]
            encoded = tokenizer(batch, is_split_into_words=True, padding=True, return_tensors="pt")
            with torch.inference_mode():
                states = model(**encoded, output_hidden_states=True).hidden_states[LAYER]
            for row, sentence in enumerate(batch):
                spans = (encoded.word_to_tokens(row, word) for word in range(len(sentence)))
                words.extend(states[row, span.start : span.end].mean(0) for span in spans)

    theirs = seconds(padded)
    gap = np.abs(torch.stack(words).numpy() - VectorFile(scratch / "vectors").read()).max()
    print(f"treeprobe: {SAMPLE / ours:.1f} sentences/s, peak memory {peak:.2f} GB")
    print(f"padded batches of 32, all layers: {SAMPLE / theirs:.1f} sentences/s")
    print(f"ratio {theirs / ours:.2f}; largest difference between vectors {gap:.1e}")


def float16(scratch: Path) -> None:
    """What half-size storage does to the shipped probe's distances and trees."""
    from treeprobe.core.probe import Probe
    from treeprobe.scoring.batches import predict_corpus
    from treeprobe.scoring.spanning import undirected_trees

    sample = WhSample()
    [shipped] = sample.study.probes.values()
    probe, pairs, trees = Probe.load(shipped.file or Path()), [], []
    storages: tuple[Storage, ...] = ("float32", "float16")
    for storage in storages:
        sample.embed(scratch / storage, storage)
        distances = predict_corpus(probe, sample.sentences, VectorFile(scratch / storage))
        pairs.append(np.concatenate([d[np.triu_indices(len(d), 1)] for d in distances]))
        trees.append(undirected_trees(distances, sample.sentences))
    error = np.abs(pairs[1] / pairs[0] - 1)
    changed = sum(exact != rounded for exact, rounded in zip(*trees, strict=True))
    print(f"relative error of distances: median {np.median(error):.1e}, most {error.max():.1e}")
    print(f"trees that change: {changed} of {SAMPLE}")


def command(*arguments: object) -> tuple[float, float]:
    """The seconds and peak gigabytes of one `treeprobe` command."""
    start = time.perf_counter()
    process = subprocess.Popen(
        [sys.executable, "-m", "treeprobe", *map(str, arguments)], stdout=subprocess.DEVNULL
    )
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"treeprobe {arguments[0]} failed")
    return time.perf_counter() - start, usage.ru_maxrss / 1e6


def fitting(scratch: Path) -> None:
    for name in ("a_paper", "b_singular", "e_rank_deficient", "c_crossed"):
        table = ROOT / "tests/data/mixed-models" / f"{name}.csv"
        formula = json.loads(table.with_suffix(".json").read_text())["formula"]
        print(f"{name}: {command('fit', table, '--formula', formula)[0]:.1f} s")


def stimuli(scratch: Path) -> None:
    """The design check, which expands every sentence, at two sizes."""
    (scratch / "study.yaml").write_text("conditions: [A]\npairs: {p: {words: [a, b]}}\n")
    for subjects in (18, 180):
        slots = {"a": subjects, "b": 100, "c": 10}
        lists = {slot: [f"{slot}{n}" for n in range(size)] for slot, size in slots.items()}
        text = "The [a: {a}] near the old {c} [b: {b}] the food."
        (scratch / "A.yaml").write_text(json.dumps({"text": text, "slots": lists}))
        print(
            "{:,} sentences: {:.1f} s, {:.2f} GB".format(
                subjects * 1000, *command("check", scratch)
            )
        )


if __name__ == "__main__":
    # The subprocess benchmarks go first: a child's peak memory starts from its parent's.
    benchmarks = {each.__name__: each for each in (fitting, stimuli, embedding, float16)}
    for chosen_name in sys.argv[1:] or benchmarks:
        print(f"\n{chosen_name}")
        with tempfile.TemporaryDirectory() as folder:
            benchmarks[chosen_name](Path(folder))
