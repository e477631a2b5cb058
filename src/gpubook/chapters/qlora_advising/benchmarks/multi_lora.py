"""Decode rate with a different adapter for every request, against peft's mixed batches and the bare base."""

import numpy as np
import torch

from gpubook.chapters.qlora_advising.multi_lora import Step, Workload, logit_gaps, require_equal_logits
from gpubook.chapters.qlora_advising.settings import SMALL_MODEL
from gpubook.measure.limits import bandwidth_probe
from gpubook.measure.timer import speedup, time_interleaved
from gpubook.models.pretrained import load_model
from gpubook.runs.benchmarks import Row

ADAPTERS, RANK, ROUNDS = 16, 16, 60
PEERS = {"peft": "peft mixed batch", "base": "bare base"}


def rows(device: torch.device) -> list[Row]:
    exact = {arm: step() for arm, step in _arms(device, torch.float32)[0].items()}
    require_equal_logits(exact)
    arms, bytes_read = _arms(device, None)
    seconds = time_interleaved(arms, device, ROUNDS, check=require_equal_logits)
    bandwidth, step = bandwidth_probe(device).best_rate(device), float(np.median(seconds["mixed"]))
    result = []
    for arm, peer in PEERS.items():
        ratio = speedup(seconds["mixed"], over=seconds[arm])
        details: dict[str, float | None] = {
            "tokens_per_s": ADAPTERS / step,
            "peer_tokens_per_s": ADAPTERS / float(np.median(seconds[arm])),
            "fp32_logit_gap": logit_gaps(exact)["mixed"].max().item(),
        }
        share = bytes_read / step / bandwidth
        result.append(Row(peer, ratio.value, (ratio.low, ratio.high), share, f"{bandwidth / 1e9:.0f} GB/s", details))
    return result


def _arms(device: torch.device, dtype: torch.dtype | None) -> tuple[dict[str, Step], int]:
    """The steps to time, and the bytes of weights that ours must read."""
    workload = Workload(load_model(SMALL_MODEL, device, four_bit=False, dtype=dtype), ADAPTERS, RANK, seed=0)
    arms = workload.arms("distinct")
    return {arm: arms[arm] for arm in ("mixed", *PEERS)}, workload.all_bytes
