"""Word vectors against plain transformers."""

import json
import shutil
from dataclasses import replace

import numpy as np
import pytest
import torch
import transformers
from safetensors.numpy import load_file

from treeprobe._internal.errors import DamagedFileError, TreeprobeError
from treeprobe._internal.inputs.markup import parse_sentence
from treeprobe._internal.language.sentences import Sentence
from treeprobe._internal.models.embed import embed_corpus
from treeprobe._internal.models.embedder import Embedder
from treeprobe._internal.models.vectors import VectorFile

CPU = torch.device("cpu")
TEXTS = [
    "What did the brilliant teacher's friend watch him eat?",
    "Unbelievably, the naïve chef outmanoeuvred 1,000 critics.",
    "Dogs bark.",
    "Cats purr.",
]
SENTENCES = [parse_sentence(text, f"line {n}") for n, text in enumerate(TEXTS, 1)]
LARGER = [
    "bert-base-cased", "bert-base-multilingual-cased", "roberta-base", "xlm-roberta-base",
    "modernbert-base", "gpt2", "smollm2-135m", "pythia-70m",
]  # fmt: skip
MODELS = ["bert-tiny", *(pytest.param(name, marks=pytest.mark.slow) for name in LARGER)]


@pytest.fixture(scope="module")
def tiny(hub_model):
    return hub_model("bert-tiny")


def embed(tmp_path, model, layers=(1,), sentences=SENTENCES, changes=None, **options):
    paths = {layer: tmp_path / f"{layer}.safetensors" for layer in layers}
    embed_corpus(sentences, paths, model[0], replace(model[1], **changes or {}), **options)
    return [VectorFile(path).read() for path in paths.values()]


def plain(folder, pool=lambda states: states.mean(0), token_type=0, start_token=False):
    """(layers, words, width): one running text at a time, through the whole model."""
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    model = transformers.AutoModel.from_pretrained(folder, dtype=torch.float32)
    words = []
    for sentence in SENTENCES:
        text = tokenizer.bos_token + sentence.text if start_token else sentence.text
        encoded = tokenizer(text, return_tensors="pt")
        if token_type:
            encoded["token_type_ids"] += token_type
        with torch.no_grad():
            states = torch.cat(model(**encoded, output_hidden_states=True).hidden_states)
        # A word's pieces are those that it adds to the text before it.
        done = int(encoded["input_ids"][0, 0] in tokenizer.all_special_ids)
        start = done
        for count in range(1, len(sentence.words) + 1):
            prefix = replace(sentence, words=sentence.words[:count], spaced=sentence.spaced[:count])
            end = start + len(tokenizer.tokenize(prefix.text))
            words.append(pool(states[:, done:end].transpose(0, 1)))
            done = end
    return torch.stack(words, dim=1).numpy()


@pytest.mark.parametrize("name", MODELS)
def test_every_layer_equals_hidden_states(tmp_path, hub_model, name):
    model = hub_model(name)
    expected = plain(model[0], start_token=model[1].start_token)
    last = len(expected) - 1
    for layers in (range(last), [last]):  # stopping early, and the final norm
        for layer, found in zip(layers, embed(tmp_path, model, layers, threads=2), strict=True):
            scale = max(1, np.abs(expected[layer]).max() / 10)
            if name == "pythia-70m" and layer >= 4:
                scale *= 50  # from here on, it magnifies float32's rounding, in transformers too
            assert np.abs(found - expected[layer]).max() < 1e-4 * scale, layer


@pytest.mark.parametrize("name", MODELS)
def test_no_vector_shifts_onto_another_word(hub_model, name):
    embedder = Embedder(*hub_model(name), CPU)
    assert embedder.network.stops_early
    words = ["i", "do", "n't", "like", "new york", "[sep]", "?"]
    spaced = [False, True, False, True, True, True, False]
    [pieces] = embedder.split([Sentence(words, spaced, [False] * 7)])
    for word, start, count in zip(words, pieces.starts, pieces.counts, strict=True):
        decoded = embedder.network.tokenizer.decode(pieces.ids[start : start + count])
        assert decoded.replace(" ", "") == word.replace(" ", "")

    invisible = parse_sentence("a \u200d b", "line 9")
    if "bert-" in name.replace("modernbert", "") or "xlm" in name:
        with pytest.raises(TreeprobeError, match=r"line 9: the tokenizer drops word 2, '\\u200d'"):
            embedder.split([invisible])
    else:  # byte-level tokenizers keep it
        assert all(embedder.split([invisible])[0].counts)


@pytest.mark.parametrize(
    ("changes", "options"),
    [
        ({"pooling": "first"}, {"pool": lambda states: states[0]}),
        ({"pooling": "last"}, {"pool": lambda states: states[-1]}),
        ({"token_type": 1}, {"token_type": 1}),
    ],
)
def test_conventions(tmp_path, tiny, changes, options):
    [found] = embed(tmp_path, tiny, changes=changes)
    assert np.allclose(found, plain(tiny[0], **options)[1], atol=1e-4)


