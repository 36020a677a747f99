"""Runs a Hugging Face model only as deep as the layers asked for."""

import threading
from collections.abc import Collection, Sequence
from contextlib import suppress
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import Any

import torch

from treeprobe._internal.errors import TreeprobeError
from treeprobe._internal.models.checkpoint import Checkpoint, gist
from treeprobe._internal.models.cutting import stacks_in
from treeprobe._internal.models.linear import speed_up
from treeprobe._internal.models.memory import explaining_memory, is_out_of_memory, ways_to_fit
from treeprobe._internal.models.packed import PackedModel, packed_class
from treeprobe._internal.models.packed_settings import unmatched_setting
from treeprobe._internal.models.packing import Ids
from treeprobe._internal.models.prefix_sharing import Masked, choose_sharing, sample_sentences
from treeprobe._internal.storage.encoding import Encoding, Precision

NO_STATED_LIMIT = 1_000_000
# The relative error that rounding alone may give a vector.
_NOISE: dict[Precision, float] = {"float32": 5e-5, "int8": 5e-5, "tf32": 5e-3, "bf16": 3e-2}


class _DeepEnoughError(Exception):
    """Ends a forward pass from inside a hook."""


class _MiscutError(Exception):
    """The model does not run without its later blocks."""


class Network:
    """A model and its tokenizer. Several threads may ask for states at once.

    `states` takes the packed path where the architecture has one. `hidden_states` always
    goes through transformers, which is imported and loaded only then. No layer past `deepest`
    may be asked for. With no `deepest` it is loaded whole, as for surprisal, and room is left for
    its head. With `more_devices`, the model is spread over them too.
    """

    def __init__(
        self,
        folder: Path,
        encoding: Encoding,
        device: torch.device,
        remote_code: bool = False,
        precision: Precision = "float32",
        deepest: int | None = None,
        more_devices: Sequence[torch.device] = (),
    ) -> None:
        self.name, self.device, self.token_type = encoding.model, device, encoding.token_type
        self.checkpoint, self.precision = Checkpoint(folder, encoding, remote_code), precision
        self.noise = _NOISE[precision]
        self._deepest, self._devices = deepest, [device, *more_devices]
        self.tokenizer, config = self.checkpoint.tokenizer, self.checkpoint.config
        self._pass, self._loading = threading.local(), threading.Lock()
        self._model: Any = None
        self.blocks: Sequence[torch.nn.Module] = ()  # those of `model`
        self.sharing: Masked | None = None
        self._returns_last = False  # whether the model's own output is its last layer
        self.packed: PackedModel | None = None
        with self.explaining_own_memory("as it loads"):
            if not more_devices and (kind := packed_class(config)):
                candidate = kind(config, self.checkpoint.weights(), device, precision)
                self.packed = candidate if candidate.is_whole() else None
        self.vocabulary: int = getattr(config.get_text_config(), "vocab_size", None) or len(
            self.tokenizer
        )
        if self.packed:
            self.depth: int = config.num_hidden_layers
            self.widths: list[int] = [config.hidden_size] * (self.depth + 1)
            self.stops_early, positions = True, self.packed.max_length
            self.is_causal = self.packed.shares_prefixes
        elif precision == "int8":
            setting = unmatched_setting(config)
            cause = f"has '{setting}'" if setting else "has no such file with every weight"
            raise TreeprobeError(
                "'precision: int8' covers BERT, RoBERTa, XLM-R and GPT-2 models with their usual "
                f"settings and a model.safetensors file, and {self.name} {cause}. Use float32."
            )
        else:
            config, positions = self.model.config.get_text_config(), _positions(self.model)
            with self.explaining_own_memory("as it loads"):
                self._try_sharing()
        self.max_length = int(min(self.tokenizer.model_max_length, positions))
        if self.token_type and self.token_type >= getattr(config, "type_vocab_size", 0):
            raise TreeprobeError(f"{self.name} has no token type {self.token_type}. Use 0.")

    @property
    def model(self) -> Any:
        with self._loading, self.explaining_own_memory("as it loads"):
            depth = getattr(self.checkpoint.config.get_text_config(), "num_hidden_layers", 0)
            # One block more is kept: its input is the layer, and no final norm has touched that.
            if self._model is None and self._deepest is not None and self._deepest + 1 < depth:
                with suppress(_MiscutError):
                    self._load(self._deepest + 1)
                    self.depth = depth
            if self._model is None:
                self._load(None)
        return self._model

    @property
    def shares_prefixes(self) -> bool:
        return self.packed.shares_prefixes if self.packed else bool(self.sharing)

    @torch.inference_mode()
    def states(self, sentences: Sequence[Ids], layers: Collection[int]) -> dict[int, torch.Tensor]:
        """Each layer's (pieces, width), for every sentence's pieces in turn."""
        if self.packed:
            return dict(self.packed.states(sentences, layers, self.token_type))
        if self.sharing and max(map(len, sentences)) <= self.sharing.longest:
            return {n: own.float() for n, own in self.sharing.states(sentences, layers).items()}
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

    def explaining_own_memory(self, when: str) -> Any:
        kind = "memory" if self.device.type == "cpu" else "GPU memory"
        failure = f"{self.name} runs out of {kind} {when}."
        return explaining_memory(failure, ways_to_fit(self.device, self.precision))

    def _run(
        self, ids: torch.Tensor, layers: Collection[int], **inputs: torch.Tensor
    ) -> dict[int, torch.Tensor]:
        if self._deepest is not None and max(layers) > self._deepest:
            raise ValueError(f"{self.name} was loaded for the layers up to {self._deepest}")
        if not all(self._returns_last if n == self.depth else self.stops_early for n in layers):
            # This holds every layer's states at once, so it is the last resort.
            states = self._forward(ids, output_hidden_states=True, **inputs).hidden_states
            return {layer: states[layer].to(self.device) for layer in layers}
        found: dict[int, torch.Tensor] = {}
        self._pass.request = (layers, found)
        try:
            output = self._forward(ids, output_hidden_states=False, **inputs)
            if self.depth in layers:
                found[self.depth] = output.last_hidden_state.to(self.device)
        except _DeepEnoughError:
            pass
        finally:
            self._pass.request = None
        return found

    def _forward(self, ids: torch.Tensor, **options: object) -> Any:
        ids = ids.to(self.device)
        inputs = {"input_ids": ids}
        if self.token_type:
            inputs["token_type_ids"] = torch.full_like(ids, self.token_type)
        return self._model(**inputs, **options)

    def _capture(self, layer: int, _: object, args: Any, kwargs: dict[str, Any]) -> None:
        if request := getattr(self._pass, "request", None):
            layers, found = request
            state = args[0] if args else kwargs.get("hidden_states")
            if layer in layers and isinstance(state, torch.Tensor):
                found[layer] = state.to(self.device)
            if layer == max(layers):
                raise _DeepEnoughError

    def _load(self, blocks: int | None) -> None:
        """With only so many blocks, or all."""
        with_head = self._deepest is None
        self._model = self.checkpoint.placed(blocks, self.precision, self._devices, with_head)
        if not self._devices[1:]:  # accelerate has its own `forward` on each part
            speed_up(self._model)
        try:
            self.stops_early = self._hook_blocks()
            if blocks and self.depth != blocks:
                raise _MiscutError
        except (TreeprobeError, _MiscutError) as error:
            self._model = None
            if blocks:
                raise _MiscutError from error
            raise

    @torch.inference_mode()
    def _hook_blocks(self) -> bool:
        """Watch each block's input, and say whether that is `hidden_states` in this model."""
        ids = torch.tensor([self.tokenizer("a b c")["input_ids"]])
        output = self._trial_output(ids)
        expected, last = output.hidden_states, getattr(output, "last_hidden_state", None)
        self._returns_last = last is not None and torch.equal(last.cpu(), expected[-1].cpu())
        self.depth = len(expected) - 1
        self.widths = [state.shape[-1] for state in expected]
        if (stack := next(stacks_in(self._model, self.depth), None)) is None:
            return False
        self.blocks = list(stack)
        for layer, block in enumerate(stack):
            block.register_forward_pre_hook(partial(self._capture, layer), with_kwargs=True)
        self.stops_early = True
        layers = [n for n in range(self.depth) if self._deepest is None or n <= self._deepest]
        found = self._run(ids, layers)
        return all(
            layer in found and torch.equal(found[layer], expected[layer].to(self.device))
            for layer in layers
        )

    def _trial_output(self, ids: torch.Tensor) -> Any:
        """Refuses a model that does not turn text alone into one vector per piece and layer."""
        refusal = f"{self.name}, a {self.checkpoint.config.model_type} model, cannot be used"
        mend = "Use an encoder or decoder of text."
        try:
            output = self._forward(ids, output_hidden_states=True)
            is_aligned = all(state.shape[:-1] == ids.shape for state in output.hidden_states)
        except Exception as error:  # each architecture fails in a way of its own
            if is_out_of_memory(error):
                raise
            raise TreeprobeError(
                f"{refusal}: it does not run on text alone ({gist(error)}). {mend}"
            ) from error
        if not is_aligned:
            raise TreeprobeError(f"{refusal}: some layer has no vector for each piece. {mend}")
        return output

    @torch.inference_mode()
    def _try_sharing(self) -> None:
        """A decoder gives a shared beginning the same states, whatever follows it."""
        sample, noise = sample_sentences(self.vocabulary), self.noise
        rounding = max(_NOISE["float32"], noise / 30)  # sentences of one batch are rounded alike
        last = self.depth if self._deepest is None else min(self._deepest, self.depth)
        self.is_causal = False
        if last > 0 and _positions(self._model) >= len(sample[0]):
            plain = self._run(torch.tensor(sample), range(last + 1))
            first, second = plain[last][:2, 1].float()
            self.is_causal = bool((first - second).norm() <= rounding * first.norm())
        if self.is_causal:
            self.sharing = choose_sharing(self._model, self._run, self.device, sample, plain, noise)


def _positions(model: Any) -> int:
    config = model.config if model.config.is_encoder_decoder else model.config.get_text_config()
    positions = getattr(config, "max_position_embeddings", None) or NO_STATED_LIMIT
    table = getattr(getattr(model, "embeddings", None), "position_embeddings", None)
    if (padding := getattr(table, "padding_idx", None)) is not None:
        positions -= padding + 1  # RoBERTa counts positions from after its padding index
    return positions if positions > 0 else NO_STATED_LIMIT
