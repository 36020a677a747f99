"""The branches for CUDA, on a pretend GPU, against the same work on the CPU."""

import gc
import sys

import numpy as np
import pandas as pd
import pytest
import torch
import transformers
from pretend_gpu import pretend_gpu

from treeprobe import Prober
from treeprobe._internal.design.objectives import Recipe
from treeprobe._internal.errors import TreeprobeError
from treeprobe._internal.models import head
from treeprobe._internal.models.checkpoint import weight_bytes_in
from treeprobe._internal.models.embed import embed_corpus
from treeprobe._internal.models.network import Network
from treeprobe._internal.models.random_models import SMALL, random_sentences, toy_tokenizer
from treeprobe._internal.models.surprisal import claimed_reader
from treeprobe._internal.models.vectors import VectorFile
from treeprobe._internal.probes.training import train_probe
from treeprobe._internal.storage.encoding import Encoding

GPU, SENTENCES = torch.device("cuda", 0), random_sentences(24, range(5, 10))
# Packed; packed with shared beginnings; and in transformers: grouped, masked, and not shared.
KINDS = ("bert", "gpt2", "llama", "gemma2", "bloom")


def save(folder, kind, **shape):
    torch.manual_seed(0)
    shape = SMALL | {"vocab_size": 256} | shape
    shape |= {} if kind in ("gpt2", "bloom") else {"intermediate_size": 64}
    shape |= {"num_key_value_heads": 2, "head_dim": 16} if kind in ("llama", "gemma2") else {}
    is_masked = kind == "bert"
    auto = transformers.AutoModelForMaskedLM if is_masked else transformers.AutoModelForCausalLM
    auto.from_config(transformers.AutoConfig.for_model(kind, **shape)).save_pretrained(folder)
    toy_tokenizer().save_pretrained(folder)
    return Encoding("random", "", 2, start_token=None if is_masked else True)


def vectors(folder, encoding, device):
    embed_corpus(SENTENCES, {2: folder / device}, folder, encoding, device=device)
    return VectorFile(folder / device)


def bits(folder, encoding, device):
    with claimed_reader(folder, encoding, device, False, "float32") as reader:
        return np.concatenate([each.bits for each in reader.read(SENTENCES, True, True)])


@pytest.mark.parametrize("kind", KINDS)
def test_vectors_and_surprisal_equal_the_cpus(tmp_path, kind):
    encoding = save(tmp_path, kind)
    with pretend_gpu() as gpu:
        file = vectors(tmp_path, encoding, "auto")
        gpu.rows.clear()
        found = bits(tmp_path, encoding, "auto")
    assert file.made_with["device"] == "cuda"
    assert max(gpu.rows) > 100
    assert np.allclose(file.read(), vectors(tmp_path, encoding, "cpu").read(), atol=1e-4)
    assert np.allclose(found, bits(tmp_path, encoding, "cpu"), atol=1e-4)


def test_a_head_that_is_left_on_the_cpu_fails(tmp_path, monkeypatch):
    encoding = save(tmp_path, "gpt2")
    monkeypatch.setattr(head, "speed_up", lambda model: model.lm_head.to("cpu"))
    with pretend_gpu(), pytest.raises(RuntimeError, match="same device"):
        bits(tmp_path, encoding, "cuda")


def test_embedding_halves_its_batch_until_it_fits(tmp_path):
    encoding = save(tmp_path, "bert")
    with pretend_gpu(most_rows=50) as gpu:
        found = vectors(tmp_path, encoding, "cuda").read()
        assert 2 <= gpu.refusals <= 4
        gpu.most_rows = 3
        with pytest.raises(TreeprobeError, match="runs out of GPU memory on a single sentence"):
            vectors(tmp_path, encoding, "auto")
    assert np.allclose(found, vectors(tmp_path, encoding, "cpu").read(), atol=1e-4)


@pytest.mark.parametrize(
    ("task", "options"),
    [("distance", {"head_weight": 1}), ("depth", {"whiten": True}), ("labels", {})],
)
def test_a_probe_trains_as_on_the_cpu(tmp_path, task, options):
    sentences = random_sentences(24, range(5, 10))
    for each in sentences:
        each.relations = ["root", *("ab"[head % 2] for head in each.heads[1:])]
    embed_corpus(sentences, {2: tmp_path / "v"}, tmp_path, save(tmp_path, "bert"), device="cpu")
    split = sentences, VectorFile(tmp_path / "v")

    def losses(device):
        probe = train_probe(split, split, task, 8, 0, Recipe(epochs=3, **options), device)
        return [epoch["dev_loss"] for epoch in probe.provenance["loss_curve"]]

    with pretend_gpu() as gpu:
        found = losses("cuda")
    assert gpu.peak[0] > split[1].read().nbytes
    assert found == pytest.approx(losses("cpu"), rel=1e-3)


