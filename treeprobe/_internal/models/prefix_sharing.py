"""Runs a prefix tree through a decoder in transformers, so that a shared beginning is read once.

The tree's pieces go in as one sequence, each with its position in its own sentence, and each
attends to its ancestors alone.
"""

import inspect
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from contextvars import ContextVar
from typing import Any

import torch
import transformers

from treeprobe._internal.models.memory import is_out_of_memory
from treeprobe._internal.models.packing import Ids, PrefixPacking

States = dict[int, torch.Tensor]
Run = Callable[..., States]  # takes ids (batch, pieces), layers, and more of the model's inputs

ATTENTION = "treeprobe"
CPU_MASKED_ROWS, GPU_MASKED_ROWS = 192, 2048
SAMPLE_PIECES = 20
GROWN_NOISE = 1e-3  # later blocks can magnify rounding: Pythia's fourth does, a hundredfold
ATTENTION_ONLY = {"full_attention", "sliding_attention", "chunked_attention"}
# Past any of these, attention depends on more than a piece's ancestors and position.
WINDOWS = (
    "sliding_window", "attention_chunk_size", "window_size", "max_position_embeddings",
    "original_max_position_embeddings",
)  # fmt: skip

_tree: ContextVar[PrefixPacking | None] = ContextVar("tree", default=None)


class Masked:
    """The tree in parts, each a pass of its own with a 4D mask and its ancestors again."""

    def __init__(self, model: Any, run: Run, device: torch.device) -> None:
        self._model, self._run, self._device = model, run, device
        config = model.config.get_text_config()
        self.longest = min([getattr(config, key, None) or 1 << 30 for key in WINDOWS])
        self._settle()

    def _settle(self) -> None:
        """Some models count their window in rows, so a whole part must fit in it."""
        usual = CPU_MASKED_ROWS if self._device.type == "cpu" else GPU_MASKED_ROWS
        self._rows = min(usual, self.longest // 2)
        self.longest -= self._rows

    def states(self, sentences: Sequence[Ids], layers: Collection[int]) -> States:
        tree, parts = PrefixPacking(sentences, self._device, self._rows), []
        for _, visible, own in tree.groups:
            seen = torch.ones(len(visible), len(visible), dtype=torch.bool, device=self._device)
            seen.tril_()[-len(own) :] = own  # the rows before the part's own are one chain
            mask = torch.zeros_like(seen, dtype=self._model.dtype)
            mask.masked_fill_(~seen, torch.finfo(mask.dtype).min)
            found = self._run(
                tree.ids[None, visible], layers,
                position_ids=tree.positions[None, visible], attention_mask=mask[None, None],
            )  # fmt: skip
            parts.append({layer: state[0, -len(own) :] for layer, state in found.items()})
        return {n: tree.unpack(torch.cat([part[n] for part in parts])) for n in layers}


class Grouped(Masked):
    """The whole tree in one pass. Only attention, which we may supply, is in parts."""

    def _settle(self) -> None:
        transformers.AttentionInterface.register(ATTENTION, attend_in_groups)
        masks: Any = transformers.AttentionMaskInterface
        masks.register(ATTENTION, masks()["sdpa"])
        self._model.set_attn_implementation(ATTENTION)

    def states(self, sentences: Sequence[Ids], layers: Collection[int]) -> States:
        return self.states_of(PrefixPacking(sentences, self._device), layers)

    def states_of(self, tree: PrefixPacking, layers: Collection[int]) -> States:
        unused = torch.ones(1, 1, 1, 1, dtype=torch.bool, device=self._device)  # or one is built
        token = _tree.set(tree)
        try:
            found = self._run(
                tree.ids[None], layers, position_ids=tree.positions[None], attention_mask=unused
            )
        finally:
            _tree.reset(token)
        return {layer: tree.unpack(state[0]) for layer, state in found.items()}


def attend_in_groups(
    module: Any, query: torch.Tensor, key: torch.Tensor, value: torch.Tensor,
    attention_mask: torch.Tensor | None, **options: Any,
) -> tuple[torch.Tensor, None]:  # fmt: skip
    """From (1, heads, rows, size) to (1, rows, heads, size)."""
    attend: Callable[..., tuple[torch.Tensor, None]] = transformers.AttentionInterface()["sdpa"]
    if not (tree := _tree.get()):
        return attend(module, query, key, value, attention_mask, **options)
    parts, key, value = [], tree.with_earlier(key, 2), tree.with_earlier(value, 2)
    for rows, visible, mask in tree.groups:
        visible, mask = visible.to(query.device), mask.to(query.device)[None, None]
        keys, values = key.index_select(2, visible), value.index_select(2, visible)
        parts.append(attend(module, query[:, :, rows], keys, values, mask, **options)[0])
    return torch.cat(parts, dim=1), None


def sample_sentences(vocabulary: int) -> list[list[int]]:
    """Three of one length that part early, so that each lies far from its beginning in the tree."""
    ids = [(101 + 7 * step) % vocabulary for step in range(3 * SAMPLE_PIECES)]
    first, second, third = (ids[n * SAMPLE_PIECES : (n + 1) * SAMPLE_PIECES] for n in range(3))
    return [first, first[:3] + second[3:], first[:1] + third[1:]]


def choose_sharing(
    model: Any, run: Run, device: torch.device, sample: list[list[int]], plain: States, noise: float
) -> Masked | None:
    """The fastest way that gives the `plain` states of the `sample` sentences, if any does."""
    config, usual = model.config.get_text_config(), model.config._attn_implementation
    if (
        "position_ids" not in inspect.signature(model.forward).parameters
        or getattr(model, "_is_stateful", False)
        or not ATTENTION_ONLY.issuperset(getattr(config, "layer_types", None) or ())
    ):
        return None
    counts_rows = getattr(config, "attn_temperature_tuning", False)  # Llama 4, only in long ones
    for kind in (Grouped, Masked) if usual == "sdpa" and not counts_rows else (Masked,):
        try:
            way = kind(model, run, device)
            if way.longest >= SAMPLE_PIECES and _agree(way.states(sample, plain), plain, noise):
                return way
        except Exception as error:  # each architecture refuses in a way of its own
            if is_out_of_memory(error):
                raise
        with suppress(ValueError):
            model.set_attn_implementation(usual)
    return None


def _agree(found: States, plain: States, noise: float) -> bool:
    """By the mean relative error of a vector, in each layer."""
    expected = [state.flatten(0, 1).float() for state in plain.values()]
    errors = [
        ((found[layer].float() - own).norm(dim=1) / own.norm(dim=1).clamp(min=1e-9)).mean().cpu()
        for layer, own in zip(plain, expected, strict=True)
    ]
    return all(e <= (noise if at < 3 else max(noise, GROWN_NOISE)) for at, e in enumerate(errors))
