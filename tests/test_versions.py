"""Costly results are reused while their version stays, so the numbers must stay with it.

If this fails and the change is meant, raise that version, and store the new outputs by running
this file: .venv/bin/python tests/test_versions.py
For a new case under the same version, delete its file in tests/data first.
"""

import json
import tempfile
from dataclasses import asdict, replace
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import torch
import transformers
from planted import planted
from support import ROOT, toy_treebank

from treeprobe import Prober
from treeprobe._internal.design.materials import Choosing
from treeprobe._internal.design.objectives import Recipe
from treeprobe._internal.inputs.markup import parse_sentence
from treeprobe._internal.inputs.treebank import read_treebank
from treeprobe._internal.inputs.treebank_selection import choose
from treeprobe._internal.language.sentences import corpus_hash
from treeprobe._internal.measures.patching import PATCHING_VERSION
from treeprobe._internal.measures.surprisal import SURPRISAL_VERSION
from treeprobe._internal.models import embedder
from treeprobe._internal.models.embed import embed_corpus
from treeprobe._internal.models.fetch import download_model
from treeprobe._internal.models.surprisal import claimed_reader
from treeprobe._internal.models.vectors import VectorFile
from treeprobe._internal.probes import head_loss, layer_search
from treeprobe._internal.probes.kinds import KINDS as KINDS_OF_PROBE
from treeprobe._internal.probes.training import train_probe
from treeprobe._internal.project.project import Project
from treeprobe._internal.storage.encoding import Encoding
from treeprobe._internal.storage.versions import (
    EMBEDDING_VERSION,
    SEARCH_VERSION,
    TRAINING_VERSION,
    TREEBANK_VERSION,
)

STORED = ROOT / f"tests/data/embedding-{EMBEDDING_VERSION}.npz"
TRAINED = ROOT / f"tests/data/training-{TRAINING_VERSION}.npz"
SEARCHED = ROOT / f"tests/data/search-{SEARCH_VERSION}.json"
SURPRISALS = ROOT / f"tests/data/surprisal-{SURPRISAL_VERSION}.npz"
PATCHES = ROOT / f"tests/data/patching-{PATCHING_VERSION}.npz"
TREES = ROOT / f"tests/data/treebank-{TREEBANK_VERSION}.json"
SENTENCES = [
    parse_sentence(text)
    for text in (
        "What did the unflappable chef's naïve friend expect to eat?",
        "What did the well-known Dr. Müller see, 3.5 days ago?",
        "A [SEP] 猫 barks.",
    )
]
KINDS = ("bert", "roberta", "gpt2", "llama")  # three packed paths, and transformers' own
CASES = {kind: (kind, {}, {}) for kind in KINDS} | {
    "layer 0": ("bert", {"layer": 0}, {}),
    "gpt2's last layer": ("gpt2", {"layer": 3}, {}),
    "first piece": ("bert", {"pooling": "first"}, {}),
    "last piece": ("gpt2", {"pooling": "last"}, {}),
    "original": ("bert", {"tokenization": "wordpiece", "token_type": 1}, {}),
    "untrained": ("bert", {"variant": "untrained"}, {}),
    "decay0": ("bert", {"variant": "decay0", "layer": 0}, {}),
    "proj0": ("bert", {"variant": "proj0", "layer": 0}, {}),
    "float16": ("bert", {}, {"storage": "float16"}),
    "int8": ("bert", {}, {"precision": "int8"}),
}
# Where rounding may fall the other way on another processor.
ALLOWED = {"float16": 2e-3, "int8": 2e-2}


