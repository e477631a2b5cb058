"""Decode for many adapters at once, under Punica's four patterns of popularity."""

from pathlib import Path

import torch

from gpubook.chapters.qlora_advising.multi_lora import PATTERNS, Workload, logit_gaps, require_equal_logits
from gpubook.chapters.qlora_advising.settings import Settings
from gpubook.claims.samples import Samples, series
from gpubook.measure.limits import bandwidth_probe
from gpubook.measure.timer import time_interleaved
from gpubook.models.pretrained import load_model


def serving(settings: Settings, device: torch.device, work: Path) -> Samples:
    def workload(dtype: torch.dtype | None) -> Workload:
        base = load_model(settings.model, device, four_bit=False, dtype=dtype)
        return Workload(base, settings.requests, settings.serving_rank, settings.seed)

    # The skewed pattern has both lone requests and groups.
    exact = {arm: step() for arm, step in workload(torch.float32).arms("skewed").items()}
    require_equal_logits(exact)
    native = workload(None)
    samples: Samples = {}
    for pattern in PATTERNS:
        timed = time_interleaved(native.arms(pattern), device, settings.repeats, check=require_equal_logits)
        samples |= {f"{pattern}_{arm}": series(seconds, "s", "round") for arm, seconds in timed.items()}
    return samples | {
        "fp32_logit_gap": series(max(gaps.max().item() for gaps in logit_gaps(exact).values()), ""),
        "base_bytes": series(native.base_bytes, "bytes"),
        "adapter_bytes": series((native.all_bytes - native.base_bytes) / settings.requests, "bytes"),
        "bandwidth": series(bandwidth_probe(device).best_rate(device), "bytes/s"),
    }
