"""Multiply two matrices through their low-rank factors."""

from collections.abc import Callable

import torch
from torch import Tensor

Factors = tuple[Tensor, Tensor, Tensor]
SPARE_COLUMNS, POWER_STEPS = 10, 2  # The authors' values.


def factorize(a: Tensor, rank: int, stored: Callable[[Tensor], Tensor]) -> Factors:
    """A randomized SVD, with U and V as `stored` keeps them. The singular values stay in fp32."""
    u, s, v = torch.svd_lowrank(a, min(rank + SPARE_COLUMNS, *a.shape), POWER_STEPS)
    return stored(u[:, :rank]), s[:rank], stored(v[:, :rank])


def factored_product(a: Factors, b: Factors) -> Tensor:
    (u_a, s_a, v_a), (u_b, s_b, v_b) = a, b
    return u_a @ (s_a[:, None] * (v_a.T @ u_b) * s_b) @ v_b.T


def through_fp8(x: Tensor) -> Tensor:
    """E4M3 with one scale. As in the authors' code, the values go back to fp32 before any product."""
    scale = x.abs().max().clamp(min=1e-30) / 448
    return (x / scale).clamp(-448, 448).to(torch.float8_e4m3fn).float() * scale


def through_fp16(x: Tensor) -> Tensor:
    return x.half().float()


def executed_flops(side: int, rank: int) -> float:
    """Six passes over each matrix to factor it, and the three products. The small QRs and SVDs are left out."""
    passes = 2 + 2 * POWER_STEPS
    return 2 * passes * 2 * side**2 * (rank + SPARE_COLUMNS) + 4 * side * rank**2 + 2 * side**2 * rank
