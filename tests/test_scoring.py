"""Trees and metrics against SciPy and brute force."""

from collections import defaultdict
from itertools import combinations

import numpy as np
import pytest
from scipy import stats
from scipy.sparse import csgraph
from scipy.stats import spearmanr
from support import random_heads, shared_treebank

from treeprobe._internal.controls.rotations import rotated_distances
from treeprobe._internal.inputs.treebank import read_treebank
from treeprobe._internal.language import dependency_trees as trees
from treeprobe._internal.language.sentences import Sentence
from treeprobe._internal.models.vectors import HeldVectors, VectorFile, create_vectors
from treeprobe._internal.probes import metrics
from treeprobe._internal.probes.evaluation import score_chain
from treeprobe._internal.probes.predictions import predict_corpus
from treeprobe._internal.probes.probe import Probe
from treeprobe._internal.storage.encoding import Encoding


def kruskal(distances, punctuation):
    words = [word for word, is_mark in enumerate(punctuation) if not is_mark]
    component, edges = {word: word for word in words}, []
    for a, b in sorted(combinations(words, 2), key=lambda pair: distances[pair]):
        if (old := component[a]) != component[b]:
            component = {w: component[b] if c == old else c for w, c in component.items()}
            edges.append((a, b))
    return sorted(edges)


@pytest.fixture
def corpus():
    """Random trees, with predictions rounded so that many distances tie."""
    draw = np.random.default_rng(0)
    sentences, distances, depths = [], [], []
    for size in [*draw.integers(1, 14, 120), 55]:
        heads, marks = random_heads(draw, size), (draw.random(size) < 0.2).tolist()
        sentences.append(Sentence(["w"] * size, [True] * size, marks, "", heads, ["dep"] * size))
        noise = draw.random((size, size)) * (1 - np.eye(size))
        distances.append(np.round(trees.tree_distances(heads) + 1.5 * (noise + noise.T)))
        depths.append(trees.tree_depths(heads) + draw.normal(size=size))
    return sentences, distances, depths


def test_tree_distances_are_shortest_paths(corpus):
    for sentence in corpus[0]:
        heads = sentence.heads
        links = np.array([[head == word for word in range(len(heads))] for head in heads])
        expected = csgraph.shortest_path(links, directed=False)
        assert np.array_equal(trees.tree_distances(heads), expected)
        assert np.array_equal(trees.tree_depths(heads), expected[heads.index(-1)])
        assert trees.path_length(heads, 0, len(heads) - 1) == expected[0, -1]


def test_gold_distances_and_depths_give_back_the_directed_tree(corpus):
    for heads in (sentence.heads for sentence in corpus[0]):
        gold = trees.tree_distances(heads), trees.tree_depths(heads)
        assert trees.directed_heads(*gold, [False] * len(heads)) == heads


def test_spanning_trees_break_ties_as_kruskal_does(corpus):
    for sentence, distances, _ in zip(*corpus, strict=True):
        marks = sentence.punctuation
        assert trees.spanning_edges(distances, marks) == kruskal(distances, marks)


def test_metrics_equal_their_plain_definitions(corpus):
    found = total = roots = 0
    by_word, by_sentence = defaultdict(list), defaultdict(list)
    for sentence, distances, depths in zip(*corpus, strict=True):
        gold, marks = trees.tree_distances(sentence.heads), sentence.punctuation
        found += len(set(kruskal(gold, marks)) & set(kruskal(distances, marks)))
        total += len(kruskal(gold, marks))
        candidates = [word for word, is_mark in enumerate(marks) if not is_mark] or [0]
        roots += sentence.heads[min(candidates, key=lambda word: depths[word])] == -1
        if 5 <= len(marks) <= 50:
            by_word[len(marks)] += [
                spearmanr(*rows)[0] for rows in zip(gold, distances, strict=True)
            ]
            by_sentence[len(marks)].append(spearmanr(trees.tree_depths(sentence.heads), depths)[0])

    scores = metrics.distance_metrics(corpus[1], corpus[0]) | metrics.depth_metrics(
        corpus[2], corpus[0]
    )
    assert scores["uuas"] == found / total
    assert scores["root_accuracy"] == roots / len(corpus[0])
    for name, values in (("distance_spearman", by_word), ("depth_spearman", by_sentence)):
        assert scores[name] == pytest.approx(np.mean([np.mean(v) for v in values.values()]))
    for kind in ("relation", "length"):
        assert np.sum(list(scores[f"recall_by_{kind}"].values()), axis=0).tolist() == [found, total]


