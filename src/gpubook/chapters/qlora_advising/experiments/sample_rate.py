"""The first paper's 100 samples a second, against its own logs and against what a T4 can multiply."""

from pathlib import Path

import torch

from gpubook.chapters.qlora_advising.settings import Settings
from gpubook.claims.samples import Samples, series

# Conversations and wall time of each phase, from version 4 of the paper.
LOGGED = ((2274, 5 * 3600 + 47 * 60 + 25), (2 * 2274, 5 * 3600 + 26 * 60 + 18))
T4_FLOPS = 65e12  # NVIDIA's figure for fp16.
MISTRAL_WEIGHTS = 7.24e9
SHORT_SAMPLE_TOKENS = 200


def sample_rate(settings: Settings, device: torch.device, work: Path) -> Samples:
    logged = [conversations / seconds for conversations, seconds in LOGGED]
    # The kindest reading: no training, only a forward pass, at the card's peak.
    ceiling = T4_FLOPS / (2 * MISTRAL_WEIGHTS * SHORT_SAMPLE_TOKENS)
    return {
        "logged": series(logged, "samples/s", "phase"),
        "ceiling": series(ceiling, "samples/s"),
        "best_reading": series(max(*logged, ceiling), "samples/s"),
    }
