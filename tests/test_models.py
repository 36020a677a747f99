"""Which models take the packed path, which go to transformers, and which are refused."""

import io
import json

import pytest
import sentencepiece
import torch
import transformers
from support import NOUNS, VERBS

from treeprobe._internal.errors import TreeprobeError
from treeprobe._internal.inputs.markup import parse_sentence
from treeprobe._internal.models.embedder import Embedder
from treeprobe._internal.models.network import Network
from treeprobe._internal.storage.encoding import Encoding

CPU, ENCODING = torch.device("cpu"), Encoding("random", "")


def test_a_tokenizer_with_only_a_sentencepiece_file_loads(tmp_path):
    pieces, texts = io.BytesIO(), [f"the {noun} {verb}." for noun in NOUNS for verb in VERBS]
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(texts), model_writer=pieces, vocab_size=30, minloglevel=2
    )
    (tmp_path / "spiece.model").write_bytes(pieces.getvalue())
    size = {"d_model": 16, "d_ff": 16, "d_kv": 4, "num_layers": 2, "num_heads": 2}
    transformers.T5Model(transformers.T5Config(vocab_size=200, **size)).save_pretrained(tmp_path)
    [found] = Embedder(tmp_path, ENCODING, CPU).split([parse_sentence("the teacher follows")])
    own = sentencepiece.SentencePieceProcessor(model_proto=pieces.getvalue())
    assert list(found.ids[:-1]) == own.encode("the teacher follows")
    assert list(found.counts) == [len(own.encode(word)) for word in ("the", "teacher", "follows")]


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"position_embedding_type": "relative_key"}, "its vectors would be wrong"),
        ({"model_type": "no-such-kind"}, "cannot be used. It does not load"),
    ],
)
def test_a_config_that_cannot_be_honoured_is_refused(saved, changes, cause):
    folder, _ = saved("bert")
    config = json.loads((folder / "config.json").read_text())
    (folder / "config.json").write_text(json.dumps(config | changes))
    with pytest.raises(TreeprobeError, match=cause):
        Network(folder, ENCODING, CPU)


def test_a_model_of_pictures_is_refused(saved):
    folder, _ = saved("vit", image_size=32)
    with pytest.raises(TreeprobeError, match="does not run on text alone"):
        Network(folder, ENCODING, CPU)


def test_cut_weights_are_named_and_left_where_they_are(saved):
    weights = saved("bert")[0] / "model.safetensors"
    weights.write_bytes(weights.read_bytes()[:5000])
    with pytest.raises(TreeprobeError, match="are damaged"):
        Network(weights.parent, ENCODING, CPU)
    assert weights.stat().st_size == 5000
