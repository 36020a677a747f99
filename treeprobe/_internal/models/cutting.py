"""Leaves a model's later blocks out, so that their weights are never read.

The config keeps its depth, as some models scale their states by it.
"""

from collections.abc import Iterator
from typing import Any

import torch


def stacks_in(module: torch.nn.Module, length: int) -> Iterator[torch.nn.ModuleList]:
    """The outermost lists of that many modules."""
    if isinstance(module, torch.nn.ModuleList) and len(module) == length:
        yield module
    else:
        for child in module.children():
            yield from stacks_in(child, length)


def cut(model: Any, blocks: int | None) -> Any:
    if blocks is not None:
        for stack in list(stacks_in(model, model.config.get_text_config().num_hidden_layers)):
            del stack[blocks:]
    return model


def cut_class(whole: type, blocks: int | None) -> Any:
    """transformers builds a model with empty weights, and then reads those that it has."""

    def build(self: Any, *arguments: Any, **options: Any) -> None:
        whole.__init__(self, *arguments, **options)  # type: ignore[misc]
        cut(self, blocks)

    # transformers looks up much by a class's name and module.
    own = {"__init__": build, "__module__": whole.__module__}
    return whole if blocks is None else type(whole.__name__, (whole,), own)
