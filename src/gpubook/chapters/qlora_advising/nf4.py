"""NF4 and double quantization, written out. bitsandbytes does the same in its kernels."""

from dataclasses import dataclass

import torch
from bitsandbytes.functional import create_dynamic_map
from torch import Tensor


def nf4_levels() -> Tensor:
    """Quantiles of a normal distribution: eight above zero, seven below, and an exact zero, scaled to [-1, 1]."""
    outermost = 0.9677083
    above, below = (torch.special.ndtri(torch.linspace(outermost, 0.5, count + 1)[:-1]) for count in (8, 7))
    return torch.cat([-below, torch.zeros(1), above.flip(0)]) / above.max()


def to_codes(values: Tensor, levels: Tensor, block: int) -> tuple[Tensor, Tensor]:
    """Divide each block by its largest magnitude, and keep the index of the nearest level."""
    blocks = torch.nn.functional.pad(values.flatten().float(), (0, -values.numel() % block)).view(-1, block)
    scales = blocks.abs().amax(1)
    codes = torch.bucketize(blocks / scales.clamp(min=1e-38)[:, None], (levels[1:] + levels[:-1]) / 2)
    return codes.flatten()[: values.numel()].to(torch.uint8), scales


def from_codes(codes: Tensor, scales: Tensor, levels: Tensor, block: int) -> Tensor:
    return levels[codes.long()] * scales.repeat_interleave(block)[: len(codes)]


@dataclass(frozen=True)
class Quantized:
    shape: torch.Size
    packed: Tensor  # two 4-bit codes to a byte
    scale_codes: Tensor  # one byte for each 64 weights
    scale_scales: Tensor  # one fp32 for each 256 of those
    mean_scale: Tensor


def quantize(weight: Tensor) -> Quantized:
    codes, scales = to_codes(weight, nf4_levels(), block=64)
    pairs = torch.nn.functional.pad(codes, (0, len(codes) % 2)).view(-1, 2)
    # Double quantization: the scales are data too. They are all positive, so centre them first.
    scale_codes, scale_scales = to_codes(scales - scales.mean(), create_dynamic_map(), block=256)
    return Quantized(weight.shape, pairs[:, 0] << 4 | pairs[:, 1], scale_codes, scale_scales, scales.mean())


def dequantize(stored: Quantized) -> Tensor:
    scales = from_codes(stored.scale_codes, stored.scale_scales, create_dynamic_map(), block=256) + stored.mean_scale
    codes = torch.stack([stored.packed >> 4, stored.packed & 15], 1).flatten()[: stored.shape.numel()]
    return from_codes(codes, scales, nf4_levels(), block=64).view(stored.shape)
