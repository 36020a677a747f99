"""The head loss, label probes and the control task."""

import re
from itertools import pairwise

import numpy as np
import pytest
import torch
from planted import RECIPE, WIDTH, planted
from support import random_heads

from treeprobe._internal.design.objectives import Objective
from treeprobe._internal.errors import TreeprobeError
from treeprobe._internal.language.constructions import fronted_wh_edges
from treeprobe._internal.language.control_task import with_control_trees
from treeprobe._internal.language.dependency_trees import tree_distances
from treeprobe._internal.language.labels import LabelScores
from treeprobe._internal.language.sentences import Sentence
from treeprobe._internal.probes.evaluation import dev_score, score_chain, score_probes
from treeprobe._internal.probes.examples import Examples
from treeprobe._internal.probes.metrics import attachment, recall_by_wh_depth
from treeprobe._internal.probes.training import train_probe
from treeprobe._internal.project import paths

CPU = torch.device("cpu")


def start(rank):
    return (0.3 * torch.randn(WIDTH, rank, generator=torch.manual_seed(0))).requires_grad_()


def assert_as_autograd(examples, projection, expected):
    expected.backward()
    gradient = torch.empty_like(projection.grad)
    loss = examples.loss(np.arange(len(examples.gold)), projection.detach(), gradient)
    assert loss == pytest.approx(expected.item(), 1e-5)
    assert torch.allclose(gradient, projection.grad, atol=2e-5)


@pytest.mark.parametrize("by_sentence", [True, False])
def test_the_head_loss_equals_autograd_on_a_word_by_word_version(tmp_path, by_sentence):
    sentences, file = planted(tmp_path / "v", 30, 0)
    projection, expected = start(8), 0
    for index, heads in enumerate(each.heads for each in sentences):
        points = torch.from_numpy(file.read(index, index + 1)) @ projection
        distances = (points[:, None] - points).square().sum(-1)
        expected += (distances - torch.from_numpy(tree_distances(heads))).abs().mean()
        for word, head in enumerate(heads):
            candidates = [at for at in range(len(heads)) if at != word and heads[at] != word]
            if head >= 0:
                logs = (-3 * distances[word, candidates]).log_softmax(0)
                expected -= 0.7 * logs[candidates.index(head)] / len(heads)
    examples = Examples(sentences, file.read(), "distance", CPU, head_weight=0.7)
    examples.by_sentence = by_sentence  # False is a GPU's way
    assert_as_autograd(examples, projection, expected / len(sentences))


def labelled(corpus):
    """By whether a word hangs from the root."""
    for sentence in corpus[0]:
        under_root = [sentence.heads[head] < 0 for head in sentence.heads]
        sentence.relations = ["nsubj:pass" if is_high else "det" for is_high in under_root]
    return corpus


def test_the_label_loss_is_torchs_cross_entropy(tmp_path):
    sentences, file = labelled(planted(tmp_path / "v", 30, 0))
    projection, known = start(2), ["det", "root"]  # the third label is one that train lacks
    gold = [
        1 if head < 0 else 0 if name == "det" else -100
        for each in sentences
        for head, name in zip(each.heads, each.relations, strict=True)
    ]
    logits = torch.from_numpy(file.read()) @ projection
    expected = torch.nn.functional.cross_entropy(logits, torch.tensor(gold), reduction="sum")
    examples = Examples(sentences, file.read(), "labels", CPU, relations=known)
    assert_as_autograd(examples, projection, expected / len(gold))


def test_a_treebank_with_no_labels_is_named(tmp_path):
    train = planted(tmp_path / "t", 20, 0)
    with pytest.raises(TreeprobeError, match=r"no labels to learn.* the relation 'dep'"):
        train_probe(train, train, "labels", 0, 0, RECIPE)


def test_a_label_probe_roots_and_labels_a_tree():
    logits = np.array([[3.0, 0, 4], [0, 1, 2], [0, 5, 9]])
    scores = LabelScores(["det", "obj", "root"], logits)
    chain = np.abs(np.arange(3.0)[:, None] - np.arange(3))
    assert scores.tree(chain, [False] * 3) == [1, 2, -1]
    assert scores.labels([1, 2, -1]) == ["det", "obj", "root"]
    assert scores.root([False, False, True]) == 0  # never punctuation


