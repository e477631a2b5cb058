"""Tell platforms apart by how they round: from the bits of their logits, or from their labels alone."""

import copy
from collections.abc import Callable, Sequence
from contextlib import nullcontext

import numpy as np
import torch
from sklearn.svm import LinearSVC
from torch import Tensor, nn
from torch.nn.attention import SDPBackend, sdpa_kernel
from torch.nn.functional import cross_entropy

from gpubook.claims.samples import Array
from gpubook.measure.peers import CPU
from gpubook.models.linears import linear_layers, matrix
from gpubook.quantized.grids import round_to_nearest

Platform = Callable[[Tensor], Tensor]
PROBES_A_GUESS = 10
FIRST_STEP, LAST_STEP, NOISE = 1e-3, 1e-4, 0.01  # The authors' values.


def platform(
    model: nn.Module, dtype: torch.dtype = torch.float32, device: torch.device = CPU, *, fused: bool = True
) -> Platform:
    """Images in and fp32 logits out, whatever it computes in."""
    own = copy.deepcopy(model).to(device, dtype).requires_grad_(False)

    def logits(images: Tensor) -> Tensor:
        with nullcontext() if fused else sdpa_kernel(SDPBackend.MATH):
            return own(images.to(device, dtype))[0].float().cpu()

    return logits


def in_int8(model: nn.Module) -> nn.Module:
    """Dynamic INT8, simulated: a scale for each row of weights, and one for each token as it comes."""

    def round_inputs(_: nn.Module, inputs: tuple[Tensor, ...]) -> Tensor:
        scale = inputs[0].detach().abs().amax(-1, keepdim=True).clamp(min=1e-12) / 127
        return (inputs[0].detach() / scale).round() * scale + (inputs[0] - inputs[0].detach())

    for layer in linear_layers(model := copy.deepcopy(model)).values():
        matrix(layer).data = round_to_nearest(matrix(layer), 8, symmetric=True).dense()
        layer.register_forward_pre_hook(round_inputs)
    return model


def identify(logits: Sequence[Tensor]) -> Array:
    """Train a linear SVM on the bits of half the probes' logits, and return its guesses for the other half."""
    bits = np.unpackbits(torch.stack(list(logits)).contiguous().numpy().view(np.uint8), axis=-1)
    groups = bits.reshape(len(logits), -1, PROBES_A_GUESS * bits.shape[-1])
    seen, unseen = np.split(groups, 2, axis=1)
    svm = LinearSVC(dual=False).fit(seen.reshape(-1, seen.shape[-1]), np.arange(len(seen)).repeat(seen.shape[1]))
    return np.stack([svm.predict(rows) for rows in unseen])


def border_inputs(first: Platform, second: Platform, images: Tensor, steps: int) -> tuple[Tensor, Tensor]:
    """Nudge each image until the two platforms label it differently. Return the images, and which got there."""
    x = (images + NOISE * torch.randn_like(images)).clamp(0, 1)
    for step in np.linspace(FIRST_STEP, LAST_STEP, steps):
        a, b = first(x.requires_grad_()), second(x)
        (slope,) = torch.autograd.grad(cross_entropy(a, b.argmax(1)) + cross_entropy(b, a.argmax(1)), x)
        agree = (a.argmax(1) == b.argmax(1))[:, None, None]
        x = (x.detach() + step * slope.sign() * agree).clamp(0, 1)
    return x, first(x).argmax(1) != second(x).argmax(1)
