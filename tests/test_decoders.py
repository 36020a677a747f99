"""Decoders: their start token, shared prefixes, and loading only the layers that are needed."""

import json
from copy import deepcopy
from dataclasses import replace

import numpy as np
import pytest
import torch
import transformers
from support import Project, shared_treebank
from tokenizers import Regex, Tokenizer, decoders, models, pre_tokenizers
from tokenizers.processors import TemplateProcessing

import treeprobe
from treeprobe._internal.api.probe_choice import choose, load_model
from treeprobe._internal.errors import TreeprobeError
from treeprobe._internal.inputs.markup import parse_sentence
from treeprobe._internal.inputs.treebank import read_treebank
from treeprobe._internal.models import prefix_sharing
from treeprobe._internal.models.checkpoint import Checkpoint
from treeprobe._internal.models.descriptions import (
    corrections,
    is_decoder,
    weight_bytes,
    why_no_head,
)
from treeprobe._internal.models.embed import embed_corpus
from treeprobe._internal.models.embedder import Embedder
from treeprobe._internal.models.network import Network
from treeprobe._internal.models.surprisal import SurprisalReader
from treeprobe._internal.models.vectors import VectorFile
from treeprobe._internal.probes.evaluation import dev_score
from treeprobe._internal.probes.probe import Probe
from treeprobe._internal.probes.training import train_probe
from treeprobe._internal.project.config import load_config
from treeprobe._internal.project.study import Study
from treeprobe._internal.storage.encoding import Encoding

CPU, ENCODING = torch.device("cpu"), Encoding("random", "")
GATED = {"intermediate_size": 48, "num_key_value_heads": 2, "head_dim": 8}
# Each family's settings, and whether it can share prefixes.
FAMILIES = {
    **dict.fromkeys(("llama", "qwen2", "qwen3", "olmo", "olmo2", "gemma"), (GATED, True)),
    **dict.fromkeys(("mistral", "gemma3_text"), (GATED | {"sliding_window": 24}, True)),
    "gemma2": (GATED | {"sliding_window": 48}, True),
    "mixtral": (GATED, True),
    "gpt_neox": ({"intermediate_size": 48}, True),
    "gpt_neo": ({"attention_types": [[["global", "local"], 2]], "window_size": 48}, True),
    "bloom": ({}, False),  # ALiBi
    "falcon": ({"alibi": True}, False),
    "mamba": ({}, False),
}
SENTENCE = "[a: What] did she [b: eat]?"


@pytest.fixture(scope="module")
def tokenizer():
    """Byte-level, as most decoders' are, with no merges."""
    pieces = ["<|endoftext|>", *sorted(pre_tokenizers.ByteLevel.alphabet())]
    core = Tokenizer(models.BPE({piece: at for at, piece in enumerate(pieces)}, []))
    core.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    return transformers.PreTrainedTokenizerFast(tokenizer_object=core, eos_token=pieces[0])


def save(folder, tokenizer, kind="llama", seed=0, **settings):
    """As they are published: with a head, in shards."""
    torch.manual_seed(seed)
    size = {"hidden_size": 32, "num_hidden_layers": 4, "num_attention_heads": 4}
    size |= {"vocab_size": len(tokenizer), **FAMILIES[kind][0], **settings}
    config = transformers.AutoConfig.for_model(kind, **size)
    model = transformers.AutoModelForCausalLM.from_config(config)
    for weight in model.parameters():
        weight.data += 0.15 * torch.randn_like(weight)
    model.save_pretrained(folder, max_shard_size="50kB")
    tokenizer.save_pretrained(folder)
    return model.base_model.eval()


def batch(seed, longest):
    """From three pieces only, so that many share a beginning, repeat or contain each other."""
    draw = np.random.default_rng(seed)
    return sorted(draw.integers(5, 8, draw.integers(1, longest)).tolist() for _ in range(30))


@torch.no_grad()
def largest_error(network, model, sentences, layer):
    each = [model(torch.tensor([s]), output_hidden_states=True).hidden_states for s in sentences]
    expected = torch.cat([states[layer][0] for states in each])
    found = network.states(sentences, [layer])[layer]
    return float(((found - expected).norm(dim=-1) / expected.norm(dim=-1)).max())


@pytest.mark.parametrize("kind", FAMILIES)
def test_a_family_equals_transformers_cut_or_whole(tmp_path, tokenizer, kind):
    model = save(tmp_path, tokenizer, kind)
    described = json.loads((tmp_path / "config.json").read_text())
    assert is_decoder(described)
    assert is_decoder(described | {"architectures": None})
    cut, whole = (Network(tmp_path, ENCODING, CPU, deepest=n) for n in (2, 4))
    assert cut.shares_prefixes == whole.shares_prefixes == FAMILIES[kind][1]
    assert cut.depth == whole.depth == 4
    assert cut.model.num_parameters() < whole.model.num_parameters() == model.num_parameters()
    assert largest_error(cut, model, batch(0, 20), 2) < 1e-5
    assert largest_error(whole, model, batch(1, 60)[:8], 4) < 1e-5  # past any sliding window


