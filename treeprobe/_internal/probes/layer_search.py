"""Finds the layer that holds a treebank's trees best, by a quick probe for each on a sample."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import chain

from treeprobe._internal.design import defaults
from treeprobe._internal.design.objectives import Recipe
from treeprobe._internal.errors import DamagedFileError
from treeprobe._internal.findings.scores import DevScore, LayerSearch
from treeprobe._internal.language.sentences import Sentence, corpus_hash
from treeprobe._internal.models.vector_store import Corpora, VectorStore
from treeprobe._internal.probes.evaluation import dev_score
from treeprobe._internal.running.progress import progress
from treeprobe._internal.storage.stamps import read_record, write_record

TRAIN_WORDS, DEV_WORDS = 30_000, 12_000
# A sample gives few steps, so they are larger than the full recipe's, and have less to learn.
QUICK_RANK, QUICK_EPOCHS, LEAST_STEPS = 64, 12, 800
QUICK_RATE, USUAL_WIDTH = 0.003, 768
MOST_AT_ONCE = 4  # layers; more would take memory, and wait for Python


def search_sample(corpora: Corpora, dev_sets: int) -> tuple[list[Sentence], list[Sentence]]:
    """From train, each dev set, and the train of each added source.

    Each dev set gets an equal part, so that no language of several decides alone.
    """
    train, dev = [corpora[0], *corpora[1 + dev_sets :]], corpora[1 : 1 + dev_sets]
    scored = [each for own in dev for each in _drawn(own, DEV_WORDS // len(dev))]
    return _drawn(list(chain(*train)), TRAIN_WORDS), scored


def search_layers(
    store: VectorStore, train: Sequence[Sentence], dev: Sequence[Sentence], layers: Sequence[int]
) -> LayerSearch:
    """Each layer's score stays in the store's folder, so an interrupted search goes on."""
    sample = corpus_hash([*train, *dev])[:20]
    files = {layer: store.folder / f"{sample}-score-{layer}.json" for layer in layers}
    scores: dict[int, DevScore] = {}
    for layer, file in files.items():
        with suppress(FileNotFoundError, DamagedFileError):
            scores[layer] = DevScore(**read_record(file, "dev score"))
    if untried := [layer for layer in layers if layer not in scores]:
        store.fill([train, dev], untried, "Reading a sample at every layer")
        for layer, score in _quick_scores(store, train, dev, untried):
            write_record(files[layer], "dev score", score.plain())
            scores[layer] = score
    store.remove([train, dev], layers)
    return LayerSearch(
        uuas={layer: scores[layer].uuas or 0 for layer in sorted(layers)},
        chain_uuas=scores[layers[0]].chain_uuas,
        train_sentences=len(train),
        dev_sentences=len(dev),
    )


def quick_recipe(sentences: int, width: int) -> Recipe:
    """A step's effect grows with the vectors' width, so the rate falls with it."""
    epochs = max(QUICK_EPOCHS, LEAST_STEPS * defaults.BATCH_SENTENCES // sentences)
    return Recipe(epochs=epochs, learning_rate=QUICK_RATE * USUAL_WIDTH / width)


def _quick_scores(
    store: VectorStore, train: Sequence[Sentence], dev: Sequence[Sentence], layers: Sequence[int]
) -> Iterator[tuple[int, DevScore]]:
    """Layers are tried side by side, each on one thread."""
    # Only now, so that a search that is done skips torch.
    from treeprobe._internal.models.devices import single_threaded, tensor_cores
    from treeprobe._internal.probes.training import train_probe

    recipe = quick_recipe(len(train), store.width)

    def tried(layer: int) -> tuple[int, DevScore]:
        trained_on, scored_on = ((own, store.vectors(own, layer)) for own in (train, dev))
        probe = train_probe(
            trained_on, scored_on, "distance", min(QUICK_RANK, store.width), 0, recipe,
            store.device, f"Layer {layer}", is_quick=True,
        )  # fmt: skip
        return layer, dev_score(probe, *scored_on)

    pool = ThreadPoolExecutor(min(store.threads, MOST_AT_ONCE))
    # Each thread puts back the settings that it found, so they must be these already.
    with (
        single_threaded(),
        tensor_cores(False),
        progress("Trying each layer", len(layers), "layers") as bar,
    ):
        try:
            for found in pool.map(tried, layers):
                yield found
                bar.update()
        finally:
            pool.shutdown(cancel_futures=True)


def _drawn(sentences: Sequence[Sentence], words: int) -> list[Sentence]:
    """By hash, which draws from every part of a file, and alike on every machine."""
    drawn = []
    for sentence in sorted(sentences, key=lambda each: each.key):
        if words <= 0:
            break
        drawn.append(sentence)
        words -= len(sentence.words)
    return drawn
