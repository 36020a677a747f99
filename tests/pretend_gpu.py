"""Pretend CUDA devices, so that the code for a GPU runs on a CPU.

    with pretend_gpu(memory=10_000_000) as gpu:
        ...  # device "cuda" or "auto" finds it

Every tensor stays in the CPU's memory. One that was sent to a GPU says that it is there, counts
against that GPU's memory, and raises as CUDA would when it meets a tensor from elsewhere or is
read by NumPy. This shows where tensors go. It shows nothing of CUDA's kernels, rounding or speed.
"""

import threading
import uuid
import weakref
from contextlib import contextmanager
from types import SimpleNamespace

import pytest
import torch
from torch.overrides import TorchFunctionMode
from torch.utils._pytree import tree_leaves

CPU = torch.device("cpu")
# These take tensors from two devices.
CROSSING = {"copy_", "__set__", "_has_compatible_shallow_copy_type", "view_as", "expand_as"}
# A packed sequence has its lengths on the CPU, as the second argument and the second result.
PACKED = {"_pack_padded_sequence", "_pad_packed_sequence", "lstm"}
INDEXING = {"__getitem__", "__setitem__", "index_put_", "index_put"}


class PretendGpu(TorchFunctionMode):
    """`memory` is each GPU's, in bytes. A linear layer on more than `most_rows` also runs out.

    Both may be changed at any time. `used` and `peak` are bytes, by GPU. `refusals` counts the
    times that memory ran out, and `rows` has the size of each input to a linear layer.
    """

    def __init__(self, memory, count, most_rows):
        super().__init__()
        self.memory, self.most_rows = memory, most_rows
        self.used, self.peak, self.refusals, self.rows = [0] * count, [0] * count, 0, []
        self._lock = threading.RLock()

    def __torch_function__(self, func, types, args=(), kwargs=None):
        name, kwargs = getattr(func, "__name__", ""), dict(kwargs or {})
        if name == "__get__":
            return self._attribute(func, args[0])
        if func is torch.device and args and isinstance(args[0], int):
            return named(args[0])
        if name in ("to", "cuda", "cpu", "type_as"):
            return self._move(name, args[0], args[1:], kwargs)
        inputs = tensors_in((args, kwargs))
        place = self._common_place(name, args, inputs)
        if place != CPU:
            self._refuse_what_cuda_would(func, name, args)
        if kwargs.get("device") is not None and name != "_parse_to":
            place = named(kwargs["device"])
            kwargs["device"] = CPU if place.type == "cuda" else place
        result = func(*args, **kwargs)
        if name in ("as_tensor", "asarray") and inputs and place_of(inputs[0]) != place:
            result = result.clone()
        if place.type == "cuda" and name not in CROSSING:
            made = tensors_in(result)
            for tensor in made[:1] if name in PACKED - {"lstm"} else made:
                self._allocate(tensor, place)
        return result

    def _attribute(self, getter, tensor):
        name, place = getattr(getter.__self__, "__name__", ""), place_of(tensor)
        answers = {"device": place, "is_cuda": True, "is_cpu": False}
        return answers[name] if place.type == "cuda" and name in answers else getter(tensor)

    def _move(self, name, tensor, args, kwargs):
        place, dtype = place_of(tensor), tensor.dtype
        if name in ("cuda", "cpu"):
            place = named(name)
        for value in (*args, kwargs.get("device"), kwargs.get("dtype")):
            if isinstance(value, torch.Tensor):
                place, dtype = place_of(value), value.dtype
            elif isinstance(value, torch.dtype):
                dtype = value
            elif value is not None and not isinstance(value, bool):
                place = named(value)
        copy = place != place_of(tensor) or kwargs.get("copy", False)
        moved = tensor.to(CPU if place.type == "cuda" else place, dtype, copy=copy)
        if place.type == "cuda":
            self._allocate(moved, place)
        return moved

    def _common_place(self, name, args, inputs):
        """CUDA takes a single number from the CPU, and indices into one of its own tensors."""
        if name in CROSSING:
            return CPU
        spared = tensors_in(args[1:2]) if name in INDEXING | PACKED else []
        places = {
            place_of(tensor)
            for tensor in inputs
            if place_of(tensor) != CPU or (tensor.dim() and not any(tensor is s for s in spared))
        }
        if len(places) > 1 and any(place.type == "cuda" for place in places):
            found = " and ".join(sorted(map(str, places)))
            raise RuntimeError(f"Expected all tensors to be on the same device: {name} has {found}")
        return next((place for place in places if place.type == "cuda"), CPU)

    def _refuse_what_cuda_would(self, func, name, args):
        if name in ("numpy", "__array__"):
            raise TypeError("can't convert cuda device type tensor to numpy. Use Tensor.cpu()")
        if str(func).startswith(("mkldnn.", "onednn.")):
            raise NotImplementedError(f"{func} does not run on CUDA")
        if name == "linear":
            self.rows.append(rows := args[0].shape[:-1].numel())
            if self.most_rows is not None and rows > self.most_rows:
                self._run_out()

    def _allocate(self, tensor, place):
        """The mark is on the storage, which a view or a parameter shares."""
        storage = tensor.untyped_storage()
        if hasattr(storage, "pretended"):
            return
        with self._lock:
            if self.used[place.index] + storage.nbytes() > self.memory:
                self._run_out()
            self._count(place.index, storage.nbytes())
        storage.pretended = Mark(place)
        weakref.finalize(storage.pretended, self._count, place.index, -storage.nbytes())

    def _count(self, index, size):
        with self._lock:
            self.used[index] += size
            self.peak[index] = max(self.peak[index], self.used[index])

    def _run_out(self):
        self.refusals += 1
        raise torch.OutOfMemoryError("CUDA out of memory.")


