"""Compare our LoRA gradients on a 4-bit base with plain autograd's on a dense copy of the same weights."""

from collections.abc import Sequence
from typing import Any

import torch

from gpubook.chapters.qlora_advising.adapters import new_adapter
from gpubook.chapters.qlora_advising.encoding import Example
from gpubook.chapters.qlora_advising.losses import padded_losses, token_losses
from gpubook.models.pretrained import dequantized, load_model


def cosine_to_dense_twin(name: str, device: torch.device, batch: Sequence[Example]) -> float:
    ours = lora_gradient(load_model(name, device, four_bit=True), batch, token_losses)
    twin = dequantized(load_model(name, device, four_bit=True)).float()
    return torch.cosine_similarity(ours, lora_gradient(twin, batch, padded_losses), dim=0).item()


def lora_gradient(base: Any, batch: Sequence[Example], losses: Any) -> torch.Tensor:
    """After an evaluation through the library's own layers, which is what springs the trap."""
    with torch.no_grad():
        padded_losses(base.eval(), [batch[0].cut(4)])
    with new_adapter(base, rank=4, alpha=8, seed=0) as model:
        weights = {name: weight for name, weight in model.named_parameters() if weight.requires_grad}
        generator = torch.Generator().manual_seed(0)
        for weight in weights.values():
            # Not peft's zero for B, under which every A would have no gradient to compare.
            weight.data.copy_(0.01 * torch.randn(weight.shape, generator=generator))
        losses(model.train(), batch).sum().backward()
        return torch.cat([weight.grad.flatten() for weight in weights.values()]).cpu().double()
