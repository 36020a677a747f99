"""Lays a batch's pieces out as the rows of one matrix, with no padding, and attends over them."""

from collections.abc import Iterator, Sequence
from itertools import chain, groupby

import numpy as np
import torch
from torch.nn.functional import scaled_dot_product_attention

Ids = Sequence[int]

# A decoder's rows attend in groups of this many, each over itself and its ancestors.
CPU_GROUP_ROWS, GPU_GROUP_ROWS = 48, 2048


def shared_start(first: Ids, second: Ids) -> int:
    """How many pieces two sentences have in common before they part."""
    pairs = enumerate(zip(first, second, strict=False))
    return next((index for index, (a, b) in pairs if a != b), min(len(first), len(second)))


class Packing:
    """An encoder's batch: one row per piece. Neighbours of equal length attend in one call."""

    def __init__(self, sentences: Sequence[Ids], device: torch.device) -> None:
        self.ids = torch.tensor(list(chain(*sentences)), device=device)
        self.positions = torch.tensor([n for s in sentences for n in range(len(s))], device=device)
        self._runs = [(len(list(run)), length) for length, run in groupby(map(len, sentences))]

    def attend(self, mixed: torch.Tensor) -> torch.Tensor:
        """From queries, keys and values (rows, 3, heads, size) to (rows, heads * size)."""
        results = [
            scaled_dot_product_attention(*part.unflatten(0, run).permute(2, 0, 3, 1, 4))
            .transpose(1, 2)
            .flatten(0, 1)
            for run, part in zip(
                self._runs, mixed.split([count * size for count, size in self._runs]), strict=True
            )
        ]
        return (torch.cat(results) if len(results) > 1 else results[0]).flatten(1)

    def unpack(self, states: torch.Tensor) -> torch.Tensor:
        """Every sentence's pieces in turn."""
        return states


class PrefixPacking(Packing):
    """A decoder's batch: a sentence shares rows with the one before it, until the two part.

    The rows form a tree, in which each attends to itself and its ancestors.
    """

    def __init__(self, sentences: Sequence[Ids], device: torch.device, group_rows: int = 0) -> None:
        ids: list[int] = []
        positions: list[int] = []
        paths: list[list[int]] = []
        for before, sentence in zip([(), *sentences], sentences, strict=False):
            shared = shared_start(before, sentence)
            own = range(len(ids), len(ids) + len(sentence) - shared)
            paths.append([*(paths[-1][:shared] if shared else ()), *own])
            ids += sentence[shared:]
            positions += range(shared, len(sentence))
        self.ids, self.positions, self.rows = (
            torch.tensor(values, device=device) for values in (ids, positions, list(chain(*paths)))
        )
        size = group_rows or usual_group_rows(device)
        self.groups = [
            (rows, torch.from_numpy(keys).to(device), torch.from_numpy(mask).to(device))
            for rows, keys, mask in groups(paths, np.array(positions), size)
        ]

    def with_earlier(self, own: torch.Tensor, axis: int) -> torch.Tensor:
        """A block's keys or values, of all the rows that can be attended to."""
        return own

    def attend(self, mixed: torch.Tensor) -> torch.Tensor:
        results, attended_to = [], self.with_earlier(mixed[:, 1:], 0)
        for rows, visible, mask in self.groups:
            queries = mixed[None, rows, 0].transpose(1, 2)
            keys, values = attended_to.index_select(0, visible)[None].permute(2, 0, 3, 1, 4)
            attended = scaled_dot_product_attention(queries, keys, values, attn_mask=mask)
            results.append(attended[0].transpose(0, 1))
        return torch.cat(results).flatten(1)

    def unpack(self, states: torch.Tensor) -> torch.Tensor:
        return states.index_select(0, self.rows)


def usual_group_rows(device: torch.device) -> int:
    return CPU_GROUP_ROWS if device.type == "cpu" else GPU_GROUP_ROWS


def groups(
    paths: Sequence[list[int]], depths: np.ndarray, size: int
) -> Iterator[tuple[slice, np.ndarray, np.ndarray]]:
    """Each group's rows, the rows that it can see, and which of the first sees which."""
    # Rows are in depth-first order, so a row's descendants are those up to its last.
    last = np.zeros(len(depths), dtype=int)
    for path in paths:
        last[path] = np.maximum(last[path], path[-1])
    for start in range(0, len(depths), size):
        rows = np.arange(start, min(start + size, len(depths)))[:, None]
        keys = np.flatnonzero(last[: start + size] >= start)
        yield slice(start, start + size), keys, (keys <= rows) & (rows <= last[keys])