def test_attachment_scores_by_hand():
    words, marks = list("abcd."), [False] * 4 + [True]
    gold = Sentence(words, marks, marks, "", [1, -1, 1, 2, 1], "nsubj:pass ROOT obj det p".split())
    scores = attachment([[1, -1, 1, 1, 0]], ["nsubj root iobj det x".split()], [gold])
    assert scores == {"uas": 0.75, "label_accuracy": 0.75, "las": 0.5}


def test_control_trees_are_trees_that_follow_from_word_types_alone():
    draw, sentences = np.random.default_rng(0), []
    for size in draw.integers(1, 12, 300):
        words = list(map(str, draw.integers(0, 30, size)))
        marks = [int(word) < 4 for word in words]
        sentences.append(Sentence(words, marks, marks, "", random_heads(draw, size)))
    behaviours = {}
    for each in with_control_trees(sentences, 0):
        assert each.heads.count(-1) == 1
        assert tree_distances(each.heads).max() < len(each.words)  # and it ends: no cycle
        words = [at for at, is_mark in enumerate(each.punctuation) if not is_mark]
        for before, at in pairwise(words[1:-1]):
            kind = [words[0], words[-1], before].index(each.heads[at])
            assert behaviours.setdefault(each.words[at], kind) == kind
    assert set(behaviours.values()) == {0, 1, 2}
    assert with_control_trees(sentences, 0) != with_control_trees(sentences, 1)


def test_a_probes_own_dev_score_is_the_sweeps(tmp_path):
    train, dev = planted(tmp_path / "t", 60, 0), planted(tmp_path / "d", 40, 1)
    probe = train_probe(train, dev, "distance", 4, 0, RECIPE)
    score, scores = dev_score(probe, *dev), score_probes([probe], *dev)
    assert score.uuas == scores.uuas < 1
    assert score.chain_uuas == scores.chain_uuas == score_chain(dev[0]).uuas


def tree(text):
    """Model-written trees, each word as word/head/relation, with heads from 1."""
    words, heads, relations = zip(*(word.split("/") for word in text.split()), strict=True)
    wh = [at for at, word in enumerate(words) if word.startswith("wh")]
    no = [False] * len(words)
    return Sentence([*words], no, no, "", [int(h) - 1 for h in heads], [*relations], wh_words=wh)


@pytest.mark.parametrize(
    ("text", "edges"),
    [
        ("who/2/nsubj left/0/root", []),
        ("you/2/nsubj ate/0/root what/2/obj", []),
        ("what/4/obj did/4/aux you/4/nsubj eat/0/root", [(0, 3, 0)]),
        ("I/2/nsubj know/0/root what/5/obj you/5/nsubj ate/2/ccomp", [(2, 4, 0)]),
        ("who/5/nsubj do/4/aux you/4/nsubj think/0/root left/4/ccomp", [(0, 4, 1)]),
        ("which/2/det pie/6/obj you/4/nsubj saw/0/root try/4/xcomp eat/5/xcomp", [(1, 5, 2)]),
    ],
)
def test_fronted_wh_words_and_their_depth(text, edges):
    sentence = tree(text)
    assert list(fronted_wh_edges(sentence)) == edges
    chain = np.abs(np.arange(len(sentence.words))[:, None] - np.arange(len(sentence.words)))
    recall = recall_by_wh_depth([tree_distances(sentence.heads), chain], [sentence] * 2)
    assert recall == {str(depth): [1, 2] for _, _, depth in edges}


@pytest.mark.parametrize("weight", [0, 0.001, 0.25, 1, 2, 10, 1000])
@pytest.mark.parametrize("is_control", [False, True])
def test_an_objective_is_read_back_from_its_name(weight, is_control):
    objective = Objective("distance", weight, is_control)
    assert Objective.named(str(objective)) == objective
    assert re.fullmatch(paths.WILDCARDS["task"], f"{objective}+depth+labels")
