"""GPTQ (Frantar and others, 2022): round one column at a time, and let the later columns make up for the error."""

import torch
from torch import Tensor

from gpubook.errors import BadInput
from gpubook.quantized.grids import Quantized, checked_group, fit_grid, nearest_codes, require_finite

DAMPING = 0.01


@torch.no_grad()
def gptq(w: Tensor, x: Tensor, bits: int, group: int | None = None, *, symmetric: bool = False) -> Quantized:
    """The grids of `round_to_nearest`, with codes chosen to keep x @ w.T. `x` is (tokens, inputs)."""
    group = checked_group(w, bits, group)
    if x.ndim != 2 or x.shape[1] != w.shape[1] or not len(x):
        raise BadInput(f"expected calibration inputs of shape (tokens, {w.shape[1]}), and got {tuple(x.shape)}")
    require_finite(x, "the calibration inputs")
    spread, columns = error_spread(x).to(w.device), w.T.float().clone(memory_format=torch.contiguous_format)
    codes, scales, zeros = torch.empty_like(columns), [], []
    for start in range(0, len(columns), group):
        end = min(start + group, len(columns))
        scale, zero = (part.squeeze(1) for part in fit_grid(columns[start:end].T, bits, symmetric=symmetric))
        errors = torch.empty_like(columns[start:end])
        for j in range(start, end):
            codes[j] = nearest_codes(columns[j], scale, zero, bits)
            errors[j - start] = (columns[j] - scale * (codes[j] - zero)) / spread[j, j]
            columns[j + 1 : end].addr_(spread[j, j + 1 : end], errors[j - start], alpha=-1)
        # The later groups take all of this one's errors in a single product.
        columns[end:].addmm_(spread[start:end, end:].T, errors, alpha=-1)
        scales.append(scale.half())
        zeros.append(zero.half())
    return Quantized(codes.T.byte().contiguous(), torch.stack(scales, 1), torch.stack(zeros, 1), bits, group)


def error_spread(x: Tensor) -> Tensor:
    """The upper Cholesky factor of the inverse Hessian. Row j says how column j's error is best passed on."""
    x = x.float()
    x = x / x.abs().max().clamp(min=1e-30)  # The result does not depend on the size of x, and its squares now fit.
    hessian = (x.T @ x).cpu().double()
    # An input that the calibration never lit has only this damping, so its weights are simply rounded.
    hessian.diagonal().add_(DAMPING * hessian.diagonal().mean().clamp(min=1e-12))
    return torch.linalg.cholesky(torch.cholesky_inverse(torch.linalg.cholesky(hessian)), upper=True).float()
