"""BERT's and GPT-2's forward passes on packed rows, straight from their weight files.

Anything that these do not cover exactly is left to transformers.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from threading import Lock
from typing import Any

import torch

from treeprobe._internal.models.linear import Linear, make_linear
from treeprobe._internal.models.packed_settings import unmatched_setting
from treeprobe._internal.models.packing import Ids, Packing, PrefixPacking
from treeprobe._internal.storage.encoding import Precision

Weights = Mapping[str, torch.Tensor]
Transform = Callable[[torch.Tensor], torch.Tensor]


@dataclass
class Block:
    mix: Linear  # queries, keys and values at once
    merge: Linear
    expand: Linear
    contract: Linear
    norms: tuple[Transform, Transform]


class PackedModel(ABC):
    shares_prefixes = False

    def __init__(
        self, config: Any, weights: Weights, device: torch.device, precision: Precision
    ) -> None:
        self.config, self.device, self.precision = config, device, precision
        self._weights = {_plain_name(name): tensor for name, tensor in weights.items()}
        self._blocks: list[Block] = []
        self._lock = Lock()

    def is_whole(self) -> bool:
        """Whether the files have every weight, in the shape that the config gives it."""
        return all(
            name in self._weights
            and self._weights[name].shape == shape
            and self._weights[name].is_floating_point()
            for name, shape in self._shapes().items()
        )

    def states(
        self, sentences: Sequence[Ids], layers: Collection[int], token_type: int
    ) -> Iterator[tuple[int, torch.Tensor]]:
        """Each wanted layer's (pieces, width), for every sentence's pieces in turn."""
        packing = (PrefixPacking if self.shares_prefixes else Packing)(sentences, self.device)
        return self.states_from(0, self.embedded(packing, token_type), packing, layers)

    def states_from(
        self, first: int, state: torch.Tensor, packing: Packing, layers: Collection[int]
    ) -> Iterator[tuple[int, torch.Tensor]]:
        """The same, given the `state` of the packed rows at the layer `first`."""
        with self._lock:  # blocks past the deepest layer are never read from disk
            self._blocks += map(self._block, range(len(self._blocks), max(layers)))
        for layer in range(first, max(layers) + 1):
            if layer > first:
                state = self._layer(layer, packing, state)
            if layer in layers:
                yield layer, packing.unpack(state)

    @property
    @abstractmethod
    def max_length(self) -> int: ...

    @abstractmethod
    def _shapes(self) -> dict[str, tuple[int, ...]]: ...

    @abstractmethod
    def _block(self, index: int) -> Block: ...

    @abstractmethod
    def embedded(self, packing: Packing, token_type: int) -> torch.Tensor:
        """`hidden_states[0]`."""

    @abstractmethod
    def _layer(self, layer: int, packing: Packing, state: torch.Tensor) -> torch.Tensor:
        """`hidden_states[layer]`, from the `state` before it."""

    def _get(self, name: str) -> torch.Tensor:
        tensor = self._weights[name] = self._weights[name].to(self.device, torch.float32)
        return tensor

    def _linear(self, *names: str, transposed: bool = False) -> Linear:
        """One layer with the outputs of all those named."""

        def joined(kind: str) -> torch.Tensor:
            parts = [self._weights[f"{name}.{kind}"] for name in names]
            return (torch.cat(parts) if parts[1:] else parts[0]).to(self.device, torch.float32)

        weight = joined("weight")
        return make_linear(weight.T if transposed else weight, joined("bias"), self.precision)

    def _norm(self, name: str, epsilon: float) -> Transform:
        weight, bias = self._get(f"{name}.weight"), self._get(f"{name}.bias")
        norm = torch.nn.functional.layer_norm
        return partial(norm, normalized_shape=weight.shape, weight=weight, bias=bias, eps=epsilon)

    def _attention(self, block: Block, packing: Packing, rows: torch.Tensor) -> torch.Tensor:
        mixed = block.mix(rows).unflatten(1, (3, self.config.num_attention_heads, -1))
        return block.merge(packing.attend(mixed)).float()


class Bert(PackedModel):
    """Also RoBERTa and XLM-R, which differ only in how they count positions."""

    @property
    def max_length(self) -> int:
        first = 0 if self.config.model_type == "bert" else self.config.pad_token_id + 1
        return int(self.config.max_position_embeddings - first)

    def _shapes(self) -> dict[str, tuple[int, ...]]:
        config, width = self.config, self.config.hidden_size
        block = {f"attention.self.{part}": (width, width) for part in ("query", "key", "value")} | {
            "attention.output.dense": (width, width),
            "intermediate.dense": (config.intermediate_size, width),
            "output.dense": (width, config.intermediate_size),
            "attention.output.LayerNorm": (width,),
            "output.LayerNorm": (width,),
        }
        layers: dict[str, tuple[int, ...]] = {"embeddings.LayerNorm": (width,)}
        for index in range(config.num_hidden_layers):
            layers |= {f"encoder.layer.{index}.{name}": shape for name, shape in block.items()}
        return _with_biases(layers, axis=0) | {
            "embeddings.word_embeddings.weight": (config.vocab_size, width),
            "embeddings.position_embeddings.weight": (config.max_position_embeddings, width),
            "embeddings.token_type_embeddings.weight": (config.type_vocab_size, width),
        }

    def _block(self, index: int) -> Block:
        at, epsilon = f"encoder.layer.{index}", self.config.layer_norm_eps
        return Block(
            self._linear(*(f"{at}.attention.self.{part}" for part in ("query", "key", "value"))),
            self._linear(f"{at}.attention.output.dense"),
            self._linear(f"{at}.intermediate.dense"),
            self._linear(f"{at}.output.dense"),
            (
                self._norm(f"{at}.attention.output.LayerNorm", epsilon),
                self._norm(f"{at}.output.LayerNorm", epsilon),
            ),
        )

    def embedded(self, packing: Packing, token_type: int) -> torch.Tensor:
        state = self._get("embeddings.word_embeddings.weight")[packing.ids]
        state += self._get("embeddings.token_type_embeddings.weight")[token_type]
        state += self._get("embeddings.position_embeddings.weight")[self._positions(packing)]
        return self._norm("embeddings.LayerNorm", self.config.layer_norm_eps)(state)

    def _layer(self, layer: int, packing: Packing, state: torch.Tensor) -> torch.Tensor:
        block = self._blocks[layer - 1]
        state = block.norms[0](self._attention(block, packing, state).add_(state))
        hidden = torch.ops.aten.gelu_(block.expand(state))
        return block.norms[1](block.contract(hidden).float().add_(state))

    def _positions(self, packing: Packing) -> torch.Tensor:
        if self.config.model_type == "bert":
            return packing.positions
        # RoBERTa counts on from the padding id, and skips any piece that has that id.
        padding: int = self.config.pad_token_id
        counts = (packing.ids != padding).long()
        so_far = counts.cumsum(0)
        starts = torch.arange(len(counts), device=self.device) - packing.positions
        return (so_far - (so_far - counts)[starts]) * counts + padding


class Gpt2(PackedModel):
    shares_prefixes = True

    @property
    def max_length(self) -> int:
        return int(self.config.n_positions)

    def _shapes(self) -> dict[str, tuple[int, ...]]:
        config, width = self.config, self.config.n_embd
        inner = config.n_inner or 4 * width
        block = {
            "attn.c_attn": (width, 3 * width), "attn.c_proj": (width, width),
            "mlp.c_fc": (width, inner), "mlp.c_proj": (inner, width),
            "ln_1": (width,), "ln_2": (width,),
        }  # fmt: skip
        layers: dict[str, tuple[int, ...]] = {"ln_f": (width,)}
        for index in range(config.n_layer):
            layers |= {f"h.{index}.{name}": shape for name, shape in block.items()}
        return _with_biases(layers, axis=-1) | {
            "wte.weight": (config.vocab_size, width),
            "wpe.weight": (config.n_positions, width),
        }

    def _block(self, index: int) -> Block:
        mix, merge, expand, contract = (
            self._linear(f"h.{index}.{name}", transposed=True)
            for name in ("attn.c_attn", "attn.c_proj", "mlp.c_fc", "mlp.c_proj")
        )
        first, second = (
            self._norm(f"h.{index}.{name}", self.config.layer_norm_epsilon)
            for name in ("ln_1", "ln_2")
        )
        return Block(mix, merge, expand, contract, (first, second))

    def embedded(self, packing: Packing, token_type: int) -> torch.Tensor:
        return self._get("wte.weight")[packing.ids] + self._get("wpe.weight")[packing.positions]

    def _layer(self, layer: int, packing: Packing, state: torch.Tensor) -> torch.Tensor:
        block = self._blocks[layer - 1]
        state = self._attention(block, packing, block.norms[0](state)).add_(state)
        hidden = _tanh_gelu(block.expand(block.norms[1](state)))
        state = block.contract(hidden).float().add_(state)
        is_last = layer == self.config.n_layer
        return self._norm("ln_f", self.config.layer_norm_epsilon)(state) if is_last else state


def packed_class(config: Any) -> type[PackedModel] | None:
    """The packed model that computes just what this config describes, if there is one."""
    if unmatched_setting(config):
        return None
    return Gpt2 if config.model_type == "gpt2" else Bert


def _tanh_gelu(values: torch.Tensor) -> torch.Tensor:
    if not values.is_cpu:
        return torch.nn.functional.gelu(values, approximate="tanh")
    # The same function through a sigmoid, which a CPU computes several times faster than tanh.
    slope = 2 * (2 / torch.pi) ** 0.5
    for part in values.split(64):  # each stays in the cache
        gate = torch.addcmul(part.new_tensor(slope), part, part, value=0.044715 * slope)
        part.mul_(gate.mul_(part).sigmoid_())
    return values


def _with_biases(layers: Mapping[str, tuple[int, ...]], axis: int) -> dict[str, tuple[int, ...]]:
    weights = {f"{name}.weight": shape for name, shape in layers.items()}
    return weights | {f"{name}.bias": (shape[axis],) for name, shape in layers.items()}


def _plain_name(name: str) -> str:
    """A weight's name without its task model's prefix, and with today's names for norms."""
    for prefix in ("bert.", "roberta.", "transformer."):
        name = name.removeprefix(prefix)
    return name.replace("Norm.gamma", "Norm.weight").replace("Norm.beta", "Norm.bias")