class Mark:
    """It lives as long as its storage."""

    def __init__(self, place):
        self.place = place


def place_of(tensor):
    with torch._C.DisableTorchFunction():
        mark = not tensor.is_mkldnn and getattr(tensor.untyped_storage(), "pretended", None)
        return mark.place if mark else tensor.device


def named(device):
    device = torch.device("cuda", device) if isinstance(device, int) else torch.device(device)
    return torch.device("cuda", device.index or 0) if device.type == "cuda" else device


def tensors_in(values):
    return [leaf for leaf in tree_leaves(values) if isinstance(leaf, torch.Tensor)]


@contextmanager
def pretend_gpu(memory=16 << 30, count=1, most_rows=None):
    """It holds on this thread, and on those that start meanwhile, as a mode is one thread's."""
    gpu, run = PretendGpu(memory, count, most_rows), threading.Thread.run
    names = [uuid.uuid4().hex for _ in range(count)]

    def run_pretending(thread):
        with gpu:
            run(thread)

    def index(device):
        return 0 if device is None else named(device).index

    answers = {
        "is_available": lambda: True,
        "device_count": lambda: count,
        "current_device": lambda: 0,
        "get_device_name": lambda device=None: "Pretend GPU",
        "get_device_properties": lambda device=None: SimpleNamespace(
            uuid=names[index(device)], total_memory=gpu.memory
        ),
        "mem_get_info": lambda device=None: (gpu.memory - gpu.used[index(device)], gpu.memory),
        "memory_allocated": lambda device=None: gpu.used[index(device)],
        "memory_reserved": lambda device=None: gpu.used[index(device)],
        "is_current_stream_capturing": lambda: False,
        "is_bf16_supported": lambda *_, **__: True,
        "synchronize": lambda device=None: None,
        "empty_cache": lambda: None,
    }
    with pytest.MonkeyPatch.context() as patch, gpu:
        patch.setattr(threading.Thread, "run", run_pretending)
        patch.setattr(torch.backends.cudnn, "is_acceptable", lambda tensor: False)
        for name, answer in answers.items():
            patch.setattr(torch.cuda, name, answer)
        yield gpu