def test_gemma_2s_attention_is_capped_even_where_transformers_would_drop_the_cap(
    tmp_path, tokenizer, monkeypatch
):
    uncapped = save(tmp_path, tokenizer, "gemma2", attn_logit_softcapping=None)
    model = save(tmp_path, tokenizer, "gemma2", attn_logit_softcapping=0.2)
    model.set_attn_implementation("eager")
    monkeypatch.setattr(transformers.Gemma2PreTrainedModel, "_supports_sdpa", True)  # as in 5.17
    network = Network(tmp_path, ENCODING, CPU)
    assert network.shares_prefixes
    for sentences in (batch(0, 20), batch(1, 60)[:8]):  # shared, and too long for that
        assert largest_error(network, model, sentences, 4) < 1e-5
        assert largest_error(network, uncapped, sentences, 4) > 0.01


def test_only_models_that_were_embedded_wrongly_are_embedded_again():
    def found(kind, **settings):
        return corrections(transformers.AutoConfig.for_model(kind, **settings).to_dict())

    assert found("gemma2") == found("t5gemma") == ["capped-attention"]
    assert found("mistral3") == found("mistral", vocab_size=131072) == ["tekken-pattern"]
    assert not any(map(found, ("bert", "gpt2", "llama", "mistral", "gemma", "gemma3")))


QWEN_VL = {"rope_parameters": {"rope_type": "default", "mrope_section": [2, 1, 1]}}
QWEN_EYE = {"depth": 1, "hidden_size": 16, "num_heads": 2, "intermediate_size": 8}
PIXTRAL = {"num_hidden_layers": 1, "hidden_size": 16, "num_attention_heads": 2, "head_dim": 8}


@pytest.mark.parametrize(
    ("kind", "text", "vision"),
    [
        ("mistral3", {"model_type": "mistral"}, PIXTRAL | {"intermediate_size": 8}),
        ("qwen2_vl", QWEN_VL, {"depth": 1, "embed_dim": 16, "hidden_size": 32, "num_heads": 2}),
        ("qwen2_5_vl", QWEN_VL, QWEN_EYE | {"out_hidden_size": 32}),
        ("qwen3_vl", QWEN_VL, QWEN_EYE | {"out_hidden_size": 32, "deepstack_visual_indexes": []}),
    ],
)
@torch.no_grad()
def test_a_decoder_that_also_reads_pictures_gives_surprisal(
    tmp_path, tokenizer, kind, text, vision
):
    size = {"hidden_size": 32, "num_hidden_layers": 3, "num_attention_heads": 4, **GATED}
    text = deepcopy(text) | size | {"vocab_size": len(tokenizer), "max_position_embeddings": 500}
    torch.manual_seed(0)
    config = transformers.AutoConfig.for_model(kind, text_config=text, vision_config=dict(vision))
    model = transformers.AutoModelForImageTextToText.from_config(config).eval()
    for weight in model.parameters():
        weight += 0.15 * torch.randn_like(weight)
    model.save_pretrained(tmp_path)
    tokenizer.save_pretrained(tmp_path)
    described = json.loads((tmp_path / "config.json").read_text())
    assert is_decoder(described)
    assert not why_no_head(described)

    texts = ["The chef left.", "The chefs stayed.", "Go"]
    reader = SurprisalReader(tmp_path, replace(ENCODING, start_token=True), [CPU])
    assert reader.network.max_length == 500
    for own, found in zip(
        texts, reader.read([*map(parse_sentence, texts)], False, True), strict=True
    ):
        ids = torch.tensor([tokenizer.eos_token_id, *tokenizer(own)["input_ids"]])
        logs = model(input_ids=ids[None]).logits[0, :-1].log_softmax(-1)
        expected = -logs[range(len(logs)), ids[1:]].numpy() / np.log(2)
        assert np.allclose(found.bits, expected, atol=1e-4)


