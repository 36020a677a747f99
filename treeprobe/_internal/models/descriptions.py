"""A model's kind, size and rough cost, from its config.json and without loading transformers."""

import re
from collections.abc import Mapping
from typing import Any

Described = Mapping[str, Any]

# For a checkpoint that was saved without its head. Most name a ...ForCausalLM architecture.
_DECODER_TYPE = re.compile(
    "gpt|openai-gpt|llama|qwen|mistral|ministral|mixtral|gemma|olmo|smollm|phi|falcon|opt$|bloom"
    "|mamba|rwkv|mpt$|stablelm|starcoder|codegen|cohere|granite|deepseek|xglm|biogpt|ctrl$|lfm"
)
_UNGATED_TYPE = re.compile("gpt(?!_oss)|opt$|bloom|falcon$|mpt$|phi$|starcoder|codegen|xglm")
_WITH_HEAD = re.compile("ForCausalLM|LMHead|ForMaskedLM|ForPreTraining|ForConditionalGeneration")
_MISTRAL_TYPE = re.compile("mistral|ministral|mixtral|pixtral|voxtral")
USUAL_VOCABULARY, TEKKEN_VOCABULARY = 100_000, 131_072
PIECES_PER_WORD = 1.35  # with the special tokens
CORE_FLOPS = 70e9  # what one recent AVX2 core sustains in float32


def is_decoder(described: Described) -> bool:
    """Whether each piece sees only those before it."""
    text = _of_text(described)
    if (
        described.get("is_encoder_decoder")
        or text.get("is_causal") is False
        or text.get("use_bidirectional_attention") in (True, "all")
    ):
        return False
    classes = [*(described.get("architectures") or ()), *described.get("auto_map", ())]
    return any(name.endswith("ForCausalLM") for name in classes) or bool(
        _DECODER_TYPE.match(text.get("model_type", ""))
    )


def why_no_head(described: Described) -> str:
    """What shows that it predicts no words, if anything does. Its weights may still show it."""
    if described.get("is_encoder_decoder"):
        return "it is an encoder with a decoder, which predicts no word of its input"
    classes = described.get("architectures") or ()
    if classes and not any(map(_WITH_HEAD.search, classes)):
        return f"it was saved as a {classes[0]}, which has no language-model head"
    return ""


def caps_attention(described: Described) -> bool:
    """Whether it squeezes its attention scores through a tanh, as Gemma 2 does."""
    parts = [part for part in described.values() if isinstance(part, Mapping)]
    usual = described.get("model_type") in ("gemma2", "vaultgemma")  # a default may be left out
    return bool(described.get("attn_logit_softcapping", usual)) or any(map(caps_attention, parts))


def is_mistral(described: Described) -> bool:
    return bool(_MISTRAL_TYPE.match(str(described.get("model_type"))))


def has_tekken(described: Described) -> bool:
    """Whether it has the vocabulary of Tekken, Mistral's tokenizer since NeMo."""
    return is_mistral(described) and _size(described, "vocab_size") == TEKKEN_VOCABULARY


def corrections(described: Described) -> list[str]:
    """What an earlier release could get wrong in this model's vectors, and in no other model's.

    These are part of an embedding job's identity, so only such a model's vectors are made again.
    """
    tests = {"capped-attention": caps_attention, "tekken-pattern": has_tekken}
    return [name for name, applies in tests.items() if applies(described)]


def shape_of(described: Described) -> tuple[int, int]:
    """The last layer's number and the vectors' width; 0 for one that is not stated."""
    depths = ("num_hidden_layers", "n_layer", "n_layers", "encoder_layers", "num_layers")
    widths = ("hidden_size", "n_embd", "d_model", "dim", "emb_dim", "n_embed")
    return _size(described, *depths), _size(described, *widths)


def block_weights(described: Described) -> int:
    """About how many one block has."""
    width, heads = shape_of(described)[1], _size(described, "num_attention_heads") or 1
    head = _size(described, "head_dim") or width // heads
    attention = 2 * width * head * (heads + (_size(described, "num_key_value_heads") or heads))
    inner = _size(described, "moe_intermediate_size", "intermediate_size", "ffn_dim", "d_ff")
    experts = _size(described, "num_local_experts", "num_experts", "n_routed_experts") or 1
    kind = _of_text(described).get("model_type", "")
    matrices = 3 if is_decoder(described) and not _UNGATED_TYPE.match(kind) else 2
    return attention + experts * matrices * width * (inner or 4 * width)


def weight_bytes(described: Described, layer: int, precision: str) -> int:
    """About what a model takes when it is loaded for this layer, and so with one block more."""
    depth = shape_of(described)[0]
    return _bytes(described, 1, min(layer + 1, depth), precision)


def head_bytes(described: Described, precision: str) -> int:
    """About what surprisal adds: the head is loaded apart, in a model with one block."""
    is_apart = any(
        own.get("tie_word_embeddings") is False for own in (described, _of_text(described))
    )
    return _bytes(described, 1 + is_apart, 1, precision)


def _bytes(described: Described, tables: int, blocks: int, precision: str) -> int:
    table = (_size(described, "vocab_size") or USUAL_VOCABULARY) * shape_of(described)[1]
    return (tables * table + blocks * block_weights(described)) * (2 if precision == "bf16" else 4)


def _of_text(described: Described) -> Described:
    return described.get("text_config") or described


def _size(described: Described, *keys: str) -> int:
    """A model whose layers differ has a list."""
    value = next(filter(None, map(_of_text(described).get, keys)), 0)
    return int(max(value) if isinstance(value, list) else value)


def cpu_core_seconds(words: int, layer: int, width: int) -> float:
    """A transformer block takes about 24 width^2 operations per piece."""
    return words * PIECES_PER_WORD * layer * 24 * width**2 / CORE_FLOPS


def vector_bytes(words: int, width: int, storage: str) -> int:
    return words * width * (2 if storage == "float16" else 4)
