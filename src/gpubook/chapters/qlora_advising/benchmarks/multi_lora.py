"""Decode rate with a different adapter for every request, against peft's mixed batches and the bare base."""

from typing import Any

import numpy as np
import torch

from gpubook.chapters.qlora_advising import multi_lora
from gpubook.chapters.qlora_advising.settings import SMALL_MODEL
from gpubook.chapters.qlora_advising.sgmv import has_kernel
from gpubook.measure.limits import bandwidth_probe
from gpubook.measure.timer import speedup, time_interleaved
from gpubook.models.pretrained import load_model
from gpubook.runs.benchmarks import Row

ADAPTERS, RANK, ROUNDS = 16, 16, 60


def rows(device: torch.device) -> list[Row]:
    # In fp32 too, where equal means equal and 16-bit rounding can hide nothing.
    exact = {arm: step() for arm, step in _arms(device, torch.float32)[0].items()}
    multi_lora.require_equal_logits(exact)
    arms, bytes_read = _arms(device, None)
    seconds = time_interleaved(arms, device, ROUNDS, check=multi_lora.require_equal_logits)
    bandwidth = bandwidth_probe(device).best_rate(device)
    result = []
    for arm, peer in (("peft", "peft mixed batch"), ("base", "bare base")):
        ratio, step = speedup(seconds["ours"], over=seconds[arm]), float(np.median(seconds["ours"]))
        details: dict[str, float | None] = {
            "tokens_per_s": ADAPTERS / step,
            "peer_tokens_per_s": ADAPTERS / float(np.median(seconds[arm])),
            "fp32_logit_gap": multi_lora.logit_gaps(exact)["ours"],
        }
        share = bytes_read / step / bandwidth
        result.append(Row(peer, ratio.value, (ratio.low, ratio.high), share, f"{bandwidth / 1e9:.0f} GB/s", details))
    return result


def _arms(device: torch.device, dtype: torch.dtype | None) -> tuple[dict[str, Any], int]:
    """The steps to time, and the bytes of weights that ours must read."""
    base = load_model(SMALL_MODEL, device, four_bit=False, dtype=dtype)
    adapted = multi_lora.with_random_adapters(base, ADAPTERS, RANK, seed=0)
    server = multi_lora.Server(base, adapted, "sgmv" if has_kernel(device) else "gather")
    ids = torch.randint(base.config.vocab_size, (ADAPTERS, multi_lora.PROMPT_TOKENS + 1), device=device)
    owners = multi_lora.popularity("distinct", ADAPTERS)
    arms = {
        "ours": multi_lora.mixed_step(server, ids, owners),
        "peft": multi_lora.peft_step(adapted, ids, owners),
        "base": multi_lora.decode_step(base, ids),
    }
    return arms, sum(weight.nbytes for weight in adapted.parameters())
