"""Word surprisals against plain transformers, one sentence at a time."""

import math

import numpy as np
import pandas as pd
import pytest
import torch
import transformers
from small_models import small

import treeprobe
from treeprobe import TreeprobeError
from treeprobe._internal.inputs.markup import parse_sentence
from treeprobe._internal.models import surprisal

TEXTS = [
    "The chef left.",
    "The chef left the unremarkable kitchen, sadly.",
    "The chef left the kitchen",
    "The chefs' knives weren't sharp!",
    "What did the zebra-like naïf devour?",
    "The chef left.",
    "Go",
]


def by_word(text, tokenizer):
    """Each word's positions among the pieces."""
    encoded, sentence = (
        tokenizer(text, return_offsets_mapping=True, add_special_tokens=False),
        parse_sentence(text),
    )
    ends = np.cumsum([len(w) + gap for w, gap in zip(sentence.words, sentence.spaced, strict=True)])
    owners = np.searchsorted(ends, [end for _, end in encoded["offset_mapping"]])
    return encoded["input_ids"], [np.flatnonzero(owners == at) for at in range(len(ends))], sentence


@torch.no_grad()
def plain_causal(folder, boundaries, start_token):
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    model = transformers.AutoModelForCausalLM.from_pretrained(folder, dtype=torch.float32)
    ending = [n for piece, n in tokenizer.get_vocab().items() if piece[0] == "Ġ"] + [
        tokenizer.eos_token_id
    ]
    for text in TEXTS:
        ids, words, sentence = by_word(text, tokenizer)
        chances = (
            model(torch.tensor([[tokenizer.bos_token_id] * start_token + ids]))
            .logits[0]
            .double()
            .softmax(-1)
        )
        if not start_token:
            chances = torch.cat([torch.full_like(chances[:1], math.nan), chances])
        for own, before, after in zip(
            words, sentence.spaced, [*sentence.spaced[1:], True], strict=True
        ):
            chance = math.prod(chances[at, ids[at]] for at in own)
            if boundaries and after:
                chance *= chances[own[-1] + 1, ending].sum()
            if boundaries and before:
                chance /= chances[own[0], ending].sum()
            if boundaries and own[0] == 0:  # the text must begin with no space, or end at once
                chance /= 1 - chances[0, ending[:-1]].sum()
            yield -math.log2(chance)


@torch.no_grad()
def plain_masked(folder):
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    model = transformers.AutoModelForMaskedLM.from_pretrained(folder)
    for text in TEXTS:
        ids = torch.tensor(tokenizer(text)["input_ids"])
        for own in by_word(text, tokenizer)[1]:
            copies = ids.repeat(len(own), 1)
            for row, at in enumerate(own):
                copies[row, at + 1 : own[-1] + 2] = tokenizer.mask_token_id
            chances = model(copies).logits.softmax(-1)
            yield -sum(math.log2(chances[row, at + 1, ids[at + 1]]) for row, at in enumerate(own))


def assert_like_plain_causal(prober, folder, bits=0.01):
    for settings in [(True, True), (False, True), (True, False), (False, False)]:
        expected = list(plain_causal(folder, *settings))
        found = prober.surprisal(TEXTS, *settings)["surprisal"].tolist()
        assert found == pytest.approx(expected, abs=bits, nan_ok=True), settings


@pytest.mark.parametrize(
    ("kind", "options"),
    [
        ("gpt2", {}),
        pytest.param("llama", {}, marks=pytest.mark.slow),
        ("gemma2", {"final_logit_softcapping": 2.0, "head_dim": 8}),
        pytest.param("cohere", {"logit_scale": 0.3}, marks=pytest.mark.slow),
        ("opt", {"word_embed_proj_dim": 16, "ffn_dim": 48}),
        pytest.param("bloom", {}, marks=pytest.mark.slow),
    ],
)
def test_a_decoder_of_any_family_equals_transformers(
    tmp_path, hub_model, monkeypatch, kind, options
):
    monkeypatch.setattr(surprisal, "CPU_LOGITS", 300_000)  # several parts
    folder = small(
        tmp_path, hub_model("gpt2")[0], kind, transformers.AutoModelForCausalLM, **options
    )
    assert_like_plain_causal(treeprobe.Prober(folder), folder)


def test_a_masked_model_hides_the_rest_of_the_word(hub_model):
    found = treeprobe.Prober("bert-tiny").surprisal(TEXTS)
    assert found["surprisal"].tolist() == pytest.approx(
        list(plain_masked(hub_model("bert-tiny")[0])), abs=0.01
    )


@pytest.mark.slow
@pytest.mark.parametrize(
    "name", ["gpt2", "smollm2-135m", "pythia-70m", "roberta-base", "modernbert-base"]
)
def test_real_models_equal_transformers(hub_model, name):
    prober, folder = treeprobe.Prober(name), hub_model(name)[0]
    if "bert" in name:
        assert prober.surprisal(TEXTS)["surprisal"].tolist() == pytest.approx(
            list(plain_masked(folder)), abs=0.01
        )
    else:  # Pythia's later blocks magnify float32's rounding, in transformers too
        assert_like_plain_causal(prober, folder, 0.05 if name == "pythia-70m" else 0.01)


def test_the_table_has_a_row_for_each_word_with_its_region_and_the_callers_columns():
    given = pd.DataFrame(
        {"Sentence": ["[np: The dog] left.", "Go [to: on]"], "item": [7, 9]}, ["a", "b"]
    )
    prober = treeprobe.Prober("bert-tiny")
    found = prober.surprisal(given)
    assert found.index.tolist() == [*"aaaabb"]
    assert found["word"].tolist() == ["The", "dog", "left", ".", "Go", "on"]
    assert found["region"].fillna("").tolist() == ["np", "np", "", "", "", "to"]
    assert found[["sentence_id", "position", "item"]].iloc[-1].tolist() == [2, 1, 9]
    assert prober.surprisal([]).empty
    with pytest.raises(TreeprobeError, match="'word' is a column that treeprobe fills in"):
        prober.surprisal(given.assign(word=1))
    with pytest.raises(TreeprobeError, match="No distance probe ships for bert-tiny"):
        prober.parse(given)


def test_a_model_with_no_head_is_refused(saved):
    folder, _ = saved("bert")
    with pytest.raises(TreeprobeError, match="saved as a BertModel, which has no language-model"):
        treeprobe.Prober(folder).surprisal(TEXTS)
    config = folder / "config.json"
    config.write_text(config.read_text().replace("BertModel", "BertForMaskedLM"))
    with pytest.raises(TreeprobeError, match="its files lack the language-model head"):
        treeprobe.Prober(folder).surprisal(TEXTS)
