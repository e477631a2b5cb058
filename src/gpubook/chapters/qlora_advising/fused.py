"""Hand-written backward passes for the parts of a QLoRA step where autograd keeps or moves too much."""

from typing import Any

import torch
from torch import Tensor

from gpubook.models.pretrained import dense_weight

LOGITS_AT_ONCE = {"cpu": 2**20, "cuda": 2**25, "mps": 2**24}


class LoraProjection(torch.autograd.Function):
    """y = x dec(Q)^T + s x A^T B^T. The decoded weight is made again in backward, and never kept."""

    @staticmethod
    def forward(ctx: Any, x: Tensor, a: Tensor, b: Tensor, scale: float, base: Any) -> Tensor:
        a, b = a.to(x.dtype), b.to(x.dtype)
        low = (x @ a.T).mul_(scale)
        ctx.save_for_backward(x, low, a, b)
        ctx.scale, ctx.base = scale, base
        bias = None if base.bias is None else base.bias.to(x.dtype)
        # The update joins the product, not the weight: W + sBA in 16 bits would round most of it away.
        return torch.nn.functional.linear(x, dense_weight(base), bias).addmm_(low, b.T)

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor | None, ...]:
        x, low, a, b = ctx.saved_tensors
        grad_low = (grad @ b).mul_(ctx.scale)
        grad_x = (grad @ dense_weight(ctx.base)).addmm_(grad_low, a) if ctx.needs_input_grad[0] else None
        return grad_x, grad_low.T @ x, grad.T @ low, None, None


class RmsNorm(torch.autograd.Function):
    """With a frozen weight. It keeps one 16-bit tensor for backward, where autograd keeps two in fp32."""

    @staticmethod
    def forward(ctx: Any, x: Tensor, weight: Tensor, eps: float) -> Tensor:
        wide = x.to(torch.float32, copy=True)
        inverse = torch.linalg.vector_norm(wide, dim=-1, keepdim=True).square_().div_(x.shape[-1]).add_(eps).rsqrt_()
        normed = wide.mul_(inverse).to(x.dtype)
        ctx.save_for_backward(normed, inverse, weight)
        return normed * weight

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor | None, ...]:
        normed, inverse, weight = ctx.saved_tensors
        grad = grad * weight
        along = (grad * normed).mean(-1, keepdim=True)
        return grad.addcmul_(normed, along, value=-1).mul_(inverse.to(grad.dtype)), None, None


class HeadLoss(torch.autograd.Function):
    """Each row's cross-entropy under a frozen output head, a slice of the vocabulary at a time.

    The slices stay in cache and the full logits never exist. A running maximum and sum give the softmax, as in
    FlashAttention, and the gradient softmax(logits) @ W - W[target] is gathered in the same pass.
    """

    @staticmethod
    def forward(ctx: Any, hidden: Tensor, weight: Tensor, targets: Tensor) -> Tensor:
        wanted = weight[targets].float()
        peak = torch.full((len(hidden), 1), -torch.inf, device=hidden.device)
        total, expected = torch.zeros_like(peak), torch.zeros_like(wanted)
        target_logit = torch.zeros_like(peak)
        width = max(256, LOGITS_AT_ONCE[hidden.device.type] // len(hidden) // 256 * 256)
        for start in range(0, len(weight), width):
            rows = weight[start : start + width]
            logits = (hidden @ rows.T).float()
            column = targets[:, None] - start
            inside = (column >= 0) & (column < len(rows))
            column = column.clamp(0, len(rows) - 1)
            target_logit += logits.gather(1, column) * inside
            new_peak = torch.maximum(peak, logits.amax(-1, keepdim=True))
            shrink, peak = (peak - new_peak).exp(), new_peak
            odds = logits.sub_(peak).exp_()
            total = total * shrink + odds.sum(-1, keepdim=True)
            if ctx.needs_input_grad[0]:
                # Without the target's own term: near certainty, 16 bits would lose it against W[target].
                odds.scatter_(1, column, odds.gather(1, column) * ~inside)
                expected.mul_(shrink).add_(odds.to(rows.dtype) @ rows)
        loss = total.log() + peak - target_logit
        ctx.save_for_backward(expected / total + torch.expm1(-loss) * wanted)
        return loss[:, 0]

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor | None, ...]:
        return ctx.saved_tensors[0] * grad[:, None], None, None
