"""Round weights to an even grid of 1 to 8 bits, with a scale and a zero for each group of a row."""

from dataclasses import dataclass

import torch
from torch import Tensor

from gpubook.errors import BadInput

SMALLEST_SCALE = 2.0**-24  # fp16's


@dataclass(frozen=True)
class Quantized:
    """A weight is scale * (code - zero). Scales and zeros are fp16, and a row's last group may be short."""

    codes: Tensor
    scales: Tensor
    zeros: Tensor
    bits: int
    group: int

    def dense(self) -> Tensor:
        owner = torch.arange(self.codes.shape[1], device=self.codes.device) // self.group
        return self.scales.float()[:, owner] * (self.codes - self.zeros.float()[:, owner])


def round_to_nearest(w: Tensor, bits: int, group: int | None = None, *, symmetric: bool = False) -> Quantized:
    """`w` is (outputs, inputs). Without `group`, a row is one group. Symmetric 4 bits by rows is GLM-130B's INT4."""
    group = checked_group(w, bits, group)
    codes, scales, zeros = [], [], []
    for part in w.detach().split(group, 1):
        scale, zero = fit_grid(part := part.float(), bits, symmetric=symmetric)
        codes.append(nearest_codes(part, scale, zero, bits).byte())
        scales.append(scale.half())
        zeros.append(zero.half())
    return Quantized(torch.cat(codes, 1), torch.cat(scales, 1), torch.cat(zeros, 1), bits, group)


def fit_grid(w: Tensor, bits: int, *, symmetric: bool) -> tuple[Tensor, Tensor]:
    """Each row's scale and zero, with the values that fp16 will store. From 2 bits on, 0 is on the grid."""
    if bits == 1:  # Two levels cannot span the range and hold 0 as well. These are the best two of equal size.
        scale = _stored(2 * w.abs().mean(1, keepdim=True))
        return scale, torch.full_like(scale, 0.5)
    if symmetric:
        scale = _stored(w.abs().amax(1, keepdim=True) / (2 ** (bits - 1) - 1))
        return scale, torch.full_like(scale, 2 ** (bits - 1))
    least, greatest = w.amin(1, keepdim=True).clamp(max=0), w.amax(1, keepdim=True).clamp(min=0)
    scale = _stored((greatest - least) / (2**bits - 1))
    return scale, (-least / scale).round().clamp(max=2**bits - 1)


def nearest_codes(w: Tensor, scale: Tensor, zero: Tensor, bits: int) -> Tensor:
    if bits == 1:
        return (w > 0).float()
    # Rounded before the zero is added, so that a tie goes to an even multiple of the scale whatever the zero is.
    return ((w / scale).round() + zero).clamp(0, 2**bits - 1)


def checked_group(w: Tensor, bits: int, group: int | None) -> int:
    if w.ndim != 2 or not w.numel():
        raise BadInput(f"expected a matrix of weights, and got shape {tuple(w.shape)}")
    if bits not in range(1, 9):
        raise BadInput(f"bits must be from 1 to 8, and is {bits}")
    if group is not None and group < 1:
        raise BadInput(f"a group must hold at least one weight, and not {group}")
    require_finite(w, "the weights")
    return group or w.shape[1]


def require_finite(x: Tensor, name: str) -> None:
    """One such value would take its whole group's scale with it."""
    if x.numel() and not all(bound.isfinite() for bound in x.aminmax()):
        first = tuple((~x.isfinite()).nonzero()[0].tolist())
        raise BadInput(f"{name} must be finite, and the value at {first} is {x[first].item()}")


def _stored(scale: Tensor) -> Tensor:
    """Never 0, so that a group of zeros divides cleanly."""
    stored = scale.clamp(min=SMALLEST_SCALE).half().float()
    if stored.isinf().any():
        raise BadInput("the weights are too large for their scales to fit in fp16")
    return stored