def test_wordpiece_only_does_not_split_at_punctuation(tiny):
    embedder = Embedder(tiny[0], replace(tiny[1], tokenization="wordpiece"), CPU)
    [pieces] = embedder.split([Sentence(["eat?"], [False], [False])])
    tokens = embedder.network.tokenizer.convert_ids_to_tokens(pieces.ids)
    assert tokens == ["[CLS]", "eat", "##?", "[SEP]"]


def test_a_model_with_shared_blocks_falls_back_to_the_whole_pass(tmp_path, tiny):
    config = transformers.AlbertConfig(
        vocab_size=30522, hidden_size=32, num_hidden_layers=3, num_attention_heads=2,
        intermediate_size=32, embedding_size=16,
    )  # fmt: skip
    transformers.AlbertModel(config).save_pretrained(tmp_path)
    transformers.AutoTokenizer.from_pretrained(tiny[0]).save_pretrained(tmp_path)
    [found] = embed(tmp_path, (tmp_path, tiny[1]), [2])
    assert np.allclose(found, plain(tmp_path)[2], atol=1e-4)


def test_baselines(tmp_path, tiny):
    def of(variant, folder):
        return embed(tmp_path / folder, tiny, [0], SENTENCES[2:3], {"variant": variant})[0]

    base = of("pretrained", "base")
    assert np.allclose(
        of("decay0", "decay")[0], (4 * base[0] + 2 * base[1] + base[2]) / 7, atol=1e-5
    )
    for variant in ("proj0", "untrained"):
        assert np.array_equal(found := of(variant, f"{variant}1"), of(variant, f"{variant}2"))
        assert found.shape == base.shape
        assert not np.allclose(found, base, atol=0.1)


def test_the_thread_count_changes_no_bit(tmp_path, tiny):
    one, two = (embed(tmp_path / str(n), tiny, threads=n)[0] for n in (1, 2))
    assert np.array_equal(one, two)


def test_only_new_sentences_pass_through_the_model(tmp_path, tiny):
    embed(tmp_path, tiny, sentences=SENTENCES[:0:-1])
    assert embed_corpus(SENTENCES, {1: tmp_path / "1.safetensors"}, *tiny) == 1
    assert np.allclose(VectorFile(tmp_path / "1.safetensors").read(), plain(tiny[0])[1], atol=1e-4)


def test_files_are_ordinary_safetensors_and_may_be_float16(tmp_path, tiny):
    [found] = embed(tmp_path, tiny, storage="float16")
    stored = load_file(tmp_path / "1.safetensors")["vectors"]
    assert stored.dtype == np.float16
    assert np.array_equal(stored, found)
    assert np.allclose(found, plain(tiny[0])[1], rtol=1e-3, atol=1e-4)

    path = tmp_path / "1.safetensors"
    path.write_bytes(path.read_bytes()[:-10])
    with pytest.raises(DamagedFileError):
        VectorFile(path)


def test_running_out_of_gpu_memory_shrinks_the_batch(tmp_path, tiny, monkeypatch):
    many = [parse_sentence(f"Dogs bark {n} times.") for n in range(20)]
    [expected] = embed(tmp_path / "roomy", tiny, sentences=many)
    whole, sizes = Embedder.embed_batch, []

    def cramped(self, batch, layers):
        sizes.append(len(batch))
        if len(batch) > 6:
            raise torch.OutOfMemoryError
        return whole(self, batch, layers)

    monkeypatch.setattr(Embedder, "embed_batch", cramped)
    assert np.allclose(embed(tmp_path / "cramped", tiny, sentences=many)[0], expected, atol=1e-5)
    assert sizes == [20, 10, 5, 5, 5, 5]


def test_limits_are_named_and_leave_no_file(tmp_path, tiny):
    with pytest.raises(TreeprobeError, match="has no layer 3: its layers are 0 to 2"):
        embed(tmp_path, tiny, [3])
    with pytest.raises(TreeprobeError, match=r"row 4: .* has 602 pieces.* at most 512"):
        embed(tmp_path, tiny, sentences=[parse_sentence("word " * 600, "row 4")])
    assert not list(tmp_path.iterdir())


def test_a_models_own_code_does_not_run_unless_asked_for(tmp_path, tiny):
    shutil.copytree(tiny[0], folder := tmp_path / "model")
    remote = {"model_type": "custom", "auto_map": {"AutoConfig": "own.Config"}}
    (folder / "config.json").write_text(json.dumps(remote))
    (folder / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    with pytest.raises(TreeprobeError, match="trust_remote_code: true"):
        embed(tmp_path, (folder, tiny[1]))
    assert not (tmp_path / "ran").exists()
