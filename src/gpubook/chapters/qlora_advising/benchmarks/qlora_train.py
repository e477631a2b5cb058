"""Real tokens a second in QLoRA training: our packed step against the documented transformers + peft recipe."""

import random
from collections.abc import Callable
from pydoc_data.topics import topics

import numpy as np
import torch

from gpubook.chapters.qlora_advising.arithmetic import training_flops
from gpubook.chapters.qlora_advising.contenders import Contenders
from gpubook.chapters.qlora_advising.encoding import Example
from gpubook.chapters.qlora_advising.settings import SMALL_MODEL
from gpubook.errors import RunFailed
from gpubook.measure.devices import native_dtype
from gpubook.measure.limits import matmul_probe
from gpubook.measure.timer import speedup, time_interleaved
from gpubook.models.pretrained import load_tokenizer
from gpubook.runs.benchmarks import Row

RANK, ALPHA, LEARNING_RATE = 16, 32, 2e-4
ROUNDS, BATCH_SIZE, LENGTHS, PROMPT_SHARE = 12, 4, (64, 256), 0.4
LOSS_TOLERANCE = 0.01
OURS = "nf4"
PEERS = {"recipe": "transformers + peft recipe", "uncheckpointed": "the recipe without checkpointing"}


def rows(device: torch.device) -> list[Row]:
    batches = _batches()
    contenders = Contenders(SMALL_MODEL, device, RANK, ALPHA, LEARNING_RATE)
    trainers = {arm: contenders.trainer(arm) for arm in (OURS, *PEERS)}
    losses: dict[str, list[float]] = {arm: [] for arm in trainers}

    def next_step(arm: str) -> Callable[[], None]:
        return lambda: losses[arm].append(trainers[arm].step(batches[len(losses[arm])]))

    probe = matmul_probe(device, native_dtype(device))
    seconds = time_interleaved({"probe": probe.run} | {arm: next_step(arm) for arm in trainers}, device, ROUNDS)
    gaps = {arm: float(np.abs(np.divide(losses[OURS], losses[arm]) - 1).max()) for arm in trainers}
    if not max(gaps.values()) <= LOSS_TOLERANCE:
        raise RunFailed(f"qlora-train: our loss departs from the recipe's by {max(gaps.values()):.1%}")

    timed = batches[1:]
    tokens = sum(len(example.ids) for batch in timed for example in batch)
    flops = sum(training_flops(trainers[OURS].model.config, RANK, batch) for batch in timed)
    limit = probe.amount / seconds["probe"].min()
    trainers.clear()
    largest = max(batches, key=lambda batch: sum(len(example.ids) for example in batch))
    peaks = {arm: contenders.peak_memory(arm, largest) for arm in losses}
    megabytes = {arm: None if peak is None else peak / 1e6 for arm, peak in peaks.items()}
    result = []
    for peer, name in PEERS.items():
        ratio = speedup(seconds[OURS], over=seconds[peer])
        details = {
            "tokens_per_s": tokens / seconds[OURS].sum(),
            "peer_tokens_per_s": tokens / seconds[peer].sum(),
            "peak_mb": megabytes[OURS],
            "peer_peak_mb": megabytes[peer],
            "largest_loss_gap": gaps[peer],
        }
        share = flops / seconds[OURS].sum() / limit
        result.append(Row(name, ratio.value, (ratio.low, ratio.high), share, f"{limit / 1e9:.0f} GFLOP/s", details))
    return result


def _batches() -> list[list[Example]]:
    """Stretches of Python's manual, one batch for the warm-up and one for each round."""
    text = " ".join(" ".join(topics[name] for name in sorted(topics)).split())[:100_000]
    ids, rng = load_tokenizer(SMALL_MODEL)(text, verbose=False).input_ids, random.Random(0)

    def example() -> Example:
        length = rng.randint(*LENGTHS)
        start = rng.randrange(len(ids) - length)
        return Example(ids[start : start + length], [index >= PROMPT_SHARE * length for index in range(length)])

    return [[example() for _ in range(BATCH_SIZE)] for _ in range(ROUNDS + 1)]
