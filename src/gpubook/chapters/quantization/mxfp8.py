"""MXFP8: blocks of 32 values in E4M3, each block with a scale that is a power of two."""

import math

import torch
from torch import Tensor

from gpubook.errors import BadInput, unknown
from gpubook.quantized.grids import require_finite

BLOCK = 32
LARGEST = {"e4m3": 448.0, "e5m2": 57344.0, "e2m1": 6.0}


def mxfp8_round(x: Tensor, scale_rounding: str = "up") -> Tensor:
    """`x` as it comes back from MXFP8, in its own dtype. Blocks run along the last axis, and the last may be short.

    "up" takes the least scale at which nothing clips, as NVIDIA's recipe does. "floor" is the OCP rule, which clips a
    block's largest value whenever its mantissa is above 1.75. A value that would round past the top of the dtype
    of `x` stays at that top.
    """
    if scale_rounding not in ("up", "floor"):
        raise unknown("scale_rounding", scale_rounding, ("up", "floor"))
    if not x.is_floating_point() or x.element_size() < 2:
        raise BadInput(f"expected floats of 16 bits or more, and got {x.dtype}")
    require_finite(x, "the tensor")
    if not x.numel():
        return x.detach().clone()
    rows = torch.atleast_1d(x.detach()).to(torch.promote_types(x.dtype, torch.float32))
    top = torch.finfo(x.dtype).max
    return mx_round(rows, "e4m3", up=scale_rounding == "up").clamp(-top, top).reshape(x.shape).to(x)


def mx_round(x: Tensor, element: str, *, up: bool, spare_clipped: bool = False) -> Tensor:
    """Any MX format, for `x` in fp32 or wider. `spare_clipped` is a control that no hardware has."""
    largest, (top_fraction, top_exponent) = LARGEST[element], math.frexp(LARGEST[element])
    rows = x.cpu() if x.is_mps else x  # MPS has no FP8.
    blocks = torch.nn.functional.pad(rows, (0, -rows.shape[-1] % BLOCK)).unflatten(-1, (-1, BLOCK))
    # frexp is exact, where log2 would round a value just below a power of two up to it.
    fraction, exponent = torch.frexp(blocks.abs().amax(-1, keepdim=True))
    exponent = exponent - top_exponent + ((fraction > top_fraction).int() if up else 0)
    scale = torch.ldexp(torch.ones_like(fraction), exponent.clamp(-127, 127))
    scaled = blocks / scale
    rounded = _nearest(scaled.clamp(-largest, largest), element)
    if spare_clipped:
        rounded = rounded.where(scaled.abs() <= largest, scaled)
    return (rounded * scale).flatten(-2)[..., : rows.shape[-1]].to(x.device)


def _nearest(x: Tensor, element: str) -> Tensor:
    if element == "e2m1":  # 0, 0.5, 1, 1.5, 2, 3, 4 and 6, to which torch has no cast.
        step = 0.5 + 0.5 * (x.abs() > 2) + (x.abs() > 4)
        return (x / step).round() * step
    return x.to(torch.float8_e4m3fn if element == "e4m3" else torch.float8_e5m2).to(x.dtype)
