"""Vectors in which trees are planted, for training probes with no model."""

import numpy as np
from support import random_heads

from treeprobe._internal.design.objectives import Recipe
from treeprobe._internal.language.sentences import Sentence
from treeprobe._internal.models.vectors import VectorFile, create_vectors
from treeprobe._internal.storage.encoding import Encoding

WIDTH = 24
RECIPE = Recipe(epochs=30, learning_rate=0.02)


def planted(path, count, seed, outlier=0.0, layer=0):
    """Sentences whose vectors embed their trees exactly, beside noise, in a rotated space."""
    draw = np.random.default_rng(seed)
    rotation = np.linalg.qr(np.random.default_rng(9).normal(size=(WIDTH, WIDTH)))[0]
    sentences = [
        Sentence([str(i)] * n, [True] * n, [False] * n, "", random_heads(draw, n), ["dep"] * n)
        for i, n in enumerate(draw.integers(1, 10, count))
    ]
    pieces = np.ones(sum(len(s.words) for s in sentences), np.int32)
    with create_vectors(path, sentences, pieces, WIDTH, Encoding("toy", "1", layer)) as writer:
        for index, sentence in enumerate(sentences):
            vectors = draw.normal(size=(len(sentence.heads), WIDTH)) * (np.arange(WIDTH) >= 12)
            for word in range(len(vectors)):
                node = word
                while sentence.heads[node] >= 0:
                    vectors[word, node], node = 1, sentence.heads[node]
            vectors[0, -1] += outlier  # as GPT-2 has on the first word
            writer.write(index, vectors @ rotation)
    return sentences, VectorFile(path)
