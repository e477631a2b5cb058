"""Speed and peak memory of a training step: on the 4-bit base, on the unquantized one, and by the documented recipe."""

from functools import partial
from pathlib import Path
from typing import Any

import torch

from gpubook.chapters.qlora_advising.contenders import Contenders
from gpubook.chapters.qlora_advising.dataset import encode_all, load_dataset
from gpubook.chapters.qlora_advising.settings import Settings
from gpubook.chapters.qlora_advising.training import Phase
from gpubook.claims.samples import Samples, series
from gpubook.errors import RunFailed
from gpubook.measure.devices import native_dtype
from gpubook.measure.limits import matmul_probe
from gpubook.measure.timer import time_interleaved
from gpubook.models.pretrained import load_tokenizer

ARMS = ("nf4", "dense", "recipe")


def cost(settings: Settings, device: torch.device, work: Path) -> Samples:
    training = load_dataset(settings, settings.seed).training
    examples = encode_all(load_tokenizer(settings.model), training, settings.max_length).examples
    (batch,) = Phase(epochs=1, batch_size=settings.batch_sizes[1], max_steps=1).batches(examples, str(settings.seed))
    contenders = Contenders(settings.model, device, settings.rank, settings.alpha, settings.learning_rate)
    peaks = {arm: contenders.peak_memory(arm, batch) for arm in ARMS}
    trainers = {arm: contenders.trainer(arm) for arm in ARMS}
    probe = matmul_probe(device, native_dtype(device))
    steps = {arm: partial(trainer.step, batch) for arm, trainer in trainers.items()}
    seconds = time_interleaved({"probe": probe.run, **steps}, device, settings.repeats, check=_same_loss)
    return {
        "matmul_rate": series(probe.amount / seconds.pop("probe"), "FLOP/s", "round"),
        "batch_lengths": series([len(example.ids) for example in batch], "tokens", "conversation"),
        "batch_labels": series([example.labels for example in batch], "tokens", "conversation"),
        **{f"{arm}_step": series(times, "s", "round") for arm, times in seconds.items()},
        **{f"{arm}_peak": series(peak, "bytes") for arm, peak in peaks.items()},
    }


def _same_loss(losses: dict[str, Any]) -> None:
    if not abs(losses["nf4"] / losses["recipe"] - 1) <= 0.02:
        raise RunFailed(f"our step's loss is {losses['nf4']:.4f}, and the recipe's is {losses['recipe']:.4f}")
