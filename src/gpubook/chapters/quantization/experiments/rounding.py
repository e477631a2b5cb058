"""Plain rounding at every width, GLM-130B's INT4, and GPTQ, on the same model and text.

It computes in fp32 on every device: the rounding of 16-bit logits would hide what the wider grids do.
"""

import gc
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import torch
from tqdm import tqdm

from gpubook.chapters.quantization.quality import Reference, logits_of, text_windows
from gpubook.chapters.quantization.settings import Settings
from gpubook.claims.samples import Samples
from gpubook.models.pretrained import load_model
from gpubook.quantized.grids import round_to_nearest
from gpubook.quantized.whole_model import projections, round_by_gptq, round_layers

GROUP = 64
SYMMETRIC = {
    "rows_8": partial(round_to_nearest, bits=8, symmetric=True),
    "rows_4": partial(round_to_nearest, bits=4, symmetric=True),
    "groups_4": partial(round_to_nearest, bits=4, group=32, symmetric=True),
}


def rounding(settings: Settings, device: torch.device, work: Path) -> Samples:
    calibration, windows = text_windows(settings.model, settings.corpus, settings.windows, settings.window_tokens)
    reference = Reference(logits_of(load_model(settings.model, device, four_bit=False, dtype=torch.float32)), windows)
    rules = SYMMETRIC | {
        f"nearest_{bits}": partial(round_to_nearest, bits=bits, group=GROUP) for bits in settings.nearest_bits
    }
    treatments: dict[str, Callable[[Any], object]] = {
        **{arm: partial(_round_all, rule=rule) for arm, rule in rules.items()},
        **{
            f"gptq_{bits}": partial(round_by_gptq, windows=calibration, bits=bits, group=GROUP)
            for bits in settings.gptq_bits
        },
    }
    samples = reference.compare("given")
    for arm, treat in tqdm(treatments.items(), "roundings"):
        # Loaded afresh, because a copy of a large model would not fit beside it.
        treat(model := load_model(settings.model, device, four_bit=False, dtype=torch.float32))
        samples |= reference.compare(arm, logits_of(model))
        del model
        gc.collect()
    return samples


def _round_all(model: Any, rule: Any) -> None:
    round_layers(projections(model), rule)
