"""Round every projection in a model's blocks. The weights stay floats, so this shows quality and never speed."""

from collections.abc import Callable
from contextlib import ExitStack
from typing import Any

import torch
from torch import Tensor, nn

from gpubook.errors import BadInput
from gpubook.models.linears import block_layers, matrix, refuse_fused_experts
from gpubook.quantized.gptq import gptq
from gpubook.quantized.grids import Quantized, round_to_nearest


def projections(model: Any) -> dict[str, nn.Module]:
    refuse_fused_experts(model)
    if not (layers := block_layers(model)):
        raise BadInput(f"the blocks of {type(model).__name__} hold no linear layers to quantize")
    return layers


@torch.no_grad()
def round_layers(layers: dict[str, nn.Module], rule: Callable[[Tensor], Quantized]) -> dict[str, Quantized]:
    rounded = {}
    for name, layer in layers.items():
        try:
            rounded[name] = rule(matrix(layer))
        except BadInput as error:
            raise BadInput(f"{name}: {error}") from None
        matrix(layer).copy_(rounded[name].dense())
    return rounded


@torch.no_grad()
def round_by_gptq(model: Any, windows: Tensor, bits: int, group: int) -> dict[str, Quantized]:
    """Each layer is rounded as the calibration text reaches it, so it sees what the rounded layers before it give."""
    waiting, rounded = {layer: name for name, layer in projections(model).items()}, {}

    def treat(layer: nn.Module, inputs: tuple[Tensor, ...]) -> None:
        if layer in waiting:
            x = inputs[0].flatten(0, -2)
            rounded.update(round_layers({waiting.pop(layer): layer}, lambda w: gptq(w, x, bits, group)))

    with ExitStack() as hooks:
        for layer in waiting:
            hooks.enter_context(layer.register_forward_pre_hook(treat))
        model.base_model(windows.to(model.device), use_cache=False)
    unreached = {name: layer for layer, name in waiting.items()}
    return rounded | round_layers(unreached, lambda w: round_to_nearest(w, bits, group))
