"""The operations behind the paper's 378 TFLOP/s, and where its dense product lies on an RTX 4090's roofline."""

import math
from pathlib import Path

import torch

from gpubook.chapters.quantization.factored import executed_flops
from gpubook.chapters.quantization.predictor.devices import find_device
from gpubook.chapters.quantization.settings import Settings
from gpubook.claims.samples import Samples, series

SIDE, SECONDS, RANK = 20480, 0.0454, 64  # The authors' largest case, its time in their results, and their code's rank.


def low_rank_count(settings: Settings, device: torch.device, work: Path) -> Samples:
    card = find_device("RTX 4090")
    reading, computing = 3 * 4 * SIDE**2 / (1e9 * card.gb_per_s), 2 * SIDE**3 / (1e12 * card.fp32_tflops)
    return {
        "credited": series(2 * SIDE**3 / SECONDS / 1e12, "TFLOP/s"),
        "executed": series(executed_flops(SIDE, RANK) / SECONDS / 1e12, "TFLOP/s"),
        "reading_over_computing": series(reading / computing, "x"),
        "exponent": series(math.log2(executed_flops(SIDE, RANK) / executed_flops(SIDE // 2, RANK)), ""),
    }
