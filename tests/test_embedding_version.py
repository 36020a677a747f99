"""Stored vectors are reused while EMBEDDING_VERSION stays, so the numbers must stay with it.

If this fails and the change is meant, raise that version, and store the new outputs by running
this file: .venv/bin/python tests/test_embedding_version.py
"""

import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import torch
import transformers
from support import ROOT

from treeprobe._internal.inputs.markup import parse_sentence
from treeprobe._internal.models import embedder
from treeprobe._internal.models.embed import embed_corpus
from treeprobe._internal.models.fetch import download_model
from treeprobe._internal.models.vectors import VectorFile
from treeprobe._internal.project.project import Project
from treeprobe._internal.storage.encoding import Encoding
from treeprobe._internal.storage.versions import EMBEDDING_VERSION

STORED = ROOT / f"tests/data/embedding-{EMBEDDING_VERSION}.npz"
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


def save_models(folder):
    """Their weights come from NumPy's frozen generator, and are the same everywhere."""
    own = Project({}).model("bert-tiny").config
    tokenizer = transformers.AutoTokenizer.from_pretrained(download_model(own.source, own.revision))
    for kind in KINDS:
        size = {"hidden_size": 8, "num_hidden_layers": 3, "num_attention_heads": 2}
        size |= {} if kind == "gpt2" else {"intermediate_size": 12}
        config = transformers.AutoConfig.for_model(kind, vocab_size=len(tokenizer), **size)
        model, draw = transformers.AutoModel.from_config(config), np.random.RandomState(0)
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


if __name__ == "__main__":
    if STORED.exists():
        raise SystemExit(f"{STORED.name} exists. Raise EMBEDDING_VERSION, and delete it only then.")
    with tempfile.TemporaryDirectory() as scratch:
        saved = save_models(Path(scratch))
        np.savez_compressed(STORED, **{case: vectors_of(case, saved) for case in CASES})
