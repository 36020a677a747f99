"""Runs a Hugging Face model only as deep as the layers asked for."""

import threading
from collections.abc import Collection, Sequence
from contextlib import nullcontext
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import Any

import torch

from treeprobe.core._stored.encoding import Encoding, Precision
from treeprobe.core.errors import TreeprobeError
from treeprobe.neural._settings import unmatched_setting
from treeprobe.neural.checkpoint import UNTRAINED_SEED as UNTRAINED_SEED
from treeprobe.neural.checkpoint import Checkpoint, _gist
from treeprobe.neural.packed import PackedModel, packed_class
from treeprobe.neural.packing import Ids

NO_STATED_LIMIT = 1_000_000


class _DeepEnoughError(Exception):
    """Ends a forward pass from inside a hook."""


class Network:
    """A model and its tokenizer. Several threads may ask for states at once.

    `states` takes the packed path where the architecture has one. `hidden_states` always
    goes through transformers, which is imported and loaded only then.
    """

    def __init__(
        self,
        folder: Path,
        encoding: Encoding,
        device: torch.device,
        remote_code: bool = False,
        precision: Precision = "float32",
    ) -> None:
        self.name, self.device, self.token_type = encoding.model, device, encoding.token_type
        self._checkpoint, self._precision = Checkpoint(folder, encoding, remote_code), precision
        self.tokenizer, config = self._checkpoint.tokenizer, self._checkpoint.config
        self._pass, self._loading = threading.local(), threading.Lock()
        self._model: Any = None
        self.packed: PackedModel | None = None
        if (kind := packed_class(config)) and (weights := self._checkpoint.weights()):
            candidate = kind(config, weights, device, precision)
            self.packed = candidate if candidate.is_whole() else None
        if self.packed:
            self.depth: int = config.num_hidden_layers
            self.widths: list[int] = [config.hidden_size] * (self.depth + 1)
            self.stops_early, positions = True, self.packed.max_length
        elif precision == "int8":
            setting = unmatched_setting(config)
            cause = f"has '{setting}'" if setting else "has no such file with every weight"
            raise TreeprobeError(
                "'precision: int8' covers BERT, RoBERTa, XLM-R and GPT-2 models with their usual "
                f"settings and a model.safetensors file, and {self.name} {cause}. Use float32."
            )
        else:
            config, positions = self.model.config.get_text_config(), _positions(self.model)
        self.vocabulary: int = getattr(config, "vocab_size", None) or len(self.tokenizer)
        self.max_length = int(min(self.tokenizer.model_max_length, positions))
        if self.token_type and self.token_type >= getattr(config, "type_vocab_size", 0):
            raise TreeprobeError(f"{self.name} has no token type {self.token_type}. Use 0.")

    @property
    def model(self) -> Any:
        with self._loading:
            if self._model is None:
                self._model = self._checkpoint.model().to(self.device).eval()
                self.stops_early = self._hook_blocks()
        return self._model

    @torch.inference_mode()
    def states(self, sentences: Sequence[Ids], layers: Collection[int]) -> dict[int, torch.Tensor]:
        """Each layer's (pieces, width), for every sentence's pieces in turn."""
        if self.packed:
            return dict(self.packed.states(sentences, layers, self.token_type))
        is_reduced = self._precision == "bf16"
        with torch.autocast(self.device.type, torch.bfloat16) if is_reduced else nullcontext():
            runs = [
                self.hidden_states(torch.tensor(list(run)), layers)
                for _, run in groupby(sentences, key=len)
            ]
        return {n: torch.cat([run[n].flatten(0, 1) for run in runs]).float() for n in layers}

    def require_layers(self, layers: Collection[int]) -> None:
        if missing := [layer for layer in layers if not 0 <= layer <= self.depth]:
            raise TreeprobeError(
                f"{self.name} has no layer {missing[0]}: its layers are 0 to {self.depth}."
            )

    @torch.inference_mode()
    def hidden_states(self, ids: torch.Tensor, layers: Collection[int]) -> dict[int, torch.Tensor]:
        """`hidden_states[layer]`, each (batch, pieces, width), for unpadded ids (batch, pieces)."""
        _ = self.model  # loading it settles whether it stops early
        return self._run(ids, layers)

    def _run(self, ids: torch.Tensor, layers: Collection[int]) -> dict[int, torch.Tensor]:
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
        return self._model(**inputs, **options)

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
        expected = self._trial_states(ids)
        self.depth = len(expected) - 1
        self.widths = [state.shape[-1] for state in expected]
        stacks = [
            module
            for module in self._model.modules()
            if isinstance(module, torch.nn.ModuleList) and len(module) == self.depth
        ]
        if not stacks:
            return False
        for layer, block in enumerate(stacks[0]):
            block.register_forward_pre_hook(partial(self._capture, layer), with_kwargs=True)
        self.stops_early = True
        found = self._run(ids, range(self.depth))
        return all(
            isinstance(state := found.get(layer), torch.Tensor)
            and torch.equal(state, expected[layer])
            for layer in range(self.depth)
        )

    def _trial_states(self, ids: torch.Tensor) -> Sequence[torch.Tensor]:
        """Refuses a model that does not turn text alone into one vector per piece and layer."""
        refusal = f"{self.name}, a {self._checkpoint.config.model_type} model, cannot be used"
        mend = "Use an encoder or decoder of text."
        try:
            states: Sequence[torch.Tensor] = self._forward(
                ids, output_hidden_states=True
            ).hidden_states
            is_aligned = all(state.shape[:-1] == ids.shape for state in states)
        except (MemoryError, torch.OutOfMemoryError):
            raise
        except Exception as error:  # each architecture fails in a way of its own
            raise TreeprobeError(
                f"{refusal}: it does not run on text alone ({_gist(error)}). {mend}"
            ) from error
        if not is_aligned:
            raise TreeprobeError(f"{refusal}: some layer has no vector for each piece. {mend}")
        return states


def _positions(model: Any) -> int:
    positions = getattr(model.config, "max_position_embeddings", None) or NO_STATED_LIMIT
    table = getattr(getattr(model, "embeddings", None), "position_embeddings", None)
    if (padding := getattr(table, "padding_idx", None)) is not None:
        positions -= padding + 1  # RoBERTa counts positions from after its padding index
    return positions if positions > 0 else NO_STATED_LIMIT
