"""A model over its training: revisions and checkpoint folders."""

import json

import numpy as np
import pandas as pd
import pytest
import torch
import transformers
from support import jobs_in

from treeprobe._internal.design.contrasts import Contrast
from treeprobe._internal.design.plans import AnalysisPlan
from treeprobe._internal.errors import TreeprobeError
from treeprobe._internal.measures.distance.analysis import DistanceAnalysis
from treeprobe._internal.measures.distance.planning import distance_of
from treeprobe._internal.project.project import Project
from treeprobe._internal.project.stage_settings import outline_of

STEPS = "checkpoint-0", "checkpoint-20", "checkpoint-100"


def planned(tmp_path, monkeypatch, probes, **config):
    monkeypatch.chdir(tmp_path)
    for run in ("run", "other"):
        for step in STEPS:
            transformers.LlamaConfig(num_hidden_layers=4).save_pretrained(tmp_path / run / step)
    (tmp_path / "s").mkdir()
    (tmp_path / "s/study.yaml").write_text(json.dumps({"extends": "agreement", "probes": probes}))
    return Project({"studies": ["s"], "models": {"mine": "./run/checkpoint-100"}} | config)


def test_revisions_keep_the_models_settings_and_the_last_comes_first(tmp_path, monkeypatch):
    choice = {"model": "pythia-70m", "layers": 3, "revisions": ["step0", "step1000", "refs/pr/1"]}
    project = planned(tmp_path, monkeypatch, choice)
    names = outline_of(project.study("s")).checkpoints
    assert [
        probe.model for probe in distance_of(project.study("s")).probes.by_name.values()
    ] == names[::-1]
    encodings = [project.model(name).encoding for name in names]
    assert [each.revision for each in encodings] == choice["revisions"]
    assert all(each.start_token and each.model == "EleutherAI/pythia-70m" for each in encodings)


def test_a_pattern_goes_by_number_and_a_study_cannot_trust_a_folder(tmp_path, monkeypatch):
    trusted = {"mine": {"source": "./run/checkpoint-100", "trust_remote_code": True}}
    choice = {"model": "mine", "layers": 1, "checkpoints": "run/checkpoint-*"}
    project = planned(tmp_path, monkeypatch, choice, models=trusted)
    names = outline_of(project.study("s")).checkpoints
    assert names == [f"mine@{step}" for step in STEPS]
    assert not any(project.model(name).config.trust_remote_code for name in names)


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"checkpoints": "run/step-*"}, r"probes\[1\]: 'checkpoints' has run/step-\*, and no such"),
        ({"checkpoints": "*/checkpoint-0"}, "are both the checkpoint 'checkpoint-0'"),
        ({"checkpoints": "run"}, "must hold its config.json"),
        ({"revisions": "step0"}, "mine is not on the hub"),
        ({"revisions": "a", "checkpoints": "run/*"}, "not both"),
    ],
)
def test_a_faulty_list_is_named(tmp_path, monkeypatch, keys, cause):
    with pytest.raises(TreeprobeError, match=cause):
        planned(tmp_path, monkeypatch, {"model": "mine", "layers": 1} | keys)


@pytest.mark.parametrize(("other", "verdict"), [("m@early", "supported"), ("n", "undecided")])
def test_an_earlier_checkpoint_undoes_no_verdict(other, verdict):
    draw = np.random.default_rng(0)
    rows = [
        (model, model, "p", condition, item, sign * (condition == "A") + draw.normal(0, 0.1))
        for model, sign in (("m@late", 1), (other, -1))
        for condition in "AB"
        for item in range(12)
    ]
    table = pd.DataFrame(rows, columns="probe model pair condition item squared_distance".split())
    plan = AnalysisPlan(
        conditions=["A", "B"], hypotheses=[Contrast("A", "B", 1, "p")], filter=False,
        units=["item"], formula="squared_distance ~ condition",
    )  # fmt: skip
    assert (
        DistanceAnalysis.of_table(table, plan, {}).verdicts().analyses[0].claims[0].verdict
        == verdict
    )


@pytest.mark.thorough
@pytest.mark.slow
def test_a_study_and_a_sweep_get_their_curves(project, hub_model):
    """The checkpoints go from all zeros, which know no word, to bert-tiny itself."""
    folder = hub_model("bert-tiny")[0]
    for step, share in ((STEPS[0], 0), (STEPS[2], 1)):
        model = transformers.AutoModel.from_pretrained(folder)
        model.embeddings.word_embeddings.weight.data *= torch.tensor(share)
        model.save_pretrained(own := project.folder / "run" / step)
        transformers.AutoTokenizer.from_pretrained(folder).save_pretrained(own)
    before = project.table("distances")
    keys = {"checkpoints": "run/checkpoint-*", "layers": [1], "treebank": "toy"}
    project.study(probes={"model": "bert-tiny", "rank": 16} | keys)
    project.config(sweeps={"s": {"models": "bert-tiny", "ranks": 16} | keys})
    project.run("--cores", "2")

    results = project.folder / "results"
    curve = pd.read_csv(results / "studies/toy/tables/over_training.csv")
    assert list(curve["checkpoint"]) == [STEPS[0], STEPS[2]]
    means = before.groupby("condition")["squared_distance"].mean()
    expected = [np.nan, means["Behind"] - means["Near"]]  # the first has no variation to fit
    assert list(curve["estimate"]) == pytest.approx(expected, abs=1e-3, nan_ok=True)
    assert curve["verdict"][0] == "undecided"
    swept = pd.read_csv(results / "sweeps/s/tables/scores.csv").dropna(subset="model")
    assert list(swept["uuas"]) == pytest.approx(list(curve["uuas"]))
    assert curve["uuas"].is_monotonic_increasing
    for report in ("studies/toy", "sweeps/s"):
        assert "Over training" in (results / report / "report.html").read_text()
    assert jobs_in(project.run("--dry-run")) == set()