def save_models(folder, kinds=KINDS, head=transformers.AutoModel):
    """Their weights come from NumPy's frozen generator, and are the same everywhere."""
    own = Project({}).model("bert-tiny").config
    tokenizer = transformers.AutoTokenizer.from_pretrained(download_model(own.source, own.revision))
    for kind in kinds:
        size = {"hidden_size": 8, "num_hidden_layers": 3, "num_attention_heads": 2}
        size |= {} if kind == "gpt2" else {"intermediate_size": 12}
        config = transformers.AutoConfig.for_model(kind, vocab_size=len(tokenizer), **size)
        model, draw = head.from_config(config), np.random.RandomState(0)
        for _, weight in sorted(model.named_parameters()):
            weight.data = torch.tensor(draw.normal(0, 0.5, weight.shape), dtype=torch.float32)
        model.save_pretrained(folder / kind)
        tokenizer.save_pretrained(folder / kind)
    return folder


def vectors_of(case, models):
    kind, encoded, options = CASES[case]
    encoding, path = replace(Encoding(kind, layer=2), **encoded), models / "vectors"
    path.unlink(missing_ok=True)
    embed_corpus(
        SENTENCES, {encoding.layer: path}, models / kind, encoding, device="cpu", **options
    )
    return VectorFile(path).read()


def error_of(case, models):
    found, stored = vectors_of(case, models), np.load(STORED)[case]
    return np.abs(found - stored).max() / np.abs(stored).max()


@pytest.fixture(scope="module")
def models(tmp_path_factory):
    return save_models(tmp_path_factory.mktemp("models"))


@pytest.mark.parametrize("case", CASES)
def test_this_version_still_gives_its_stored_vectors(case, models):
    if case == "int8" and torch.backends.cpu.get_cpu_capability() not in ("AVX2", "AVX512"):
        pytest.skip("needs AVX2")
    assert error_of(case, models) < ALLOWED.get(case, 2e-5), __doc__


def test_a_small_change_of_the_code_would_show(models, monkeypatch):
    pool = embedder.pooled_words
    monkeypatch.setattr(embedder, "pooled_words", lambda *arguments: 1.0001 * pool(*arguments))
    assert error_of("bert", models) > 2e-5


TRAININGS = {
    "distance": ("distance", {}, {}),
    "depth": ("depth", {}, {}),
    "labels": ("labels", {}, {}),
    "head loss": ("distance", {"head_weight": 0.5}, {}),
    "whitened": ("distance", {"whiten": True}, {}),
    "control task": ("distance", {}, {"control_task": True}),
}


def trained(case, folder):
    """The projection's entries, and last the dev loss of each epoch."""
    task, recipe, options = TRAININGS[case]
    train, dev = planted(folder / "train", 60, 0, outlier=30), planted(folder / "dev", 20, 1)
    for sentence in train[0] + dev[0]:
        sentence.relations = [
            "left" if at < head else "right" for at, head in enumerate(sentence.heads)
        ]
    recipe = Recipe(epochs=3, learning_rate=0.01, **recipe)
    probe = train_probe(train, dev, task, 4, 0, recipe, "cpu", **options)
    losses = [epoch["dev_loss"] for epoch in probe.provenance["loss_curve"]]
    return np.append(probe.projection, losses)


def training_error(case, folder):
    """By the median, as rounding may turn the sign of one error, and so move a few entries."""
    found, stored = trained(case, folder), np.load(TRAINED)[case]
    return max(np.median(np.abs(found / stored - 1)), *np.abs(found / stored - 1)[-3:])


@pytest.mark.parametrize("case", TRAININGS)
def test_this_version_still_trains_its_stored_probes(case, tmp_path):
    assert training_error(case, tmp_path) < 1e-3, __doc__


def searched(folder):
    """The sample, and the settings of each quick probe. `trained` covers what those give."""
    (file := folder / "toy.conllu").write_text(toy_treebank(5000, 0))
    sentences = read_treebank(file)
    train, dev = layer_search.search_sample([sentences[:3500], sentences[3500:]], 1)
    recipes = [asdict(layer_search.quick_recipe(*size)) for size in ((len(train), 768), (90, 128))]
    return [corpus_hash(train), corpus_hash(dev), layer_search.QUICK_RANK, *recipes]


