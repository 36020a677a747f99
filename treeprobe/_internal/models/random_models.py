"""Models with real shapes and random weights, and sentences for them. None needs a network."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers
from tokenizers import Tokenizer, models, pre_tokenizers, processors

from treeprobe._internal.language.sentences import Sentence

SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]
SMALL = {"hidden_size": 64, "num_hidden_layers": 3, "num_attention_heads": 4}


@dataclass(frozen=True)
class StandIn:
    name: str
    kind: str
    layer: int
    shape: dict[str, Any]

    @property
    def is_masked(self) -> bool:
        return self.kind == "bert"

    @property
    def with_head(self) -> Any:
        masked, causal = transformers.AutoModelForMaskedLM, transformers.AutoModelForCausalLM
        return masked if self.is_masked else causal

    def save(self, folder: Path, small: bool) -> int:
        """Write the model and a tokenizer, and return the layer to test."""
        shape = self.shape
        if small:
            narrow = SMALL | {"intermediate_size": 128, "num_key_value_heads": 2, "vocab_size": 256}
            shape = {key: narrow.get(key, value) for key, value in shape.items()}
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        torch.manual_seed(0)
        config = transformers.AutoConfig.for_model(self.kind, **shape)
        model = self.with_head.from_config(config, dtype=torch.float32)
        for weight in model.parameters():
            if weight.dim() == 1:  # biases start at 0 and norms at 1, which would hide a fault
                weight.data += 0.02 * torch.randn_like(weight)
        model.save_pretrained(folder)
        toy_tokenizer().save_pretrained(folder)
        return min(self.layer, config.num_hidden_layers)


def _shape(width: int, depth: int, heads: int, pieces: int, **more: int) -> dict[str, Any]:
    sizes = {"hidden_size": width, "num_hidden_layers": depth, "num_attention_heads": heads}
    return sizes | {"vocab_size": pieces, "tie_word_embeddings": True, **more}


# One for each way through the code: packed, packed with shared beginnings, and transformers.
STAND_INS = (
    StandIn("BERT-large", "bert", 17, _shape(1024, 24, 16, 28996, intermediate_size=4096)),
    StandIn("GPT-2", "gpt2", 12, _shape(768, 12, 12, 50257)),
    StandIn(
        "SmolLM2-135M", "llama", 20,
        _shape(576, 30, 9, 49152, intermediate_size=1536, num_key_value_heads=3),
    ),
)  # fmt: skip


def toy_tokenizer() -> Any:
    pieces = ["[UNK]", "[CLS]", "[SEP]", *SYLLABLES, *(f"##{each}" for each in SYLLABLES)]
    pieces.append("[MASK]")
    core = Tokenizer(models.WordPiece({p: n for n, p in enumerate(pieces)}, unk_token="[UNK]"))
    core.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
    core.post_processor = processors.BertProcessing(("[SEP]", 2), ("[CLS]", 1))
    return transformers.PreTrainedTokenizerFast(
        tokenizer_object=core, unk_token="[UNK]", mask_token="[MASK]"
    )


def random_sentences(count: int, words: range) -> list[Sentence]:
    """With random trees. As in a study, many begin alike, and some words have several pieces."""
    draw, sentences = np.random.default_rng(0), []
    for size in draw.choice(words, count).tolist():
        sizes = draw.choice([1, 1, 1, 1, 1, 1, 2, 3], size - 3)
        text = [*draw.choice(SYLLABLES[:3], 3).tolist()]
        text += ["".join(draw.choice(SYLLABLES, pieces)) for pieces in sizes]
        heads = [-1, *(int(draw.integers(word)) for word in range(1, size))]
        sentences.append(Sentence(text, [False, *[True] * (size - 1)], [False] * size, heads=heads))
    return sentences