@pytest.mark.parametrize(
    ("kind", "size", "words"),
    [
        ("mistral", 131072, ["'The", "ĠMc", "Coy"]),
        ("mistral", 128256, ["'T", "he", "ĠMcCoy"]),  # another maker's tokenizer
        ("llama", 131072, ["'T", "he", "ĠMcCoy"]),
    ],
)
def test_only_mistrals_own_tokenizer_gets_its_pattern_mended(tmp_path, capsys, kind, size, words):
    core = Tokenizer(models.BPE({str(number): number for number in range(100_001)}, []))
    pattern = Regex(r"(?i:'s|'t)|[^\p{L}]?\p{L}+")  # like the wrong one, it knows contractions
    split, by_byte = pre_tokenizers.Split(pattern, "isolated"), pre_tokenizers.ByteLevel
    core.pre_tokenizer = pre_tokenizers.Sequence([split, by_byte(False, use_regex=False)])
    core.decoder = decoders.ByteLevel()
    core.save(str(tmp_path / "tokenizer.json"))
    (tmp_path / "tokenizer_config.json").write_text('{"tokenizer_class": "TokenizersBackend"}')
    config = {"model_type": kind, "vocab_size": size, "transformers_version": "4.43.0"}
    (tmp_path / "config.json").write_text(json.dumps(config))
    found = Checkpoint(tmp_path, ENCODING, False).tokenizer.backend_tokenizer.pre_tokenizer
    assert [word for word, _ in found.pre_tokenize_str("'The McCoy")] == words
    assert not capsys.readouterr().err


def test_a_tokenizers_warning_reaches_the_user(tmp_path, tokenizer, monkeypatch, capsys):
    save(tmp_path, tokenizer)
    load = transformers.AutoTokenizer.from_pretrained
    logger = transformers.tokenization_utils_tokenizers.logger
    monkeypatch.setattr(
        transformers.AutoTokenizer,
        "from_pretrained",
        lambda *arguments, **options: logger.warning("Odd.") or load(*arguments, **options),
    )
    Checkpoint(tmp_path, ENCODING, False)
    assert "Warning: transformers says of random's tokenizer: Odd.\n" in capsys.readouterr().err


def test_a_way_of_sharing_that_is_wrong_is_not_used(tmp_path, tokenizer, monkeypatch):
    model, attend = save(tmp_path, tokenizer), prefix_sharing.attend_in_groups
    monkeypatch.setattr(
        prefix_sharing, "attend_in_groups", lambda *a, **k: (1.01 * attend(*a, **k)[0], None)
    )
    network = Network(tmp_path, ENCODING, CPU)
    assert type(network.sharing) is prefix_sharing.Masked
    assert largest_error(network, model, batch(2, 20), 3) < 1e-5

    monkeypatch.setattr(prefix_sharing.PrefixPacking, "unpack", lambda *a: torch.ones(60, 32))
    network = Network(tmp_path, ENCODING, CPU)
    assert not network.shares_prefixes
    assert largest_error(network, model, batch(2, 20), 3) < 1e-5


def test_a_shared_beginning_passes_through_once(tmp_path, tokenizer):
    save(tmp_path, tokenizer)
    network, rows, sentences = Network(tmp_path, ENCODING, CPU), [], batch(3, 9)
    table = network.model.get_input_embeddings()
    table.register_forward_pre_hook(lambda _, ids: rows.append(ids[0].numel()))
    network.states(sentences, [2])
    assert rows == [len({tuple(s[:end]) for s in sentences for end in range(1, len(s) + 1)})]


def test_bf16_holds_the_weights_in_bf16(tmp_path, tokenizer):
    model = save(tmp_path, tokenizer)
    network = Network(tmp_path, ENCODING, CPU, precision="bf16", deepest=1)
    assert {weight.dtype for weight in network.model.parameters()} == {torch.bfloat16}
    assert network.shares_prefixes
    assert 1e-4 < largest_error(network, model, batch(4, 9), 1) < 0.08


@pytest.mark.parametrize(
    "kind", ["llama", "qwen2", "qwen3", "mistral", "mixtral", "gemma2", "olmo2", "gpt_neox"]
)
def test_the_estimate_of_a_published_shape_is_within_two_percent(kind):
    config = transformers.AutoConfig.for_model(kind)
    with torch.device("meta"):
        count = transformers.AutoModel.from_config(config).num_parameters()
    estimate = weight_bytes(config.to_dict(), config.num_hidden_layers, "bf16")
    assert estimate == pytest.approx(2 * count, rel=0.02)


@pytest.mark.parametrize("own", [False, True])
def test_the_start_token_is_read_once_whatever_the_tokenizer_does(tmp_path, tokenizer, own):
    tokenizer = deepcopy(tokenizer)
    if own:
        tokenizer.backend_tokenizer.post_processor = TemplateProcessing(
            single="<|endoftext|> $A", special_tokens=[("<|endoftext|>", 0)]
        )
    save(tmp_path, tokenizer)
    words = tokenizer("What did she eat?", add_special_tokens=False)["input_ids"]
    for setting, count in ((True, 1), (False, 0), (None, int(own))):
        embedder = Embedder(tmp_path, replace(ENCODING, start_token=setting), CPU)
        [found] = embedder.split([parse_sentence(SENTENCE)])
        assert found.ids == [tokenizer.eos_token_id] * count + words
        assert found.starts == [count + at for at in (0, 4, 8, 12, 16)]


