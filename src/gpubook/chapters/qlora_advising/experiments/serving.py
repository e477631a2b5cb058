"""Decode for many adapters at once, under Punica's four patterns of popularity."""

from pathlib import Path

import torch

from gpubook.chapters.qlora_advising import multi_lora
from gpubook.chapters.qlora_advising.settings import Settings
from gpubook.chapters.qlora_advising.sgmv import has_kernel
from gpubook.claims.samples import Samples, series
from gpubook.measure.limits import bandwidth_probe
from gpubook.measure.timer import time_interleaved
from gpubook.models.pretrained import load_model


def serving(settings: Settings, device: torch.device, work: Path) -> Samples:
    base = load_model(settings.model, device, four_bit=False)
    adapted = multi_lora.with_random_adapters(base, settings.requests, settings.serving_rank, settings.seed)
    gather = multi_lora.Server(base, adapted, "gather")
    best = multi_lora.Server(base, adapted, "sgmv") if has_kernel(device) else gather
    ids = torch.randint(base.config.vocab_size, (settings.requests, multi_lora.PROMPT_TOKENS + 1), device=device)
    bare = multi_lora.decode_step(base, ids)
    samples, gaps = {}, []

    def check(logits: dict[str, torch.Tensor]) -> None:
        multi_lora.require_equal_logits(logits)
        gaps.append(max(multi_lora.logit_gaps(logits).values()))

    for pattern in multi_lora.PATTERNS:
        owners = multi_lora.popularity(pattern, settings.requests)
        arms = {
            "base": bare,
            "mixed": multi_lora.mixed_step(best, ids, owners),
            "peft": multi_lora.peft_step(adapted, ids, owners),
            "one_at_a_time": multi_lora.one_at_a_time_step(best, ids, owners),
        }
        if best is not gather:
            arms["gather"] = multi_lora.mixed_step(gather, ids, owners)
        for arm, seconds in time_interleaved(arms, device, settings.repeats, check=check).items():
            samples[f"{pattern}_{arm}"] = series(seconds, "s", "round")

    base_bytes = sum(weight.nbytes for weight in base.parameters())
    adapter_bytes = (sum(weight.nbytes for weight in adapted.parameters()) - base_bytes) / settings.requests
    return samples | {
        "logit_gap": series(gaps, "", "pattern"),
        "base_bytes": series(base_bytes, "bytes"),
        "adapter_bytes": series(adapter_bytes, "bytes"),
        "bandwidth": series(bandwidth_probe(device).best_rate(device), "bytes/s"),
    }