@pytest.mark.parametrize("kind", ["gpt2", "llama", "bloom"])
def test_the_memory_for_the_last_layer_does_not_grow_with_the_depth(tmp_path, kind):
    sentences, peaks = np.random.default_rng(0).integers(5, 200, (8, 12)).tolist(), []
    for depth in (2, 12):
        encoding = save(tmp_path, kind, num_hidden_layers=depth)
        with pretend_gpu() as gpu:
            network = Network(tmp_path, encoding, GPU)
            network.states(sentences[:1], [depth])  # a packed model reads its blocks now
            gc.collect(1)
            gpu.peak = list(held := gpu.used.copy())
            network.states(sentences, [depth])
        peaks.append(gpu.peak[0] - held[0])
    assert peaks[1] < peaks[0] + 8 * 12 * 64 * 4  # one more layer's states


@pytest.mark.parametrize("tied", [False, True])
def test_the_head_counts_in_placing_a_model(tmp_path, tied):
    encoding = save(tmp_path, "llama", vocab_size=4000, tie_word_embeddings=tied)
    with pretend_gpu() as gpu, claimed_reader(tmp_path, encoding, "cuda", False, "float32"):
        taken = gpu.used[0]
    assert weight_bytes_in(tmp_path, sys.maxsize, "float32") == pytest.approx(taken, rel=0.02)
    with pretend_gpu(memory=int(0.9 * taken)) as gpu:
        with pytest.raises(TreeprobeError, match=r"needs .* for its weights.* on 1 GPU"):
            bits(tmp_path, encoding, "cuda")
        assert gpu.peak[0] < 1000
        vectors(tmp_path, encoding, "cuda")


def test_a_model_that_fits_one_gpu_only_without_its_head_is_spread(tmp_path):
    encoding = save(tmp_path, "llama", num_hidden_layers=12, vocab_size=1000)
    memory = int(weight_bytes_in(tmp_path, 12, "float32") / 0.8)
    with (
        pretend_gpu(memory, count=2) as gpu,
        claimed_reader(tmp_path, encoding, "cuda", False, "float32") as reader,
    ):
        assert all(0.2 * memory < used < 0.85 * memory for used in gpu.used)
        gpu.memory *= 100  # here the batch is larger than the model
        found = np.concatenate([each.bits for each in reader.read(SENTENCES, True, True)])
    assert np.allclose(found, bits(tmp_path, encoding, "cpu"), atol=1e-4)


def test_check_gpu_passes_in_each_precision(cli):
    with pretend_gpu():
        output = cli("check-gpu", "--small")
    assert output.startswith("Pretend GPU")
    assert (output.count("  ok\n"), output.count("surprisal, bf16")) == (24, 3)


@pytest.mark.parametrize("kind", ["bert", "gpt2", "llama"])
def test_surprisal_halves_its_batch_until_it_fits(tmp_path, kind):
    encoding = save(tmp_path, kind)
    with pretend_gpu() as gpu, claimed_reader(tmp_path, encoding, "cuda", False, "float32") as own:
        gpu.most_rows = 50
        found = np.concatenate([each.bits for each in own.read(SENTENCES, True, True)])
        assert gpu.refusals
        gpu.most_rows = 6
        with pytest.raises(TreeprobeError, match="runs out of GPU memory on a single sentence"):
            own.read(SENTENCES, True, True)
    assert np.allclose(found, bits(tmp_path, encoding, "cpu"), atol=1e-4)


def test_surprisal_sizes_its_batches_to_the_free_memory(tmp_path):
    encoding, largest = save(tmp_path, "llama"), []
    for room in (2_000_000, 20_000_000):
        with pretend_gpu(weight_bytes_in(tmp_path, sys.maxsize, "float32") + room) as gpu:
            bits(tmp_path, encoding, "cuda")
        assert not gpu.refusals
        largest.append(max(gpu.rows))
    assert 2 * largest[0] < largest[1]


@pytest.mark.parametrize("kind", ["gpt2", "llama", pytest.param("bloom", marks=pytest.mark.slow)])
def test_patches_equal_the_cpus(tmp_path, kind):
    save(tmp_path, kind)
    texts = [
        "ba [a: de] fo [b: gi]",
        "ba ba [a: dedu] [b: gi]",
        "ko [a: la] [b: mu]",
        "[a: na] [b: mu]",
    ]
    stimuli = pd.DataFrame(
        {
            "item": [1, 1, 2, 2],
            "condition": [*"xyxy"],
            "sentence": texts,
            "next": ["pa", "rore"] * 2,
        }
    )
    options = {"part": ["whole", "direction"], "continuation": "next"}
    with pretend_gpu() as gpu:
        found = Prober(tmp_path).patch(stimuli, **options)
    expected = Prober(tmp_path, device="cpu").patch(stimuli, **options)
    assert gpu.rows and found.attrs["treeprobe patching"]["made_with"]["device"] == "cuda"
    assert np.allclose(found["effect"], expected["effect"], atol=1e-4) and found["effect"].any()
