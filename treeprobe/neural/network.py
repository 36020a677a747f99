"""Runs a Hugging Face model only as deep as the layers asked for."""

import threading
from collections.abc import Collection
from functools import partial
from pathlib import Path
from typing import Any

import torch
import transformers
from safetensors import SafetensorError

from treeprobe.core.encoding import Encoding
from treeprobe.core.errors import TreeprobeError

UNTRAINED_SEED = 0
NO_STATED_LIMIT = 1_000_000


class _DeepEnoughError(Exception):
    """Ends a forward pass from inside a hook."""


class Network:
    """A model and its tokenizer. Several threads may call `hidden_states` at once."""

    def __init__(
        self, folder: Path, encoding: Encoding, device: torch.device, remote_code: bool = False
    ) -> None:
        self.name, self.device, self.token_type = encoding.model, device, encoding.token_type
        self.tokenizer, model = _load(folder, encoding, remote_code)
        self.model = model.to(device).eval()
        config = model.config.get_text_config()
        self.depth: int = config.num_hidden_layers
        self.max_length = _max_length(self.tokenizer, model)
        if self.token_type and self.token_type >= getattr(config, "type_vocab_size", 0):
            raise TreeprobeError(f"{self.name} has no token type {self.token_type}. Use 0.")
        self._pass = threading.local()
        self.stops_early = self._hook_blocks()

    def require_layers(self, layers: Collection[int]) -> None:
        if missing := [layer for layer in layers if not 0 <= layer <= self.depth]:
            raise TreeprobeError(
                f"{self.name} has no layer {missing[0]}: its layers are 0 to {self.depth}."
            )

    @torch.inference_mode()
    def hidden_states(self, ids: torch.Tensor, layers: Collection[int]) -> dict[int, torch.Tensor]:
        """`hidden_states[layer]`, each (batch, pieces, width), for unpadded ids (batch, pieces)."""
        if not self.stops_early or self.depth in layers:
            states = self._forward(ids, output_hidden_states=True).hidden_states
            return {layer: states[layer] for layer in layers}
        found: dict[int, torch.Tensor] = {}
        self._pass.request = (layers, found)
        try:
            self._forward(ids)
        except _DeepEnoughError:
            pass
        finally:
            self._pass.request = None
        return found

    def _forward(self, ids: torch.Tensor, **options: bool) -> Any:
        ids = ids.to(self.device)
        inputs = {"input_ids": ids}
        if self.token_type:
            inputs["token_type_ids"] = torch.full_like(ids, self.token_type)
        return self.model(**inputs, **options)

    def _capture(self, layer: int, _: object, args: Any, kwargs: dict[str, Any]) -> None:
        if request := getattr(self._pass, "request", None):
            layers, found = request
            if layer in layers:
                found[layer] = args[0] if args else kwargs.get("hidden_states")
            if layer == max(layers):
                raise _DeepEnoughError

    @torch.inference_mode()
    def _hook_blocks(self) -> bool:
        """Watch each block's input, and say whether that is `hidden_states` in this model."""
        ids = torch.tensor([self.tokenizer("a b c")["input_ids"]])
        expected = self._forward(ids, output_hidden_states=True).hidden_states
        self.widths: list[int] = [state.shape[-1] for state in expected]
        stacks = [
            module
            for module in self.model.modules()
            if isinstance(module, torch.nn.ModuleList) and len(module) == self.depth
        ]
        if not stacks:
            return False
        for layer, block in enumerate(stacks[0]):
            block.register_forward_pre_hook(partial(self._capture, layer), with_kwargs=True)
        self.stops_early = True
        found = self.hidden_states(ids, range(self.depth))
        return all(
            isinstance(state := found.get(layer), torch.Tensor)
            and torch.equal(state, expected[layer])
            for layer in range(self.depth)
        )


def _load(folder: Path, encoding: Encoding, remote_code: bool) -> tuple[Any, Any]:
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    options: dict[str, Any] = {"local_files_only": True, "trust_remote_code": remote_code}
    try:
        config = transformers.AutoConfig.from_pretrained(folder, **options)
        config.use_cache = False
        tokenizer = transformers.AutoTokenizer.from_pretrained(folder, **options)
        if encoding.variant == "untrained":
            torch.manual_seed(UNTRAINED_SEED)
            model = transformers.AutoModel.from_config(
                config, dtype=torch.float32, trust_remote_code=remote_code
            )
        else:
            model, loading = transformers.AutoModel.from_pretrained(
                folder, config=config, dtype=torch.float32, output_loading_info=True, **options
            )
            if absent := sorted(key for key in loading["missing_keys"] if "pooler" not in key):
                raise ValueError(f"its files lack the weights {', '.join(absent[:3])}")
    except (OSError, ValueError, SafetensorError) as error:
        if "trust_remote_code" in str(error):
            raise TreeprobeError(
                f"{encoding.model} needs to run code of its own. If you trust it, set "
                "'trust_remote_code: true' for this model in config.yaml."
            ) from error
        raise TreeprobeError(f"{encoding.model} does not load from {folder}: {error}") from error
    if not tokenizer.is_fast or len(tokenizer) <= len(tokenizer.all_special_ids):
        raise TreeprobeError(f"{folder}: the model needs a tokenizer.json or vocabulary file.")
    return tokenizer, model.get_encoder() if config.is_encoder_decoder else model


def _max_length(tokenizer: Any, model: Any) -> int:
    positions = getattr(model.config, "max_position_embeddings", None) or NO_STATED_LIMIT
    table = getattr(getattr(model, "embeddings", None), "position_embeddings", None)
    if (padding := getattr(table, "padding_idx", None)) is not None:
        positions -= padding + 1  # RoBERTa counts positions from after its padding index
    return int(min(tokenizer.model_max_length, positions if positions > 0 else NO_STATED_LIMIT))
