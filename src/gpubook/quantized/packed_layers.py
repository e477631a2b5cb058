"""Linear layers that really hold 4 or 8 bits a weight."""

from collections.abc import Callable, Mapping
from typing import Any

import torch
from torch import Tensor, nn

from gpubook.kernels.native import padded
from gpubook.quantized.grids import Quantized


class PackedLinear(nn.Module):
    """It computes in `dtype`, on inputs padded to `width`, and answers in the dtype that it was given."""

    weight: Tensor
    grid: Tensor

    def __init__(self, w: Quantized, bias: Tensor | None, weight: Tensor, grid: Tensor, width: int) -> None:
        super().__init__()
        self.outputs, self.group, self.width, self.bias = len(w.codes), w.group, width, bias
        self.register_buffer("weight", weight)
        self.register_buffer("grid", grid.contiguous())

    def product(self, x: Tensor) -> Tensor:
        raise NotImplementedError

    def forward(self, x: Tensor) -> Tensor:
        rows = padded(x.flatten(0, -2), 1, self.width).contiguous()
        y = self.product(rows)[:, : self.outputs].to(x.dtype).unflatten(0, x.shape[:-1])
        return y if self.bias is None else y + self.bias


class UnpackingInt4(PackedLinear):
    """No kernel: every call rebuilds the whole matrix in floats, as a runtime does on a card that it has none for."""

    def __init__(self, w: Quantized, bias: Tensor | None) -> None:
        codes = padded(w.codes, 1, w.group)
        super().__init__(w, bias, _in_pairs(codes), torch.stack([w.scales, w.zeros])[..., None], codes.shape[1])

    def product(self, x: Tensor) -> Tensor:
        codes = torch.stack([self.weight >> 4, self.weight & 15], -1).view(self.outputs, -1, self.group)
        scales, zeros = self.grid.to(x.dtype)
        return x @ ((codes - zeros) * scales).flatten(1).T


class TorchInt4(PackedLinear):
    """torch's fused kernel, for groups of 32 to 256. Only its bf16 form is fast on a CPU, or exists on CUDA."""

    def __init__(self, w: Quantized, bias: Tensor | None) -> None:
        codes = padded(w.codes, 16, w.group if w.codes.is_cpu else max(w.group, 128))
        scales, zeros = (padded(part.float(), 16, codes.shape[1] // w.group) for part in (w.scales, w.zeros))
        if codes.is_cpu:
            weight = torch._convert_weight_to_int4pack_for_cpu(codes.int(), 1)
        else:
            weight = torch._convert_weight_to_int4pack(_in_pairs(codes), 8)
        # Its weight is (code - 8) * scale + offset.
        grid = torch.stack([scales.T, ((8 - zeros) * scales).T], -1).bfloat16()
        super().__init__(w, bias, weight, grid, codes.shape[1])

    def product(self, x: Tensor) -> Tensor:
        kernel = torch._weight_int4pack_mm_for_cpu if x.is_cpu else torch._weight_int4pack_mm
        return kernel(x.bfloat16(), self.weight, self.group, self.grid)


class TorchInt8(PackedLinear):
    """torch's fused kernel, for symmetric rows. It reads past a row that is not a whole number of vectors."""

    def __init__(self, w: Quantized, bias: Tensor | None) -> None:
        weight = padded((w.codes.short() - 128).char(), 32, 32)
        super().__init__(w, bias, weight, padded(w.scales, 32, 1)[:, 0].bfloat16(), weight.shape[1])

    def product(self, x: Tensor) -> Tensor:
        return torch._weight_int8pack_mm(x.bfloat16(), self.weight, self.grid)


def why_no_torch_kernels(device: torch.device) -> str:
    if device.type == "cuda" and torch.cuda.get_device_capability(device) < (8, 0):
        return "torch's int4 and int8 kernels compute in bf16, which takes compute capability 8.0; a T4 has 7.5"
    return ""


def pack_layers(model: Any, rounded: Mapping[str, Quantized], kind: Callable[..., PackedLinear]) -> Any:
    for name, w in rounded.items():
        model.set_submodule(name, kind(w, model.get_submodule(name).bias))
    return model


def _in_pairs(codes: Tensor) -> Tensor:
    return (codes[:, ::2] << 4 | codes[:, 1::2]).contiguous()