def test_a_probe_with_no_start_token_gets_its_own_vectors(tmp_path, hub_model, capsys):
    folder, encoding = hub_model("pythia-70m")
    projection = np.random.default_rng(0).normal(0, 0.05, (512, 8)).astype(np.float32)
    model = transformers.AutoModel.from_pretrained(folder, dtype=torch.float32)
    ids = transformers.AutoTokenizer.from_pretrained(folder)("What did she eat?")["input_ids"]
    for setting, start, name in ((True, [0], "pythia-70m"), (None, [], "pythia-70m+asis")):
        probe = Probe(projection, "distance", replace(encoding, layer=2, start_token=setting))
        probe.save(file := tmp_path / "probe.safetensors")
        assert (b"start_token" in file.read_bytes()) == bool(setting)
        with torch.no_grad():
            states = model(torch.tensor([start + ids]), output_hidden_states=True).hidden_states
        expected = probe.predict(states[2][0, len(start) :].numpy())[0, 3]
        for given in (None, "pythia-70m"):
            [row] = treeprobe.Prober(given, file).measure([SENTENCE]).itertuples()
            assert (row.model, row.squared_distance) == (name, pytest.approx(expected, rel=1e-4))
            keys = {"conditions": ["A"], "pairs": {"p": {"words": ["a", "b"]}}}
            keys["probes"] = {"file": file.name} | ({"model": given} if given else {})
            (tmp_path / "study.yaml").write_text(json.dumps(keys))
            [own] = Study(tmp_path / "study.yaml", load_config({})).probes.values()
            assert own.model == name
        assert ("reads no start token" in capsys.readouterr().err) == (not setting)
    with pytest.raises(TreeprobeError, match="start_token is left to the tokenizer for the probe"):
        probe.encoding.require_same(replace(encoding, layer=2), "It", "them")


@pytest.mark.parametrize(
    ("model", "other", "warns"),
    [
        ("gpt2", "[a: What] did she [b: eat] today?", True),
        ("gpt2", "[a: What] did he [b: eat] today?", False),
        ("bert-tiny", "[a: What] did she [b: eat] today?", False),
    ],
)
def test_check_warns_of_what_a_decoder_cannot_see(tmp_path, cli, model, other, warns):
    study = Project(tmp_path)
    study.write("rows.csv", f"condition,sentence\nA,{SENTENCE}\nB,{other}\n")
    keys = {"stimuli": "rows.csv", "pairs": {"p": {"words": ["a", "b"]}}}
    keys |= {
        "probes": {"model": model, "layers": 1},
        "analysis": {"formula": "squared_distance ~ condition"},
    }
    study.write("study.yaml", json.dumps(keys))
    assert ("only after the last target: A and B" in cli("check", tmp_path)) == warns


@pytest.mark.slow
@pytest.mark.parametrize("name", ["gpt2", "smollm2-135m", "pythia-70m"])
def test_a_shipped_probe_parses_at_once_and_sees_the_first_word(name):
    prober = treeprobe.Prober(name)
    [parse] = prober.parse(["The old chef left the kitchen."])
    assert {(0, 2), (1, 2), (2, 3), (3, 5), (4, 5)} == set(map(tuple, parse.to_dict()["edges"]))
    sentences = [parse_sentence(f"{word} left.") for word in ("What", "She")]
    model = load_model(choice := choose(name, {}, None, {}), "cpu", "float32")
    layer = choice.distance.encoding.layer
    vectors = model.embed(sentences, model.split(sentences), [layer])[layer]
    first, second = (torch.from_numpy(vectors.read(at, at + 1)[0]) for at in (0, 1))
    assert torch.cosine_similarity(first, second, dim=0) < 0.95


@pytest.mark.thorough
@pytest.mark.slow
@pytest.mark.parametrize(("name", "layer"), [("gpt2", 6), ("smollm2-135m", 16)])
def test_500_sentences_beat_the_chain(tmp_path, hub_model, name, layer):
    sentences, splits = read_treebank(shared_treebank("en_ewt-ud-dev")), []
    for part in (sentences[:500], sentences[-200:]):
        path = tmp_path / str(len(part))
        embed_corpus(part, {layer: path}, *hub_model(name), device="cpu")
        splits.append((part, VectorFile(path)))
    score = dev_score(train_probe(*splits, "distance", 128, 0, device="cpu"), *splits[1])
    assert score.uuas > score.chain_uuas + 0.03


@pytest.mark.slow
def test_pythia_shares_prefixes_to_its_last_layer_though_it_magnifies_rounding(hub_model):
    assert Network(*hub_model("pythia-70m"), torch.device("cpu")).shares_prefixes
