"""MXFP8: blocks of 32 values in E4M3, each block with a scale that is a power of two."""

import torch
from torch import Tensor

from gpubook.errors import BadInput, unknown
from gpubook.quantized.grids import require_finite

BLOCK = 32
LARGEST = 448.0  # E4M3's, which is 0.875 * 2**9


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
    rows = rows.cpu() if rows.is_mps else rows  # MPS has no FP8.
    blocks = torch.nn.functional.pad(rows, (0, -rows.shape[-1] % BLOCK)).unflatten(-1, (-1, BLOCK))
    # frexp is exact, where log2 would round a value just below a power of two up to it.
    fraction, exponent = torch.frexp(blocks.abs().amax(-1, keepdim=True))
    exponent = exponent - 9 + ((fraction > 0.875).int() if scale_rounding == "up" else 0)
    scale = torch.ldexp(torch.ones_like(fraction), exponent.clamp(-127, 127))
    rounded = (blocks / scale).clamp(-LARGEST, LARGEST).to(torch.float8_e4m3fn).to(scale.dtype) * scale
    top = torch.finfo(x.dtype).max
    return rounded.flatten(-2)[..., : rows.shape[-1]].clamp(-top, top).reshape(x.shape).to(x)
