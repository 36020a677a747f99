"""A model's linear layers, which take nearly all of its time, at each precision."""

from collections.abc import Callable
from functools import partial

import torch

from treeprobe._internal.errors import TreeprobeError
from treeprobe._internal.storage.encoding import Precision

Linear = Callable[[torch.Tensor], torch.Tensor]  # (rows, inputs) to (rows, outputs)

DEVICE_FOR = {"int8": "cpu", "tf32": "cuda"}
# AVX2 adds two byte products in 16 bits, which 255 * 63 * 2 cannot overflow.
LARGEST_WEIGHT, LARGEST_INPUT = 63, 255


def require_precision(precision: Precision, device: torch.device) -> None:
    if (needed := DEVICE_FOR.get(precision, device.type)) != device.type:
        raise TreeprobeError(
            f"'precision: {precision}' needs the device {needed}, and this job has {device.type}. "
            "Use int8 on a CPU, tf32 on an NVIDIA GPU, or bf16 or float32 anywhere."
        )
    if precision == "int8" and torch.backends.cpu.get_cpu_capability() not in ("AVX2", "AVX512"):
        raise TreeprobeError("'precision: int8' needs an x86 processor with AVX2. Use float32.")


def make_linear(weight: torch.Tensor, bias: torch.Tensor, precision: Precision) -> Linear:
    """`weight` is (outputs, inputs)."""
    if precision == "int8":
        return _Int8(weight, bias)
    if precision == "bf16":
        weight, bias = weight.bfloat16(), bias.bfloat16()
    if _suits_onednn(weight):
        return partial(_by_onednn, torch.ops.mkldnn._reorder_linear_weight(weight, None), bias)
    return lambda rows: torch.nn.functional.linear(rows.to(weight.dtype), weight, bias)


def speed_up(model: torch.nn.Module) -> None:
    """Its weights are not rearranged, as a model's own code may read them."""
    for part in model.modules():
        if type(part) is torch.nn.Linear and _suits_onednn(part.weight):
            part.forward = partial(_by_onednn, part.weight, part.bias)  # type: ignore[method-assign]


def _suits_onednn(weight: torch.Tensor) -> bool:
    """PyTorch's usual library, MKL, is slower on AMD, where it also leaves AVX-512 unused."""
    is_x86 = torch.backends.cpu.get_cpu_capability() in ("AVX2", "AVX512")
    is_there = is_x86 and torch.backends.mkldnn.is_available()
    return is_there and weight.is_cpu and weight.dtype == torch.float32


def _by_onednn(weight: torch.Tensor, bias: torch.Tensor | None, rows: torch.Tensor) -> torch.Tensor:
    products: torch.Tensor = torch.ops.mkldnn._linear_pointwise(rows, weight, bias, "none", [], "")
    return products


class _Int8:
    """Each output's weights and each row's inputs have a scale of their own.

    So a word's vector does not depend on the other sentences in its batch.
    """

    def __init__(self, weight: torch.Tensor, bias: torch.Tensor) -> None:
        self._scales = weight.abs().amax(dim=1).clamp(min=1e-12) / LARGEST_WEIGHT
        whole = (weight / self._scales[:, None]).round_().contiguous()
        self._packed = torch.ops.onednn.qlinear_prepack(whole.to(torch.int8), None)
        self._zero_points = torch.zeros(len(weight), dtype=torch.long)
        self._sums, self._bias = whole.sum(dim=1) * self._scales, bias

    def __call__(self, rows: torch.Tensor) -> torch.Tensor:
        # In one pass: each row's bytes, and after them its step and its lowest value as floats.
        rounded = torch.ops.quantized.embedding_bag_byte_prepack(rows)
        whole = rounded[:, :-8].contiguous()
        step, low = rounded[:, -8:].clone().view(torch.float32).split(1, dim=1)
        products: torch.Tensor = torch.ops.onednn.qlinear_pointwise(
            whole, 1.0, 0, self._packed, self._scales, self._zero_points, None,
            1.0, 0, torch.float32, "none", [], "",
        )  # fmt: skip
        return torch.addcmul(self._bias, products, step, out=products).addcmul_(low, self._sums)
