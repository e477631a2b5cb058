"""What each card must hold of GLM-130B, split by tensor parallelism."""

from pathlib import Path

import torch

from gpubook.chapters.quantization.predictor.devices import GIB
from gpubook.chapters.quantization.predictor.shapes import Shape
from gpubook.chapters.quantization.settings import Settings
from gpubook.claims.samples import Samples, series

GLM_130B = Shape(70, 12288, 32768, 96, 96, 128, 150528, tied=True)  # From the authors' config.
RIGS = {"4 x RTX 3090": (4, 24), "8 x RTX 2080 Ti": (8, 11)}
BITS, CONTEXT = (4, 8, 16), 2048


def weight_bytes(shape: Shape, bits: int) -> float:
    """With an fp16 scale to each row, and the embedding in fp16."""
    rows = shape.layers * sum(outputs for outputs, _ in shape.matrices.values())
    return shape.block_weights * bits / 8 + (2 * rows if bits < 16 else 0) + 2 * shape.head_weights


def gib_a_card(bits: int, cards: int) -> float:
    """Its share of the weights, of the cache and of the largest matrix back in fp16, and 1 GiB for the runtime."""
    unpacked = 2 * 2 * GLM_130B.hidden * GLM_130B.width  # The gate and the value are one matrix.
    return (weight_bytes(GLM_130B, bits) + GLM_130B.cache_bytes(CONTEXT) + unpacked) / cards / GIB + 1


def glm_memory(settings: Settings, device: torch.device, work: Path) -> Samples:
    return {
        f"full_{bits}": series([100 * gib_a_card(bits, cards) / gib for cards, gib in RIGS.values()], "%", "rig")
        for bits in BITS
    } | {"weights": series(weight_bytes(GLM_130B, 4) / 1e9, "GB")}