def test_a_probe_measures_squared_lengths():
    draw = np.random.default_rng(0)
    vectors, projection = (draw.normal(size=s).astype(np.float32) for s in [(7, 12), (12, 5)])
    distance, depth = (
        Probe(projection, task, Encoding("m", "r")) for task in ("distance", "depth")
    )
    differences = (vectors[:, None] - vectors) @ projection
    assert np.allclose(distance.predict(vectors), (differences**2).sum(-1), rtol=1e-5)
    assert np.allclose(depth.predict(vectors), ((vectors @ projection) ** 2).sum(-1), rtol=1e-5)


def test_linear_baseline_finds_the_edges_that_the_original_code_finds():
    scores = score_chain(read_treebank(shared_treebank("en_ewt-ud-dev"))).plain()
    assert scores["edges"] == [8679, 20196]


@pytest.mark.parametrize("rank", [8, 600, 700])  # from 512, the probe is made triangular
@pytest.mark.parametrize("task", ["distance", "depth"])
def test_batched_predictions_equal_the_definition(tmp_path, rank, task):
    draw, encoding = np.random.default_rng(0), Encoding("toy", "1")
    sizes = [3] * 20 + [1, 5, 2, 2]
    sentences = [Sentence([str(i)] * n, [True] * n, [False] * n) for i, n in enumerate(sizes)]
    vectors = [draw.normal(size=(size, 700)).astype(np.float32) for size in sizes]
    pieces = np.ones(sum(sizes), np.int32)
    with create_vectors(tmp_path / "v", sentences, pieces, 700, encoding) as writer:
        for index, own in enumerate(vectors):
            writer.write(index, own)
    probe = Probe(draw.normal(size=(700, rank)).astype(np.float32), task, encoding)
    found = predict_corpus(probe, sentences, VectorFile(tmp_path / "v"))
    for own, predicted in zip(vectors, found, strict=True):
        points = own.astype(float) @ probe.projection
        spans = points[:, None] - points if task == "distance" else points
        assert np.allclose(predicted, (spans**2).sum(-1), rtol=1e-5)


def test_rotated_distances_are_distributed_as_those_of_independently_rotated_probes():
    draw, width, count = np.random.default_rng(0), 64, 30
    projection = (draw.normal(size=(width, 8)) * np.linspace(0.2, 2, 8)).astype(np.float32)
    sentences = [Sentence(["a", "b", "c"], [True] * 3, [False] * 3)] * count
    vectors = HeldVectors(sentences, np.ones(3 * count), width, Encoding("m"), "float32", {}, [])
    for index in range(count):
        vectors.write(index, draw.normal(size=(3, width)) * (1 + index / count))
    probe, rows = Probe(projection, "distance", Encoding("m")), [([0], [2])] * count
    ours = np.array(rotated_distances(probe, vectors, rows).to_pylist())
    differences = vectors.read()[::3] - vectors.read()[2::3]
    rotations = stats.ortho_group.rvs(width, 1000, random_state=0)
    theirs = np.square(differences @ rotations @ projection).sum(axis=-1).T
    contrast = np.repeat([1, -1], count // 2)
    assert stats.ks_2samp(contrast @ ours, contrast @ theirs).pvalue > 0.05
    assert ours.mean(axis=1) == pytest.approx(theirs.mean(axis=1), rel=0.2)
    fewer = HeldVectors(sentences[:5], np.ones(15), width, Encoding("m"), "float32", {}, [])
    for index in range(5):
        fewer.write(index, vectors.read(index, index + 1))
    again = rotated_distances(probe, fewer, rows[:5]).to_pylist()
    assert np.array(again) == pytest.approx(ours[:5], rel=1e-4)  # every condition has the same
