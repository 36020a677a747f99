"""A model's language-model head, on last-layer states that were computed elsewhere."""

import threading
from contextlib import suppress
from copy import deepcopy
from functools import partial
from typing import Any

import torch
import transformers

from treeprobe._internal.errors import TreeprobeError
from treeprobe._internal.models.checkpoint import Checkpoint
from treeprobe._internal.models.cutting import cut, cut_class
from treeprobe._internal.models.descriptions import why_no_head
from treeprobe._internal.models.linear import speed_up
from treeprobe._internal.storage.encoding import Precision


class Head:
    """The model with one block runs on one piece, and the states take the place of its own.

    So whatever transformers does round the head, such as capping or scaling, is done.
    """

    def __init__(
        self, checkpoint: Checkpoint, is_causal: bool, device: torch.device, precision: Precision
    ) -> None:
        self._name, self._device = checkpoint.encoding.model, device
        if cause := why_no_head(checkpoint.config.to_dict()):
            raise self._refusal(cause)
        self._model, self._pass = self._load(checkpoint, is_causal, precision), threading.local()
        speed_up(self._model.to(device))
        for part in self._model.children():
            if part is not self._model.base_model:
                part.register_forward_pre_hook(self._swap)
        self._piece = torch.zeros(1, 1, dtype=torch.long, device=device)
        with torch.inference_mode():
            output = self._run(None, output_hidden_states=True)
        if self._pass.own is None or not torch.equal(self._pass.own, output.hidden_states[-1]):
            raise self._refusal("its head does not read the last layer")
        self.size: int = output.logits.shape[-1]
        self._can_narrow = self._try_narrowing(output.hidden_states[-1][0])

    def logits(self, states: torch.Tensor) -> torch.Tensor:
        """From (rows, width) to (rows, size)."""
        logits: torch.Tensor = self._run(states[None].to(self._model.dtype)).logits[0]
        return logits.float()

    def logits_of(self, states: torch.Tensor, pieces: torch.Tensor) -> torch.Tensor:
        """Only those of some pieces. Most heads then need not compute the others."""
        if not self._can_narrow:
            return self.logits(states)[:, pieces]
        self._pass.pieces = pieces
        try:
            return self.logits(states)
        finally:
            self._pass.pieces = None

    @torch.inference_mode()
    def _try_narrowing(self, states: torch.Tensor) -> bool:
        last = self._model.get_output_embeddings()
        if type(last) is not torch.nn.Linear:
            return False
        last.forward = partial(self._narrowed, last, last.forward)  # type: ignore[method-assign]
        pieces, self._can_narrow = torch.tensor([2, 1], device=self._device), True
        with suppress(RuntimeError):  # what follows that layer may need every piece
            narrow, whole = self.logits_of(states, pieces), self.logits(states)[:, pieces]
            return narrow.shape == whole.shape and torch.allclose(narrow, whole, 1e-2, 1e-3)
        return False

    def _narrowed(self, last: Any, whole: Any, rows: torch.Tensor) -> Any:
        if (pieces := getattr(self._pass, "pieces", None)) is None:
            return whole(rows)
        bias = None if last.bias is None else last.bias[pieces]
        return torch.nn.functional.linear(rows, last.weight[pieces], bias)

    def _run(self, states: torch.Tensor | None, **options: bool) -> Any:
        self._pass.states, self._pass.own = states, None
        return self._model(input_ids=self._piece, **options)

    def _swap(self, _: object, inputs: tuple[Any, ...]) -> tuple[Any, ...] | None:
        """A head may have several parts, of which the first to run takes the states."""
        if self._pass.own is not None or not inputs:
            return None
        self._pass.own = inputs[0]
        return None if self._pass.states is None else (self._pass.states, *inputs[1:])

    def _load(self, checkpoint: Checkpoint, is_causal: bool, precision: Precision) -> Any:
        with torch.device("meta"):
            empty = cut(self._empty(checkpoint, is_causal), 1)
        with checkpoint.explained():
            model, loading = cut_class(type(empty), 1).from_pretrained(
                checkpoint.folder, config=empty.config, output_loading_info=True,
                dtype=torch.bfloat16 if precision == "bf16" else torch.float32,
                local_files_only=True,
            )  # fmt: skip
        if absent := sorted(key for key in loading["missing_keys"] if "pooler" not in key):
            raise self._refusal(f"its files lack the language-model head ({absent[0]})")
        return model.eval()

    def _empty(self, checkpoint: Checkpoint, is_causal: bool) -> Any:
        auto: Any = (
            transformers.AutoModelForCausalLM if is_causal else transformers.AutoModelForMaskedLM
        )
        config = deepcopy(checkpoint.config)
        with suppress(ValueError):
            return auto.from_config(config, trust_remote_code=checkpoint.remote_code)
        # A decoder that also reads pictures or sound has its head in the class that saved it.
        for name in config.architectures or ():
            if is_causal and hasattr(transformers, name):
                with checkpoint.explained():
                    return getattr(transformers, name)(config)
        raise self._refusal(f"transformers has no such head for {config.model_type}")

    def _refusal(self, cause: str) -> TreeprobeError:
        return TreeprobeError(
            f"{self._name} gives no surprisal, as {cause}. Use a causal or masked language model."
        )
