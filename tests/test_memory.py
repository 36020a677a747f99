"""Models that are too large for a device. GPUs are stood in for."""

import uuid
from types import SimpleNamespace

import pytest
import torch
import transformers
from filelock import Timeout

from treeprobe._internal.errors import TreeprobeError
from treeprobe._internal.inputs.markup import parse_sentence
from treeprobe._internal.models import checkpoint, devices
from treeprobe._internal.models.embed import embed_corpus
from treeprobe._internal.models.network import Network
from treeprobe._internal.models.random_models import toy_tokenizer
from treeprobe._internal.project.project import Project
from treeprobe._internal.storage.encoding import Encoding
from treeprobe._internal.workflow.costs import needs

CPU, ENCODING = torch.device("cpu"), Encoding("random", "", 2)


def exhaust(*_, **__):
    torch.empty(1 << 60, dtype=torch.uint8)


def exhaust_mps(*_, **__):
    raise RuntimeError("MPS backend out of memory (MPS allocated: 9.01 GB)")


@pytest.mark.parametrize("failing", [exhaust, exhaust_mps])
@pytest.mark.parametrize(
    ("owner", "name", "when"),
    [
        (transformers.PreTrainedModel, "from_pretrained", "as it loads"),
        (transformers.LlamaModel, "forward", "as it loads"),
        (Network, "states", "on a single sentence"),
    ],
)
def test_running_out_says_what_to_change(saved, monkeypatch, failing, owner, name, when):
    folder, _ = saved("llama")
    monkeypatch.setattr(owner, name, failing)
    corpus = [parse_sentence("Dogs bark."), parse_sentence("Cats purr.")]
    with pytest.raises(TreeprobeError, match=f"runs out of memory {when}.*'precision: bf16'"):
        embed_corpus(corpus, {2: folder / "vectors"}, folder, ENCODING, device="cpu")


def test_a_model_that_cannot_fit_is_refused_before_it_is_read(saved):
    folder, _ = saved("llama")
    transformers.LlamaConfig(hidden_size=1 << 18, intermediate_size=1 << 20).save_pretrained(folder)
    with pytest.raises(
        TreeprobeError, match=r"needs [\d,.]+ GB .* on this machine. Take a smaller"
    ):
        Network(folder, ENCODING, CPU, deepest=16)


def test_a_cluster_is_asked_for_the_layers_and_precision_in_use(tmp_path):
    transformers.LlamaConfig().save_pretrained(tmp_path)  # 6.7 billion weights

    def gigabytes(layer, precision):
        project = Project({"models": {"7b": str(tmp_path)}, "precision": precision})
        job = {"model": "7b", "corpus": "treebanks/ewt/dev", "layer": str(layer)}
        return needs(project, "embed", job)[0] / 1000

    assert 7.2 < gigabytes(16, "bf16") < 12
    assert 14.4 < gigabytes(16, "float32") < 20
    assert 26.5 < gigabytes(32, "float32") < 36


def test_a_model_too_large_for_one_gpu_holds_them_all(monkeypatch):
    gpus = [SimpleNamespace(uuid=uuid.uuid4().hex, total_memory=100) for _ in range(3)]
    monkeypatch.setattr(torch.cuda, "device_count", gpus.__len__)
    monkeypatch.setattr(torch.cuda, "get_device_properties", gpus.__getitem__)
    monkeypatch.setattr(devices, "_cuda_obstacle", lambda: "")
    monkeypatch.setattr(devices, "_kernel_obstacle", lambda device: "")
    monkeypatch.setattr(devices.time, "sleep", lambda _: (_ for _ in ()).throw(Timeout("waits")))
    with devices.claim_devices("auto", 50) as first, devices.claim_devices("auto", 50) as second:
        assert [each.index for each in first + second] == [0, 1]
    with devices.claim_devices("auto", 150) as claimed:
        assert [each.index for each in claimed] == [0, 1, 2]
        with pytest.raises(Timeout), devices.claim_devices("auto", 50):
            pass


def test_a_spread_model_gives_the_same_states(saved, monkeypatch, tmp_path):
    """accelerate deals the blocks to two GPUs. The disk then stands in for the second."""
    import accelerate

    folder, model = saved("llama", num_key_value_heads=2, vocab_size=200)
    toy_tokenizer().save_pretrained(folder)
    table, block = (
        4 * sum(w.numel() for w in part.parameters())
        for part in (model.embed_tokens, model.layers[0])
    )
    dispatch, dealt = accelerate.dispatch_model, {}

    def to_stand_ins(model, places):
        dealt.update(places)
        stand_ins = {name: ("cpu", "disk")[gpu] for name, gpu in places.items()}
        return dispatch(model, stand_ins, offload_dir=tmp_path / "offload")

    monkeypatch.setattr(accelerate, "dispatch_model", to_stand_ins)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 2)
    monkeypatch.setattr(checkpoint, "room_on", lambda _: dict.fromkeys((0, 1), table + 2 * block))
    network = Network(folder, ENCODING, CPU, deepest=3, more_devices=[CPU])
    assert set(dealt.values()) == {0, 1}
    assert network.shares_prefixes
    found = network.states([[5, 6, 7], [5, 6, 8]], [3])[3]
    expected = model(torch.tensor([[5, 6, 7], [5, 6, 8]])).last_hidden_state.flatten(0, 1)
    assert torch.allclose(found, expected, atol=1e-5)
