"""Whether a model fits, and what to change when it does not."""

import errno
import os
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import torch

from treeprobe._internal.errors import TreeprobeError
from treeprobe._internal.storage.encoding import Precision

SHARE_FOR_WEIGHTS = 0.85  # of a GPU's memory; batches need the rest
# Only CUDA's allocator has a class of its own for this.
_EXHAUSTED = re.compile("out of memory|can(no|')t allocate memory|bad_alloc|_ALLOC_FAILED", re.I)


def is_out_of_memory(error: BaseException) -> bool:
    if isinstance(error, OSError) and error.errno == errno.ENOMEM:
        return True
    return isinstance(error, MemoryError | torch.OutOfMemoryError) or (
        isinstance(error, RuntimeError | OSError) and bool(_EXHAUSTED.search(str(error)))
    )


@contextmanager
def explaining_memory(failure: str, mend: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        if not is_out_of_memory(error):
            raise
        raise TreeprobeError(f"{failure} {mend}") from error


def ways_to_fit(device: torch.device, precision: Precision) -> str:
    ways = ["Take a smaller model, or for a probe an earlier layer, as later ones are not loaded"]
    if precision != "bf16":
        ways.append("set 'precision: bf16', which halves the weights")
    if device.type == "cuda":
        ways.append("offer more GPUs (on a cluster, raise the job's 'gpu')")
    if device.type == "cpu":
        ways += [
            "in a run, lower --cores",
            "give the job more memory (on a cluster, raise its 'mem_mb')",
        ]
    else:
        ways.append("set 'device: cpu'")
    return f"{'; '.join(ways[:-1])}; or {ways[-1]}."


def room_on(devices: Sequence[torch.device]) -> dict[int | str, int]:
    """The bytes that weights may take on each, under accelerate's name for it."""
    if devices[0].type != "cuda":
        return {"cpu": os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")}
    share = SHARE_FOR_WEIGHTS if devices[1:] else 1
    return {each.index or 0: int(share * torch.cuda.mem_get_info(each)[0]) for each in devices}


def spread(model: Any, room: dict[int | str, int], reserved: int = 0) -> Any:
    """Deals its blocks out, evenly if they fit so. accelerate moves each one's input to its device.

    `reserved` bytes stay free on the first device.
    """
    from accelerate import dispatch_model, infer_auto_device_map
    from accelerate.utils import get_balanced_memory

    whole = {"no_split_module_classes": list(model._no_split_modules or ())}
    first = next(iter(room))
    room = room | {first: max(0, room[first] - reserved)}
    for shares in (get_balanced_memory(model, dict(room), **whole), room):
        places = infer_auto_device_map(model, shares, **whole)
        if set(places.values()) <= set(room):
            return dispatch_model(model, places)
    raise torch.OutOfMemoryError
