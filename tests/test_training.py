import numpy as np
import pytest
import torch
from planted import RECIPE, WIDTH, planted

from treeprobe._internal.design.objectives import Recipe
from treeprobe._internal.errors import TreeprobeError
from treeprobe._internal.language.dependency_trees import tree_depths, tree_distances
from treeprobe._internal.probes.evaluation import score_probes
from treeprobe._internal.probes.examples import Examples
from treeprobe._internal.probes.training import Descent, train_probe


@pytest.mark.parametrize(
    ("task", "by_sentence"), [("distance", True), ("distance", False), ("depth", True)]
)
def test_loss_and_gradient_equal_autograd_on_all_pair_differences(
    tmp_path, monkeypatch, task, by_sentence
):
    monkeypatch.setattr("treeprobe._internal.probes.examples._numpy_is_faster", lambda: by_sentence)
    sentences, file = planted(tmp_path / "v", 30, 0)
    projection = (0.3 * torch.randn(WIDTH, 8, generator=torch.manual_seed(0))).requires_grad_()
    batch = np.array([17, 3, 8, 21, 4, 29, 0])
    expected = 0
    for index in batch:
        points = torch.from_numpy(file.read(index, index + 1)) @ projection
        if task == "distance":
            predicted, gold = (points[:, None] - points).square().sum(-1), tree_distances
        else:
            predicted, gold = points.square().sum(-1), tree_depths
        expected += (predicted - torch.from_numpy(gold(sentences[index].heads))).abs().mean() / len(
            batch
        )
    expected.backward()

    gradient = torch.empty(WIDTH, 8)
    examples = Examples(sentences, file.read(), task, torch.device("cpu"))
    examples.by_sentence = by_sentence  # False is a GPU's way
    assert examples.loss(batch, projection.detach(), gradient) == pytest.approx(
        expected.item(), 1e-5
    )
    assert torch.allclose(gradient, projection.grad, atol=1e-5)


@pytest.mark.parametrize("outlier", [0, 3000])
def test_training_finds_planted_trees_whatever_the_activations(tmp_path, outlier):
    train, dev = planted(tmp_path / "t", 400, 0, outlier), planted(tmp_path / "d", 60, 1, outlier)
    probes = [train_probe(train, dev, task, 16, 0, RECIPE) for task in ("distance", "depth")]
    scores = score_probes(probes, *dev).plain()
    assert min(scores["uuas"], scores["root_accuracy"], scores["uas"]) > 0.95
    assert probes[0].provenance["recipe"]["whiten"] == bool(outlier)


def test_training_is_seeded_and_follows_its_schedule(tmp_path):
    train, dev = planted(tmp_path / "t", 100, 0), planted(tmp_path / "d", 20, 1)
    first, again, other = (train_probe(train, dev, "distance", 4, s, RECIPE) for s in (0, 0, 1))
    assert np.array_equal(first.projection, again.projection)
    assert not np.allclose(first.projection, other.projection)

    curve = first.provenance["loss_curve"]
    losses = [epoch["dev_loss"] for epoch in curve]
    stalled = next(i for i in range(1, len(losses)) if losses[i] >= losses[i - 1])
    assert [e["learning_rate"] for e in curve[stalled : stalled + 2]] == pytest.approx(
        [0.02, 0.002]
    )
    examples = Examples(dev[0], dev[1].read(), "distance", torch.device("cpu"))
    kept = examples.loss(np.arange(20), torch.from_numpy(first.projection), None)
    assert kept == pytest.approx(min(losses), abs=2e-4)


def test_steps_and_rates_equal_torchs_optimizer_and_scheduler(tmp_path):
    sentences, file = planted(tmp_path / "v", 20, 0)
    examples = Examples(sentences, file.read(), "distance", torch.device("cpu"))
    theirs = 0.1 * torch.randn(WIDTH, 4, generator=torch.manual_seed(0))
    descent, theirs.grad = Descent(theirs.clone(), RECIPE), torch.zeros_like(theirs)
    optimizer = torch.optim.Adam([theirs], lr=RECIPE.learning_rate)
    schedule = torch.optim.lr_scheduler.ReduceLROnPlateau(optimizer, factor=0.1, patience=0)
    for dev_loss in (3, 2, 1.99999, 1, *[4] * 9):
        descent.epoch(examples, np.arange(20))
        descent.slow_down_unless_better(dev_loss)
        examples.loss(np.arange(20), theirs, theirs.grad)
        optimizer.step()
        schedule.step(dev_loss)
        assert descent.rate == optimizer.param_groups[0]["lr"]
    assert torch.allclose(descent.projection, theirs, atol=1e-6)


def test_a_probe_is_refused_on_other_vectors(tmp_path):
    train = planted(tmp_path / "t", 20, 0)
    probe = train_probe(train, train, "distance", 4, 0, Recipe(epochs=1))
    with pytest.raises(TreeprobeError, match="layer is 0 for the probe and 5 for the vectors"):
        score_probes([probe], *planted(tmp_path / "d", 20, 0, layer=5)).plain()
    with pytest.raises(TreeprobeError, match="computed from other sentences"):
        score_probes([probe], train[0][::-1], train[1]).plain()
