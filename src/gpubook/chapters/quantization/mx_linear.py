"""A linear layer whose three products see their operands in an MX format. The arithmetic itself stays fp32."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import torch
from torch import Tensor, nn

from gpubook.chapters.quantization.mxfp8 import mx_round
from gpubook.models.linears import block_layers, matrix

Rounding = Callable[[Tensor], Tensor]


@dataclass(frozen=True)
class Recipe:
    values: Rounding
    gradients: Rounding


def _bf16(x: Tensor) -> Tensor:
    return x.bfloat16().to(x.dtype)


def _throughout(**options: Any) -> Recipe:
    return Recipe(partial(mx_round, **options), partial(mx_round, **options))


RECIPES = {
    "bf16": Recipe(_bf16, _bf16),
    "up": _throughout(element="e4m3", up=True),
    "floor": _throughout(element="e4m3", up=False),
    "spared": _throughout(element="e4m3", up=False, spare_clipped=True),
    "e5m2": Recipe(partial(mx_round, element="e4m3", up=True), partial(mx_round, element="e5m2", up=True)),
    "fp4": _throughout(element="e2m1", up=True),
}


class MxProducts(torch.autograd.Function):
    """Blocks run along the axis that a product sums over, so each tensor is rounded twice, both times afresh."""

    @staticmethod
    def forward(ctx: Any, x: Tensor, w: Tensor, recipe: Recipe) -> Tensor:
        ctx.save_for_backward(x, w)
        ctx.recipe = recipe
        return recipe.values(x) @ recipe.values(w).T

    @staticmethod
    def backward(ctx: Any, dy: Tensor) -> tuple[Tensor | None, ...]:
        (x, w), values, gradients = ctx.saved_tensors, ctx.recipe.values, ctx.recipe.gradients
        return gradients(dy) @ values(w.T).T, gradients(dy.T) @ values(x.T).T, None


def use_recipe(model: nn.Module, recipe: Recipe) -> None:
    """For the linear layers of its blocks. The embedding, the head and attention's own products stay as they are."""

    def forward(layer: Any, x: Tensor) -> Tensor:
        y = MxProducts.apply(x.flatten(0, -2), matrix(layer), recipe).unflatten(0, x.shape[:-1])
        return y if layer.bias is None else y + layer.bias

    for layer in block_layers(model).values():
        layer.forward = partial(forward, layer)
