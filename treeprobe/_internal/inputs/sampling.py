"""Seeded, balanced sampling that gives the same draw on every machine and version."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence

Cell = tuple[Hashable, ...]


def balanced_sample(cells: Sequence[Cell], size: int, seed: object) -> list[int]:
    """The sorted positions of `size` items, where item `i` belongs to `cells[i]`.

    Cells differ by at most one item, unless one runs out. The cells that get one more are
    chosen to keep the levels of each factor even.
    """

    def lot(index: int) -> bytes:
        return hashlib.blake2b(f"{seed}/{index}".encode(), digest_size=8).digest()

    members: dict[Cell, list[int]] = defaultdict(list)
    for index in sorted(range(len(cells)), key=lot):
        members[cells[index]].append(index)
    chosen: list[int] = []
    while members and size - len(chosen) >= len(members):
        chosen += [indexes.pop() for indexes in members.values()]
        members = {cell: indexes for cell, indexes in members.items() if indexes}

    used = Counter(level for index in chosen for level in enumerate(cells[index]))
    while members and len(chosen) < size:
        # Each pass takes the cells whose levels are least used, then relaxes.
        loads = {cell: sum(used[level] for level in enumerate(cell)) for cell in members}
        allowed = min(loads.values())
        for cell in [cell for cell, load in loads.items() if load == allowed]:
            if len(chosen) < size and sum(used[level] for level in enumerate(cell)) == allowed:
                chosen.append(members.pop(cell).pop())
                used.update(enumerate(cell))
    return sorted(chosen)
