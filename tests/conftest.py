import json
from uuid import uuid4

import pytest
import torch
import transformers
from support import Project

from treeprobe._internal.cli.main import main
from treeprobe._internal.models.fetch import download_model
from treeprobe._internal.project.config import load_config
from treeprobe._internal.project.models import Model

SIZE = {"hidden_size": 32, "num_hidden_layers": 3, "num_attention_heads": 4, "vocab_size": 30522}

torch.set_num_threads(1)  # its threads spin for each other when tests run side by side


@pytest.fixture(scope="session")
def hub_model():
    """The folder and encoding of a catalog model."""

    def fetch(name):
        model = Model.named(name, load_config({}))
        return download_model(model.config.source, model.config.revision), model.encoding

    return fetch


@pytest.fixture(autouse=True)
def cache(tmp_path_factory, monkeypatch):
    """An empty cache folder for `Prober.train`, in place of the user's."""
    folder = tmp_path_factory.getbasetemp() / f"cache-{uuid4().hex}"
    monkeypatch.setenv("TREEPROBE_CACHE", str(folder))
    return folder


@pytest.fixture
def saved(tmp_path, hub_model):
    """Saves a small model in which every weight, bias and norm is random."""

    def save(kind, head=transformers.AutoModel, **options):
        torch.manual_seed(0)
        options |= {} if kind == "gpt2" else {"intermediate_size": 48}
        model = head.from_config(transformers.AutoConfig.for_model(kind, **SIZE | options))
        for weight in model.parameters():
            weight.data += 0.15 * torch.randn_like(weight)
        model.save_pretrained(tmp_path)
        tokenizer = transformers.AutoTokenizer.from_pretrained(hub_model("bert-tiny")[0])
        tokenizer.save_pretrained(tmp_path)
        return tmp_path, model.base_model.eval()

    return save


@pytest.fixture(scope="session")
def finished(tmp_path_factory):
    """A small study on a real model, run once. Its path has a space and an accent."""
    project = Project.create(tmp_path_factory.mktemp("finished") / "mon étude")
    project.output = project.run("--cores", "2")
    return project


@pytest.fixture
def project(finished, tmp_path):
    """A copy of the finished project, to change."""
    return finished.copy(tmp_path / "ma copie é")


@pytest.fixture
def cli(capsys):
    """Runs `treeprobe`, and returns its output: parsed if JSON, the error if it must fail."""

    def run(*arguments, fails=False):
        status = main([str(argument) for argument in arguments])
        out, err = capsys.readouterr()
        assert bool(status) == fails, err
        return err if fails else json.loads(out) if "--json" in arguments else out

    return run
