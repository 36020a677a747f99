"""The packed forward passes and the reduced precisions, against plain transformers."""

import numpy as np
import pytest
import torch
import transformers
from safetensors.torch import load_file, save_file

from treeprobe._internal.errors import TreeprobeError
from treeprobe._internal.inputs.markup import parse_sentence
from treeprobe._internal.models.embed import embed_corpus
from treeprobe._internal.models.network import Network
from treeprobe._internal.models.packing import PrefixPacking
from treeprobe._internal.models.vectors import VectorFile
from treeprobe._internal.storage.encoding import Encoding

CPU = torch.device("cpu")
ENCODING = Encoding("random", "")
needs_int8 = pytest.mark.skipif(
    torch.backends.cpu.get_cpu_capability() not in ("AVX2", "AVX512"), reason="needs AVX2"
)


def sentences(seed):
    """From three pieces only, so that many share a beginning, repeat or contain each other."""
    draw = np.random.default_rng(seed)
    return [draw.integers(5, 8, draw.integers(1, 9)).tolist() for _ in range(60)]


def largest_error(network, model, batch):
    with torch.no_grad():
        each = [model(torch.tensor([s]), output_hidden_states=True).hidden_states for s in batch]
    expected = torch.cat([torch.cat(states) for states in each], dim=1)
    found = torch.stack(list(network.states(batch, range(4)).values()))
    return float(((found - expected).norm(dim=-1) / expected.norm(dim=-1)).max())


@pytest.mark.parametrize(
    ("kind", "head"),
    [
        ("bert", "AutoModel"),
        ("roberta", "AutoModelForMaskedLM"),
        ("xlm-roberta", "AutoModel"),
        ("gpt2", "AutoModelForCausalLM"),
    ],
)
def test_packed_states_equal_one_sentence_at_a_time(saved, kind, head):
    folder, model = saved(kind, getattr(transformers, head))
    network = Network(folder, ENCODING, CPU)
    assert network.packed
    for batch in (sentences(0), sorted(sentences(1))):
        assert largest_error(network, model, batch) < 1e-5


@pytest.mark.parametrize(
    ("kind", "options"),
    [
        ("bert", {"hidden_act": "relu"}),
        ("bert", {"is_decoder": True}),
        ("gpt2", {"scale_attn_by_inverse_layer_idx": True}),
        ("bert", {"is_causal": True}),
        ("gpt2", {"is_causal": False}),
        ("roberta", {"a_setting_of_the_future": 1}),
        ("electra", {}),
    ],
)
def test_other_architectures_go_through_transformers(saved, kind, options):
    folder, model = saved(kind, **options)
    network = Network(folder, ENCODING, CPU)
    assert not network.packed
    assert network.stops_early
    assert largest_error(network, model, sentences(2)) < 1e-5
    with pytest.raises(TreeprobeError, match="int8' covers BERT"):
        Network(folder, ENCODING, CPU, precision="int8")


def test_robertas_padding_piece_in_a_sentence_takes_no_position(saved):
    folder, model = saved("roberta", pad_token_id=6)
    network = Network(folder, ENCODING, CPU)
    assert network.packed
    assert largest_error(network, model, sentences(5)) < 1e-5


def test_a_missing_weight_is_refused(saved):
    folder, _ = saved("bert")
    weights = {k: v.clone() for k, v in load_file(folder / "model.safetensors").items()}
    del weights["encoder.layer.2.output.dense.bias"]
    save_file(weights, folder / "model.safetensors")
    with pytest.raises(TreeprobeError, match=r"lack the weights encoder\.layer\.2"):
        Network(folder, ENCODING, CPU)


def test_each_distinct_beginning_is_one_row():
    batch = sorted(sentences(3))
    beginnings = {tuple(s[:end]) for s in batch for end in range(1, len(s) + 1)}
    assert len(PrefixPacking(batch, CPU).ids) == len(beginnings)


@pytest.mark.parametrize(
    ("kind", "precision"),
    [
        ("bert", "bf16"),
        ("gpt2", "bf16"),
        ("electra", "bf16"),
        pytest.param("bert", "int8", marks=needs_int8),
        pytest.param("gpt2", "int8", marks=needs_int8),
    ],
)
def test_reduced_precision_is_near_and_not_equal(saved, kind, precision):
    folder, model = saved(kind)
    network = Network(folder, ENCODING, CPU, precision=precision)
    assert 1e-4 < largest_error(network, model, sentences(4)) < 0.08


@needs_int8
def test_a_file_records_its_precision_and_lends_only_to_its_like(tmp_path, hub_model):
    corpus, paths = [parse_sentence("Dogs bark.")], {1: tmp_path / "vectors"}
    for precision, computed in (("int8", 1), ("int8", 0), ("float32", 1)):
        options = {"precision": precision, "device": "cpu"}
        assert embed_corpus(corpus, paths, *hub_model("bert-tiny"), **options) == computed
        assert VectorFile(paths[1]).precision == precision
    with pytest.raises(TreeprobeError, match="'precision: tf32' needs the device cuda"):
        embed_corpus(corpus, paths, *hub_model("bert-tiny"), precision="tf32", device="cpu")