def test_this_version_still_searches_as_it_did(tmp_path):
    assert searched(tmp_path) == json.loads(SEARCHED.read_text()), __doc__


def test_every_kind_of_probe_has_stored_outputs():
    assert {task for task, _, _ in TRAININGS.values()} == KINDS_OF_PROBE.keys()


def test_a_small_change_of_the_head_loss_would_show(tmp_path, monkeypatch):
    monkeypatch.setattr(head_loss, "SHARPNESS", 1.05 * head_loss.SHARPNESS)
    assert training_error("head loss", tmp_path) > 1e-3


def surprisals(folder):
    """Each piece's, under the packed decoder, transformers' own, and a masked model."""
    save_models(folder, ["gpt2", "llama"], transformers.AutoModelForCausalLM)
    save_models(folder, ["bert"], transformers.AutoModelForMaskedLM)
    found = {}
    for kind in ("gpt2", "llama", "bert"):
        with claimed_reader(folder / kind, Encoding(kind), "cpu", False, "float32") as reader:
            for settings in product([True, False], repeat=2):
                bits = [each.bits for each in reader.read(SENTENCES, *settings)]
                found[f"{kind} {settings}"] = np.concatenate(bits)
    return found


def test_this_version_still_gives_its_stored_surprisals(tmp_path):
    stored = np.load(SURPRISALS)
    for case, bits in surprisals(tmp_path).items():
        assert bits == pytest.approx(stored[case], abs=1e-3, nan_ok=True), (case, __doc__)


def patches(folder):
    """The effects of each kind of outcome that needs no probe, and of each such part."""
    save_models(folder, ["gpt2"], transformers.AutoModelForCausalLM)
    stimuli = pd.read_csv(ROOT / "tests/data/patch-items.csv")
    options = {
        "swaps": [("one", "many"), ("many", "one")],
        "sites": "subject",
        "layers": 1,
        "part": ["whole", "direction", "random"],
    }
    prober = Prober(folder / "gpt2")
    tables = {
        key: prober.patch(stimuli, **options, **{key: name}).query("draw < 3")
        for key, name in (("continuation", "next"), ("region", "noun"))
    }
    return {key: own[["effect", "total"]].to_numpy() for key, own in tables.items()}


def test_this_version_still_gives_its_stored_patches(tmp_path):
    stored = np.load(PATCHES)
    for case, effects in patches(tmp_path).items():
        assert effects == pytest.approx(stored[case], abs=1e-4), (case, __doc__)


def trees():
    """The file is model-written. It has a contraction, an empty node, and text without spaces."""
    sentences = read_treebank(ROOT / "tests/data/versions.conllu")
    chosen = choose(sentences, Choosing(selections=[{"min_words": 4}], cap=2))
    found = [asdict(replace(each, place="")) for each in sentences + chosen]
    assert {each.pop("context") for each in found} == {""}  # only stimuli have one
    return json.loads(json.dumps(found))


def test_this_version_still_reads_its_stored_trees():
    assert trees() == json.loads(TREES.read_bytes()), __doc__


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        if not PATCHES.exists():
            np.savez_compressed(PATCHES, **patches(folder / "patches"))
        if not STORED.exists():
            saved = save_models(folder)
            np.savez_compressed(STORED, **{case: vectors_of(case, saved) for case in CASES})
        if not TRAINED.exists():
            np.savez_compressed(TRAINED, **{case: trained(case, folder) for case in TRAININGS})
        if not SURPRISALS.exists():
            np.savez_compressed(SURPRISALS, **surprisals(folder))
        if not SEARCHED.exists():
            SEARCHED.write_text(json.dumps(searched(folder)) + "\n")
        if not TREES.exists():
            TREES.write_text(json.dumps(trees(), ensure_ascii=False) + "\n", encoding="utf-8")
